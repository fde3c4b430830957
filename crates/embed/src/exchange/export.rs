use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use bugsift_core::stored::write_atomically;
use bugsift_math::Rows;
use serde::Serialize;

use crate::{Model, Result, VectorFormat};

/// What [`Model::export`] wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Exported {
    /// The number of words.
    pub words: usize,
    /// Each word that the format cannot hold, and the name that it was written under.
    pub renamed: Vec<(String, String)>,
}

impl Model {
    /// Writes the words and their input vectors for other tools. Numbers lose no precision.
    ///
    /// These formats end a word at white space, so ASCII white space within a word becomes `_`. So
    /// does a U+FEFF that would start the file. If that name is taken, a number is added to it.
    pub fn export(&self, path: impl AsRef<Path>, format: VectorFormat) -> Result<Exported> {
        let words = self.words().collect::<Result<Vec<_>>>()?;
        let (names, vectors) = (writable_names(&words, format), self.inputs.rows()?);
        write_atomically(path, |file| write(file, &names, vectors, format))?;
        let changed = words.iter().zip(names).filter(|(word, name)| *word != name);
        let renamed = changed.map(|(word, name)| ((*word).to_owned(), name.into_owned())).collect();
        Ok(Exported { words: words.len(), renamed })
    }
}

fn writable_names<'a>(words: &[&'a str], format: VectorFormat) -> Vec<Cow<'a, str>> {
    let is_separator = |c: char| c.is_ascii() && c.is_whitespace();
    let originals: HashSet<&str> = words.iter().copied().collect();
    let mut written = HashSet::<Cow<'a, str>>::new();
    let name = |(row, &word): (usize, &&'a str)| {
        let mut name = Cow::Borrowed(word);
        // Readers take it for a byte order mark.
        let after_mark =
            word.strip_prefix('\u{feff}').filter(|_| row == 0 && format == VectorFormat::Glove);
        if after_mark.is_some() || word.contains(is_separator) || written.contains(word) {
            let unmarked = after_mark.map_or_else(|| word.to_owned(), |rest| format!("_{rest}"));
            name = unmarked.replace(is_separator, "_").into();
            while originals.contains(&*name) || written.contains(&name) {
                name = format!("{name}_{row}").into();
            }
        }
        written.insert(name.clone());
        name
    };
    words.iter().enumerate().map(name).collect()
}

fn write(
    file: &mut dyn Write,
    names: &[Cow<'_, str>],
    vectors: Rows<'_>,
    format: VectorFormat,
) -> io::Result<()> {
    if format != VectorFormat::Glove {
        writeln!(file, "{} {}", vectors.len(), vectors.dimension())?;
    }
    for (name, vector) in names.iter().zip(vectors.iter()) {
        file.write_all(name.as_bytes())?;
        if format == VectorFormat::Word2vec {
            file.write_all(b" ")?;
            file.write_all(bytemuck::cast_slice(vector))?;
        } else {
            vector.iter().try_for_each(|value| write!(file, " {value}"))?;
        }
        file.write_all(b"\n")?;
    }
    Ok(())
}
