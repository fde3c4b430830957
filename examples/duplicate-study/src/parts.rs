//! The duplicates task over an index that also has tags and comments.

use bugsift_core::{Clause, Document, Judged, Ranking, Report, Result};
use bugsift_dedup::{DuplicateTask, visible_report};
use bugsift_eval::{Case, Task};
use bugsift_retrieve::{Bm25, Index, Pipeline};

const TAGS: &str = "tags";
const COMMENTS: &str = "comments";
pub(crate) const PARTS: [&str; 4] = [Report::TITLE, Report::BODY, TAGS, COMMENTS];

pub(crate) struct PartsTask<'a> {
    protocol: &'a DuplicateTask,
    cases: Vec<Case>,
}

impl<'a> PartsTask<'a> {
    /// Before each query, indexes the reports that were filed or commented on since the last one.
    pub(crate) fn new(protocol: &'a DuplicateTask, reports: &[Report]) -> Result<Self> {
        let mut index = Index::new(PARTS, Pipeline::default())?;
        let (mut cases, mut indexed, mut last_time) = (Vec::new(), 0, None);
        for case in protocol.cases() {
            let mut case = case?;
            let period = last_time..case.query.time;
            let has_news = |&position: &usize| {
                let mut comments = reports[position].comments.iter();
                position >= indexed || comments.any(|comment| period.contains(&comment.created))
            };
            let changed = (0..case.snapshot.len()).filter(has_news);
            let changed =
                changed.map(|position| visible_report(&case.snapshot, position, &case.query));
            index.extend(changed.collect::<Result<Vec<_>>>()?.iter().map(document))?;
            (indexed, last_time) = (case.snapshot.len(), case.query.time);

            let tags = Clause::new(TAGS, case.query.report.tags.join(" "), 1.0);
            case.query.clauses.push(tags);
            cases.push(Case { snapshot: index.snapshot()?, ..case });
        }
        Ok(Self { protocol, cases })
    }
}

fn document(report: &Report) -> Document<'_> {
    let tagged = Document::from(report).field(TAGS, report.tags.join(" "));
    report.comments.iter().fold(tagged, |document, comment| document.field(COMMENTS, &comment.body))
}

/// BM25F on these parts. A new report has no comments, so its text is searched for in the others'.
pub(crate) fn search(parts: &[&str]) -> Bm25 {
    let weight = |part: &str| if part == Report::TITLE { 3.0 } else { 1.0 };
    let settings = Bm25::fielded().only(parts.iter().map(|&part| (part, weight(part))));
    let is_asked = |part| parts.contains(&part) || (parts == [COMMENTS] && part != TAGS);
    PARTS
        .into_iter()
        .fold(settings, |settings, part| settings.query_weight(part, f32::from(is_asked(part))))
}

impl Task for PartsTask<'_> {
    fn case_count(&self) -> usize {
        self.cases.len()
    }

    fn cases(&self) -> Box<dyn Iterator<Item = Result<Case>> + '_> {
        Box::new(self.cases.iter().cloned().map(Ok))
    }

    fn judge(&self, case: &Case, ranking: &Ranking) -> Judged {
        self.protocol.judge(case, ranking)
    }

    fn depth(&self) -> usize {
        self.protocol.depth()
    }
}
