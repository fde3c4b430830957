use bugsift_core::{Error, Result};
use bugsift_index::Method;
use bugsift_retrieve::with_overrides;

use crate::{Learned, Rep};

pub(crate) const DEFAULT: &str = "default";

/// The names that [`method`] knows.
pub fn method_names() -> impl Iterator<Item = &'static str> + Clone {
    [DEFAULT, "rep"].into_iter().chain(bugsift_retrieve::method_names())
}

/// The method called `name`, with its settings changed by `key=value` pairs.
///
/// ```
/// let method = bugsift_dedup::method("default", &["adapt=false"])?;
/// assert_eq!(method.parameters()["adapt"], false);
/// # Ok::<(), bugsift_dedup::Error>(())
/// ```
pub fn method(name: &str, overrides: &[&str]) -> Result<Box<dyn Method>> {
    match name {
        DEFAULT => Ok(Box::new(with_overrides(Learned::default(), overrides)?)),
        "rep" => Ok(Box::new(with_overrides(Rep::default(), overrides)?)),
        _ if method_names().any(|known| known == name) => bugsift_retrieve::method(name, overrides),
        _ => {
            let known = method_names().collect::<Vec<_>>().join(", ");
            Err(Error::parameter("method", format!("`{name}` is not one of {known}")))
        }
    }
}
