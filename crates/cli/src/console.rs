//! Standard error: progress, warnings, and how the program ends.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bugsift::{Progress, Step, terminal_text};
use indicatif::{ProgressBar, ProgressStyle};

/// Work that ends sooner shows no bar.
const QUIET_START: Duration = Duration::from_millis(300);
/// How long interrupted work has to stop by itself, and so to remove its unfinished files.
const GRACE: Duration = Duration::from_secs(1);
const EXIT_BAD_INPUT: u8 = 2;
const EXIT_INTERRUPTED: u8 = 130;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Clone)]
pub(crate) struct Console {
    bar: ProgressBar,
    started: Instant,
}

impl Console {
    pub(crate) fn new() -> Self {
        Self { bar: ProgressBar::no_length(), started: Instant::now() }
    }

    /// Makes Ctrl-C cancel the work at its next step.
    pub(crate) fn cancel_on_interrupt(&self) -> anyhow::Result<()> {
        let bar = self.bar.clone();
        Ok(ctrlc::set_handler(move || {
            INTERRUPTED.store(true, Ordering::Relaxed);
            std::thread::sleep(GRACE);
            bar.finish_and_clear();
            std::process::exit(EXIT_INTERRUPTED.into());
        })?)
    }

    /// A callback that draws a bar, if standard error is a terminal.
    pub(crate) fn progress(&self) -> Progress {
        let console = self.clone();
        Progress::new(move |step| {
            if INTERRUPTED.load(Ordering::Relaxed) {
                return ControlFlow::Break(());
            }
            if console.started.elapsed() > QUIET_START && !console.bar.is_hidden() {
                console.draw(step);
            }
            ControlFlow::Continue(())
        })
    }

    fn draw(&self, step: Step<'_>) {
        if self.bar.is_finished() || self.bar.message() != step.stage {
            let template = match step.total {
                Some(_) => "{msg} {wide_bar} {percent}% {eta} ",
                None => "{msg} {human_pos} {elapsed} ",
            };
            self.bar.set_style(
                ProgressStyle::with_template(template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            self.bar.set_message(step.stage.to_owned());
            self.bar.reset();
        }
        if let Some(total) = step.total {
            self.bar.set_length(total);
        }
        self.bar.set_position(step.done);
    }

    /// Takes the bar off the screen until the next step.
    pub(crate) fn clear(&self) {
        if !self.bar.message().is_empty() {
            self.bar.finish_and_clear();
        }
    }

    /// Prints a line that is not a result.
    pub(crate) fn note(&self, message: impl Display) {
        self.clear();
        // With standard error closed there is nobody to tell.
        let _ = writeln!(io::stderr(), "{}", terminal_text(&message.to_string()));
    }

    pub(crate) fn warn(&self, warnings: impl IntoIterator<Item = impl Display>) {
        warnings.into_iter().for_each(|warning| self.note(format_args!("warning: {warning}")));
    }

    pub(crate) fn conclude(&self, outcome: anyhow::Result<()>) -> ExitCode {
        self.clear();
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
