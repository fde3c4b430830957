//! Standard error: progress, warnings, and how the program ends.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bugsift::{Progress, terminal_text};
use parking_lot::{Mutex, MutexGuard};

use crate::bar::{Bar, QUIET_START};

/// How long interrupted work has to stop by itself, and so to remove its unfinished files.
const GRACE: Duration = Duration::from_secs(1);
const EXIT_BAD_INPUT: u8 = 2;
const EXIT_INTERRUPTED: u8 = 130;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone)]
pub(crate) struct Console(Arc<Mutex<Bar>>);

impl Console {
    pub(crate) fn new() -> Self {
        Self(Arc::new(Mutex::new(Bar::new())))
    }

    pub(crate) fn bar(&self) -> MutexGuard<'_, Bar> {
        self.0.lock()
    }

    /// Shows a clock whenever work runs long without reporting steps.
    pub(crate) fn show_waiting(&self) {
        let console = self.clone();
        if io::stderr().is_terminal() {
            std::thread::spawn(move || {
                loop {
                    std::thread::sleep(QUIET_START);
                    console.bar().tick();
                }
            });
        }
    }

    /// Makes Ctrl-C cancel the work at its next step.
    pub(crate) fn cancel_on_interrupt(&self) -> anyhow::Result<()> {
        let console = self.clone();
        Ok(ctrlc::set_handler(move || {
            INTERRUPTED.store(true, Ordering::Relaxed);
            std::thread::sleep(GRACE);
            console.bar().give_way_to_results();
            std::process::exit(EXIT_INTERRUPTED.into());
        })?)
    }

    /// A callback that draws a bar, if standard error is a terminal.
    pub(crate) fn progress(&self) -> Progress {
        let (console, is_shown) = (self.clone(), io::stderr().is_terminal());
        Progress::new(move |step| {
            if INTERRUPTED.load(Ordering::Relaxed) {
                return ControlFlow::Break(());
            }
            if is_shown {
                console.bar().step(step);
            }
            ControlFlow::Continue(())
        })
    }

    /// Prints a line that is not a result.
    pub(crate) fn note(&self, message: impl Display) {
        let mut bar = self.bar();
        bar.clear();
        // With standard error closed there is nobody to tell.
        let _ = writeln!(io::stderr(), "{}", terminal_text(&message.to_string()));
    }

    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = impl Display>) {
        warnings.into_iter().for_each(|warning| self.note(format_args!("warning: {warning}")));
    }

    pub(crate) fn conclude(&self, outcome: anyhow::Result<()>) -> ExitCode {
        self.bar().give_way_to_results();
        match outcome {
            _ if INTERRUPTED.load(Ordering::Relaxed) => ExitCode::from(EXIT_INTERRUPTED),
            Ok(()) => ExitCode::SUCCESS,
            Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
            Err(error) => {
                self.note(format_args!("error: {error:#}"));
                ExitCode::from(EXIT_BAD_INPUT)
            }
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(bugsift::Error::Io { cause, .. }), _) | (_, Some(cause)) => cause,
        _ => return false,
    };
    cause.kind() == io::ErrorKind::BrokenPipe
}
