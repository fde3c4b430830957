//! What holds for any text.

use std::sync::LazyLock;

use bugsift_core::strip_terminal_codes;
use bugsift_text::markup::Markup;
use bugsift_text::{Analyzer, Compounds, Pipeline, Sections, Stemmer, Synonyms, traces};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::traces::{DOTNET, GDB, GO, IPYTHON, JAVA, JAVASCRIPT, PYTHON, RUST};

const MARKUP: &str = "<p><code a=\"é\">&amp;&#x41;<!--x--></code><script>\n```\n`a`__b__[c](d)\n\
                      {code:é}{{x}}{noformat}[a|http:b]\u{1b}[1m\u{1b}]8;C++ .NET don’t 1.2 漢ｶﾞ";

static PIPELINES: LazyLock<[Pipeline; 3]> =
    LazyLock::new(|| [Pipeline::default(), Pipeline::lemmas(), Pipeline::ngrams()]);

/// Cuttings of real traces and markup, with any characters between them.
fn patchwork() -> impl Strategy<Value = String> {
    let sources = [JAVA, PYTHON, IPYTHON, RUST, GO, JAVASCRIPT, DOTNET, GDB, MARKUP, MARKUP];
    let cutting = (select(sources.to_vec()), any::<Index>(), 0..150usize, any::<Option<char>>());
    let cutting = cutting.prop_map(|(source, start, length, last)| {
        source.chars().skip(start.index(source.len())).take(length).chain(last).collect::<String>()
    });
    prop::collection::vec(cutting, 0..8).prop_map(|cuttings| cuttings.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn cached_analysis_equals_the_stages(text in patchwork()) {
        for pipeline in PIPELINES.iter() {
            let mut direct = Vec::new();
            pipeline.tokenize(&text, &mut |token| {
                pipeline.normalize(token, &mut |term| direct.push(term.to_owned()));
            });
            prop_assert!(direct.iter().all(|term| !term.is_empty()));
            prop_assert_eq!(pipeline.terms(&text), direct);
        }
    }

    #[test]
    fn a_spelled_word_gives_its_term(text in "([A-Z]?[a-z]{1,6}(s|ed|ing)?[ _.]?){0,8}") {
        for pipeline in &PIPELINES[..2] {
            let again: Vec<_> = pipeline.words(&text).iter().map(|it| pipeline.terms(it).remove(0)).collect();
            prop_assert_eq!(again, pipeline.terms(&text));
        }
    }

    #[test]
    fn traces_lie_apart_and_hold_their_frames(text in patchwork()) {
        let mut end = 0;
        for trace in traces::parse(&text) {
            prop_assert!(trace.span.start >= end && !trace.frames.is_empty());
            end = trace.span.end;
            for part in trace.frames.iter().flat_map(|it| [it.function, it.file]).chain([trace.exception]) {
                prop_assert!(text[trace.span.clone()].contains(part.unwrap_or("")));
            }
        }
    }

    #[test]
    fn sections_invent_no_text(text in patchwork()) {
        let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
        for markup in [Markup::Plain, Markup::Html, Markup::Markdown, Markup::Jira] {
            let Sections { prose, code, traces } = Sections::with_markup(&text, markup);
            let kept = digits(&prose) + digits(&code) + digits(&traces.concat());
            let is_lossless = markup == Markup::Plain && strip_terminal_codes(&text) == text;
            prop_assert!(kept == digits(&text) || (kept < digits(&text) && !is_lossless));
        }
    }

    #[test]
    fn compounds_keep_every_letter(word in "(read|file|max|[a-zé]){1,6}") {
        prop_assert_eq!(Compounds::default().split(&word).concat(), word);
    }

    #[test]
    fn stems_are_no_longer_than_words(word in "[a-z'яé漢]{0,9}(ing|ies|ed|ational)?") {
        for stemmer in [Stemmer::porter(), Stemmer::porter2()] {
            prop_assert!(stemmer.stem(&word).len() <= word.len());
        }
    }

    #[test]
    fn porter2_is_snowballs(stem in "'?[a-z]{0,7}(i[oc]|at|is|[ae]n|in)?") {
        let snowball = rust_stemmers::Stemmer::create(rust_stemmers::Algorithm::English);
        let porter2 = Stemmer::porter2();
        for word in ('a'..='z').chain(['\'']).map(|last| format!("{stem}{last}")) {
            prop_assert_eq!(porter2.stem(&word), snowball.stem(&word));
        }
    }

    #[test]
    fn a_dictionary_survives_its_file(
        pairs in prop::collection::vec(("[abC#]{1,2}[:, ]?", "[abc#]{0,2}[ ,é]?[ab]?"), 0..12),
    ) {
        let synonyms = Synonyms::new(pairs);
        let read: Synonyms = synonyms.to_string().parse().unwrap();
        prop_assert!(read.iter().eq(synonyms.iter()));
        for (word, preferred) in read.iter() {
            prop_assert_eq!(read.preferred(word).unwrap(), read.preferred(preferred).unwrap());
        }
    }
}
