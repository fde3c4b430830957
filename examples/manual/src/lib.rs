//! Runs the Rust snippets of the manual as tests.

macro_rules! pages {
    ($($module:ident: $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../../", $path))]
        mod $module {}
    )*};
}

pages! {
    readme: "README.md",
    duplicates: "docs/duplicates.md",
    embeddings: "docs/embeddings.md",
    evaluation: "docs/evaluation.md",
    formats: "docs/formats.md",
    locate: "docs/locate.md",
    repositories: "docs/repositories.md",
    retrievers: "docs/retrievers.md",
    search_index: "docs/search-index.md",
    service: "docs/service.md",
    text: "docs/text.md",
    wordsim: "docs/wordsim.md",
}
