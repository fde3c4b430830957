use std::path::PathBuf;

use anyhow::Result;
use bugsift::{Neighbour, Relation, WordModel, WordSimilarity};
use clap::Args;

use crate::console::Console;
use crate::input::{parse_threshold, parse_top};

#[derive(Args)]
pub(crate) struct Words {
    /// An embedding model or a word database
    #[arg(value_name = "MODEL|DB")]
    model: PathBuf,
    /// The words to look up, in any form
    #[arg(required = true, value_name = "WORD")]
    words: Vec<String>,
    /// List words that occur with it (memory: overflow), from an embedding model
    #[arg(long, conflicts_with = "synonyms")]
    related: bool,
    /// List words that mean the same (db: database), from a word database
    #[arg(long)]
    synonyms: bool,
    /// Score only this word against it
    #[arg(long, value_name = "WORD")]
    against: Vec<String>,
    /// How many words to list
    #[arg(long, value_name = "K", default_value_t = 10, value_parser = parse_top)]
    top: usize,
    /// Leave out words that score lower
    #[arg(long, value_name = "X", value_parser = parse_threshold)]
    threshold: Option<f32>,
    /// Print a line of JSON for each word
    #[arg(long)]
    json: bool,
}

impl Words {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        let relation = match (self.related, self.synonyms) {
            (true, _) => Relation::Related,
            (_, true) => Relation::Synonyms,
            _ => Relation::Similar,
        };
        let lists = self.look_up(&*WordModel::open(&self.model)?.view(relation)?)?;
        for (word, mut neighbours) in self.words.iter().zip(lists) {
            if self.words.len() > 1 && !self.json {
                console.lines([format_args!("{word}:")])?;
            }
            if neighbours.is_empty() {
                console.note(format_args!("no results for `{word}`"));
            }
            neighbours
                .retain(|near| self.threshold.is_none_or(|threshold| near.score >= threshold));
            console.neighbours(&neighbours, self.json)?;
        }
        Ok(())
    }

    fn look_up(&self, view: &dyn WordSimilarity) -> bugsift::Result<Vec<Vec<Neighbour>>> {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        if self.against.is_empty() {
            return view.neighbours_of_each(&words, self.top);
        }
        let score = |word: &str, other: &str| {
            Ok(view.similarity(word, other)?.map(|score| Neighbour::new(other, score)))
        };
        words
            .iter()
            .map(|word| {
                self.against.iter().filter_map(|other| score(word, other).transpose()).collect()
            })
            .collect()
    }
}
