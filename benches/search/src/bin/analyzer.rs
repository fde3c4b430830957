//! Times the default analyzer beside tantivy's `en_stem` on the same reports, on one thread.
//!
//! It prints one JSON line for each file. Each round makes a new analyzer, so bugsift's first pass
//! starts with nothing remembered; its second pass shows the speed of a long-running process.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use bugsift_core::{Analyzer, Report};
use bugsift_retrieve::Pipeline;
use clap::Parser;
use tantivy::tokenizer::TokenizerManager;

#[derive(Parser)]
struct Options {
    /// Files of reports.
    #[arg(required = true)]
    sets: Vec<PathBuf>,
    /// How often each analyzer runs. Its best figure is printed.
    #[arg(long, default_value_t = 5)]
    rounds: usize,
}

#[derive(Clone, Copy, Default)]
struct Best {
    megabytes_per_second: f64,
    terms: usize,
}

impl Best {
    fn time(&mut self, texts: &[String], mut analyze: impl FnMut(&str, &mut dyn FnMut(&str))) {
        let (start, mut terms) = (Instant::now(), 0);
        for text in texts {
            analyze(text, &mut |term| terms += usize::from(!black_box(term).is_empty()));
        }
        let speed = megabytes(texts) / start.elapsed().as_secs_f64();
        *self = Self { megabytes_per_second: self.megabytes_per_second.max(speed), terms };
    }
}

fn megabytes(texts: &[String]) -> f64 {
    texts.iter().map(String::len).sum::<usize>() as f64 / 1e6
}

fn main() -> Result<()> {
    let options = Options::parse();
    for set in &options.sets {
        let texts: Vec<String> = bugsift_reports::read(set)?.iter().map(Report::text).collect();
        let [mut peer, mut first, mut second] = [Best::default(); 3];
        for _ in 0..options.rounds {
            let mut tantivy = TokenizerManager::default().get("en_stem").context("no en_stem")?;
            peer.time(&texts, |text, emit| {
                tantivy.token_stream(text).process(&mut |token| emit(&token.text));
            });
            let pipeline = Pipeline::default();
            first.time(&texts, |text, emit| pipeline.analyze(text, emit));
            second.time(&texts, |text, emit| pipeline.analyze(text, emit));
        }
        let line = serde_json::json!({
            "set": set.file_name().map(|name| name.to_string_lossy()),
            "megabytes": megabytes(&texts),
            "tantivy_mb_s": peer.megabytes_per_second,
            "tantivy_terms": peer.terms,
            "bugsift_mb_s": first.megabytes_per_second,
            "bugsift_second_pass_mb_s": second.megabytes_per_second,
            "bugsift_terms": first.terms,
            "ratio": first.megabytes_per_second / peer.megabytes_per_second,
        });
        println!("{line}");
    }
    Ok(())
}
