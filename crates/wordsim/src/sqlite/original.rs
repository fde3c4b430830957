//! Databases of SEWordSim's own schema.
//!
//! Nothing says that such a file has an index, or each pair in both orders, so it is read once.

use std::sync::Arc;

use bugsift_core::{Analyzer, Error, Interner, Result};
use bugsift_math::{SparseRows, TopK};
use bugsift_text::{Lowercase, Pipeline, Stemmer, Whitespace};

use super::file::{File, require, text};
use crate::Model;
use crate::rows::in_both_orders;
use crate::source::InMemory;
use crate::words::{Facts, Kind, Words};

pub(super) fn model(file: &File, analyzer: Option<Arc<dyn Analyzer>>) -> Result<Model> {
    let (mut terms, mut lists) = (Interner::default(), Vec::new());
    let sql = "SELECT CAST(term_1 AS TEXT), CAST(term_2 AS TEXT), similarity + 0.0 \
               FROM Word_Similarity WHERE term_1 NOT NULL AND term_2 NOT NULL AND similarity NOT NULL";
    file.each(sql, [], |row| {
        let (a, b) = (terms.intern(text(row, 0)?), terms.intern(text(row, 1)?));
        let score: f32 = row.get(2)?;
        lists.resize(terms.len(), Vec::new());
        if a != b && score > 0.0 {
            lists[a as usize].push((b, score.min(1.0)));
        }
        require(score.is_finite(), "Word_Similarity")
    })?;
    if terms.is_empty() {
        return Err(Error::input(format!(
            "{}: Word_Similarity holds no pair",
            file.path.display()
        )));
    }

    let mut order: Vec<u32> = (0..terms.len() as u32).collect();
    order.sort_unstable_by_key(|&old| terms.resolve(old));
    let (mut words, mut new_ids) = (Words::default(), vec![0; terms.len()]);
    for (new, &old) in (0..).zip(&order) {
        let facts = Facts { term_id: new, count: 0, meetings: 0, kind: Kind::Plain };
        words.push(terms.resolve(old), terms.resolve(old), facts);
        new_ids[old as usize] = new;
    }
    let mut pairs = SparseRows::new(words.len());
    for old in order {
        let list = std::mem::take(&mut lists[old as usize]);
        pairs.push_row(list.into_iter().map(|(other, score)| (new_ids[other as usize], score)));
    }
    let mut neighbours = SparseRows::new(words.len());
    for row in in_both_orders(&pairs).rows() {
        let mut list = TopK::new(usize::MAX);
        list.extend(row.iter());
        neighbours.push_row(list.into_sorted());
    }
    Ok(Model {
        analyzer: analyzer.unwrap_or_else(porter_alone),
        words: Arc::new(words),
        source: Box::new(InMemory { neighbours, vectors: None }),
        training: None,
    })
}

fn porter_alone() -> Arc<dyn Analyzer> {
    let words = Pipeline::builder().tokenizer(Whitespace).filter(Lowercase);
    Arc::new(words.filter(Stemmer::porter()).build())
}
