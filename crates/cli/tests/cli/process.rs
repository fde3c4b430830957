//! How the program behaves as a process.

use std::process::Stdio;

use crate::scratch::Scratch;

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let scratch = Scratch::with_tracker();
    for line in ["convert bugs.csv", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(
            output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"),
            "{output:?}"
        );
    }
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(Scratch::new().run(&format!("completions {shell}")).contains("duplicates"));
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_it_and_leaves_no_file() {
    use std::io::{BufRead, BufReader};

    let scratch = Scratch::new();
    scratch.write("text/corpus.txt", "heap full disk empty\n".repeat(5000));
    let mut training =
        scratch.command("embed train text/corpus.txt --out text/model --epochs 10000 --sample 0");
    let mut child = training.stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(messages.next().unwrap().unwrap().starts_with("epoch 1 "));
    std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert!(messages.all(|message| message.unwrap().starts_with("epoch")));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(std::fs::read_dir(scratch.path("text")).unwrap().count(), 1);
}
