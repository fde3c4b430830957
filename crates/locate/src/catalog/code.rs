//! The structure of source files: what they define and import, and their passages.

use std::ops::Range;
use std::sync::Arc;

use bugsift_core::{Analyzer, Document, Error, Progress, Result, TokenMemo, Whitespace};
use bugsift_index::{DocId, Postings, Schema, Snapshot};
use bugsift_repo::{DefinitionKind, File, Import, Language, Repository, Structure};
use rayon::prelude::*;

use super::passages::{self, COMMENTS, NAME, Passage};
use super::rows::pack;
use super::shelf::{Layout, Shelf};
use super::sketch::sketch;
use super::{Catalog, Key, PerThread, TEXT, apart, missing};
use crate::role::{self, Role};

/// The shelf's indexes: a document for each file, and one for each distinct passage.
const SYMBOLS: usize = 0;
const PASSAGES: usize = 1;
/// Its rows: two for each file, and two for each passage.
const FILE_PASSAGES: usize = 0;
const FILE_IMPORTS: usize = 1;
const PASSAGE_NAMES: usize = 2;
const PASSAGE_SEQUENCES: usize = 3;

/// The text of this many files is in memory at once.
const FILES_IN_A_BATCH: usize = 600;
/// Larger source files are generated or bundled, and count as plain text.
const LARGEST_SOURCE: usize = 1 << 20;

/// The fields of the index of symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolKind {
    Type,
    Function,
    /// A field, a constant or a variable.
    Value,
    /// `Child:Parent` and `:Parent`, for a type and one that it extends.
    Base,
}

const SYMBOL_FIELDS: [&str; 4] = ["type", "function", "value", "base"];

pub(super) fn layout(analyzer: &Arc<dyn Analyzer>) -> Result<Layout> {
    let schemas = vec![
        Schema::new(SYMBOL_FIELDS, Arc::new(Whitespace))?,
        Schema::new([NAME, TEXT, COMMENTS], Arc::clone(analyzer))?,
    ];
    // Which grammars are compiled in decides what is stored.
    let grammars = if cfg!(feature = "grammars") { "parsed" } else { "sketched" };
    Ok(Layout { name: format!("outlines-{grammars}"), schemas, row_lists: 4 })
}

/// What a name is also indexed under, given the term of its whole: any case, any inflection.
pub(crate) fn loose_key(whole_term: &str) -> String {
    format!("~{whole_term}")
}

/// The structure of one tree's files, which are addressed by their positions in it.
pub(crate) struct Code {
    shelf: Shelf,
    symbols: Snapshot,
    /// By position in `symbols`.
    file_of_symbols: Vec<u32>,
    /// By file.
    documents: Vec<Option<DocId>>,
    /// By file, where its passages start; then their number.
    first_passages: Vec<u32>,
    pub(crate) passages: Snapshot,
    /// By passage, how many decisions its code makes.
    pub(crate) branches: Vec<u16>,
}

/// Where a passage is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place<'a> {
    pub(crate) name: &'a str,
    pub(crate) first_line: u32,
    pub(crate) last_line: u32,
    pub(crate) is_function: bool,
}

impl Code {
    /// Whether the file is source code.
    pub(crate) fn has(&self, file: usize) -> bool {
        self.documents[file].is_some()
    }

    /// The positions in `passages` of one file's.
    pub(crate) fn passages_of(&self, file: usize) -> Range<usize> {
        self.first_passages[file] as usize..self.first_passages[file + 1] as usize
    }

    pub(crate) fn file_of(&self, passage: usize) -> usize {
        self.first_passages.partition_point(|&first| first as usize <= passage) - 1
    }

