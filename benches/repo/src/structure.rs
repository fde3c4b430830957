use std::time::Instant;

use anyhow::Result;
use bugsift_repo::{Filter, Language, Progress, Repository, Resolver, Structure, scan_imports};

/// Outlines every source file of each clone's `HEAD`, on one thread.
pub(crate) fn measure(clones: &[&str]) -> Result<()> {
    for clone in clones {
        let repository = Repository::open(clone)?;
        let tree = repository.tree_at(repository.resolve("HEAD")?, &Filter::default())?;
        let files: Vec<_> =
            tree.files.iter().filter(|file| Language::of_path(&file.path).is_some()).collect();
        let read = repository.read_each(&files, &Progress::default(), |file, text| {
            (file.path.clone(), text.to_owned())
        })?;
        let sources: Vec<_> = read.into_iter().flatten().collect();
        let megabytes = sources.iter().map(|(_, text)| text.len()).sum::<usize>() as f64 / 1e6;

        let start = Instant::now();
        let refused: Vec<_> =
            sources.iter().filter(|(path, text)| Structure::parse(path, text).is_none()).collect();
        let parsed = Instant::now();
        let imports: Vec<_> =
            sources.iter().map(|(path, text)| (path, scan_imports(path, text))).collect();
        let scanned = Instant::now();
        let resolver = Resolver::new(tree.paths());
        let each = imports
            .iter()
            .flat_map(|(path, imports)| imports.iter().map(move |import| (path, import)));
        let resolved = each
            .clone()
            .filter(|(path, import)| !resolver.resolve(path, import).is_empty())
            .count();
        println!(
            "{clone}: {} files, {megabytes:.1} MB; parse {:.2?}; scan {:.1?}; resolve {:.1?} ({resolved} of {} imports are local)",
            sources.len(),
            parsed - start,
            scanned - parsed,
            scanned.elapsed(),
            each.count(),
        );
        for (path, text) in refused {
            println!("  plain text: {path} ({} bytes)", text.len());
        }
    }
    Ok(())
}
