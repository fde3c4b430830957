use crate::scratch::Scratch;

#[test]
fn an_export_and_a_clone_become_a_benchmark() {
    let scratch = Scratch::with_shop();
    scratch.write(
        "bugs.json",
        r#"[{"number": 1, "title": "Wrong total of prices", "createdAt": "2020-01-01T00:00:00Z"}]"#,
    );
    scratch.refuses("eval locate bugs.json --repo shop", "convert");
    scratch.write("set.jsonl", scratch.run("convert bugs.json --repo shop"));

    let lines = scratch.json_lines(
        "eval locate set.jsonl --repo shop --method bm25 --method default --runs runs --json",
    );
    assert_eq!(lines.len(), 2);
    for line in lines {
        assert_eq!(line["top1"], 1.0);
        assert!(line["index_s"].is_f64() && line["query_ms_median"].is_f64());
    }
    scratch.refuses(
        "eval locate set.jsonl --repo shop --method bm25 --include login.py",
        "no right answer",
    );
    assert!(scratch.read("runs/bm25.run").starts_with("1 Q0 cart.py 1 "));
}

#[test]
fn an_outside_system_joins_through_files() {
    let scratch = Scratch::with_tracker();
    scratch.run("eval duplicates bugs.csv --candidates queries.jsonl --qrels qrels");
    assert!(scratch.read("queries.jsonl").contains(r#""candidates":["1","2","3"]"#));
    assert_eq!(scratch.read("qrels"), "4 0 1 1\n");

    scratch.write("theirs.run", "4 Q0 3 1 2.0 x\n4 Q0 1 2 1.0 x\n");
    let table = scratch.run("eval duplicates bugs.csv --method bm25:k1=2 --run theirs.run --metric mrr --table csv --plot plot.svg");
    let rows: Vec<_> = table
        .lines()
        .skip(1)
        .map(|row| row.split(',').take(3).collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(rows, ["bm25:k1=2 1 1.000", "theirs 1 0.500"]);
    assert!(scratch.read("plot.svg").contains("theirs"));
    scratch.refuses("eval duplicates bugs.csv --qrels bugs.csv", "also an input");
}

#[test]
fn qrels_judge_a_fixed_collection() {
    let scratch = Scratch::with_tracker();
    scratch.write("queries.jsonl", r#"{"id": "q", "title": "toolbar icons"}"#);
    scratch.write("qrels", "q 0 3 1\nq 0 2 1\nq 0 1 0\n");
    assert_eq!(
        scratch.json_lines("eval collection bugs.csv queries.jsonl qrels --json")[0]["map"],
        0.5
    );
    scratch.write("qrels", "q 0 3 2.0\n");
    scratch.refuses("eval collection bugs.csv queries.jsonl qrels --metric ndcg10", "grades");
}
