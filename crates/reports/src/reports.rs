//! The stream of one file's reports.

use std::collections::VecDeque;

use bugsift_core::{Progress, Report, Result};

use crate::date::Date;
use crate::detect::{self, Syntax, stem_and_extension};
use crate::draft::Draft;
use crate::fault::{Fault, Parsed, quoted};
use crate::input::{Bytes, Input};
use crate::summary::Notes;
use crate::{DateOrder, Format, ReadOptions, Summary, json, single, table, xml};

/// What the reports are read for, which decides how much a file must say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Stream,
    /// Part of a set, to which links in other files can apply.
    Set,
    /// One report to query with, which needs no id.
    Single,
    /// Training text, which needs neither ids nor dates.
    Corpus,
}

/// The reader of one syntax.
pub(crate) trait Source: Send {
    fn next(&mut self, notes: &mut Notes) -> Parsed<Option<Draft>>;

    /// The format of the latest record.
    fn format(&self) -> Format;
}

/// The reports of one file, in its order. It ends after an error.
///
/// Ids are not compared here; [`ReadOptions::load`] merges repeats and sorts by time.
pub struct Reports<'a> {
    name: String,
    source: Box<dyn Source + 'a>,
    purpose: Purpose,
    transcoded: bool,
    progress: Progress,
    date_order: Option<DateOrder>,
    /// The line whose date showed the order, unless the user gave it.
    order_line: Option<u64>,
    /// Reports that wait for a later date to show the order of day and month.
    waiting: VecDeque<Draft>,
    notes: Notes,
    line: u64,
    done: bool,
}

/// A file whose syntax is known.
pub(crate) struct Opened<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) syntax: Syntax,
}

impl<'a> Opened<'a> {
    /// The outer error is about the options, the inner one about the file.
    pub(crate) fn new(
        name: &str,
        reader: Bytes<'a>,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Parsed<Self>> {
        let input = Input::new(reader, options.checked_encoding()?, options.max_record_bytes);
        Ok(input.and_then(|input| {
            Ok(Self { syntax: detect::syntax(name, &input, options, purpose)?, input })
        }))
    }

    pub(crate) fn reports(
        self,
        name: &str,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Parsed<Reports<'a>> {
        let Self { input, syntax } = self;
        let transcoded = input.is_transcoded();
        let mut notes = Notes::default();
        let (stem, extension) = stem_and_extension(name);
        let source: Box<dyn Source> = match syntax {
            Syntax::Json => Box::new(json::Json::new(input, options)),
            Syntax::Xml => Box::new(xml::Xml::new(input, options)?),
            Syntax::Delimited => table::delimited(input, stem, options)?,
            Syntax::Workbook => table::workbook(input, stem, options, &mut notes)?,
            Syntax::Text => {
                let id = if purpose == Purpose::Single { "" } else { stem };
                let text = single::Text::new(input, id)?;
                notes.summary.named_after_file += u64::from(!id.is_empty() && !text.is_empty());
                let is_expected = options.format.is_some()
                    || matches!(extension.as_str(), "md" | "markdown" | "txt");
                if !is_expected && !text.is_empty() {
                    notes.warn("read as one report in plain text; --format names another format");
                }
                Box::new(text)
            }
        };
        Ok(Reports {
            name: name.to_owned(),
            source,
            purpose,
            transcoded,
            progress: options.progress.clone(),
            date_order: options.date_order,
            order_line: None,
            waiting: VecDeque::new(),
            notes,
            line: 0,
            done: false,
        })
    }
}

impl<'a> Reports<'a> {
    pub(crate) fn new(
        name: &str,
        reader: Bytes<'a>,
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Self> {
        let opened = Opened::new(name, reader, options, purpose)?;
        opened.and_then(|file| file.reports(name, options, purpose)).map_err(|f| f.in_file(name))
    }

    /// The counts so far. The warnings are complete once the reports have ended.
    pub fn summary(&self) -> &Summary {
        &self.notes.summary
    }

    /// The format of the latest report. A tracker's CSV is [`Format::Csv`].
    pub fn format(&self) -> Format {
        self.source.format()
    }

    /// The line, or the sheet's row, on which the latest report starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub(crate) fn take_links(&mut self) -> Vec<(String, String)> {
        std::mem::take(&mut self.notes.links)
    }

