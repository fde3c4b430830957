use std::path::PathBuf;

use anyhow::{Result, bail};
use bugsift::embed::{
    Analyzer, KMeans, Model, Pipeline, Settings, Trainer, VectorFormat, Whitespace,
};
use bugsift::reports::Corpus;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};

use crate::console::Console;
use crate::input::{Reading, parse_top};
use crate::output::check_destination;

#[derive(Subcommand)]
pub(crate) enum Embed {
    /// Train skip-gram word vectors
    Train(Box<Train>),
    /// Write a model's vectors for other tools
    Export {
        /// The model
        model: PathBuf,
        /// The format to write; word2vec is the binary one
        #[arg(long, value_parser = format_parser())]
        format: VectorFormat,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Make a model of another tool's vectors
    Import {
        /// The vectors, gzipped or not
        file: PathBuf,
        /// Their format; word2vec is the binary one
        #[arg(long, value_parser = format_parser())]
        format: VectorFormat,
        /// The model to write
        #[arg(long, value_name = "MODEL")]
        out: PathBuf,
        /// Import with renaming: give a word that is repeated or not UTF-8 a name of its own
        #[arg(long)]
        rename: bool,
    },
    /// List the words that are to C as B is to A
    Analogy {
        /// The model
        model: PathBuf,
        /// The three words
        #[arg(required = true, num_args = 3, action = clap::ArgAction::Set, value_names = ["A", "B", "C"])]
        words: Vec<String>,
        /// How many words to list
        #[arg(long, value_name = "K", default_value_t = 10, value_parser = parse_top)]
        top: usize,
        /// Print a line of JSON
        #[arg(long)]
        json: bool,
    },
    /// Group a model's commonest words
    Clusters {
        /// The model
        model: PathBuf,
        /// How many groups to make
        #[arg(long, value_name = "N", default_value_t = 100)]
        groups: usize,
        /// How many words to group
        #[arg(long, value_name = "N", default_value_t = 2000)]
        words: usize,
        /// Print a line of JSON
        #[arg(long)]
        json: bool,
    },
}

fn format_parser() -> impl TypedValueParser<Value = VectorFormat> {
    PossibleValuesParser::new(VectorFormat::ALL.map(VectorFormat::name))
        .try_map(|name| name.parse::<VectorFormat>())
}

impl Embed {
    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Train(train) => train.run(console),
            Self::Export { model, format, out } => {
                check_destination(&out, [&model])?;
                let exported =
                    Model::open(model)?.export(out, format).map_err(bugsift::Error::from)?;
                console.warn(
                    exported
                        .renamed
                        .iter()
                        .map(|(word, name)| format!("wrote `{word}` as `{name}`")),
                );
                Ok(())
            }
            Self::Import { file, format, out, rename } => {
                check_destination(&out, [&file])?;
                let model = if rename {
                    let warn = |name: &str| console.warn([format!("renamed a word to `{name}`")]);
                    Model::import_renaming(file, format, &console.progress(), warn)?
                } else {
                    Model::import(file, format, &console.progress())?
                };
                Ok(model.save(out)?)
            }
            Self::Analogy { model, words, top, json } => {
                let answers =
                    Model::open(model)?.similar().analogy(&words[0], &words[1], &words[2], top)?;
                if answers.is_empty() {
                    console.note("no results: the model does not know all three words");
                }
                console.neighbours(&answers, json)
            }
            Self::Clusters { model, groups, words, json } => {
                let clusters = Model::open(model)?
                    .clusters(&KMeans::new(groups).progress(console.progress()), words)?;
                let words = clusters
                    .iter()
                    .map(|group| group.iter().map(|member| member.word.as_str()).collect());
                console.clusters(&words.collect::<Vec<_>>(), json)
            }
        }
    }
}

