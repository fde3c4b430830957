//! The memo changes nothing but speed.

use bugsift_core::{Analyzer, Interner, TokenMemo, Whitespace};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn encoding_equals_analysis(tokens in prop::collection::vec("a{0,9}[ab\0é]a{0,9}", 0..60)) {
        let text = tokens.join(" ");
        let (mut terms, mut ids) = (Interner::default(), Vec::new());
        TokenMemo::default().encode(&Whitespace, &text, |term| Some(terms.intern(term)), |id| ids.push(id));
        let decoded: Vec<_> = ids.iter().map(|&id| terms.resolve(id)).collect();
        prop_assert_eq!(decoded, Whitespace.terms(&text));
    }
}
