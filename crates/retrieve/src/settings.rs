//! Checking, recording and overriding a method's settings.

use std::fmt::Display;
use std::ops::RangeInclusive;

use bugsift_core::{Error, Result};
use bugsift_index::Parameters;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The range of a weight. Its end keeps every product of weights and counts finite.
pub(crate) const WEIGHTS: RangeInclusive<f32> = 0.0..=1e6;

pub(crate) fn require<T>(name: &str, value: T, range: RangeInclusive<T>) -> Result<()>
where
    T: PartialOrd + Display,
{
    if range.contains(&value) {
        return Ok(());
    }
    Err(Error::parameter(name, format!("{value} is not from {} to {}", range.start(), range.end())))
}

/// The fields of a struct of settings by name, for [`Method::parameters`](crate::Method::parameters).
pub fn parameters_of(settings: &impl Serialize) -> Parameters {
    // Through text, so that an `f32` of 1.2 is recorded as 1.2 and not as 1.2000000476837158.
    serde_json::to_string(settings).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}

/// Changes a struct of settings by `key=value` pairs. `key.entry=value` sets one entry of a map.
///
/// ```
/// use bugsift_retrieve::{Bm25, with_overrides};
///
/// let changed = with_overrides(Bm25::default(), ["k1=2", "weights.title=3"])?;
/// assert_eq!(changed, Bm25 { k1: 2.0, ..Bm25::default() }.weight("title", 3.0));
/// # Ok::<(), bugsift_retrieve::Error>(())
/// ```
pub fn with_overrides<T: Serialize + DeserializeOwned>(
    settings: T,
    overrides: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<T> {
    overrides.into_iter().try_fold(settings, |settings, pair| apply(&settings, pair.as_ref()))
}

fn apply<T: Serialize + DeserializeOwned>(settings: &T, pair: &str) -> Result<T> {
    let Some((key, value)) = pair.split_once('=') else {
        return Err(Error::parameter("setting", format!("`{pair}` is not of the form key=value")));
    };
    let (key, value) = (key.trim(), value.trim());
    let (name, entry) =
        key.split_once('.').map_or((key, None), |(name, entry)| (name, Some(entry)));
    let mut parameters = parameters_of(settings);
    let Some(slot) = parameters.get_mut(name) else {
        let known: Vec<&str> = parameters.keys().map(String::as_str).collect();
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        return Err(Error::parameter("setting", format!("no `{name}`; this method has {known}")));
    };
    let value = serde_json::from_str(value).unwrap_or_else(|_| Value::from(value));
    match (slot, entry) {
        (Value::Object(map), Some(entry)) => drop(map.insert(entry.to_owned(), value)),
        (_, Some(_)) => return Err(Error::parameter(key, format!("`{name}` has no entries"))),
        (Value::Object(_), None) if !value.is_object() => {
            return Err(Error::parameter(
                key,
                format!("set one entry, as in `{name}.NAME={value}`"),
            ));
        }
        (slot, None) => *slot = value,
    }
    serde_json::from_value(parameters.into())
        .map_err(|error| Error::parameter(key, error.to_string()))
}

/// Makes settings with a `fit` a [`Method`](bugsift_index::Method), with any further items given.
macro_rules! method_by_fit {
    ($settings:ty $(, $item:item)*) => {
        impl bugsift_index::Method for $settings {
            fn retriever(
                &self,
                snapshot: &bugsift_index::Snapshot,
            ) -> bugsift_core::Result<Box<dyn bugsift_core::Retriever>> {
                Ok(Box::new(self.fit(snapshot)?))
            }

            fn parameters(&self) -> bugsift_index::Parameters {
                crate::parameters_of(self)
            }

            $($item)*
        }
    };
}

pub(crate) use method_by_fit;
