//! What the OpenAPI document says beyond each route's own description.

use bugsift::{Error, Result};
use serde_json::Value;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{self, Content, OpenApi, Ref, ResponseBuilder};

use super::{guard, options, report_schema};

/// Adds the refusals that routes share, this server's need of a token, and the keys of a report.
pub(super) fn complete(mut document: OpenApi, has_token: bool) -> Result<Value> {
    if has_token {
        let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
        document.components.get_or_insert_default().add_security_scheme("token", bearer);
    }
    for (path, item) in &mut document.paths.paths {
        for operation in [&mut item.get, &mut item.post, &mut item.delete].into_iter().flatten() {
            let needs_token = has_token && !guard::is_public(path);
            let (is_work, has_body) = (path.starts_with("/v1/"), operation.request_body.is_some());
            let shared = [
                ("400", is_work, "The request does not fit this document"),
                ("401", needs_token, "The token is missing or wrong"),
                ("403", true, "The Host or the Origin is foreign"),
                ("408", has_body, "The body came too slowly"),
                ("413", has_body, "The body is too large"),
                ("415", has_body, "The body is not declared as JSON"),
                ("422", has_body, "A date or a period is wrong, or the report lacks text or an id"),
                ("500", is_work, "The service failed"),
                ("503", is_work, "Too many requests are under way, or this one took too long"),
            ];
            for (status, _, meaning) in shared.into_iter().filter(|(_, applies, _)| *applies) {
                operation.responses.responses.insert(status.into(), refusal(meaning).into());
            }
            operation.tags = None;
            operation.security =
                needs_token.then(|| vec![SecurityRequirement::new("token", [""; 0])]);
        }
    }
    let mut document = serde_json::to_value(document).map_err(Error::other)?;
    let (schemas, report) = (&mut document["components"]["schemas"], &*report_schema::SCHEMA);
    // `allOf` cannot join schemas that refuse unknown keys.
    for (key, schema) in report["properties"].as_object().into_iter().flatten() {
        for question in options::QUESTIONS {
            schemas[question]["properties"][key] = schema.clone();
        }
    }
    schemas["Report"] = report.clone();
    Ok(document)
}

fn refusal(meaning: &str) -> openapi::Response {
    let content = Content::new(Some(Ref::from_schema_name("Refusal")));
    ResponseBuilder::new().description(meaning).content("application/json", content).build()
}
