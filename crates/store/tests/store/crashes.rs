//! These tests run this binary again as a writer, and kill it or limit the size of its files.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use bugsift_store::Progress;

use crate::{numbered, read, writer};

const FOLDER: &str = "BUGSIFT_TEST_STORE";

/// Runs the test `name` as a child that writes to `folder`.
fn child(mut command: Command, name: &str, folder: &Path) -> Command {
    command.args(["--exact", name, "--nocapture"]).env(FOLDER, folder).stdout(Stdio::piped());
    command
}

fn acknowledged(line: &str) -> Option<usize> {
    line.rsplit_once("stored ")?.1.parse().ok()
}

#[test]
fn a_killed_writer_loses_nothing_that_it_acknowledged() {
    if let Some(folder) = std::env::var_os(FOLDER) {
        let store = writer(folder);
        for number in store.view().len()..100_000 {
            match number % 16 {
                0 => drop(store.import([Ok(numbered(number))], &Progress::default()).unwrap()),
                _ => drop(store.put(&numbered(number)).unwrap()),
            }
            println!("stored {number}");
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for round in 0..20 {
        let name = "crashes::a_killed_writer_loses_nothing_that_it_acknowledged";
        let command = Command::new(std::env::current_exe().unwrap());
        let mut process = child(command, name, folder.path()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut numbers = lines.filter_map(|line| acknowledged(&line.unwrap()));
        let first = numbers.next().expect("the writer opens the store again");
        std::thread::sleep(Duration::from_micros(round * 1_700));
        process.kill().unwrap();
        process.wait().unwrap();
        let last = numbers.last().unwrap_or(first);
        let stored = read(&folder).unwrap();
        assert!(
            (0..=last).all(|number| stored.get(&number.to_string()) == Some(&numbered(number)))
        );
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_does_not_fit_fails_and_leaves_the_store_whole() {
    use bugsift_store::Report;

    if let Some(folder) = std::env::var_os(FOLDER) {
        let (store, huge) = (writer(folder), Report::new("huge", "title", "text ".repeat(200_000)));
        store.put(&numbered(0)).unwrap();
        assert!(store.put(&huge).is_err());
        store.put(&numbered(1)).unwrap();
        assert!(store.import([Ok(huge)], &Progress::default()).is_err());
        store.put(&numbered(2)).unwrap();
        assert_eq!(store.view().len(), 3);
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"trap "" XFSZ; ulimit -f 128; exec "$0" "$@""#]);
    shell.arg(std::env::current_exe().unwrap());
    let name = "crashes::a_write_that_does_not_fit_fails_and_leaves_the_store_whole";
    let output = child(shell, name, folder.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(Vec::from_iter(read(&folder).unwrap().into_values()), [0, 1, 2].map(numbered));
}
