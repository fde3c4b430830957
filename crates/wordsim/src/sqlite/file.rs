//! Opening a database with care, and replacing one in a single step.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bugsift_core::{Error, Result};
use rusqlite::types::FromSql;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row};
use tempfile::NamedTempFile;

use super::{APPLICATION_ID, Header, TABLES, VERSION};
use crate::Settings;

/// An SQLite file with a `Word_Similarity` table, open for reading.
pub(super) struct File {
    pub path: PathBuf,
    connection: Connection,
    length: u64,
}

/// Why a row could not be used.
pub(super) enum Fault {
    Sqlite(rusqlite::Error),
    Invalid(&'static str),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl File {
    pub(super) fn open(path: &Path) -> Result<Self> {
        if !is_sqlite(path).map_err(Error::io(path))? {
            return Err(wrong_format(path));
        }
        // SQLite would take a relative path that starts with `file:` for a URI.
        let absolute = std::path::absolute(path).map_err(Error::io(path))?;
        let length = path.metadata().map_err(Error::io(path))?.len();
        let connect = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(absolute, flags)?;
            // One long read spares each look-up the locking of the file, and sees one state of it.
            connection.execute_batch(
                "PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; \
                 PRAGMA mmap_size = 2147418112; BEGIN",
            )?;
            Ok(connection)
        };
        let connection = connect().map_err(|error| read_error(path, error))?;
        let file = Self { path: path.to_owned(), connection, length };
        let page_size = file.value::<u32>("PRAGMA page_size")?;
        if length % u64::from(page_size) != 0 {
            return Err(Error::corrupt(path, "it ends in the middle of a page"));
        }
        Ok(file)
    }

    /// `None` for the original schema.
    pub(super) fn header(&self) -> Result<Option<Header>> {
        let is_ours = self.value::<i32>("PRAGMA application_id")? == APPLICATION_ID;
        let found = self.value::<i32>("PRAGMA user_version")?.cast_unsigned();
        if is_ours && found > VERSION {
            return Err(Error::NewerVersion { path: self.path.clone(), found, supported: VERSION });
        }
        if !is_ours {
            let is_original = self.has_table("Word_Similarity")?;
            return if is_original { Ok(None) } else { Err(wrong_format(&self.path)) };
        }
        for table in TABLES.map(|(name, _)| name).into_iter().chain(["Word_Similarity"]) {
            if !self.has_table(table)? {
                return Err(Error::corrupt(&self.path, format!("it lacks the table {table}")));
            }
        }
        let invalid = |reason: String| Error::corrupt(&self.path, format!("its header: {reason}"));
        let json: String = self.value("SELECT json FROM Header")?;
        let header: Header =
            serde_json::from_str(&json).map_err(|error| invalid(error.to_string()))?;
        let settings = &header.training.settings;
        let in_use = Settings { weights: Some(header.training.weights), ..settings.clone() };
        settings.validate().and(in_use.validate()).map_err(|error| invalid(error.to_string()))?;
        if header.terms as u64 > self.length / 8 {
            return Err(invalid("more terms than the file can hold".to_owned()));
        }
        Ok(Some(header))
    }

    /// Visits each row of a query.
    pub(super) fn each(
        &self,
        sql: &str,
        parameters: impl Params,
        mut visit: impl FnMut(&Row<'_>) -> Result<(), Fault>,
    ) -> Result<()> {
        let attempt = || {
            let mut statement = self.connection.prepare_cached(sql)?;
            let mut rows = statement.query(parameters)?;
            while let Some(row) = rows.next()? {
                visit(row)?;
            }
            Ok(())
        };
        attempt().map_err(|fault| match fault {
            Fault::Sqlite(error) => read_error(&self.path, error),
            Fault::Invalid(table) => self.invalid(table),
        })
    }

    pub(super) fn invalid(&self, table: &str) -> Error {
        Error::corrupt(&self.path, format!("a row of {table} is invalid or missing"))
    }

    fn value<T: FromSql>(&self, sql: &str) -> Result<T> {
        let value = self.connection.query_row(sql, [], |row| row.get(0));
        value.map_err(|error| read_error(&self.path, error))
    }

    /// A view or a virtual table does not count, since reading one may never end.
    fn has_table(&self, name: &str) -> Result<bool> {
        self.value(&format!(
            "SELECT count(*) FROM sqlite_schema \
             WHERE type = 'table' AND rootpage > 0 AND name = '{name}' COLLATE NOCASE"
        ))
    }
}

/// The text in a column.
pub(super) fn text<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a str, Fault> {
    Ok(row.get_ref(column)?.as_str().map_err(rusqlite::Error::from)?)
}

/// The bytes in a column.
pub(super) fn blob<'a>(row: &'a Row<'_>, column: usize) -> Result<&'a [u8], Fault> {
    Ok(row.get_ref(column)?.as_blob().map_err(rusqlite::Error::from)?)
}

/// The count in a column.
pub(super) fn count(row: &Row<'_>, column: usize) -> Result<u64, Fault> {
    let count: i64 = row.get(column)?;
    Ok(count.try_into().map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, count))?)
}

