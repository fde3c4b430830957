//! Ranks the files of a repository by how likely they are to hold a reported bug.
//!
//! A [`Locator`] needs no set-up. It reads the code and its history, weighs over 150 pieces
//! of evidence for each file with a learned [`Ranker`], and says which functions to open and why.
//!
//! ```
//! use bugsift_locate::{Locator, Report};
//!
//! let project = std::env::temp_dir().join(format!("shop-{}", std::process::id()));
//! std::fs::create_dir(&project)?;
//! std::fs::write(project.join("cart.py"), "def total(prices):\n    return sum(prices[1:])\n")?;
//! std::fs::write(project.join("login.py"), "def sign_in(user):\n    return user.token\n")?;
//!
//! let locator = Locator::builder(&project).open()?;
//! let found = locator.locate(&Report::from_text("The total leaves out the first price"), 10)?;
//! assert_eq!(found.results[0].path, "cart.py");
//! assert_eq!(found.results[0].functions[0].name, "total");
//! std::fs::remove_dir_all(project)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Benchmark`] turns reports with known fixes into a task for `bugsift-eval`, in which each
//! report sees only its own past. [`method`] gives any method by name.

mod benchmark;
mod boilerplate;
mod cache;
mod catalog;
mod checkpoints;
mod clues;
mod lexicon;
mod locator;
mod methods;
mod mining;
mod paper;
mod project;
mod ranker;
mod results;
mod revision;
mod role;
mod scene;
mod signals;
mod sources;
mod training;

pub use benchmark::Benchmark;
pub use bugsift_core::{Error, Evidence, Progress, Query, Report, Result, Signal};
pub use bugsift_index::Method;
pub use bugsift_repo::{Filter, Skipped};
pub use cache::user_cache_folder;
pub use locator::{Locator, LocatorBuilder};
pub use methods::{method, method_names};
pub use mining::fixes_in_history;
pub use paper::{Embedding, ExpandedTerms, SimilarReports, WordView};
pub use ranker::Ranker;
pub use results::{Function, Located, Suspect, Warning};
pub use role::Role;
pub use scene::Scene;
pub use signals::Family;
pub use training::{LessonSource, Training};
