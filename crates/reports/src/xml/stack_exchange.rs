//! The rows of a Stack Exchange dump's `Posts.xml` and `PostLinks.xml`.

use std::collections::VecDeque;

use bugsift_core::Comment;
use foldhash::HashMap;

use super::element::Element;
use crate::draft::Draft;
use crate::fault::Parsed;
use crate::field::{ANSWER_TO, Field};
use crate::summary::Notes;

const QUESTION: &str = "1";
const ANSWER: &str = "2";
const DUPLICATE_LINK: &str = "3";

const ATTRIBUTES: &[(Field, &str)] = &[
    (Field::Id, "Id"),
    (Field::Title, "Title"),
    (Field::Body, "Body"),
    (Field::Created, "CreationDate"),
    (Field::Tags, "Tags"),
    (Field::Score, "Score"),
];

/// Holds questions until the file ends, since a merge can put an answer even before its question.
pub(super) struct Posts {
    answers_apart: bool,
    questions: VecDeque<Draft>,
    /// The answers to each question, with their lines.
    answers: HashMap<String, Vec<(u64, Comment)>>,
}

impl Posts {
    pub(super) fn new(answers_apart: bool) -> Self {
        Self { answers_apart, questions: VecDeque::new(), answers: HashMap::default() }
    }

    /// Takes in a row, and returns its post if that need not wait.
    pub(super) fn add(&mut self, row: &Element, notes: &mut Notes) -> Parsed<Option<Draft>> {
        let target = row.attribute("RelatedPostId");
        if !target.is_empty() {
            if row.attribute("LinkTypeId") == DUPLICATE_LINK {
                notes.links.push((row.attribute("PostId").to_owned(), target.to_owned()));
            }
            return Ok(None);
        }
        let kind = row.attribute("PostTypeId");
        if kind != QUESTION && kind != ANSWER {
            notes.skip(row.line, "skipped a post that is neither question nor answer");
            return Ok(None);
        }
        let mut post = Draft::new(row.line);
        for (field, name) in ATTRIBUTES {
            post.set_listed(field, row.attribute(name))?;
        }
        if !row.attribute("ClosedDate").is_empty() {
            post.set(&Field::Status, "closed")?;
        }
        let question = row.attribute("ParentId");
        if self.answers_apart {
            post.set(&ANSWER_TO, question)?;
            return Ok(Some(post));
        }
        if kind == QUESTION {
            self.questions.push_back(post);
        } else {
            let answer = Comment { body: post.report.body, created: post.report.created };
            self.answers.entry(question.to_owned()).or_default().push((row.line, answer));
        }
        Ok(None)
    }

    /// After the last row, each question with its answers.
    pub(super) fn next_question(&mut self, notes: &mut Notes) -> Option<Draft> {
        let Some(mut question) = self.questions.pop_front() else {
            let orphans = self.answers.drain().flat_map(|(_, answers)| answers);
            let mut lines: Vec<_> = orphans.map(|(line, _)| line).collect();
            lines.sort_unstable();
            for line in lines {
                notes.skip(line, "skipped an answer whose question is not in the file");
            }
            return None;
        };
        let answers = self.answers.remove(&question.report.id).unwrap_or_default();
        question.report.comments.extend(answers.into_iter().map(|(_, answer)| answer));
        Some(question)
    }
}
