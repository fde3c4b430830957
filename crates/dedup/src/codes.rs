//! Identifiers and error codes: the small differences that make two reports different bugs.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::sketch::hash;

/// A number after one of these words is a code. Most others are a count, a time, a port or an address.
const ANNOUNCERS: [&str; 9] =
    ["error", "err", "errno", "code", "status", "http", "signal", "exit", "returns"];
const MOST_CODES: usize = 24;

/// A text's codes, and a hash of all else in it.
pub(crate) struct Codes {
    /// Rising and distinct.
    pub(crate) hashes: Vec<u32>,
    /// Equal for texts that differ only in codes, numbers, case and punctuation.
    pub(crate) skeleton: u32,
}

impl Codes {
    pub(crate) fn of(text: &str) -> Self {
        let (mut hashes, mut skeleton, mut previous) = (Vec::new(), 0, [""; 2]);
        let mut lower = String::new();
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        for word in words.filter(|word| !word.is_empty()) {
            word.clone_into(&mut lower);
            lower.make_ascii_lowercase();
            if is_code(word, previous) {
                hashes.extend((hashes.len() < MOST_CODES).then(|| hash(0, &lower)));
            } else if !word.contains(|c: char| c.is_ascii_digit()) {
                skeleton = xxh3_64_with_seed(lower.as_bytes(), skeleton);
            }
            previous = [previous[1], word];
        }
        hashes.sort_unstable();
        hashes.dedup();
        Self { hashes, skeleton: skeleton as u32 }
    }
}

fn is_code(word: &str, [before, previous]: [&str; 2]) -> bool {
    let bytes = word.as_bytes();
    let is_announced = || ANNOUNCERS.iter().any(|known| known.eq_ignore_ascii_case(previous));
    let is_capitals = |word: &str| word.len() > 2 && word.bytes().all(|b| b.is_ascii_uppercase());
    if bytes[0].is_ascii_digit() {
        // As in `error 404`, `fails with 500`, `ORA-00942`, `CVE-2021-44228` and `0x80070005`.
        return is_announced()
            || (word.len() == 3 && matches!(word.parse(), Ok(400..=431 | 500..=511)))
            || (is_capitals(previous) && word.starts_with('0') && word.len() > 3)
            || [before, previous].contains(&"CVE")
            || (word.len() == 10
                && ["0x800", "0xC00", "0xc00"].iter().any(|it| word.starts_with(it)));
    }
    let letters = bytes.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    let digits = &bytes[letters..];
    let is_system_name =
        || (word.starts_with("SIG") || word.starts_with('E')) && word.len() > 4 && word != "ERROR";
    // A long number makes a name an instance's, as in `job_201301011200_0001`.
    let has_serial = || bytes.windows(3).any(|run| run.iter().all(u8::is_ascii_digit));
    // As in `E0277`, `ENOENT`, `read_utf8` and `readFile`.
    (letters > 0 && (3..=6).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit))
        || (is_capitals(word) && (is_announced() || is_system_name()))
        || (word.trim_matches('_').contains('_') && !has_serial())
        || bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}

/// Whether each side has a code that the other lacks.
pub(crate) fn conflict(a: &[u32], b: &[u32]) -> bool {
    let has_own = |a: &[u32], b: &[u32]| a.iter().any(|code| b.binary_search(code).is_err());
    has_own(a, b) && has_own(b, a)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differ_only_in_a_code(a: &str, b: &str) -> bool {
        let (a, b) = (Codes::of(a), Codes::of(b));
        a.skeleton == b.skeleton && conflict(&a.hashes, &b.hashes)
    }

    #[test]
    fn codes_are_told_from_numbers_that_vary() {
        assert!(differ_only_in_a_code("Build fails with E0277", "build fails with E0308."));
        assert!(differ_only_in_a_code("Upload gives HTTP 404", "Upload gives HTTP 500"));
        assert!(differ_only_in_a_code("ORA-00942 on login", "ORA-01017 on login"));
        assert!(differ_only_in_a_code("TestRead is flaky", "TestWrite is flaky"));
        for (a, b) in [
            ("404", "500"),
            ("ENOENT", "EACCES"),
            ("SIGSEGV", "SIGABRT"),
            ("0x80070005", "0x80070002"),
            ("CVE-2021-44228", "CVE-2021-45046"),
            ("read_utf8", "read_utf16"),
        ] {
            assert!(
                differ_only_in_a_code(&format!("Stops with {a}"), &format!("Stops with {b}")),
                "{a}"
            );
        }
        assert!(!differ_only_in_a_code("Hang at 0x7ffe after 30 s", "Hang at 0x7a10 after 45 s"));
        assert!(!differ_only_in_a_code("TestRead is flaky", "TestRead testOne is flaky"));
    }
}
