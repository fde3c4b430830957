//! Rebuilds the shipped weights of `bugsift-locate`, and measures its accuracy and speed.

mod examples;
mod mining;
mod sets;
mod speed;
mod weights;

use std::path::PathBuf;

use anyhow::Result;
use bugsift_eval::{Experiment, QueryOutcome, Table};
use bugsift_locate::{Filter, Ranker};
use clap::{Parser, Subcommand};

use crate::examples::Examples;
use crate::sets::{Places, SETS, Set, Use};
use crate::weights::{HeldOut, Weights};

/// That of the command line, for which `speed` stands.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Debug, Parser)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Learns the shipped weights.
    Weights {
        #[command(flatten)]
        places: Places,
        /// The folder to write them to.
        #[arg(long, default_value = "crates/locate")]
        out: PathBuf,
    },
    /// Measures sets under weights that never saw them, and what each family of signals adds.
    CrossValidate {
        #[command(flatten)]
        places: Places,
        #[command(flatten)]
        weights: Choice,
    },
    /// Runs the whole evaluation of one set.
    Evaluate(Evaluation),
    /// Times a first and a later query on a checkout, beside `rg -c -i`.
    Speed(Checkout),
    /// Times training on a checkout.
    Train(Checkout),
    /// The query that `speed` times.
    #[command(hide = true)]
    Query(Checkout),
}

#[derive(Debug, clap::Args)]
struct Checkout {
    /// A working tree.
    folder: PathBuf,
    /// Where the benchmark keeps its own cache.
    #[arg(long, env = "BUGSIFT_WORK", default_value = "target/locate")]
    work: PathBuf,
}

#[derive(Debug, clap::Args)]
struct Choice {
    /// A folder of weights to use in place of those compiled in.
    #[arg(long)]
    weights: Option<PathBuf>,
}

impl Choice {
    fn ranker(&self) -> Result<Ranker> {
        let weights = self.weights.as_deref().map(Weights::read).transpose()?;
        Ok(weights.map_or_else(Ranker::default, Weights::ranker))
    }
}

#[derive(Debug, clap::Args)]
struct Evaluation {
    #[command(flatten)]
    places: Places,
    /// The name of the set.
    set: String,
    /// Any of `trained`, `shipped` and the names of other methods. Runs go to WORK/SET.SYSTEM.run.
    #[arg(default_values = ["bm25", "shipped", "trained"])]
    systems: Vec<String>,
    #[command(flatten)]
    weights: Choice,
    /// Searches every text file, not only those of the set's language.
    #[arg(long)]
    all_files: bool,
    /// Hides all commits and past reports.
    #[arg(long)]
    no_history: bool,
    /// Also prints how often the files above a few scores are right.
    #[arg(long)]
    precision: bool,
}

fn main() -> Result<()> {
    let cache = |checkout: &Checkout| checkout.work.join("speed-cache");
    match Arguments::parse().command {
        Command::Weights { places, out } => {
            let sets = examples(&places, Set::is_learned_from)?;
            Weights::fit(&sets, None)?.write(&out)?;
        }
        Command::CrossValidate { places, weights } => {
            let sets = examples(&places, |set| set.usage != Use::Test)?;
            let held_out = HeldOut::of(&sets, &weights.ranker()?)?;
            for table in [held_out.by_set(), held_out.by_family()] {
                println!("{}", table.to_markdown());
            }
        }
        Command::Evaluate(evaluation) => evaluation.run()?,
        Command::Speed(checkout) => {
            speed::compare(&checkout.folder, &checkout.work, &cache(&checkout))?
        }
        Command::Train(checkout) => speed::train(&checkout.folder, &cache(&checkout))?,
        Command::Query(checkout) => speed::query(&checkout.folder, &cache(&checkout))?,
    }
    Ok(())
}

fn examples(places: &Places, keep: impl Fn(&Set) -> bool) -> Result<Vec<Examples>> {
    SETS.iter().filter(|set| keep(set)).map(|&set| Examples::of(places, set)).collect()
}

impl Evaluation {
    fn run(&self) -> Result<()> {
        let mut task = self.places.benchmark(&Set::named(&self.set)?)?;
        if self.all_files {
            task = task.filter(Filter::default());
        }
        if self.no_history {
            task = task.without_history();
        }
        let ranker = self.weights.ranker()?;
        let mut experiment = Experiment::new(&task).metrics(weights::METRICS).keep_rankings(true);
        for name in &self.systems {
            experiment = match name.as_str() {
                "shipped" => experiment.system(name, ranker.clone()),
                "trained" => experiment.system(name, ranker.clone().training_in_time_order(true)),
                _ => experiment.boxed_system(name, bugsift_locate::method(name, &[])?),
            };
        }
        let outcome = experiment.run()?;
        for system in outcome.systems() {
            system.write_run(self.places.file(&self.set, &format!("{}.run", system.name)))?;
            if self.precision {
                println!("{}", precision_by_score(&system.queries).to_markdown());
            }
        }
        println!("{}", outcome.table().to_markdown());
        Ok(())
    }
}

/// What a list of the first three files is worth when it is cut at a score.
fn precision_by_score(queries: &[QueryOutcome]) -> Table {
    let mut table = Table::new([
        "Score",
        "Files that are right",
        "Reports with a list",
        "Lists with a right file",
    ]);
    for least in [0.1, 0.2, 0.3, 0.5] {
        let (mut files, mut right, mut lists, mut useful) = (0, 0, 0, 0);
        for QueryOutcome { ranking, judged, .. } in queries {
            let first = ranking.iter().flat_map(|ranking| ranking.iter().take(3));
            let listed = first.filter(|hit| hit.score >= least).count();
            let hits = judged.ranks().partition_point(|&rank| rank <= listed);
            (files, right) = (files + listed, right + hits);
            (lists, useful) = (lists + listed.min(1), useful + hits.min(1));
        }
        let share = |part: usize, all: usize| format!("{:.0}%", 100.0 * part as f64 / all as f64);
        table.push([
            least.to_string(),
            share(right, files),
            share(lists, queries.len()),
            share(useful, lists),
        ]);
    }
    table
}