/// A [`Fault`] in `table` unless `holds`.
pub(super) fn require(holds: bool, table: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::Invalid(table)) }
}

pub(super) fn is_sqlite(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    if path.metadata()?.is_file() {
        fs::File::open(path)?.take(16).read_to_end(&mut start)?;
    }
    Ok(start == b"SQLite format 3\0")
}

fn wrong_format(path: &Path) -> Error {
    Error::WrongFormat { path: path.to_owned(), expected: "word-similarity database" }
}

fn read_error(path: &Path, error: rusqlite::Error) -> Error {
    use ErrorCode::{CannotOpen, DatabaseBusy, PermissionDenied, ReadOnly, SystemIoFailure};
    match error.sqlite_error_code() {
        Some(CannotOpen | DatabaseBusy | PermissionDenied | ReadOnly | SystemIoFailure) => {
            Error::io(path)(io::Error::other(error))
        }
        _ => Error::corrupt(path, bugsift_core::terminal_text(&error.to_string())),
    }
}

/// Which state of which file a builder's counts go back to.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

impl Origin {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        let metadata = path.metadata()?;
        Ok(Self {
            path: path.canonicalize()?,
            length: metadata.len(),
            modified: metadata.modified().ok(),
        })
    }
}

/// An empty file that is to take the place of `target`. Dropping it removes it.
///
/// SQLite opens files by name, which `stored::write_atomically` cannot give.
pub(super) struct Draft {
    pub target: PathBuf,
    file: NamedTempFile,
}

impl Draft {
    pub(super) fn beside(path: &Path) -> Result<Self> {
        let create = || {
            // Replace the file that a link points to, not the link.
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let earlier = target.metadata().ok();
            let folder = target.parent().filter(|_| earlier.as_ref().is_none_or(|it| it.is_file()));
            let folder = folder.ok_or_else(|| io::Error::other("it is not a regular file"))?;
            let file = tempfile::Builder::new()
                .prefix(".wordsim-")
                .suffix(".tmp")
                .make_in(folder, |path| fs::File::create_new(path))?;
            if let Some(earlier) = earlier {
                if earlier.permissions().readonly() {
                    return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
                }
                file.as_file().set_permissions(earlier.permissions())?;
            }
            Ok(Self { target, file })
        };
        create().map_err(Error::io(path))
    }

    pub(super) fn connect(&self) -> rusqlite::Result<Connection> {
        Connection::open(self.file.path())
    }

    /// Makes the draft durable and puts it in place, unless that would undo another's update.
    pub(super) fn commit(self, origin: Option<&mut Origin>) -> Result<()> {
        let Self { target, file } = self;
        let origin = origin.filter(|origin| origin.path == target);
        let replace = || {
            file.as_file().sync_all()?;
            if origin
                .as_deref()
                .zip(Origin::of(&target).ok())
                .is_some_and(|(then, now)| *then != now)
            {
                return Err(io::Error::other("it was changed during the update; update it again"));
            }
            // SQLite would play the earlier file's log back into the new one.
            for suffix in ["-journal", "-wal"] {
                let mut log = target.clone().into_os_string();
                log.push(suffix);
                if fs::metadata(&log).is_ok_and(|log| log.len() > 0) {
                    let reason =
                        format!("another program is writing to it ({} exists)", log.display());
                    return Err(io::Error::other(reason));
                }
            }
            file.persist(&target)?;
            #[cfg(unix)]
            fs::File::open(target.parent().unwrap_or(&target))?.sync_all()?;
            if let Some(origin) = origin {
                *origin = Origin::of(&target)?;
            }
            Ok(())
        };
        replace().map_err(Error::io(&target))
    }
}
