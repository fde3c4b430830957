//! Files and modules that the report names, and the words of paths.

use bugsift_core::Result;
use bugsift_repo::Import;
use bugsift_retrieve::{Bm25, Idf};

use super::findings::{Reasons, best, raise};
use super::{Findings, Inquiry, Score};
use crate::catalog::PATH;
use crate::clues::Usage;
use crate::revision::Revision;
use crate::role::{folder_and_name, module_name};

pub(super) const SCORES: &[Score] = &[
    Score::leading("words"),
    Score::leading("title_words"),
    Score::leading("named"),
    Score::strength("cited"),
    Score::strength("qualified"),
    Score::strength("package"),
    Score::strength("name_in_title"),
    Score::strength("name_in_text"),
    Score::strength("title_covers"),
    Score::strength("text_covers"),
];

/// How many re-exports a name is followed through.
const MOST_HOPS: usize = 4;
const MOST_FILES_OF_A_NAME: usize = 12;
/// Only the files whose paths match best have their names compared word by word.
const NAMES_COMPARED: usize = 400;

pub(super) fn read(inquiry: &Inquiry) -> Result<Findings> {
    let (revision, clues) = (inquiry.revision(), &inquiry.clues);
    let terms = clues.terms_in(&revision.files)?;
    let paths = Bm25 { b: 0.5, ..Bm25::default() }.only([(PATH, 1.0)]).fit(&revision.files)?;
    let words = paths.score_terms(&terms.by(Usage::weight))?;
    let title_words = paths.score_terms(&terms.by(|usage| usage.title.min(1.0)))?;

    let mut reasons = Reasons::default();
    let [mut named, mut cited, mut qualified, mut package] =
        std::array::from_fn(|_| inquiry.zeros());
    let [mut name_in_title, mut name_in_text, mut title_covers, mut text_covers] =
        std::array::from_fn(|_| inquiry.zeros());
    let analyzer = &revision.project.catalog.analyzer;
    for file in best(&words, NAMES_COMPARED, |_| true) {
        let name = module_name(revision.path(file));
        let terms = analyzer.terms(name);
        let Some((whole, parts)) = terms.split_first() else { continue };
        let parts = if parts.is_empty() { &terms[..] } else { parts };
        let share = |used: fn(&Usage) -> bool| {
            parts.iter().filter(|part| clues.usage(part).is_some_and(used)).count() as f32
                / parts.len() as f32
        };
        (title_covers[file], text_covers[file]) =
            (share(|usage| usage.title > 0.0), share(|_| true));
        if let Some(usage) =
            clues.usage(whole).filter(|usage| usage.title + usage.prose + usage.code > 0.0)
        {
            let rarity = rarity(revision, whole)?;
            let is_exact = clues.mention_of(name).is_some();
            name_in_title[file] = usage.title.min(1.0) * rarity;
            name_in_text[file] = (usage.prose + usage.code).ln_1p() * rarity;
            named[file] = usage.weight() * rarity * if is_exact { 1.0 } else { 0.6 };
            reasons.offer(file, 0.0, || format!("the report mentions `{name}`"));
        }
    }
    for chain in clues.chains.iter() {
        let files = cited_files(revision, chain);
        for &file in &files {
            raise(&mut cited[file], 1.0 / files.len() as f32);
            reasons.offer(file, 2.0, || format!("the report cites `{chain}`"));
        }
    }
    for name in qualified_names(inquiry) {
        let modules = revision.resolver().qualified_name(&name);
        if modules.len() > MOST_FILES_OF_A_NAME {
            continue;
        }
        for &module in &modules {
            let file = follow_exports(revision, module, &name)?;
            raise(&mut qualified[file], 1.0 / modules.len() as f32);
            reasons.offer(file, 1.0, || format!("`{name}` leads here"));
            let siblings = files_under(revision, folder_and_name(revision.path(module)).0);
            let narrowness = Idf::Log.weight(siblings.len(), revision.len())
                / (revision.len() as f32 + 1.0).ln();
            package[siblings].iter_mut().for_each(|score| raise(score, narrowness));
        }
    }
    for (file, named) in named.iter_mut().enumerate() {
        *named += 3.0 * cited[file] + qualified[file];
    }
    let findings = Findings::default()
        .with("words", words)
        .with("title_words", title_words)
        .with("named", named)
        .with("cited", cited)
        .with("qualified", qualified)
        .with("package", package)
        .with("name_in_title", name_in_title)
        .with("name_in_text", name_in_text)
        .with("title_covers", title_covers)
        .with("text_covers", text_covers);
    Ok(reasons.describing(findings))
}

