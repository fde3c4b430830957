//! What a request may ask for besides its report. Anything else is refused.

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use bugsift::dedup::{self, Search};
use bugsift::{Error, Result, parse_time};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::refusal::Refusal;
use crate::service::checked_top;

/// The schemas to which the document adds a report's keys.
pub(super) const QUESTIONS: [&str; 2] = ["DuplicatesQuestion", "LocateQuestion"];

/// A report, and what to list of its duplicates.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = DuplicatesQuestion, examples(json!({"title": "Saving crashes", "top": 3})))]
pub(super) struct Duplicates {
    /// Lists this many of the nearest, likely or not. By default, up to ten likely ones.
    #[schema(minimum = 1, maximum = 100)]
    top: Option<usize>,
    /// The least probability to list.
    #[schema(minimum = 0, maximum = 1)]
    threshold: Option<f64>,
    /// Whether to give each result's `reasons`.
    explain: Option<bool>,
    filter: Option<Filter>,
}

/// Which reports may be listed. A bucket is listed if one of its reports passes.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Filter {
    /// If there are any, a report must have one of these statuses. Case is ignored, and the
    /// resolution may be left out.
    statuses: Option<Vec<String>>,
    /// A report must have all of these tags. Case is ignored.
    tags: Option<Vec<String>>,
    /// A report must have been filed then or later: a date (UTC), or RFC 3339.
    #[schema(examples("2024-01-31"))]
    since: Option<String>,
    /// A report must have been filed before then.
    #[schema(examples("2025-01-31T09:00:00Z"))]
    until: Option<String>,
}

impl Duplicates {
    pub(super) fn into_search(self) -> Result<Search> {
        // Checked before it is rounded, which could bring it into range.
        if self.threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            return Err(Error::parameter("threshold", "it is not from 0 to 1"));
        }
        let Filter { statuses, tags, since, until } = self.filter.unwrap_or_default();
        let time = |key: &str, text: Option<String>| {
            let time = text.as_deref().map(parse_time).transpose();
            time.map_err(|advice| Error::input(format!("`filter.{key}` is not a date: {advice}")))
        };
        Ok(Search {
            top: checked_top(self.top)?,
            threshold: self.threshold.map(|threshold| threshold as f32),
            explain: self.explain.unwrap_or_default(),
            filter: dedup::Filter {
                statuses: statuses.unwrap_or_default(),
                tags: tags.unwrap_or_default(),
                since: time("since", since)?,
                until: time("until", until)?,
            },
            ..Search::default()
        })
    }
}

/// A report, and what to list of its files.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = LocateQuestion, examples(json!({"title": "Saving crashes", "top": 3, "explain": true})))]
pub(super) struct Locate {
    /// How many files to list. Default 10.
    #[schema(minimum = 1, maximum = 100)]
    pub(super) top: Option<usize>,
    /// Whether to give each result's `reasons`.
    pub(super) explain: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(super) struct Words {
    /// How many words to list. Default 10.
    #[param(minimum = 1, maximum = 100)]
    pub(super) top: Option<usize>,
}

/// The options of a route that takes a report alone.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Nothing {}

/// Refuses a request that has a query string.
pub(super) struct NoParameters;

impl<S: Sync> FromRequestParts<S> for NoParameters {
    type Rejection = Refusal;

    async fn from_request_parts(head: &mut Parts, _: &S) -> Result<Self, Refusal> {
        if head.uri.query().is_some_and(|query| !query.is_empty()) {
            let reason = "the route takes no parameters after `?`; any options go in its JSON body";
            return Err(Refusal::new(StatusCode::BAD_REQUEST, reason));
        }
        Ok(Self)
    }
}
