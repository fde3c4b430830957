use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::{Error, Result};

/// A time as a user gives one: RFC 3339, or a date with or without a time of day, in UTC.
///
/// ```
/// use bugsift_core::parse_time;
///
/// assert_eq!(parse_time("2024-01-31")?, parse_time("2024-01-31T01:00:00+01:00")?);
/// assert!(parse_time("31/01/2024").is_err());
/// # Ok::<(), bugsift_core::Error>(())
/// ```
pub fn parse_time(text: &str) -> Result<Timestamp> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?);
    let advice = |_| Error::input("write it as 2024-01-31 or 2024-01-31T09:00:00Z");
    text.parse().or_else(|_| in_utc()).map_err(advice)
}