#[derive(Args)]
pub(crate) struct Train {
    /// Report files, plain text, or folders of them; - is standard input
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// The model to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Read a sentence on each line, of space-separated tokens that are taken as they are
    #[arg(long, conflicts_with_all = ["format", "columns", "date_order", "encoding"])]
    pretokenized: bool,
    /// Count lemmas instead of stems
    #[arg(long, conflicts_with = "pretokenized")]
    lemmas: bool,
    /// The length of a vector
    #[arg(long, value_name = "N", default_value_t = Settings::default().dimension, conflicts_with = "continue_from")]
    dim: usize,
    /// The farthest that a context word stands from its centre
    #[arg(long, value_name = "N", default_value_t = Settings::default().window)]
    window: usize,
    /// The noise words for each pair
    #[arg(long, value_name = "N", default_value_t = Settings::default().negative)]
    negative: usize,
    /// Often skip words with a larger share of the text; 0 skips none
    #[arg(long, value_name = "X", default_value_t = Settings::default().sample)]
    sample: f64,
    /// Leave out words that occur fewer times
    #[arg(long, value_name = "N", default_value_t = Settings::default().min_count)]
    min_count: u64,
    /// Keep only this many of the commonest words
    #[arg(long, value_name = "N")]
    max_words: Option<usize>,
    /// The passes over the text [default: by its size]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// The learning rate at the start
    #[arg(long, value_name = "X", default_value_t = Settings::default().rate)]
    rate: f32,
    /// The seed; with the same one and the same --threads, the model is the same
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Go on from this model, with its dimension and analyzer, and add the new words
    #[arg(long = "continue", value_name = "MODEL", conflicts_with = "lemmas")]
    continue_from: Option<PathBuf>,
    /// Save the model here after each epoch
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Finish the run that wrote --checkpoint, with that run's settings and the same corpus
    #[arg(long, requires = "checkpoint", conflicts_with_all = [
        "lemmas", "dim", "window", "negative", "sample", "min_count", "max_words", "epochs", "rate", "seed", "continue_from",
    ])]
    resume: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Train {
    fn run(self, console: &Console) -> Result<()> {
        let corpus = self
            .reading
            .options(console)
            .progress(bugsift::Progress::default())
            .corpus(&self.corpus)?;
        for destination in self.checkpoint.iter().chain([&self.out]) {
            check_destination(destination, corpus.files())?;
        }
        let reporter = console.clone();
        let trainer = self.trainer()?.progress(console.progress()).on_epoch(move |training| {
            if let Some(loss) = training.losses.last() {
                reporter.note(format_args!(
                    "epoch {} of {}: loss {loss:.4}",
                    training.losses.len(),
                    training.epochs
                ));
            }
        });
        let model = if self.pretokenized {
            trainer.train_files(corpus.files())?
        } else {
            train_on(&trainer, &corpus, console)?
        };
        model.save(&self.out)?;
        if let Some(training) = model.training().filter(|training| !training.has_learned()) {
            let other = if training.settings.sample > 0.0 { "--sample 0" } else { "more --epochs" };
            console.warn([format_args!(
                "the vectors are no better than guessing; add text, or try {other}"
            )]);
        }
        console.note(format_args!(
            "{}: {} words of {} dimensions",
            self.out.display(),
            model.len(),
            model.dimension()
        ));
        Ok(())
    }

    fn trainer(&self) -> Result<Trainer> {
        let fresh = Trainer::new(Settings {
            dimension: self.dim,
            window: self.window,
            negative: self.negative,
            sample: self.sample,
            min_count: self.min_count,
            max_words: self.max_words,
            epochs: self.epochs,
            rate: self.rate,
            seed: self.seed,
            ..Settings::default()
        });
        let trainer = match (&self.checkpoint, &self.continue_from) {
            (Some(checkpoint), _) if self.resume => Trainer::resume(&Model::open(checkpoint)?)?,
            (_, Some(path)) => {
                let model = Model::open(path)?;
                if self.pretokenized && model.analyzer().settings() != Whitespace.settings() {
                    bail!(
                        "{} was not trained with --pretokenized, so it cannot go on with it",
                        path.display()
                    );
                }
                fresh.continue_from(&model)
            }
            _ if self.pretokenized => fresh.analyzer(Whitespace),
            _ if self.lemmas => fresh.analyzer(Pipeline::lemmas()),
            _ => fresh,
        };
        Ok(match &self.checkpoint {
            Some(path) => trainer.checkpoint(path),
            None => trainer,
        })
    }
}

fn train_on(trainer: &Trainer, corpus: &Corpus, console: &Console) -> Result<Model> {
    let mut passages = corpus.passages();
    let texts = passages.by_ref().flat_map(|passage| match passage {
        Ok(passage) => passage.texts().map(|text| Ok(text.to_owned())).collect(),
        Err(error) => vec![Err(error)],
    });
    let model = trainer.try_train(texts)?;
    console.warn(&passages.summary().warnings);
    Ok(model)
}
