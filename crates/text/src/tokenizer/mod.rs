//! The tokenizer for text about software.

mod rules;
mod runs;

use crate::stage::Stage;
use crate::{StageSettings, Tokenizer};

/// Cuts text into runs of letters, digits and underscores, in any script.
///
/// `C++`, `C#`, `.NET`, `1.2.3` and `don't` stay whole; `'s`, `'re` and the like are dropped.
/// Paths, qualified names and hyphenated words give their parts, so `a/b/Foo.java` matches `Foo`.
/// Scripts that are written without spaces give overlapping pairs of characters, and each Chinese
/// character also stands alone.
#[derive(Clone, Copy, Debug, Default)]
pub struct SoftwareTokenizer;

impl Tokenizer for SoftwareTokenizer {
    fn split(&self, text: &str, emit: &mut dyn FnMut(&str)) {
        let mut done = 0;
        runs::for_each(text.as_bytes(), |run, is_ascii| {
            if is_ascii & (run.start >= done) & rules::is_plain(text.as_bytes(), &run) {
                emit(&text[run]);
            } else {
                done = rules::split(text, run.start.max(done)..run.end, emit);
            }
        });
    }

    fn stage_settings(&self) -> StageSettings {
        StageSettings(Stage::Software)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_fast_scan_follows_the_rules(
            text in r"(c|C|n|t|s|1|_|net|NET|asp|word|\+\+|[.'#  ]){0,150}([é’漢か—\u{301}][ ct1.]{0,3}){0,4}[a-z .]{0,90}"
        ) {
            let (mut fast, mut slow) = (Vec::new(), Vec::new());
            SoftwareTokenizer.split(&text, &mut |token| fast.push(token.to_owned()));
            rules::split(&text, 0..text.len(), &mut |token| slow.push(token.to_owned()));
            prop_assert_eq!(fast, slow);
        }
    }
}
