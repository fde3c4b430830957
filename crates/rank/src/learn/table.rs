use std::collections::BTreeMap;

use bugsift_core::{Error, Result};
use serde::{Deserialize, Serialize};

/// Named scores for the candidates of one query.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "UncheckedTable")]
pub struct Table {
    candidates: Vec<String>,
    is_reference: Vec<bool>,
    /// NaN stands for a missing score.
    columns: BTreeMap<String, Vec<f32>>,
}

#[derive(Deserialize)]
struct UncheckedTable {
    candidates: Vec<String>,
    is_reference: Vec<bool>,
    columns: BTreeMap<String, Vec<f32>>,
}

impl TryFrom<UncheckedTable> for Table {
    type Error = &'static str;

    fn try_from(table: UncheckedTable) -> Result<Self, Self::Error> {
        let UncheckedTable { candidates, is_reference, columns } = table;
        let mut lengths = columns.values().map(Vec::len).chain([is_reference.len()]);
        if lengths.any(|length| length != candidates.len()) {
            return Err("a table's columns differ in length");
        }
        Ok(Self { candidates, is_reference, columns })
    }
}

impl Table {
    /// A table with no scores yet.
    pub fn new(candidates: Vec<String>) -> Self {
        Self { is_reference: vec![true; candidates.len()], candidates, columns: BTreeMap::new() }
    }

    /// Adds a column with one score for each candidate. A score that is not finite is missing.
    pub fn insert(
        &mut self,
        name: impl Into<String>,
        scores: impl IntoIterator<Item = Option<f32>>,
    ) -> Result<()> {
        let name = name.into();
        let encode = |score: Option<f32>| score.filter(|s| s.is_finite()).unwrap_or(f32::NAN);
        let column: Vec<f32> = scores.into_iter().map(encode).collect();
        if column.len() != self.len() {
            let reason =
                format!("`{name}` has {} scores for {} candidates", column.len(), self.len());
            return Err(Error::parameter("signal", reason));
        }
        if self.columns.contains_key(&name) {
            return Err(Error::parameter("signal", format!("two scores are named `{name}`")));
        }
        self.columns.insert(name, column);
        Ok(())
    }

    /// Chooses the candidates that [`Transform`](super::Transform)s compare the others with.
    ///
    /// By default all are. Leave out those that score well but are seldom right, such as tests. A
    /// choice of none counts as all.
    pub fn set_reference(&mut self, is_reference: impl Fn(&str) -> bool) {
        self.is_reference = self.candidates.iter().map(|id| is_reference(id)).collect();
        if !self.is_reference.contains(&true) {
            self.is_reference.fill(true);
        }
    }

    /// Drops the columns whose names fail `keep`.
    pub fn retain_columns(&mut self, keep: impl Fn(&str) -> bool) {
        self.columns.retain(|name, _| keep(name));
    }

    /// The table of the candidates at these positions.
    ///
    /// # Panics
    /// If a position is out of range.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(items: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| items[row].clone()).collect()
        }
        let columns = self.columns.iter().map(|(name, column)| (name.clone(), pick(column, rows)));
        Self {
            candidates: pick(&self.candidates, rows),
            is_reference: pick(&self.is_reference, rows),
            columns: columns.collect(),
        }
    }

    /// The candidates' ids.
    pub fn candidates(&self) -> &[String] {
        &self.candidates
    }

    /// The names of the columns, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.keys().map(String::as_str)
    }

    /// One score, unless it is missing.
    pub fn get(&self, name: &str, row: usize) -> Option<f32> {
        self.column(name)?.get(row).copied().filter(|score| !score.is_nan())
    }

    /// The number of candidates.
    pub fn len(&self) -> usize {
        self.candidates.len()
    }

    /// Whether it has no candidates.
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    pub(super) fn column(&self, name: &str) -> Option<&[f32]> {
        self.columns.get(name).map(Vec::as_slice)
    }

    pub(super) fn is_reference(&self) -> &[bool] {
        &self.is_reference
    }
}

/// One query to learn from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    /// Its candidates and their scores.
    pub table: Table,
    /// The ids that are right. Those outside the table are ignored.
    pub answers: Vec<String>,
    /// How much it counts beside other examples; 1 by default.
    pub weight: f32,
}

impl Example {
    /// An example of weight 1.
    pub fn new(table: Table, answers: &[impl AsRef<str>]) -> Self {
        Self {
            table,
            answers: answers.iter().map(|id| id.as_ref().to_owned()).collect(),
            weight: 1.0,
        }
    }
}

/// What any learner asks of an example.
pub(super) trait Lesson {
    /// Whether each candidate is right.
    fn labels(&self) -> Vec<bool>;
    fn weight(&self) -> f32;
}

impl Lesson for Example {
    fn labels(&self) -> Vec<bool> {
        self.table.candidates.iter().map(|id| self.answers.contains(id)).collect()
    }

    fn weight(&self) -> f32 {
        self.weight
    }
}

/// The examples that have both a right and a wrong candidate, since others teach nothing.
pub(super) fn instructive<T: Lesson>(examples: &[T]) -> Result<Vec<&T>> {
    if examples.iter().any(|example| !(0.0..f32::INFINITY).contains(&example.weight())) {
        return Err(Error::parameter("example weight", "it must be finite and not negative"));
    }
    let teaches = |example: &&T| {
        let labels = example.labels();
        example.weight() > 0.0 && labels.contains(&true) && labels.contains(&false)
    };
    let kept: Vec<_> = examples.iter().filter(teaches).collect();
    if kept.is_empty() {
        return Err(Error::input(
            "nothing to learn from: no example has both a right and a wrong candidate",
        ));
    }
    Ok(kept)
}
