//! The JSON of the answers, as the OpenAPI document describes it.
//!
//! Answers are the libraries' own types, which stay free of HTTP. Their descriptions here refuse
//! unknown keys, so that a check of the running service against the document finds any drift.

#![expect(dead_code, reason = "most fields are read only by the schema's derive")]

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

/// The buckets of reports that the question may duplicate, best first.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Found {
    results: Vec<Duplicate>,
}

/// A bucket, under one of its reports.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Duplicate {
    id: String,
    title: String,
    /// As the tracker gave it. Check the scheme before making it a link.
    url: Option<String>,
    status: Option<String>,
    created: Option<String>,
    /// Higher is closer. Scores compare within one answer only.
    score: f32,
    /// The chance that a triager would mark the question a duplicate of it.
    #[schema(minimum = 0, maximum = 1)]
    probability: f32,
    /// Whether it reaches the threshold, which by default is lower for `similar_text`.
    likely: bool,
    /// Whether it has nearly the same words as the question, or clearly says the same in others.
    similar_text: bool,
    /// The words that matched, weightiest first.
    words: Vec<String>,
    /// How many reports the bucket has.
    size: usize,
    /// The first twenty of its other reports.
    members: Vec<Member>,
    reasons: Option<Vec<Reason>>,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Member {
    id: String,
    title: String,
    url: Option<String>,
    status: Option<String>,
    created: Option<String>,
}

/// One reason for a score, and how much it adds.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Reason {
    reason: String,
    score: f32,
}

/// The files that may hold the bug, best first.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Located {
    results: Vec<Suspect>,
    /// How many files were searched.
    files: usize,
    /// How many were left out, by cause.
    skipped: BTreeMap<String, usize>,
    /// What limited the answer.
    warnings: Option<Vec<String>>,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Suspect {
    path: String,
    /// Its share of the evidence. The scores of all files add up to at most about 1.
    score: f32,
    /// Its likeliest functions, best first.
    functions: Vec<Function>,
    reasons: Option<Vec<Reason>>,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Function {
    name: String,
    line: u32,
    end_line: u32,
    score: f32,
}

/// The closest words, best first. An unknown word has none.
#[derive(Serialize, ToSchema)]
pub(super) struct Words {
    #[schema(value_type = Vec<Word>)]
    pub(super) results: Vec<bugsift::Neighbour>,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
struct Word {
    word: String,
    score: f32,
}

/// The report is on disk and searchable.
#[derive(Serialize, ToSchema)]
pub(super) struct Stored {
    pub(super) id: String,
    #[schema(value_type = String, pattern = "^(added|replaced|unchanged)$")]
    pub(super) written: bugsift::dedup::Written,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    /// Always `ok`.
    pub(super) status: &'static str,
}
