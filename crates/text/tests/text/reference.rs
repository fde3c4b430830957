//! Agreement with public reference data.

use bugsift_text::Stemmer;

fn rows(name: &str) -> Vec<Vec<String>> {
    let folder = std::env::var_os("BUGSIFT_DATA").expect("BUGSIFT_DATA names the data folder");
    let table = std::fs::read_to_string(std::path::Path::new(&folder).join("text").join(name));
    let cells = |line: &str| line.split('\t').map(str::to_owned).collect();
    let rows: Vec<_> = table.unwrap().lines().skip(1).map(cells).collect();
    assert!(rows.len() > 1000);
    rows
}

fn assert_stems(stemmer: &Stemmer, table: &str) {
    let wrong: Vec<_> =
        rows(table).into_iter().filter(|row| stemmer.stem(&row[0]) != row[1]).collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
#[ignore = "needs BUGSIFT_DATA"]
fn porter_matches_its_vectors() {
    assert_stems(&Stemmer::porter(), "stem_porter_martin.tsv");
}

#[test]
#[ignore = "needs BUGSIFT_DATA"]
fn porter2_matches_its_vectors() {
    assert_stems(&Stemmer::porter2(), "stem_snowball2021_english.tsv");
}
