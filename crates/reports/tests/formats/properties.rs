//! Seeded random input.

use std::sync::LazyLock;

use bugsift_reports::Format;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

static FIXTURES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut paths: Vec<_> =
        std::fs::read_dir(fixture("")).unwrap().map(|e| e.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
});

const MARKS: &[&str] = &[
    "", "\"", ",", "\n", "{", "}", "[", "]", "<", ">", "&", "&#", "\\", "é", "\x1b[", ":", "-",
    "99999",
];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn a_damaged_file_gives_reports_or_an_error_that_names_it(
        file in any::<Index>(),
        edits in prop::collection::vec((any::<Index>(), 0..6_usize, select(MARKS)), 1..4),
        format in prop::option::weighted(0.1, select(Format::ALL)),
    ) {
        let mut bytes = file.get(&FIXTURES).clone();
        for (place, length, mark) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + length), mark.bytes());
        }
        match ReadOptions::new().format(format).load_from("damaged", &bytes[..]) {
            Ok(set) => prop_assert_eq!(load("a.jsonl", jsonl(&set.reports)).reports, set.reports),
            Err(error) => prop_assert!(error.to_string().starts_with("damaged"), "{}", error),
        }
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn rows_are_split_as_the_csv_crate_writes_them(
        bodies in prop::collection::vec("[aé\"][aé\",;\t\n ]{0,12}[aé\"]", 1..6),
        separator in select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["body", "id"]).unwrap();
        for (id, body) in bodies.iter().enumerate() {
            writer.write_record([body, &id.to_string()]).unwrap();
        }
        let options = bugsift_reports::ReadOptions::new().format(bugsift_reports::Format::Csv);
        let reports = options.load_from("a.csv", &writer.into_inner().unwrap()[..]).unwrap().reports;
        prop_assert_eq!(Vec::from_iter(reports.into_iter().map(|report| report.body)), bodies);
    }
}

/// Files are read 256 KiB at a time.
#[test]
fn a_record_reads_the_same_wherever_a_read_ends() {
    let json = r#"{"total":1.5e1,"bugs":[{"id":12,"summary":"é\u00e9"}]} {"id":3,"body":"b"}"#;
    let files = [
        (r#"{"id":1,"title":"a","url":"x"#, &*format!("\"}}{json}")),
        ("id,title,x\r\n1,a,x", "\r\n2, \"é\"\"\n\" ,\r\n3,c,"),
    ];
    for (start, rest) in files {
        let expected = load("a", format!("{start}{rest}")).reports;
        for inside in 0..rest.len() {
            let padding = "x".repeat((256 << 10) - start.len() - inside);
            assert_eq!(load("a", format!("{start}{padding}{rest}")).reports[1..], expected[1..]);
        }
    }
}
