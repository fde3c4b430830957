use bugsift_core::Result;
use bugsift_rank::learn::{Input, Transform};

use super::{Family, Inquiry};

/// One of a family's scores.
#[derive(Clone, Copy, Debug)]
pub(super) struct Score {
    pub(super) name: &'static str,
    kind: Kind,
    /// Another family whose evidence it needs, and with which it is left out.
    pub(super) source: Option<Family>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Lead,
    Match,
    Strength,
    Fact,
}

impl Score {
    /// A [`matching`](Self::matching) score whose best files become candidates.
    pub(super) const fn leading(name: &'static str) -> Self {
        Self { name, kind: Kind::Lead, source: None }
    }

    /// More is better, on a scale that depends on the report.
    pub(super) const fn matching(name: &'static str) -> Self {
        Self { name, kind: Kind::Match, source: None }
    }

    /// More is better, on a scale that means the same for any report.
    pub(super) const fn strength(name: &'static str) -> Self {
        Self { name, kind: Kind::Strength, source: None }
    }

    /// A property that may count either way.
    pub(super) const fn fact(name: &'static str) -> Self {
        Self { name, kind: Kind::Fact, source: None }
    }

    pub(super) const fn from(self, source: Family) -> Self {
        Self { source: Some(source), ..self }
    }

    pub(super) fn proposes(&self) -> bool {
        self.kind == Kind::Lead
    }

    pub(super) fn inputs(&self, name: &str) -> Vec<Input> {
        let rising = |transforms: &[Transform]| {
            transforms.iter().map(|&it| Input::new(name, it).rising()).collect()
        };
        match self.kind {
            Kind::Lead | Kind::Match => rising(&[Transform::OverBest, Transform::Log]),
            Kind::Strength => rising(&[Transform::Raw]),
            Kind::Fact => vec![Input::raw(name)],
        }
    }
}

type Describe = dyn Fn(&Inquiry, usize) -> Result<Option<String>> + Send + Sync;

/// What one family found: its scores by file, and how to put them into words.
#[derive(Default)]
pub(super) struct Findings {
    scores: Vec<(&'static str, Vec<f32>)>,
    describe: Option<Box<Describe>>,
}

impl Findings {
    /// Sets a score. One that is never set is missing for every file.
    pub(super) fn with(mut self, name: &'static str, scores: Vec<f32>) -> Self {
        self.scores.push((name, scores));
        self
    }

    pub(super) fn described(
        self,
        describe: impl Fn(&Inquiry, usize) -> Result<Option<String>> + Send + Sync + 'static,
    ) -> Self {
        Self { describe: Some(Box::new(describe)), ..self }
    }

    /// A score by file; empty if it is missing.
    pub(super) fn get(&self, name: &str) -> &[f32] {
        self.scores.iter().find(|(own, _)| *own == name).map_or(&[], |(_, scores)| scores)
    }

    pub(super) fn describe(&self, inquiry: &Inquiry, file: usize) -> Result<Option<String>> {
        self.describe.as_ref().map_or(Ok(None), |describe| describe(inquiry, file))
    }
}

/// The strongest reason found so far for each file.
#[derive(Default)]
pub(super) struct Reasons(foldhash::HashMap<usize, (f32, String)>);

impl Reasons {
    pub(super) fn offer(&mut self, file: usize, strength: f32, reason: impl FnOnce() -> String) {
        if self.0.get(&file).is_none_or(|(best, _)| strength > *best) {
            self.0.insert(file, (strength, reason()));
        }
    }

    pub(super) fn describing(self, findings: Findings) -> Findings {
        findings.described(move |_, file| Ok(self.0.get(&file).map(|(_, reason)| reason.clone())))
    }
}

/// The positions of the `count` highest positive scores that `admits` allows, best first. The
/// lower position wins a tie.
pub(crate) fn best(scores: &[f32], count: usize, admits: impl Fn(usize) -> bool) -> Vec<usize> {
    let (mut best, mut floor) = (Vec::<usize>::new(), if count == 0 { f32::INFINITY } else { 0.0 });
    for (position, &score) in scores.iter().enumerate() {
        if score > floor && admits(position) {
            best.insert(best.partition_point(|&other| scores[other] >= score), position);
            if best.len() >= count {
                best.truncate(count);
                floor = scores[best[count - 1]];
            }
        }
    }
    best
}

pub(super) fn raise(score: &mut f32, at_least: f32) {
    *score = score.max(at_least);
}
