//! Identifiers and error codes: the small differences that make two reports different bugs.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::sketch::hash;

/// A number after one of these words is a code. Any other is a count, a time, a port or an address.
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
        let (mut hashes, mut skeleton, mut previous) = (Vec::new(), 0, "");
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
            previous = word;
        }
        hashes.sort_unstable();
        hashes.dedup();
        Self { hashes, skeleton: skeleton as u32 }
    }
}

fn is_code(word: &str, previous: &str) -> bool {
    let bytes = word.as_bytes();
    let is_announced = || ANNOUNCERS.iter().any(|known| known.eq_ignore_ascii_case(previous));
    let is_capitals = |word: &str| word.len() > 2 && word.bytes().all(|b| b.is_ascii_uppercase());
    if bytes[0].is_ascii_digit() {
        // As in `error 404` and `ORA-00942`.
        return is_announced()
            || (is_capitals(previous) && word.starts_with('0') && word.len() > 3);
    }
    let letters = bytes.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
    let digits = &bytes[letters..];
    // As in `E0277`, `ENOENT`, `max_size` and `readFile`.
    (letters > 0 && (3..=6).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit))
        || (is_capitals(word) && is_announced())
        || (word.trim_matches('_').contains('_') && !bytes.iter().any(u8::is_ascii_digit))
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
        assert!(!differ_only_in_a_code("Hang at 0x7ffe after 30 s", "Hang at 0x7a10 after 45 s"));
        assert!(!differ_only_in_a_code("TestRead is flaky", "TestRead testOne is flaky"));
    }
}