    /// The places of [`passages_of`](Self::passages_of).
    pub(crate) fn places(&self, file: usize) -> Result<Vec<Place<'_>>> {
        let place = |&[passage, first_line, last_line, facts]: &[u32; 4]| {
            let name = self.shelf.rows[PASSAGE_NAMES].text(passage)?;
            Ok(Place { name, first_line, last_line, is_function: facts & 1 != 0 })
        };
        passage_rows(&self.shelf, self.documents[file])?.iter().map(place).collect()
    }

    /// The [hashes](super::term_hash) of a passage's terms, in order.
    pub(crate) fn sequence(&self, passage: usize) -> Result<&[u32]> {
        self.shelf.rows[PASSAGE_SEQUENCES].get(self.passages.document(passage)?)
    }

    pub(crate) fn imports(&self, file: usize) -> Result<Vec<Import>> {
        let Some(document) = self.documents[file] else { return Ok(Vec::new()) };
        serde_json::from_str(self.shelf.rows[FILE_IMPORTS].text(document)?).map_err(Error::other)
    }

    /// The files that define `symbol`, rising, and as what: a name, `Owner.name` or a [`loose_key`].
    pub(crate) fn definers(&self, symbol: &str) -> Result<Vec<(usize, SymbolKind)>> {
        let Some(term) = self.symbols.term_id(symbol)? else { return Ok(Vec::new()) };
        let mut postings = Postings::default();
        self.symbols.read_postings(term, &mut postings)?;
        let definer = |(entry, &position): (usize, &u32)| {
            let kinds = [SymbolKind::Type, SymbolKind::Function, SymbolKind::Value];
            let kind = kinds.into_iter().find(|&kind| postings.counts(kind as usize)[entry] > 0);
            (self.file_of_symbols[position as usize] as usize, kind.unwrap_or(SymbolKind::Base))
        };
        let mut definers: Vec<_> = postings.positions().iter().enumerate().map(definer).collect();
        definers.sort_unstable_by_key(|&(file, _)| file);
        Ok(definers)
    }

    /// The types that extend one called `parent`, with their files.
    pub(crate) fn heirs(&self, parent: &str, most: usize) -> Result<Vec<(usize, &str)>> {
        let (files, mut heirs) = (self.definers(&format!(":{parent}"))?, Vec::new());
        for &(file, _) in files.iter().filter(|_| files.len() <= most) {
            let own = self.inheritance(file)?.into_iter().filter(|(_, base)| *base == parent);
            heirs.extend(own.map(|(child, _)| (file, child)));
        }
        Ok(heirs)
    }

    /// The names of the types that `child`, as `file` defines it, extends.
    pub(crate) fn bases(&self, file: usize, child: &str) -> Result<Vec<&str>> {
        let own = self.inheritance(file)?.into_iter().filter(|(name, _)| *name == child);
        Ok(own.map(|(_, base)| base).collect())
    }

    /// Each type of `file` with each that it extends, sorted.
    fn inheritance(&self, file: usize) -> Result<Vec<(&str, &str)>> {
        let Ok(position) = self.file_of_symbols.binary_search(&(file as u32)) else {
            return Ok(Vec::new());
        };
        let (vector, mut bases) = (self.symbols.term_vector(position)?, Vec::new());
        for (&term, _) in vector
            .terms()
            .iter()
            .zip(vector.counts(SymbolKind::Base as usize))
            .filter(|(_, count)| **count > 0)
        {
            let pair = self.symbols.term(term)?.split_once(':');
            bases.extend(pair.filter(|(child, _)| !child.is_empty()));
        }
        bases.sort_unstable();
        Ok(bases)
    }
}

/// For each passage: its document, its lines, and its branches above a bit that marks a function.
fn passage_rows(shelf: &Shelf, document: Option<DocId>) -> Result<&[[u32; 4]]> {
    document.map_or(Ok(&[]), |document| Ok(shelf.rows[FILE_PASSAGES].get(document)?.as_chunks().0))
}

/// Only the product's own code is worth a parser's time; tests are often twice its size.
fn grammar_for(path: &str, role: Role) -> Option<Language> {
    Language::of_path(path).filter(|_| role == Role::Code)
}

fn key(file: &File, role: Role) -> Option<Key> {
    let (extension, is_parsed) =
        (role::extension(&file.path), grammar_for(&file.path, role).is_some());
    role::is_source(&file.path)
        .then(|| Key::of([file.key.as_bytes(), extension.as_bytes(), &[is_parsed.into()]]))
}

impl Catalog {
    /// Works out the structure of those of `files` that are new.
    pub(crate) fn learn_code<'a>(
        &self,
        repository: &Repository,
        files: impl Iterator<Item = (&'a File, Role)>,
        progress: &Progress,
    ) -> Result<()> {
        let shelf = &mut *self.code.lock();
        let keyed = files.filter_map(|(file, role)| Some((key(file, role)?, (file, role))));
        let new = missing(&shelf.indexes[SYMBOLS], keyed)?;
        if new.is_empty() {
            return Ok(());
        }
        apart(|| {
            let memos = PerThread::new(TokenMemo::default);
            for (number, batch) in new.chunks(FILES_IN_A_BATCH).enumerate() {
                progress.report(
                    "parsing files",
                    (number * FILES_IN_A_BATCH) as u64,
                    Some(new.len() as u64),
                )?;
                *shelf = self.with_code(shelf.clone(), repository, batch, &memos)?;
            }
            shelf.tidy()
        })
    }

