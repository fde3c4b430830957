//! Any bytes give an error, or reports that survive being written and read again.

#![no_main]

use bugsift_reports::{DateOrder, Format, ReadOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The length picks the options, so that ordinary files serve as seeds.
    let options = match bytes.len() % 8 {
        0 => ReadOptions::new().format(Format::ALL[bytes.len() / 8 % Format::ALL.len()]),
        1 => ReadOptions::new().date_order(DateOrder::DayFirst).answers_apart(true),
        2 => ReadOptions::new().encoding("shift_jis").max_record_bytes(500),
        _ => ReadOptions::new(),
    };
    if bytes.len() % 8 == 3 {
        _ = options.parse_one(bytes);
    }
    if let Ok(set) = options.load_from("input", bytes) {
        let mut native = Vec::new();
        bugsift_reports::write(&mut native, &set.reports).unwrap();
        let again = ReadOptions::new().load_from("output", &native[..]).unwrap();
        assert_eq!(again.reports.len(), set.reports.len());
    }
});
