//! The only module that names bincode, which is unmaintained and may have to be replaced.

use bincode::config::{Config, standard};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Without a limit, a wrong length aborts the process on allocation. Bulk data belongs in arrays.
const MOST_BYTES: usize = 1 << 30;

fn config() -> impl Config {
    standard().with_limit::<MOST_BYTES>()
}

pub(super) fn encode(value: &(impl Serialize + ?Sized)) -> Result<Vec<u8>> {
    bincode::serde::encode_to_vec(value, config()).map_err(Error::other)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let decoded = bincode::serde::decode_from_slice(bytes, config());
    decoded.map(|(value, _)| value).map_err(|error| error.to_string())
}
