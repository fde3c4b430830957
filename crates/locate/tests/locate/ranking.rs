use bugsift_locate::{
    Evidence, Family, Locator, Query, Ranker, Report, Result, Signal, Warning, method_names,
};

use crate::shop::{Shop, ask, first, reasons};

/// What one family, as a signal in a method of one's own, says of `path`.
fn said_by(family: Family, shop: &Shop, report: &'static str, path: &'static str) -> String {
    let (sender, said) = std::sync::mpsc::channel();
    let locator = shop.builder().custom_method(move |snapshot: &bugsift_index::Snapshot| {
        let signal = family.signal(&bugsift_locate::Scene::of(snapshot)?);
        sender.send(signal.read(&report.into())?.describe(path)?).unwrap();
        bugsift_retrieve::Bm25::default().fit(snapshot)
    });
    assert_eq!(first(&ask(locator, "round cents")), "shop/money.py");
    said.recv().unwrap().unwrap_or_default()
}

#[test]
fn a_named_method_is_found_with_its_lines() {
    let found = ask(Shop::new().builder(), "Cart.total() is a cent short");
    let function = &found.results[0].functions[0];
    assert_eq!(first(&found), "shop/cart.py");
    assert_eq!((function.name.as_str(), function.line, function.end_line), ("Cart.total", 7, 8));
    assert!(reasons(&found, "shop/cart.py").contains("defines `Cart"));
}

#[test]
fn a_name_that_is_a_stop_word_is_a_key_word() {
    let shop = Shop::new();
    shop.write("shop/rules.py", "def where(test, items):\n    return filter(test, items)\n");
    let found = ask(shop.builder(), "`where()` is wrong");
    assert_eq!(reasons(&found, first(&found)).trim(), "defines `where`");
    assert!(found.results[0].score > 0.1);
    let said = said_by(Family::Terms, &shop, "`where()` is wrong", "shop/rules.py");
    assert_eq!(said, "is tied to the key words where");
}

#[test]
fn a_frame_and_a_quoted_message_are_given_as_reasons() {
    let shop = Shop::new();
    let trace = "Crash\nTraceback (most recent call last):\n  File \"/srv/shop/money.py\", line 2, in round_cents\nTypeError: bad";
    let found = ask(shop.builder(), trace);
    assert_eq!(first(&found), "shop/money.py");
    assert!(reasons(&found, "shop/money.py").contains("in `round_cents` at line 2"));

    let found = ask(shop.builder(), "It says: warehouse cannot supply requested quantity");
    assert_eq!(first(&found), "shop/stock.py");
    assert!(reasons(&found, "shop/stock.py").contains("has a string"));
}

#[test]
fn a_name_is_followed_through_its_re_export() {
    let said = said_by(Family::Paths, &Shop::new(), "shop.reserve fails", "shop/stock.py");
    assert_eq!(said, "`shop.reserve` leads here");
}

#[test]
fn history_is_followed_across_a_rename() {
    let shop = Shop::new();
    shop.edit("shop/session.py", "Fix customers being logged out overnight");
    shop.git(&["mv", "shop/session.py", "shop/auth.py"]);
    shop.commit("Rename a module");
    let found = ask(shop.builder(), "Shop customers get logged out overnight");
    assert!(reasons(&found, "shop/auth.py").contains("logged out overnight"));
    let without = ask(
        shop.builder().method("default", ["without=commits"]),
        "Shop customers get logged out overnight",
    );
    assert!(reasons(&found, "shop/auth.py").contains("key words"));
    assert!(!reasons(&without, "shop/auth.py").contains("logged"));
}

#[test]
fn reasons_speak_in_the_reports_terms() {
    let shop = Shop::new();
    let commit = shop.edit("shop/session.py", "Tidy up");
    let found = ask(shop.builder(), &format!("Renewing fails since {commit:.9}"));
    let said = reasons(&found, "shop/session.py");
    assert!(said.contains("the cited commit"), "{said}");
    let said = said_by(Family::Text, &shop, "Renewing fails", "shop/session.py");
    assert_eq!(said, "shares the words Renewing");
}

#[test]
fn past_reports_are_linked_to_their_fixes() {
    let shop = Shop::new();
    let past = Report::new("4711", "Shop customers are logged out overnight", "");
    let locator = shop.builder().reports([past.clone()]).open().unwrap();
    let said = || {
        let found =
            locator.explain(&Report::from_text("The shop logged me out overnight"), 10).unwrap();
        reasons(&found, "shop/session.py")
    };
    assert!(!said().contains("report 4711"));
    shop.fix(4711, &past.title, "shop/session.py");
    assert!(said().contains("report 4711"));
}

#[test]
fn an_unrelated_report_scores_low() {
    let shop = Shop::new();
    let best = |text| ask(shop.builder(), text).results[0].score;
    assert!(best("renew keeps the age of a token") > 0.5);
    assert!(best("Please publish a Homebrew formula of a certain age") < 0.2);
}

struct Owner;

impl Signal for Owner {
    fn names(&self) -> Vec<String> {
        vec!["owner".to_owned()]
    }

    fn read<'a>(&'a self, _: &'a Query) -> Result<Box<dyn Evidence + 'a>> {
        Ok(Box::new(Self))
    }
}

