use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use bugsift_repo::{Filter, History, Progress, Repository, StatCache};

pub(crate) fn measure(checkout: &str) -> Result<()> {
    let repository = Repository::open(checkout)?;
    let (head, filter, quiet) =
        (repository.resolve("HEAD")?, Filter::default(), Progress::default());
    let git = |arguments: &[&str]| {
        let mut command = Command::new("git");
        command.args(["--no-optional-locks", "-C", checkout]).args(arguments);
        ensure!(command.stdout(Stdio::null()).status()?.success(), "git failed");
        Ok(())
    };
    let list =
        |cache: &mut StatCache| Ok(Repository::open(checkout)?.working_tree(&filter, cache)?);

    let mut cache = StatCache::default();
    time("list the working tree, empty cache", 5, || list(&mut StatCache::default()))?;
    let tree = time("list the working tree", 21, || list(&mut cache))?;
    time("git status", 11, || git(&["status", "--porcelain"]))?;

    let read = || Ok(History::read(&repository, &[head], &quiet)?);
    let history = time("read the history", 1, read)?;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    time("read the history, one thread", 1, || one_thread.install(read))?;
    time("git log --raw -M", 1, || git(&["log", "--raw", "-M"]))?;

    let folder = tempfile::tempdir()?;
    let path = folder.path().join("history");
    history.save(&path)?;
    time("open the history", 21, || Ok(History::open(&path)?))?;
    let ancestry = time("ancestry of HEAD", 21, || Ok(history.ancestry(head, None)?))?;
    let mut lister = repository.lister(&filter)?;
    time("list the newest 1,000 revisions", 1, || {
        let mut commits = ancestry.iter().take(1000).map(|(number, _)| history.commit(number).id());
        Ok(commits.try_for_each(|commit| lister.list(commit).map(drop))?)
    })?;
    let megabytes = path.metadata()?.len() as f64 / 1e6;
    println!("{} files, {} commits, {megabytes:.1} MB stored", tree.files.len(), history.len());
    Ok(())
}

/// Prints the median time of `runs` runs, and gives the last result.
fn time<T>(label: &str, runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<T> {
    let mut times = Vec::new();
    loop {
        let start = Instant::now();
        let result = work()?;
        times.push(start.elapsed());
        if times.len() == runs {
            times.sort();
            println!("{label:36} {:9.1} ms", times[runs / 2].as_secs_f64() * 1e3);
            return Ok(result);
        }
    }
}
