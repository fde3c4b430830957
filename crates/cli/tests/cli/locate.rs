use crate::scratch::Scratch;

#[test]
fn it_follows_edits_and_can_search_an_earlier_revision() {
    let scratch = Scratch::with_shop();
    assert_eq!(scratch.results("locate 'wrong total of prices' --repo shop", "path")[0], "cart.py");
    scratch.write("shop/coupon.py", "def redeem(voucher):\n    return voucher.discount\n");
    let ask = |flags| {
        scratch.results(&format!("locate 'cannot redeem a voucher' --repo shop {flags}"), "path")
    };
    assert_eq!(ask("")[0], "coupon.py");
    assert!(!ask("--rev HEAD~1").contains(&"coupon.py".into()));
    assert!(!ask("--exclude coupon*").contains(&"coupon.py".into()));
}

#[test]
fn text_output_names_functions_and_lines() {
    let scratch = Scratch::with_shop();
    scratch.write("report.md", "# Cannot sign in\n\nThe user has no token.");
    let output = scratch.run("locate --report report.md --repo shop --top 1 --explain");
    let lines: Vec<_> = output.lines().map(str::trim).collect();
    assert!(
        lines[0].ends_with("login.py") && lines[1] == "sign_in:1" && lines.len() > 2,
        "{output}"
    );
}

#[test]
fn markdown_quotes_names_and_is_empty_without_a_likely_file() {
    let scratch = Scratch::with_shop();
    let ask =
        |flags| scratch.run(&format!("locate 'total of prices' --repo shop --markdown {flags}"));
    let list = ask("--top 1");
    assert!(list.starts_with("1. `cart.py` (") && list.ends_with("- `total`, line 1\n"), "{list}");
    assert_eq!(ask("--threshold 1.5"), "");
}

#[test]
fn every_method_answers_with_and_without_commits() {
    let scratch = Scratch::with_shop();
    scratch.write("bare/cart.py", "total = 1");
    for method in bugsift::locate::method_names() {
        for folder in ["shop", "bare"] {
            let paths =
                scratch.results(&format!("locate total --repo {folder} --method {method}"), "path");
            assert!(paths.iter().all(|path| scratch.path(folder).join(path).exists()), "{method}");
        }
    }
}

#[test]
fn bad_input_names_its_cause() {
    let scratch = Scratch::with_shop();
    scratch.write("bad.jsonl", "{\"id\": \"1\", \"title\": \"a\"}\n{\"id\": oops}\n");
    scratch.refuses("locate ' ' --repo shop", "empty");
    scratch.refuses("locate total --repo nowhere", "nowhere");
    scratch.refuses("locate total --repo shop --rev v9", "v9");
    scratch.refuses("locate total --repo shop --method magic", "magic");
    scratch.refuses("locate total --repo shop --method bm25:b=7", "from 0 to 1");
    scratch.refuses("locate total --repo shop --threshold nan", "not a number");
    scratch.refuses("locate total --repo shop --reports bad.jsonl", "line 2");
    assert_eq!(scratch.results("locate zzyzx --repo shop", "path"), [""; 0]);
}

#[test]
fn training_on_too_few_fixes_keeps_the_shipped_weights() {
    assert_eq!(Scratch::with_shop().json_lines("train --repo shop --json")[0]["kept"], false);
}

#[test]
fn an_export_in_the_tree_is_no_suspect() {
    let scratch = Scratch::with_shop();
    scratch.write("shop/old/bugs [1].csv", crate::scratch::TRACKER);
    let ask = |flags| {
        scratch.results(&format!("locate 'blurry icons' --repo shop --method bm25 {flags}"), "path")
    };
    assert_eq!(ask(""), ["old/bugs [1].csv"]);
    assert_eq!(ask("--reports 'shop/old/bugs [1].csv'"), [""; 0]);
}