impl Evidence for Owner {
    fn propose(&self, _: usize) -> Result<Vec<String>> {
        Ok(vec!["shop/session.py".to_owned(), "not/in/the/tree.py".to_owned()])
    }

    fn score(&self, candidates: &[&str]) -> Result<Vec<Vec<Option<f32>>>> {
        Ok(vec![
            candidates.iter().map(|path| Some(f32::from(*path == "shop/session.py"))).collect(),
        ])
    }

    fn describe(&self, _: &str) -> Result<Option<String>> {
        Ok(Some("the reporter owns it".to_owned()))
    }
}

#[test]
fn a_signal_of_ones_own_proposes_scores_and_explains() {
    let found =
        ask(Shop::new().builder().ranker(Ranker::default().with_signal(Owner, 30.0)), "Cart total");
    assert_eq!(first(&found), "shop/session.py");
    assert_eq!(found.results[0].reasons[0].reason, "the reporter owns it");
    assert!(found.results.iter().all(|suspect| !suspect.path.starts_with("not/")));
}

#[test]
fn every_method_ranks_with_hardly_any_history() {
    let shop = Shop::new();
    for name in method_names().filter(|name| !["similar-reports", "lda"].contains(name)) {
        let found = ask(shop.builder().method(name, [""; 0]), "renew token age");
        assert_eq!(first(&found), "shop/session.py", "{name}");
    }
    assert!(
        shop.builder()
            .method("magic", [""; 0])
            .open()
            .unwrap_err()
            .to_string()
            .contains("similar-terms")
    );
    assert!(
        shop.builder()
            .method("default", ["without=luck"])
            .open()
            .unwrap_err()
            .to_string()
            .contains("`luck`")
    );
}

#[test]
fn bad_input_gets_an_answer_or_its_cause() {
    let shop = Shop::new();
    let blank = shop.builder().open().unwrap().locate(&Report::from_text(" \n"), 5);
    assert!(blank.unwrap_err().to_string().contains("empty"));
    assert!(shop.builder().revision("v9").open().unwrap_err().to_string().contains("`v9`"));
    let unknown = ask(shop.builder(), "zxqv");
    assert_eq!((unknown.results.len(), &unknown.warnings[..]), (0, &[Warning::NothingMatches][..]));
    let long = ask(shop.builder(), &format!("zxqv\n{}cart", "zxqv ".repeat(30_000)));
    assert_eq!(long.warnings, [Warning::ReportCut(128 << 10), Warning::NothingMatches]);
    assert!(ask(Shop::empty().builder(), "cart").warnings.contains(&Warning::NoFiles));

    let uncommitted = Shop::plain();
    uncommitted.git(&["init"]);
    let found = ask(uncommitted.builder(), "renew token");
    assert_eq!(
        (first(&found), &found.warnings[..]),
        ("shop/session.py", &[Warning::NoHistory][..])
    );
}

#[test]
fn odd_files_are_ranked_as_text_or_counted() {
    let shop = Shop::plain();
    shop.write("shop/deep.js", format!("avalanche = {}{}", "[".repeat(5000), "]".repeat(5000)));
    shop.write("shop/invoice.rb", "class Invoice\n  def print_footer\n    puts 1\n  end\nend\n");
    shop.write("shop/style.css", ".banner { color: chartreuse }");
    shop.write("shop/logo.png", "\0PNG");
    assert_eq!(first(&ask(shop.builder(), "avalanche")), "shop/deep.js");
    assert_eq!(
        first(&ask(shop.builder(), "The banner in style.css is chartreuse")),
        "shop/style.css"
    );
    let found = ask(shop.builder(), "The footer is not printed");
    assert_eq!(
        (found.results[0].functions[0].name.as_str(), found.skipped.binary),
        ("Invoice.print_footer", 1)
    );
}

#[test]
fn subfolders_worktrees_submodules_and_shallow_clones_work() {
    let (shop, library) = (Shop::new(), Shop::empty());
    shop.edit("shop/session.py", "Fix customers being logged out overnight");
    let found = ask(Locator::builder(shop.root().join("shop")), "A token is logged out overnight");
    assert!(reasons(&found, "session.py").contains("logged out overnight"));

    let (worktree, shallow) = (shop.beside("worktree"), shop.beside("shallow"));
    shop.git(&["worktree", "add", worktree.to_str().unwrap()]);
    assert_eq!(
        ask(Locator::builder(worktree), "token overnight"),
        ask(shop.builder(), "token overnight")
    );

    shop.git(&["clone", "--no-local", "--depth=1", ".", shallow.to_str().unwrap()]);
    let found = ask(Locator::builder(shallow), "The cart is logged out overnight");
    assert_eq!(found.warnings, [Warning::ShallowClone(1)]);
    assert!(found.results.iter().all(|suspect| !reasons(&found, &suspect.path).contains("commit")));

    library.write("barcode.py", "def checksum(digits):\n    return 0\n");
    library.git(&["init"]);
    library.commit("Read barcodes");
    shop.git(&["submodule", "add", library.root().to_str().unwrap(), "scanner"]);
    assert_eq!(first(&ask(shop.builder(), "Wrong barcode checksum")), "scanner/barcode.py");
}
