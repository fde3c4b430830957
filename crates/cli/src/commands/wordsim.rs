use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bugsift::eval::Table;
use bugsift::reports::Passage;
use bugsift::stored::write_atomically;
use bugsift::text::Synonyms;
use bugsift::wordsim::{Builder, KnownPairs, Model, Settings, Stats, TagWeights};
use clap::{Args, Subcommand, ValueEnum};

use crate::console::Console;
use crate::input::Reading;
use crate::output::check_destination;

#[derive(Subcommand)]
pub(crate) enum Wordsim {
    /// Build a word-similarity database
    Build(Box<Build>),
    /// Add documents to a database, without counting the old ones again
    Update {
        /// The database
        db: PathBuf,
        /// Report files, plain text, or folders of them; - is standard input
        #[arg(required = true)]
        corpus: Vec<PathBuf>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Write a database's pairs, or a synonym dictionary mined from it
    Export {
        /// The database
        db: PathBuf,
        /// What to write
        #[arg(long)]
        format: ExportFormat,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Show a database's size and the distribution of each word's best score
    Stats {
        /// The database
        db: PathBuf,
        /// Print a line of JSON, with the settings too
        #[arg(long)]
        json: bool,
    },
    /// List groups of words that are alike
    Clusters {
        /// The database
        db: PathBuf,
        /// The lowest similarity that links two words
        #[arg(long, value_name = "X", default_value_t = 0.2)]
        threshold: f32,
        /// Print a line of JSON
        #[arg(long)]
        json: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ExportFormat {
    /// Statements that create and fill Word_Similarity
    Sql,
    /// The rows of Word_Similarity
    Csv,
    /// A dictionary that people can edit and the analyzer can apply
    Synonyms,
}

impl Wordsim {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Build(build) => build.run(console),
            Self::Update { db, corpus, reading } => {
                let builder = count(Builder::resume(&db)?, &corpus, &reading, &db, console)?;
                save(builder, &db, console)
            }
            Self::Export { db, format, out } => {
                check_destination(&out, [&db])?;
                let model = Model::open(db)?;
                let written = match format {
                    ExportFormat::Sql => write_atomically(out, |file| {
                        model.write_sql(file).map_err(std::io::Error::other)
                    }),
                    ExportFormat::Csv => write_atomically(out, |file| {
                        model.write_csv(file).map_err(std::io::Error::other)
                    }),
                    ExportFormat::Synonyms => model.mine_synonyms()?.write(out),
                };
                Ok(written?)
            }
            Self::Stats { db, json } => {
                let stats = Model::open(db)?.stats()?;
                if json { console.json(&stats) } else { print_stats(&stats, console) }
            }
            Self::Clusters { db, threshold, json } => {
                let model = Model::open(db)?;
                let clusters = model.clusters(threshold)?;
                let words =
                    clusters.iter().map(|group| group.iter().map(|member| member.word).collect());
                console.clusters(&words.collect::<Vec<_>>(), json)
            }
        }
    }
}

#[derive(Args)]
pub(crate) struct Build {
    /// Report files, plain text, or folders of them; - is standard input
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// The database to write
    #[arg(long, value_name = "DB")]
    out: PathBuf,
    /// Start from SEWordSim's own formula instead of the smoothed default
    #[arg(long)]
    original: bool,
    /// How many terms on each side of a word are its context
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Leave out words that occur fewer times
    #[arg(long, value_name = "N")]
    min_count: Option<u64>,
    /// Keep only this many of the commonest words
    #[arg(long, value_name = "N")]
    max_words: Option<usize>,
    /// The power of the context counts; 1 is no smoothing
    #[arg(long, value_name = "X")]
    smoothing: Option<f64>,
    /// Compare words in this many dimensions of a truncated SVD
    #[arg(long, value_name = "N")]
    svd: Option<usize>,
    /// How many neighbours of each word to store
    #[arg(long, value_name = "N")]
    neighbours: Option<usize>,
    /// The share of the tags that count as popular
    #[arg(long, value_name = "X")]
    popular_share: Option<f64>,
    /// The weights of popular tags, other tags and plain words [default: tuned]
    #[arg(long, value_name = "ALPHA,BETA,GAMMA", value_parser = parse_weights)]
    weights: Option<TagWeights>,
    /// Tune the weights on the pairs of this synonym dictionary
    #[arg(long, value_name = "FILE", conflicts_with = "weights")]
    pairs: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

fn parse_weights(text: &str) -> Result<TagWeights> {
    match text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<_>, _>>()?[..] {
        [alpha, beta, gamma] => Ok(TagWeights { alpha, beta, gamma }),
        _ => bail!("it takes three numbers, as in 2,1.5,1"),
    }
}

impl Build {
    fn run(self, console: &Console) -> Result<()> {
        let base = if self.original { Settings::sewordsim() } else { Settings::default() };
        let settings = Settings {
            window: self.window.unwrap_or(base.window),
            min_count: self.min_count.unwrap_or(base.min_count),
            max_words: self.max_words.unwrap_or(base.max_words),
            smoothing: self.smoothing.unwrap_or(base.smoothing),
            svd_rank: self.svd.or(base.svd_rank),
            neighbours: self.neighbours.unwrap_or(base.neighbours),
            popular_share: self.popular_share.unwrap_or(base.popular_share),
            weights: self.weights.or(base.weights),
            ..base
        };
        check_destination(&self.out, &self.pairs)?;
        let pairs = self.pairs.map(Synonyms::read).transpose()?;
        let mut builder =
            count(Builder::new(settings)?, &self.corpus, &self.reading, &self.out, console)?;
        if let Some(pairs) = pairs {
            builder.tune(&KnownPairs::new(pairs.iter()))?;
        }
        save(builder, &self.out, console)
    }
}

fn count(
    builder: Builder,
    paths: &[PathBuf],
    reading: &Reading,
    db: &Path,
    console: &Console,
) -> Result<Builder> {
    let corpus = reading.options(console).progress(bugsift::Progress::default()).corpus(paths)?;
    check_destination(db, corpus.files())?;
    let (mut builder, mut passages) = (builder.progress(console.progress()), corpus.passages());
    for passage in passages.by_ref() {
        match passage? {
            Passage::Line(line) => builder.add_text(&line)?,
            Passage::Report(report) => builder.add_report(&report)?,
        }
    }
    console.warn(&passages.summary().warnings);
    Ok(builder)
}

fn save(mut builder: Builder, db: &Path, console: &Console) -> Result<()> {
    let words = builder.save(db)?.words().len();
    console.note(format_args!(
        "{}: {words} words from {} documents",
        db.display(),
        builder.documents()
    ));
    Ok(())
}

fn print_stats(stats: &Stats, console: &Console) -> Result<()> {
    let mut lines = vec![format!("{} words, {} stored pairs", stats.words, stats.pairs)];
    if let Some(training) = &stats.training {
        let TagWeights { alpha, beta, gamma } = training.weights;
        lines.push(format!("{} documents, {} tags", training.documents, training.tags));
        lines.push(format!("alpha {alpha:.2}, beta {beta:.2}, gamma {gamma:.2}"));
    }
    let mut table = Table::new(["best score", "words"]);
    for (tenth, words) in (0..).zip(stats.best_scores.histogram) {
        table.push([
            format!("{:.1} to {:.1}", f64::from(tenth) / 10.0, f64::from(tenth + 1) / 10.0),
            words.to_string(),
        ]);
    }
    console.lines(lines)?;
    console.write(|out| write!(out, "\n{table}"))
}
