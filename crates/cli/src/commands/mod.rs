//! One module for each command: its flags and what it does with them.

mod contest;
mod convert;
mod duplicates;
mod embed;
mod eval;
mod import;
mod locate;
mod serve;
mod words;
mod wordsim;

use anyhow::Result;
use clap::{CommandFactory, Subcommand};

use crate::Cli;
use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Rank the files that may hold a bug
    Locate(locate::Locate),
    /// Adapt `locate` to this project's own history
    Train(locate::Train),
    /// Find the earlier reports of the same problem
    Duplicates(duplicates::Duplicates),
    /// List likely groups of duplicates in a backlog
    Scan(duplicates::Scan),
    /// Add, replace or delete reports in a store on disk
    Import(import::Import),
    /// Print any export as native JSON Lines
    Convert(convert::Convert),
    /// List the words closest to each word
    Words(words::Words),
    /// Train, exchange and explore word vectors
    #[command(subcommand)]
    Embed(embed::Embed),
    /// Build, update and export word-similarity databases
    #[command(subcommand)]
    Wordsim(wordsim::Wordsim),
    /// Measure and compare methods on labelled data
    #[command(subcommand)]
    Eval(eval::Eval),
    /// Answer over HTTP, with a web page
    Serve(serve::Serve),
    /// Answer a coding agent over MCP, on standard input and output
    Mcp(serve::Mcp),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    /// Whether it runs until it is stopped, and so handles signals itself.
    pub(crate) fn is_service(&self) -> bool {
        matches!(self, Self::Serve(_) | Self::Mcp(_))
    }

    pub(crate) fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Locate(command) => command.run(console),
            Self::Train(command) => command.run(console),
            Self::Duplicates(command) => command.run(console),
            Self::Scan(command) => command.run(console),
            Self::Import(command) => command.run(console),
            Self::Eval(command) => command.run(console),
            Self::Convert(command) => command.run(console),
            Self::Words(command) => command.run(console),
            Self::Embed(command) => command.run(console),
            Self::Wordsim(command) => command.run(console),
            Self::Serve(command) => command.run(console),
            Self::Mcp(command) => command.run(),
            Self::Completions { shell } => {
                // The generator panics on a closed pipe, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "bugsift", &mut script);
                console.write(|out| out.write_all(&script))
            }
        }
    }
}