    fn next_settled(&mut self) -> Parsed<Option<Draft>> {
        loop {
            if self.date_order.is_some()
                && let Some(draft) = self.waiting.pop_front()
            {
                return Ok(Some(draft));
            }
            let Some(draft) = self.source.next(&mut self.notes)? else {
                return self.waiting.front().map_or(Ok(None), |draft| Err(ambiguous(draft)));
            };
            if self.purpose == Purpose::Corpus {
                return Ok(Some(draft));
            }
            self.learn_order(&draft)?;
            if self.waiting.is_empty() && draft.numeric_dates.is_empty() {
                return Ok(Some(draft));
            }
            self.waiting.push_back(draft);
        }
    }

    fn learn_order(&mut self, draft: &Draft) -> Parsed<()> {
        for numeric in &draft.numeric_dates {
            let Date::Only(shown, _) = numeric.date else { continue };
            match self.date_order {
                None => (self.date_order, self.order_line) = (Some(shown), Some(draft.line)),
                Some(order) if order == shown => {}
                Some(order) => {
                    let date = quoted(&numeric.text);
                    let message = match self.order_line {
                        Some(line) => format!(
                            "the date {date} is in {shown} order, but one on line {line} is in \
                             {order} order; no --date-order fits both"
                        ),
                        None => format!("the date {date} does not fit --date-order {order}"),
                    };
                    return Err(Fault::at(draft.line, message));
                }
            }
        }
        Ok(())
    }

    fn next_report(&mut self) -> Parsed<Option<Report>> {
        let Some(mut draft) = self.next_settled()? else { return Ok(None) };
        for numeric in std::mem::take(&mut draft.numeric_dates) {
            *draft.date_mut(numeric.slot) = match (numeric.date, self.date_order) {
                (Date::Exact(time) | Date::Only(_, time), _)
                | (Date::Either(time, _), Some(DateOrder::DayFirst))
                | (Date::Either(_, time), Some(DateOrder::MonthFirst)) => Some(time),
                (Date::Either(..), None) => None,
            };
        }
        self.line = draft.line;
        let report = draft.finish(&mut self.notes);
        if report.id.is_empty() && matches!(self.purpose, Purpose::Stream | Purpose::Set) {
            let message = format!(
                "the report {} has no id (if another column or key holds it, pass \
                 --column id=HEADER)",
                quoted(&report.title)
            );
            return Err(Fault::at(self.line, message));
        }
        self.notes.summary.reports += 1;
        if report.is_blank() {
            self.notes.summary.blank += 1;
            self.notes.remark(self.line, "a report has neither title nor body");
        }
        if self.transcoded && [&report.title, &report.body].iter().any(|t| t.contains('\u{fffd}')) {
            self.notes.remark(self.line, "a report has undecodable bytes; check --encoding");
        }
        Ok(Some(report))
    }

    fn close(&mut self) {
        let Notes { summary, total, links, .. } = &self.notes;
        let records = summary.reports + summary.pull_requests + summary.skipped;
        let warning = if *total > records {
            Some(format!(
                "holds {records} of the {total} records found; export the other pages too"
            ))
        } else if self.format() == Format::GitHub && matches!(records, 30 | 1000) {
            Some(format!(
                "holds exactly {records} issues, where `gh` stops silently; \
                 export all with `gh api --paginate`"
            ))
        } else if !links.is_empty() {
            let alone = "its duplicate links apply only when it is loaded together with Posts.xml";
            (self.purpose == Purpose::Stream).then(|| alone.to_owned())
        } else {
            (summary.reports == 0).then(|| "holds no reports".to_owned())
        };
        self.notes.summary.warnings.extend(warning);
        self.notes.close(&self.name);
    }
}

fn ambiguous(draft: &Draft) -> Fault {
    let date = draft.numeric_dates.first().map(|date| quoted(&date.text)).unwrap_or_default();
    let fix = "pass --date-order dmy or --date-order mdy";
    Fault::at(draft.line, format!("the date {date} may have the day or the month first; {fix}"))
}

impl Iterator for Reports<'_> {
    type Item = Result<Report>;

    fn next(&mut self) -> Option<Result<Report>> {
        if self.done {
            return None;
        }
        let count = self.notes.summary.reports;
        let mut step = Ok(());
        if count.is_multiple_of(1024) {
            step = self.progress.report("reading reports", count, None);
        }
        let next = step.and_then(|()| self.next_report().map_err(|f| f.in_file(&self.name)));
        self.done = !matches!(next, Ok(Some(_)));
        if matches!(next, Ok(None)) {
            self.close();
        }
        next.transpose()
    }
}

impl std::iter::FusedIterator for Reports<'_> {}

impl std::fmt::Debug for Reports<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reports").field("name", &self.name).finish_non_exhaustive()
    }
}
