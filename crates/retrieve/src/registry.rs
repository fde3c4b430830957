//! The retrievers by name.

use bugsift_core::{Error, Result};
use bugsift_index::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Association, Bm25, Jsm, Lda, Vsm, with_overrides};

type Maker = fn(&[&str]) -> Result<Box<dyn Method>>;

const METHODS: &[(&str, Maker)] = &[
    ("vsm", |overrides| make(Vsm::default(), overrides, |_| Ok(()))),
    ("tfidf", |overrides| make(Vsm::tfidf(), overrides, |_| Ok(()))),
    ("rvsm", |overrides| make(Vsm::revised(), overrides, |_| Ok(()))),
    ("jsm", |overrides| make(Jsm::default(), overrides, |_| Ok(()))),
    ("bm25", |overrides| make(Bm25::default(), overrides, Bm25::check)),
    ("bm25f", |overrides| make(Bm25::fielded(), overrides, Bm25::check)),
    #[cfg(feature = "lsi")]
    ("lsi", |overrides| make(crate::Lsi::default(), overrides, crate::Lsi::check)),
    ("lda", |overrides| make(Lda::default(), overrides, Lda::check)),
    ("pmi", |overrides| make(Association::pmi(), overrides, |_| Ok(()))),
    ("ngd", |overrides| make(Association::ngd(), overrides, |_| Ok(()))),
];

/// The names that [`method`] knows.
pub fn method_names() -> impl ExactSizeIterator<Item = &'static str> + Clone {
    METHODS.iter().map(|&(name, _)| name)
}

/// The retriever called `name`, with its settings changed by `key=value` pairs and then checked.
///
/// ```
/// let method = bugsift_retrieve::method("bm25", &["k1=2", "idf=robertson"])?;
/// assert_eq!(method.parameters()["k1"], 2.0);
/// assert!(bugsift_retrieve::method("bm25", &["b=7"]).is_err());
/// # Ok::<(), bugsift_retrieve::Error>(())
/// ```
pub fn method(name: &str, overrides: &[&str]) -> Result<Box<dyn Method>> {
    let Some((_, make)) = METHODS.iter().find(|(known, _)| *known == name) else {
        let known = method_names().collect::<Vec<_>>().join(", ");
        return Err(Error::parameter("method", format!("`{name}` is not one of {known}")));
    };
    make(overrides)
}

fn make<T: Method + Serialize + DeserializeOwned + 'static>(
    defaults: T,
    overrides: &[&str],
    check: fn(&T) -> Result<()>,
) -> Result<Box<dyn Method>> {
    let settings = with_overrides(defaults, overrides)?;
    check(&settings)?;
    Ok(Box::new(settings))
}
