use serde::{Deserialize, Serialize};

use crate::stage::Stage;
use crate::{Filter, StageSettings, split_identifier};

/// Nobody searches for a longer term, and encoded data would fill the index with them.
const LONGEST_TERM: usize = 80;
/// A token with this many separate numbers and no underscore is a hash or a key, not a name.
const NUMBERS_IN_A_HASH: usize = 3;

/// Emits an identifier whole and then its parts. It needs the original case, so it comes first.
///
/// The whole loses its underscores, so that `read_file`, `readFile` and `readfile` match. Parts of
/// one character and terms over 80 bytes are dropped. Hashes and hexadecimal numbers are not split.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identifiers {
    whole: bool,
}

impl Default for Identifiers {
    fn default() -> Self {
        Self { whole: true }
    }
}

impl Identifiers {
    /// Emits only the parts of an identifier that has several.
    pub fn parts_only() -> Self {
        Self { whole: false }
    }
}

impl Filter for Identifiers {
    fn apply(&self, token: &str, emit: &mut dyn FnMut(&str)) {
        let mut emit = |term: &str| {
            if (1..=LONGEST_TERM).contains(&term.len()) {
                emit(term);
            }
        };
        let token = token.trim_matches('_');
        let parts = split_identifier(token);
        if parts.clone().next() == Some(token) || is_indivisible(token) {
            return emit(token);
        }
        if self.whole {
            if token.contains('_') { emit(&token.replace('_', "")) } else { emit(token) }
        }
        parts.filter(|part| part.chars().nth(1).is_some()).for_each(emit);
    }

    fn stage_settings(&self) -> StageSettings {
        StageSettings(Stage::Identifiers(self.clone()))
    }
}

fn is_indivisible(token: &str) -> bool {
    let is_spelled_with_signs =
        token.starts_with('.') || token.ends_with(['+', '#']) || token.contains(['\'', '’']);
    is_spelled_with_signs || is_hash(token)
}

fn is_hash(token: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let numbers = token.split(|c: char| !c.is_ascii_digit() && c != '.');
    match numbers.filter(|number| !number.is_empty()).count() {
        0 => false,
        NUMBERS_IN_A_HASH.. if !token.contains('_') => true,
        _ => token.strip_prefix("0x").is_some_and(is_hex) || (token.len() >= 7 && is_hex(token)),
    }
}
