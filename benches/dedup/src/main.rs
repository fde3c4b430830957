//! Learns the shipped duplicate weights, and measures accuracy and scale.
//! See docs/duplicates-figures.md.

mod accuracy;
mod generate;
mod scale;
mod sets;
mod thresholds;

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::sets::Data;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    data: Data,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Rebuilds the shipped weights.
    Weights {
        #[arg(long, default_value = "crates/dedup/data/weights.json")]
        out: PathBuf,
    },
    /// Measures recall, with weights that were learned without each tracker.
    Accuracy(accuracy::Options),
    /// Measures precision and recall by threshold, with non-duplicates among the queries.
    Thresholds,
    /// Writes any number of reports, made from the real ones.
    Generate { count: usize, out: PathBuf },
    /// Times opening a store, and searching it with real reports.
    Query {
        store: PathBuf,
        /// Sends this many requests a second, of which every tenth writes a report.
        #[arg(long, value_name = "RATE")]
        live: Option<NonZeroU32>,
    },
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let data = arguments.data;
    match arguments.command {
        Command::Weights { out } => {
            let weights = data.curriculum()?.weights_without(None)?;
            Ok(std::fs::write(out, serde_json::to_string(&weights)? + "\n")?)
        }
        Command::Accuracy(options) => accuracy::run(&data, &options),
        Command::Thresholds => thresholds::run(&data),
        Command::Generate { count, out } => generate::run(&data, count, &out),
        Command::Query { store, live: None } => scale::query(&data, &store),
        Command::Query { store, live: Some(rate) } => scale::live(&data, &store, rate.get()),
    }
}
