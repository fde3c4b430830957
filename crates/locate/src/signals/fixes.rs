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
    Score::leading("lately"),
    Score::matching("just_now"),
    Score::matching("this_quarter"),
    Score::matching("busy_folder"),
    Score::matching("folder"),
    Score::strength("closeness"),
];

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let fixes = inquiry.scene.fixes()?;
    if fixes.entries.is_empty() {
        return Ok(Findings::default());
    }
    let (findings, witnesses) = compare(inquiry, fixes)?;
    let [mut often, mut lately, mut just_now, mut this_quarter] =
        std::array::from_fn(|_| inquiry.zeros());
    for age in 0..fixes.entries.len() {
        let days = inquiry.scene.days_since(&fixes.entries[age]);
        let [slow, medium, fast, dated] =
            [(age as f32, 500.0), (age as f32, 25.0), (age as f32, 4.0), (days, 60.0)]
                .map(|(past, half_life)| share(fixes, age) * decay(past, half_life));
        for file in fixes.files(age) {
            often[file] += slow;
            lately[file] += medium;
            just_now[file] += fast;
            this_quarter[file] += dated;
        }
    }
    let findings = findings
        .with("busy_folder", inquiry.by_folder(&lately))
        .with("just_now", just_now)
        .with("this_quarter", this_quarter)
        .with("often", often)
        .with("lately", lately);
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
