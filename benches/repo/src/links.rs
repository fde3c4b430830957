use anyhow::Result;
use bugsift_repo::{Filter, LinkOptions, Progress, Report, Repository, link_fixes};

/// Takes the labels off a labelled set, finds them again, and compares.
pub(crate) fn measure(set: &str, clone: &str, glob: &str) -> Result<()> {
    let labelled = bugsift_reports::read(set)?;
    let unlabel = |report: &Report| Report { base_commit: None, ..report.as_filed() };
    let mut reports: Vec<Report> = labelled.iter().map(unlabel).collect();
    let options = LinkOptions { filter: Filter::including([glob])?, ..LinkOptions::default() };
    link_fixes(&Repository::open(clone)?, &mut reports, &options, &Progress::default())?;

    let linked: Vec<_> =
        reports.iter().zip(&labelled).filter(|(ours, _)| !ours.fixed_files.is_empty()).collect();
    let percent = |agree: fn(&Report, &Report) -> bool| {
        100.0 * linked.iter().filter(|(ours, theirs)| agree(ours, theirs)).count() as f64
            / linked.len() as f64
    };
    println!(
        "{} of {} linked; of those, same base {:.1}%, a file in common {:.1}%, all of the set's files {:.1}%",
        linked.len(),
        labelled.len(),
        percent(|ours, theirs| ours.base_commit == theirs.base_commit),
        percent(|ours, theirs| theirs
            .fixed_files
            .iter()
            .any(|file| ours.fixed_files.contains(file))),
        percent(|ours, theirs| theirs
            .fixed_files
            .iter()
            .all(|file| ours.fixed_files.contains(file))),
    );
    Ok(())
}
