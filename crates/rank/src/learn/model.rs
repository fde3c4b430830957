use std::collections::BTreeMap;
use std::path::Path;

use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_core::{Contribution, Error, Explanation, Hit, Ranking, Result};
use serde::{Deserialize, Serialize};

use super::network::Network;
use super::tree::Tree;
use super::{Input, Table};

/// A learned ranker: a weighted sum of its inputs plus any regression trees and neural networks.
///
/// The default scores everything 0. To ship one inside a crate, commit [`to_json`](Self::to_json)
/// and read it with `Model::from_json(include_str!(…))`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedModel")]
pub struct Model {
    inputs: Vec<Input>,
    terms: Vec<Term>,
    parts: Vec<Part>,
}

/// What a model adds to its weighted sum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Part {
    Tree(Tree),
    Network(Network),
}

/// Adds `weight * (value - centre)`, and nothing for a missing value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Term {
    pub(super) input: usize,
    pub(super) weight: f32,
    pub(super) centre: f32,
}

#[derive(Deserialize)]
struct UncheckedModel {
    inputs: Vec<Input>,
    terms: Vec<Term>,
    parts: Vec<Part>,
}

impl TryFrom<UncheckedModel> for Model {
    type Error = &'static str;

    fn try_from(model: UncheckedModel) -> Result<Self, Self::Error> {
        let UncheckedModel { inputs, terms, parts } = model;
        let is_sound =
            |term: &Term| term.input < inputs.len() && (term.weight + term.centre).is_finite();
        if !terms.iter().all(is_sound) || !parts.iter().all(|part| part.is_sound(inputs.len())) {
            return Err("a weight is not finite, or refers to something that does not exist");
        }
        Ok(Self { inputs, terms, parts })
    }
}

impl Model {
    /// The kind of file that [`save`](Self::save) writes.
    pub const FORMAT: Format = Format { name: "ranking model", tag: *b"RANK", version: 1 };

    /// A weighted sum with weights of your own.
    pub fn weighted_sum(weights: impl IntoIterator<Item = (Input, f32)>) -> Self {
        let (inputs, weights): (Vec<_>, Vec<_>) = weights.into_iter().unzip();
        let term = |(input, weight)| Term { input, weight, centre: 0.0 };
        Self::new(inputs, weights.into_iter().enumerate().map(term).collect(), Vec::new())
    }

    pub(super) fn new(inputs: Vec<Input>, terms: Vec<Term>, parts: Vec<Part>) -> Self {
        Self { inputs, terms, parts }
    }

    /// Removes its first network.
    pub(super) fn take_network(&mut self) -> Option<Network> {
        match self.parts.extract_if(.., |part| matches!(part, Part::Network(_))).next()? {
            Part::Network(network) => Some(network),
            Part::Tree(_) => None,
        }
    }

    /// The model that scores `self + scale * other`: for ensembles and corrections.
    #[must_use]
    pub fn plus(mut self, other: &Self, scale: f32) -> Self {
        let mut place = |input: &Input| {
            self.inputs.iter().position(|own| own == input).unwrap_or_else(|| {
                self.inputs.push(input.clone());
                self.inputs.len() - 1
            })
        };
        let position: Vec<usize> = other.inputs.iter().map(&mut place).collect();
        self.terms.extend(other.terms.iter().map(|term| Term {
            input: position[term.input],
            weight: term.weight * scale,
            centre: term.centre,
        }));
        for mut part in other.parts.iter().cloned() {
            match &mut part {
                Part::Tree(tree) => tree.remap(&position, scale),
                Part::Network(network) => network.remap(&position, scale),
            }
            self.parts.push(part);
        }
        self
    }

    /// What it reads.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The weights of its linear part.
    pub fn weights(&self) -> impl Iterator<Item = (&Input, f32)> {
        self.terms.iter().map(|term| (&self.inputs[term.input], term.weight))
    }

    /// The score of each candidate, in the table's order.
    pub fn score(&self, table: &Table) -> Vec<f32> {
        let (rows, width) = (self.rows(table), self.inputs.len().max(1));
        let linear = |row| self.terms.iter().map(|term| term.output(row)).sum();
        let mut scores: Vec<f32> = rows.chunks(width).map(linear).collect();
        for part in &self.parts {
            let outputs = match part {
                Part::Tree(tree) => {
                    rows.chunks(width).map(|row| tree.walk(row, |_, _| ())).collect()
                }
                Part::Network(network) => network.outputs(&rows, width),
            };
            scores.iter_mut().zip(outputs).for_each(|(score, output)| *score += output);
        }
        scores
    }

    /// The candidates, best first.
    pub fn rank(&self, table: &Table) -> Ranking {
        table
            .candidates()
            .iter()
            .zip(self.score(table))
            .map(|(id, score)| Hit::new(id, score))
            .collect()
    }

    /// What each column adds to the score of `candidate`; nothing if the table lacks it.
    ///
    /// The reasons are the columns' names. They sum to the score less a constant of the model.
    pub fn contributions(&self, table: &Table, candidate: &str) -> Explanation {
        let Some(position) = table.candidates().iter().position(|id| id == candidate) else {
            return Explanation::default();
        };
        let row: Vec<f32> = self.inputs.iter().map(|input| input.values(table)[position]).collect();
        let mut by_name = BTreeMap::<&str, f32>::new();
        let mut credit =
            |input: usize, amount| *by_name.entry(&self.inputs[input].name).or_default() += amount;
        self.terms.iter().for_each(|term| credit(term.input, term.output(&row)));
        for part in &self.parts {
            match part {
                Part::Tree(tree) => _ = tree.walk(&row, &mut credit),
                Part::Network(network) => network.attribute(&row, &mut credit),
            }
        }
        Explanation::new(by_name.into_iter().map(|(name, amount)| Contribution::new(name, amount)))
    }

    /// Writes it to a file, atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let mut writer = Writer::create(path, Self::FORMAT)?;
        writer.value("model", self)?;
        writer.commit()
    }

    /// Reads what [`save`](Self::save) wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::open(path, Self::FORMAT)?.value("model")
    }

    /// The model as one line of JSON.
    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string(self).map_err(Error::other)
    }

    /// Reads what [`to_json`](Self::to_json) gave.
    pub fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str(json)
            .map_err(|error| Error::input(format!("not a ranking model: {error}")))
    }

    /// The inputs of each candidate in turn, at least one wide.
    fn rows(&self, table: &Table) -> Vec<f32> {
        let width = self.inputs.len().max(1);
        let mut rows = vec![0.0; width * table.len()];
        for (column, input) in self.inputs.iter().enumerate() {
            for (row, value) in rows.chunks_mut(width).zip(input.values(table)) {
                row[column] = value;
            }
        }
        rows
    }
}

impl Part {
    fn is_sound(&self, inputs: usize) -> bool {
        match self {
            Self::Tree(tree) => tree.is_sound(inputs),
            Self::Network(network) => network.is_sound(inputs),
        }
    }
}

impl Term {
    fn output(&self, row: &[f32]) -> f32 {
        let value = row[self.input];
        if value.is_nan() { 0.0 } else { self.weight * (value - self.centre) }
    }
}
