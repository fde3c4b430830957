//! Request bodies: read within the limits, checked against the schema, and turned into reports.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;

use axum::Json;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::http::{StatusCode, header};
use bugsift::reports::{Format, ReadOptions};
use bugsift::{Error, Report};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::refusal::Refusal;
use super::{App, report_schema};

const INTEGER_KEYS: [&str; 5] = ["id", "duplicate_of", "also_duplicate_of", "score", "top"];

/// Nearly all reports are shorter than this.
const SHORT_BYTES: usize = 1 << 14;

/// A body that claims to be JSON. It is parsed later, as part of the request's work.
pub(super) struct JsonBody(Vec<u8>);

impl FromRequest<Arc<App>> for JsonBody {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Refusal> {
        let (limit, patience) = (app.settings.max_body_bytes, app.settings.timeout);
        let (head, mut body) = request.into_parts();
        let content_type = head.headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let media_type = content_type.and_then(|it| it.split(';').next()).unwrap_or_default();
        let refusal = if media_type.trim().eq_ignore_ascii_case("application/json") {
            match timeout(patience, read(&mut body, limit)).await {
                Ok(Ok(bytes)) => return Ok(Self(bytes)),
                Ok(Err(refusal)) => refusal,
                Err(_) => {
                    let reason = format!("the body did not arrive within {patience:?}");
                    return Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, reason));
                }
            }
        } else {
            Refusal::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "send `Content-Type: application/json`",
            )
        };
        // Closing with the body unread would reset the connection, and lose the client the reason.
        if !head.headers.contains_key(header::EXPECT) {
            let discard = async move { while let Some(Ok(_)) = next_piece(&mut body).await {} };
            tokio::spawn(timeout(patience, discard));
        }
        Err(refusal)
    }
}

impl JsonBody {
    pub(super) fn is_short(&self) -> bool {
        self.0.len() <= SHORT_BYTES
    }

    /// The options, and the report as the command line would read it from a file.
    pub(super) fn parse<Options: DeserializeOwned>(&self) -> Result<(Options, Report), Refusal> {
        let Json(mut object) = Json::<Map<String, Value>>::from_bytes(&self.0)?;
        restore_integers(&mut object)?;
        let (object, options): (Map<_, _>, Map<_, _>) =
            object.into_iter().partition(|(key, _)| report_schema::has_key(key));
        let options =
            serde_path_to_error::deserialize(Value::Object(options)).map_err(|error| {
                let (key, cause) = (error.path(), error.inner().to_string());
                // Serde tells its errors apart only in words.
                let reason = if cause.starts_with("unknown field") {
                    format!("`{key}` is neither a key of a report nor a valid option: {cause}")
                } else {
                    format!("`{key}` has a wrong value: {cause}")
                };
                Refusal::new(StatusCode::BAD_REQUEST, reason)
            })?;

        // The reader takes more than the schema promises, such as a number for a title.
        report_schema::check(&object)?;
        let is_blank =
            |key| object.get(key).and_then(Value::as_str).is_none_or(|it| it.trim().is_empty());
        if is_blank(Report::TITLE) && is_blank(Report::BODY) {
            return Err(Error::input("the report is empty: it needs a `title` or a `body`").into());
        }
        let mut json = Vec::with_capacity(self.0.len());
        serde_json::to_writer(&mut json, &object).map_err(Error::other)?;
        let report = ReadOptions::new().format(Format::Native).parse_one(json);
        // Whatever the reader objects to, the client wrote it.
        Ok((options, report.map_err(|error| Error::input(error.to_string()))?))
    }
}

/// JSON Schema counts `12.0` as an integer, and pandas writes ids so, but serde does not take it.
fn restore_integers(object: &mut Map<String, Value>) -> Result<(), Error> {
    let integers = object.iter_mut().filter(|(key, _)| INTEGER_KEYS.contains(&key.as_str()));
    let values = integers.flat_map(|(key, value)| {
        let values = match value {
            Value::Array(items) => items.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        values.iter_mut().map(move |value| (key, value))
    });
    for (key, value) in values.filter(|(_, value)| value.is_f64()) {
        let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0) else { continue };
        if whole.abs() >= 2f64.powi(f64::MANTISSA_DIGITS as i32) {
            return Err(Error::input(format!(
                "`{key}` has lost digits as {value}; write it without a point"
            )));
        }
        *value = (whole as i64).into();
    }
    Ok(())
}

async fn read(body: &mut Body, limit: usize) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    // The hint is what remains of a declared length, so too large a body is refused unread.
    while body.size_hint().lower().saturating_add(bytes.len() as u64) <= limit as u64 {
        let Some(piece) = next_piece(body).await else { return Ok(bytes) };
        let cut_short = |_| Refusal::new(StatusCode::BAD_REQUEST, "the body was cut short");
        bytes.extend_from_slice(&piece.map_err(cut_short)?);
    }
    let reason = format!("the body is over the limit of {limit} bytes");
    Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, reason))
}

async fn next_piece(body: &mut Body) -> Option<Result<Bytes, axum::Error>> {
    let frame = poll_fn(|context| Pin::new(&mut *body).poll_frame(context)).await?;
    Some(frame.map(|frame| frame.into_data().unwrap_or_default()))
}
