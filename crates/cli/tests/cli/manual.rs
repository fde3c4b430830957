//! The commands that the manual shows.

use std::path::Path;
use std::process::Command;

use crate::scratch::{Scratch, TRACKER};

/// The lines of a page's shell blocks that run the program.
fn commands(page: &str) -> Vec<String> {
    let text =
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(page))
            .unwrap();
    let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    blocks
        .flat_map(str::lines)
        .filter(|line| line.starts_with("bugsift "))
        .map(str::to_owned)
        .collect()
}

#[test]
fn they_run_in_order_on_a_small_project() {
    let program = Path::new(env!("CARGO_BIN_EXE_bugsift"));
    let path =
        format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    for page in ["README.md", "docs/cli.md", "docs/evaluation.md"] {
        let scratch = Scratch::with_shop();
        scratch.write("shop/bugs.csv", TRACKER);
        scratch.write("shop/report.md", "# Wrong total\n\nThe cart leaves out a price.");
        scratch.write("shop/theirs.run", "4 Q0 1 1 1.0 theirs\n");
        let lines = commands(page);
        assert!(!lines.is_empty(), "{page} shows no command");
        for line in lines {
            let mut shell = Command::new("sh");
            shell.args(["-c", &line]).current_dir(scratch.path("shop"));
            let output = shell
                .env("PATH", &path)
                .env("BUGSIFT_CACHE", scratch.path("cache"))
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{page}: {line}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
        }
    }
}
