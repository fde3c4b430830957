//! The routes, each with its description for the OpenAPI document.

use std::sync::Arc;

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use bugsift::dedup::Written;
use bugsift::{Error, Report};
use serde::Serialize;
use utoipa::OpenApi;

use super::body::JsonBody;
use super::lanes::{Lane, Ticket};
use super::metrics::Exposition;
use super::options::{self, NoParameters};
use super::refusal::Refusal;
use super::{App, document, schema};
use crate::service::{NO_REPOSITORY, checked_top};

const USUAL_TOP: usize = 10;
const USUAL_ANSWER_BYTES: usize = 1 << 13;

type Answer = Result<Response, Refusal>;
type Segment = Result<Path<String>, PathRejection>;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/v1/duplicates", post(duplicates))
        .route("/v1/locate", post(locate))
        .route("/v1/reports", post(put_report))
        .route("/v1/reports/{id}", get(get_report).delete(delete_report))
        .route("/v1/words/{word}", get(words))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .route("/openapi.json", get(openapi))
}

/// Find the earlier reports of the same problem
#[utoipa::path(post, path = "/v1/duplicates", request_body = options::Duplicates,
    responses((status = 200, description = "As `bugsift duplicates --json`", body = schema::Found)))]
async fn duplicates(_: NoParameters, ticket: Ticket, body: JsonBody) -> Answer {
    let lane = if body.is_short() { Lane::Reports } else { Lane::LongReports };
    let answer = ticket.run(lane, move |service| {
        let (options, report) = body.parse::<options::Duplicates>()?;
        json(service.finder()?.search(&report, &options.into_search()?)?)
    });
    answer.await
}

/// Rank the files that may hold a bug
#[utoipa::path(post, path = "/v1/locate", request_body = options::Locate, responses(
    (status = 200, description = "As `bugsift locate --json`", body = schema::Located),
    (status = 404, description = "The service has no repository", body = Refusal)))]
async fn locate(_: NoParameters, ticket: Ticket, body: JsonBody) -> Answer {
    let answer = ticket.run(Lane::Files, move |service| {
        if !service.has_repository() {
            return Err(Refusal::new(StatusCode::NOT_FOUND, NO_REPOSITORY));
        }
        let (options::Locate { top, explain }, report) = body.parse()?;
        let top = checked_top(top)?.unwrap_or(USUAL_TOP);
        json(service.locate(&report, top, explain.unwrap_or_default())?)
    });
    answer.await
}

/// Add a report, or replace the one with its id
#[utoipa::path(post, path = "/v1/reports", request_body = Report, responses(
    (status = 201, description = "Its id was new", body = schema::Stored),
    (status = 200, description = "Its id was known", body = schema::Stored),
    (status = 507, description = "The disk is full; nothing changed", body = Refusal)))]
async fn put_report(_: NoParameters, ticket: Ticket, body: JsonBody) -> Answer {
    let answer = ticket.run(Lane::Writes, move |service| {
        let (options::Nothing {}, report) = body.parse()?;
        let written = service.finder()?.put(&report)?;
        let status = if written == Written::Added { StatusCode::CREATED } else { StatusCode::OK };
        Ok((status, Json(schema::Stored { id: report.id, written })).into_response())
    });
    answer.await
}

/// Read a report
#[utoipa::path(get, path = "/v1/reports/{id}", params(("id" = String, Path, example = "7")), responses(
    (status = 200, description = "The report", body = Report),
    (status = 404, description = "No report has the id", body = Refusal)))]
async fn get_report(_: NoParameters, ticket: Ticket, id: Segment) -> Answer {
    let Path(id) = id?;
    let answer = ticket.run(Lane::LongReports, move |service| {
        json(service.finder()?.get(&id)?.ok_or_else(|| no_such_report(&id))?)
    });
    answer.await
}

/// Delete a report
#[utoipa::path(delete, path = "/v1/reports/{id}", params(("id" = String, Path, example = "7")), responses(
    (status = 204, description = "It is deleted"),
    (status = 404, description = "No report has the id", body = Refusal),
    (status = 507, description = "The disk is full; nothing changed", body = Refusal)))]
async fn delete_report(_: NoParameters, ticket: Ticket, id: Segment) -> Answer {
    let Path(id) = id?;
    let answer = ticket.run(Lane::Writes, move |service| match service.finder()?.delete(&id)? {
        true => Ok(StatusCode::NO_CONTENT.into_response()),
        false => Err(no_such_report(&id)),
    });
    answer.await
}

/// List the words closest to a word
#[utoipa::path(get, path = "/v1/words/{word}",
    params(("word" = String, Path, example = "crash"), options::Words), responses(
    (status = 200, description = "As `bugsift words --json`", body = schema::Words),
    (status = 404, description = "The word is empty", body = Refusal)))]
async fn words(
    ticket: Ticket,
    word: Segment,
    options: Result<Query<options::Words>, QueryRejection>,
) -> Answer {
    let (Path(word), top) = (word?, checked_top(options?.top)?.unwrap_or(USUAL_TOP));
    let answer = ticket.run(Lane::Words, move |service| {
        json(schema::Words { results: service.similar_words(&word, top)? })
    });
    answer.await
}

/// Check that the service answers
#[utoipa::path(get, path = "/healthz",
    responses((status = 200, description = "It does", body = schema::Health)))]
async fn health() -> Answer {
    json(schema::Health { status: "ok" })
}

/// Read the counts and latencies of requests
#[utoipa::path(get, path = "/metrics", responses(
    (status = 200, description = "Prometheus's text format", body = String, content_type = "text/plain")))]
async fn metrics(State(app): State<Arc<App>>) -> Answer {
    let reports = if app.service.has_reports() { app.service.finder()?.len() } else { 0 };
    let content_type = [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")];
    Ok((content_type, Exposition { app: &app, reports }.to_string()).into_response())
}

fn json(value: impl Serialize) -> Answer {
    let mut bytes = Vec::with_capacity(USUAL_ANSWER_BYTES);
    serde_json::to_writer(&mut bytes, &value).map_err(Error::other)?;
    Ok(([(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], bytes)
        .into_response())
}

fn no_such_report(id: &str) -> Refusal {
    Refusal::new(StatusCode::NOT_FOUND, format!("no report has the id {id:?}"))
}

#[derive(OpenApi)]
#[openapi(
    info(title = "bugsift", description = "Finds a bug's earlier reports and its files."),
    paths(duplicates, locate, put_report, get_report, delete_report, words, health, metrics)
)]
struct Routes;

async fn openapi(State(app): State<Arc<App>>) -> Answer {
    json(document::complete(Routes::openapi(), app.settings.token.is_some())?)
}
