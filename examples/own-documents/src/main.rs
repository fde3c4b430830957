//! BM25F over documents with fields of your own: add, update, delete, save, open and search.
//!
//! `cargo run -p example-own-documents -- notes.index`

use bugsift_retrieve::{Bm25, Document, Error, Index, Pipeline, Result, Retriever};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).ok_or_else(|| Error::input("name a file to write"))?;
    let note = |id, name, text| Document::new(id).field("name", name).field("text", text);
    let mut index = Index::new(["name", "text"], Pipeline::default())?;
    index.extend([
        note("1", "Backups", "Run nightly"),
        note("2", "Restoring", "Ask for a backup"),
    ])?;
    index.add(note("3", "Old backups", "Kept on tape"))?;
    index.add(note("1", "Backups", "Run hourly"))?; // The same id replaces the document.
    index.delete("3")?;
    index.save(&path)?;

    let model = Bm25::fielded().weight("name", 3.0).fit(&Index::open(&path)?.snapshot()?)?;
    for hit in model.retrieve(&"hourly backup".into(), 10)? {
        println!("{} {:.3}", hit.id, hit.score);
    }
    Ok(())
}
