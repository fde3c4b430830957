//! Every answer that is not a result: a status and a reason.

use std::io::ErrorKind;

use axum::Json;
use axum::extract::rejection::{JsonRejection, PathRejection, QueryRejection};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bugsift::Error;
use serde::Serialize;
use utoipa::ToSchema;

/// Why a request was not answered.
#[derive(Debug, Serialize, ToSchema)]
pub(super) struct Refusal {
    /// The reason, for a person to read.
    error: String,
    #[serde(skip)]
    status: StatusCode,
    #[serde(skip)]
    fault: Option<Fault>,
}

/// The whole message of a failure that is the server's own. It travels beside the response.
#[derive(Clone, Debug)]
pub(super) struct Fault(pub(super) String);

impl Refusal {
    pub(super) fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self { error: reason.into(), status, fault: None }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (status, reason) = match &error {
            Error::Parameter { .. } => {
                return Self::new(StatusCode::BAD_REQUEST, error.to_string());
            }
            Error::Input(reason) => return Self::new(StatusCode::UNPROCESSABLE_ENTITY, reason),
            Error::Io { cause, .. } => match cause.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                    (StatusCode::INSUFFICIENT_STORAGE, format!("nothing was written: {cause}"))
                }
                _ => (
                    StatusCode::INTERNAL_SERVER_ERROR,
                    format!("the service's disk failed: {cause}"),
                ),
            },
            _ => (StatusCode::INTERNAL_SERVER_ERROR, "the service failed; its log says why".into()),
        };
        Self { fault: Some(Fault(error.to_string())), ..Self::new(status, reason) }
    }
}

macro_rules! bad_request_from {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Refusal {
            fn from(rejection: $rejection) -> Self {
                Self::new(StatusCode::BAD_REQUEST, rejection.body_text())
            }
        }
    )*};
}

bad_request_from!(JsonRejection, PathRejection, QueryRejection);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(&self)).into_response();
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, "1")),
            _ => None,
        };
        if let Some((name, value)) = advice {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        if let Some(fault) = self.fault {
            response.extensions_mut().insert(fault);
        }
        response
    }
}

pub(super) async fn no_such_route() -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, "there is no such route; /openapi.json lists them")
}

pub(super) async fn no_such_method() -> Refusal {
    Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "the route does not take this method")
}