/// From 0 for a term that every file has to 1 for one that none has.
pub(super) fn rarity(revision: &Revision, term: &str) -> Result<f32> {
    let frequency = revision
        .files
        .term_id(term)?
        .map_or(Ok(1), |term| revision.files.document_frequency(term))?;
    Ok(Idf::Lucene.weight(frequency, revision.len()) / Idf::Lucene.weight(1, revision.len()))
}

/// The files that a path or a link stands for.
fn cited_files(revision: &Revision, chain: &str) -> Vec<usize> {
    // What follows the name is a line, an anchor or a test's name.
    let name_start = chain.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
    let path =
        &chain[..chain[name_start..].find(['#', ':']).map_or(chain.len(), |end| name_start + end)];
    let files = revision.resolver().path_suffix(path);
    if path[name_start..].contains('.') && files.len() <= MOST_FILES_OF_A_NAME {
        files
    } else {
        Vec::new()
    }
}

/// Dotted names, with those that the report's own imports spell out.
fn qualified_names(inquiry: &Inquiry) -> Vec<String> {
    let (revision, clues) = (inquiry.revision(), &inquiry.clues);
    let mut names: Vec<String> =
        clues.chains.iter().filter(|chain| !chain.contains('/')).map(str::to_owned).collect();
    // The report is taken to be in the language of the file that matches it best.
    let text =
        inquiry.findings(super::Family::Text).map_or(&[][..], |findings| findings.get("all"));
    let Some(&likeliest) = inquiry.leaders(text, 1, 0).first() else { return names };
    let code = clues.body.replace(">>> ", "");
    let mut aliases = Vec::new();
    for Import { module, alias, names: imported, .. } in
        bugsift_repo::scan_imports(revision.path(likeliest), &code).into_iter().take(100)
    {
        aliases.extend(alias.map(|alias| (alias, module.clone())));
        for name in imported.into_iter().take(20) {
            aliases.push((
                name.alias.unwrap_or_else(|| name.name.clone()),
                format!("{module}.{}", name.name),
            ));
        }
    }
    let spelled_out = |chain: &str| {
        let (first, rest) = chain.split_once(['.', ':'])?;
        aliases.iter().find(|(alias, _)| alias == first).map(|(_, full)| format!("{full}.{rest}"))
    };
    names.extend(clues.chains.iter().filter_map(spelled_out));
    names.extend(aliases.into_iter().map(|(_, full)| full));
    names
}

/// The file that defines what `name` takes from `module`, which may only pass it on.
fn follow_exports(revision: &Revision, module: usize, name: &str) -> Result<usize> {
    let own_name = module_name(revision.path(module));
    let mut parts = name
        .split(['.', ':', '#'])
        .filter(|part| !part.is_empty())
        .skip_while(|part| *part != own_name);
    let Some(wanted) = parts.find(|part| *part != own_name) else { return Ok(module) };
    let (code, mut file) = (revision.code()?, module);
    let definers = code.definers(wanted)?;
    let defines = |file: &usize| definers.iter().any(|(definer, _)| definer == file);
    for _ in 0..MOST_HOPS {
        if definers.is_empty() || defines(&file) {
            break;
        }
        let from = revision.path(file);
        let sources =
            |import: &Import| revision.resolver().resolve_name(from, &import.module, Some(wanted));
        let imports = code.imports(file)?;
        let by_name = imports
            .iter()
            .filter(|import| import.names.iter().any(|name| name.name == wanted))
            .flat_map(sources);
        let by_wildcard =
            imports.iter().filter(|import| import.wildcard).flat_map(sources).filter(defines);
        match by_name.chain(by_wildcard).next() {
            Some(source) => file = source,
            None => break,
        }
    }
    Ok(file)
}

/// The positions of the files in `folder` and below it.
pub(super) fn files_under(revision: &Revision, folder: &str) -> std::ops::Range<usize> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let files = &revision.tree.files;
    let start = files.partition_point(|file| *file.path < *prefix);
    start..start + files[start..].partition_point(|file| file.path.starts_with(&prefix))
}
