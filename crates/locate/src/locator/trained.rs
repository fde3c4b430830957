//! What training leaves in the cache.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use bugsift_core::stored::{Format, Reader, Writer};
use bugsift_core::{Error, Result, Timestamp};
use bugsift_rank::learn::Model;
use bugsift_repo::Id;

use crate::Ranker;
use crate::cache::{TRAINED, create_private_folder};
use crate::checkpoints::fingerprint;
use crate::lexicon::Lexicon;
use crate::project::Project;

const FORMAT: Format = Format { name: "trained locator", tag: *b"LOCT", version: 1 };

#[derive(Clone, Debug)]
pub(super) struct Trained {
    /// The newest commit that it learned from.
    pub(super) commit: Option<Id>,
    pub(super) latest_fix: Option<Timestamp>,
    /// `None` if the adaptation did not win.
    pub(super) model: Option<Arc<Model>>,
    pub(super) lexicon: Option<Lexicon>,
}

fn path(project: &Project) -> Option<PathBuf> {
    project.folder.as_ref().map(|folder| folder.join(TRAINED))
}

/// Changes with whatever a trained model builds on.
fn origin(project: &Project, untrained: &Ranker) -> Result<u64> {
    Ok(fingerprint((project.catalog.recipe, untrained.fingerprint()?)))
}

impl Trained {
    pub(super) fn open(project: &Project, untrained: &Ranker) -> Result<Option<Self>> {
        let reader = match path(project).map(|path| Reader::open(path, FORMAT)) {
            None => return Ok(None),
            Some(Err(Error::Io { cause, .. }))
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            Some(reader) => reader?,
        };
        reader.verify()?;
        if reader.value::<u64>("origin")? != origin(project, untrained)? {
            return Err(Error::input(
                "they were learned by another version, or from other weights or another analyzer",
            ));
        }
        let lexicon = reader.has("weights").then(|| Lexicon::read(&reader)).transpose()?;
        Ok(Some(Self {
            lexicon,
            commit: reader.value("commit")?,
            latest_fix: reader.value("latest fix")?,
            model: reader.value("model")?,
        }))
    }

    pub(super) fn save(&self, project: &Project, untrained: &Ranker) -> Result<()> {
        let (Some(folder), Some(path)) = (&project.folder, path(project)) else { return Ok(()) };
        create_private_folder(folder)?;
        let mut writer = Writer::create(path, FORMAT)?;
        writer.value("origin", &origin(project, untrained)?)?;
        writer.value("commit", &self.commit)?;
        writer.value("latest fix", &self.latest_fix)?;
        writer.value("model", &self.model)?;
        self.lexicon.iter().try_for_each(|lexicon| lexicon.write(&mut writer))?;
        writer.commit()
    }
}
