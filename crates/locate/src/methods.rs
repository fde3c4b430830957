//! The methods by name.

use bugsift_core::{Error, Result};
use bugsift_index::Method;
use bugsift_retrieve::with_overrides;
use serde::{Deserialize, Serialize};

use crate::{ExpandedTerms, Ranker, SimilarReports, WordView};

pub(crate) const DEFAULT: &str = "default";
const SIMILAR_TERMS: &str = "similar-terms";
const RELATED_TERMS: &str = "related-terms";
const SIMILAR_REPORTS: &str = "similar-reports";

/// The names that [`method`] knows.
pub fn method_names() -> impl Iterator<Item = &'static str> + Clone {
    [DEFAULT, SIMILAR_TERMS, RELATED_TERMS, SIMILAR_REPORTS]
        .into_iter()
        .chain(bugsift_retrieve::method_names())
}

/// The method called `name`, with its settings changed by `key=value` pairs.
///
/// `default` takes `without=FAMILY+FAMILY`, and `train=false` to use the shipped weights as they
/// are. The others take the fields of [`ExpandedTerms`], [`SimilarReports`] or their retriever.
pub fn method(name: &str, overrides: &[&str]) -> Result<Box<dyn Method>> {
    let expanded = |view| -> Result<Box<dyn Method>> {
        let method = with_overrides(ExpandedTerms::new(view), overrides)?;
        method.scorer()?;
        Ok(Box::new(method))
    };
    match name {
        DEFAULT => {
            let (ranker, trains) = configure(Ranker::default(), overrides)?;
            Ok(Box::new(ranker.training_in_time_order(trains)))
        }
        SIMILAR_TERMS => expanded(WordView::Similar),
        RELATED_TERMS => expanded(WordView::Related),
        SIMILAR_REPORTS => Ok(Box::new(with_overrides(SimilarReports::default(), overrides)?)),
        _ if method_names().any(|known| known == name) => bugsift_retrieve::method(name, overrides),
        _ => {
            let known = method_names().collect::<Vec<_>>().join(", ");
            Err(Error::parameter("method", format!("`{name}` is not one of {known}")))
        }
    }
}

#[derive(Serialize, Deserialize)]
struct RankerSettings {
    train: bool,
    without: String,
}

/// `ranker` with the settings of `default`, and whether it should use what training learns.
pub(crate) fn configure(ranker: Ranker, overrides: &[&str]) -> Result<(Ranker, bool)> {
    let settings =
        with_overrides(RankerSettings { train: true, without: String::new() }, overrides)?;
    let mut families = settings.without.split(['+', ',']).filter(|name| !name.is_empty());
    Ok((
        families
            .try_fold(ranker, |ranker, name| name.parse().map(|family| ranker.without(family)))?,
        settings.train,
    ))
}
