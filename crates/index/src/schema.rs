use std::fmt;
use std::sync::Arc;

use bugsift_core::{Analyzer, Error, Result};

/// Every posting holds a count for every field, so an index is meant for a few of them.
const MOST_FIELDS: usize = 32;

/// An index's field names and its analyzer. Cloning is cheap.
#[derive(Clone)]
pub struct Schema {
    fields: Arc<[String]>,
    analyzer: Arc<dyn Analyzer>,
}

impl Schema {
    /// A schema of 1 to 32 distinct fields.
    pub fn new(
        fields: impl IntoIterator<Item = impl Into<String>>,
        analyzer: Arc<dyn Analyzer>,
    ) -> Result<Self> {
        let fields: Arc<[String]> = fields.into_iter().map(Into::into).collect();
        if !(1..=MOST_FIELDS).contains(&fields.len()) {
            return Err(Error::parameter(
                "fields",
                format!("an index has 1 to {MOST_FIELDS} of them"),
            ));
        }
        if let Some(twice) = (1..fields.len()).find(|&i| fields[..i].contains(&fields[i])) {
            return Err(Error::parameter("fields", format!("`{}` is named twice", fields[twice])));
        }
        Ok(Self { fields, analyzer })
    }

    /// The field names. A field's number is its place here.
    pub fn fields(&self) -> &[String] {
        &self.fields
    }

    /// The number of the field `name`.
    pub fn field(&self, name: &str) -> Result<usize> {
        self.fields.iter().position(|field| field == name).ok_or_else(|| {
            Error::parameter(
                "field",
                format!("the index has {}, not `{name}`", self.fields.join(", ")),
            )
        })
    }

    /// The analyzer of documents and queries.
    pub fn analyzer(&self) -> &Arc<dyn Analyzer> {
        &self.analyzer
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("fields", &self.fields).finish_non_exhaustive()
    }
}