    /// The structure of `files`, which [`learn_code`](Self::learn_code) has seen.
    pub(crate) fn code<'a>(&self, files: impl Iterator<Item = (&'a File, Role)>) -> Result<Code> {
        let shelf = self.code.lock().clone();
        let find = |(file, role)| {
            key(file, role).map_or(Ok(None), |key| shelf.indexes[SYMBOLS].find(key.as_str()))
        };
        let documents: Vec<Option<DocId>> = files.map(find).collect::<Result<_>>()?;
        self.code.lock().needing(documents.iter().flatten().count());
        let (mut first_passages, mut passages, mut branches) = (vec![0], Vec::new(), Vec::new());
        for &document in &documents {
            let rows = passage_rows(&shelf, document)?;
            passages.extend(rows.iter().map(|row| row[0]));
            branches.extend(rows.iter().map(|row| (row[3] >> 1) as u16));
            first_passages.push(passages.len() as u32);
        }
        Ok(Code {
            symbols: shelf.indexes[SYMBOLS].snapshot_of(documents.iter().flatten().copied())?,
            file_of_symbols: (0..)
                .zip(&documents)
                .filter_map(|(file, document)| document.map(|_| file))
                .collect(),
            passages: shelf.indexes[PASSAGES].snapshot_of(passages)?,
            documents,
            first_passages,
            branches,
            shelf,
        })
    }

    fn with_code(
        &self,
        mut shelf: Shelf,
        repository: &Repository,
        files: &[(Key, (&File, Role))],
        memos: &PerThread<TokenMemo>,
    ) -> Result<Shelf> {
        let read = |reader: &mut bugsift_repo::FileReader,
                    &(key, (file, role)): &(Key, (&File, Role))| {
            Ok(reader
                .read(file)?
                .ok()
                .map(|text| Outline::new(key, &file.path, role, text, &*self.analyzer)))
        };
        let outlines: Vec<_> =
            files.par_iter().map_init(|| repository.reader(), read).collect::<Result<_>>()?;
        let outlines: Vec<Outline> = outlines.into_iter().flatten().collect();

        let passages = outlines.iter().flat_map(|file| {
            file.passages.iter().map(move |passage| (passage.key, (file, passage)))
        });
        let new = missing(&shelf.indexes[PASSAGES], passages)?;
        shelf.indexes[PASSAGES]
            .extend_with(&new, |(_, (file, passage))| Ok(Some(passage.document(&file.text))))?;
        let sequence = |(_, (file, passage)): &(Key, (&Outline, &Passage))| {
            let memo = &mut memos.own();
            passage.sequence(&file.text, &self.phrase_analyzer, memo)
        };
        shelf.rows[PASSAGE_SEQUENCES].extend(new.par_iter().map(sequence).collect::<Vec<_>>());
        shelf.rows[PASSAGE_NAMES].extend(new.iter().map(|(_, (_, passage))| pack(&passage.name)));

        let row = |file: &Outline| -> Result<Vec<u32>> {
            let mut row = Vec::new();
            for Passage { key, lines, is_function, branches, .. } in &file.passages {
                let document = shelf.indexes[PASSAGES].find(key.as_str())?;
                row.extend(document.into_iter().flat_map(|document| {
                    [document, lines[0], lines[1], branches << 1 | u32::from(*is_function)]
                }));
            }
            Ok(row)
        };
        let rows = outlines.par_iter().map(row).collect::<Result<Vec<_>>>()?;
        shelf.rows[FILE_PASSAGES].extend(rows);
        shelf.rows[FILE_IMPORTS].extend(outlines.iter().map(|file| pack(&file.imports)));
        shelf.indexes[SYMBOLS].extend(outlines.iter().map(|file| {
            let fields = SYMBOL_FIELDS.iter().zip(&file.symbols);
            fields.fold(Document::new(file.key.as_str()), |document, (name, text)| {
                document.field(name, text)
            })
        }))?;
        Ok(shelf)
    }
}

/// One file, ready to be stored.
struct Outline {
    key: Key,
    text: String,
    passages: Vec<Passage>,
    /// By [`SymbolKind`], separated by spaces.
    symbols: [String; 4],
    imports: String,
}

impl Outline {
    fn new(key: Key, path: &str, role: Role, text: String, analyzer: &dyn Analyzer) -> Self {
        let text = if text.len() > LARGEST_SOURCE { String::new() } else { text };
        let structure = match grammar_for(path, role).filter(|_| cfg!(feature = "grammars")) {
            Some(language) => Structure::parse_as(language, &text).unwrap_or_default(),
            None => sketch(path, &text),
        };
        let imports = serde_json::to_string(&structure.imports)
            .expect("imports hold only strings and numbers");
        Self {
            key,
            passages: passages::cut(&text, &structure),
            symbols: symbols(&structure, analyzer),
            imports,
            text,
        }
    }
}

fn symbols(structure: &Structure, analyzer: &dyn Analyzer) -> [String; 4] {
    let mut fields: [String; 4] = Default::default();
    for (at, definition) in structure.definitions.iter().enumerate() {
        let kind = match definition.kind {
            DefinitionKind::Module => continue,
            DefinitionKind::Type => SymbolKind::Type,
            DefinitionKind::Function | DefinitionKind::Method | DefinitionKind::Macro => {
                SymbolKind::Function
            }
            DefinitionKind::Implementation | DefinitionKind::Field | DefinitionKind::Variable => {
                SymbolKind::Value
            }
        };
        let (field, name) = (&mut fields[kind as usize], &definition.name);
        field.extend([name, " ", &passages::short_name(structure, at), " "]);
        if let Some(whole) = analyzer.terms(name).first() {
            field.extend([&loose_key(whole), " "]);
        }
        for base in definition.bases.iter().filter_map(|base| base.rsplit(['.', ':']).next()) {
            fields[SymbolKind::Base as usize].extend([name, ":", base, " :", base, " "]);
        }
    }
    fields
}
