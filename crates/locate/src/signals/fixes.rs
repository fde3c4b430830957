//! Earlier reports that resemble this one, and the files that fixed them.

use bugsift_core::{Result, terminal_text};

use super::changes::decay;
use super::precedents::{compare, share};
use super::{Findings, Inquiry, Score};

pub(super) const SCORES: &[Score] = &[
    Score::leading("similar"),
    Score::leading("nearest"),
    Score::matching("recent"),
    Score::matching("title"),
    Score::leading("profile"),
    Score::matching("votes"),
    Score::matching("title_votes"),
    Score::leading("often"),
    Score::matching("lately"),
    Score::strength("role_share"),
];

/// The odds that a fixed file is not the product's code, and how many fixes it takes to say otherwise.
const USUALLY_ELSEWHERE: f32 = 0.02;
const PRIOR_FIXES: f32 = 10.0;

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let (revision, fixes) = (inquiry.revision(), inquiry.scene.fixes()?);
    if fixes.entries.is_empty() {
        return Ok(Findings::default());
    }
    let (findings, witnesses) = compare(inquiry, fixes)?;
    let (mut often, mut lately) = (inquiry.zeros(), inquiry.zeros());
    let (mut in_code, mut elsewhere) = (PRIOR_FIXES, PRIOR_FIXES * USUALLY_ELSEWHERE);
    for age in 0..fixes.entries.len() {
        for file in fixes.files(age) {
            often[file] += share(fixes, age) * decay(age, 500.0);
            lately[file] += share(fixes, age) * decay(age, 25.0);
            *(if revision.is_code(file) { &mut in_code } else { &mut elsewhere }) +=
                share(fixes, age).powi(2);
        }
    }
    // Some teams list the tests of a fix among its files, and some do not.
    let log_odds = (elsewhere / in_code / USUALLY_ELSEWHERE).ln();
    let role_share =
        (0..revision.len()).map(|file| if revision.is_code(file) { 0.0 } else { log_odds });
    let findings = findings
        .with("often", often)
        .with("lately", lately)
        .with("role_share", role_share.collect());
    Ok(findings.described(move |inquiry, file| {
        let Some(entry) = witnesses[file] else { return Ok(None) };
        let report = inquiry.scene.fix_at(entry)?;
        Ok(Some(format!(
            "fixed the similar report {}, \"{:.100}\"",
            report.id,
            terminal_text(&report.title)
        )))
    }))
}
