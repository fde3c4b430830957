//! The `bugsift` command: flags in, one library call, results out.

mod bar;
mod commands;
mod console;
mod input;
mod output;

use std::io::{self, IsTerminal};
use std::num::NonZeroU16;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::console::Console;

/// Short runs spend a fifth of their time on the page faults of the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Finds the files that hold a bug, its earlier reports, and software synonyms.
#[derive(Parser)]
#[command(name = "bugsift", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to work on [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 900)]
    threads: Option<NonZeroU16>,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new();
    let outcome = run(cli, &console);
    console.conclude(outcome)
}

fn run(cli: Cli, console: &Console) -> anyhow::Result<()> {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).build_global()?;
    }
    if !cli.command.is_service() {
        console.cancel_on_interrupt()?;
        let awaits_typing = io::stdin().is_terminal() && std::env::args_os().any(|it| it == "-");
        if !awaits_typing {
            console.show_waiting();
        }
    }
    cli.command.run(console)
}
