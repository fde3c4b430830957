//! What a request may hold as a report: the schema of [`Report`], widened as exports write it.

use std::sync::LazyLock;

use axum::http::StatusCode;
use bugsift::Report;
use serde_json::{Map, Value, json};
use utoipa::PartialSchema;

use super::refusal::Refusal;

/// Any value may be null, an id may be a number, and a field may hold anything. No other key
/// is allowed, since a misspelt one would be lost.
pub(super) static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let mut schema = json!(Report::schema());
    allow_nulls(&mut schema);
    for id in ["/id", "/duplicate_of", "/also_duplicate_of/items"] {
        if let Some(id) = schema["properties"].pointer_mut(id) {
            allow(id, "integer");
            id["format"] = "int64".into();
        }
    }
    schema["properties"]["fields"]["additionalProperties"] = true.into();
    schema["properties"]["comments"]["items"]["additionalProperties"] = false.into();
    schema["additionalProperties"] = false.into();
    schema["description"] =
        "A bug report. It needs text in `title` or `body`, and an `id` to be stored.".into();
    schema["examples"] = json!([{"id": "7", "title": "Crash on save", "body": "Out of memory."}]);
    schema
});

pub(super) fn has_key(key: &str) -> bool {
    SCHEMA["properties"].get(key).is_some()
}

/// Refuses a report in which a value is not of the type that [`SCHEMA`] gives it.
pub(super) fn check(report: &Map<String, Value>) -> Result<(), Refusal> {
    misfit(report, &SCHEMA).map_or(Ok(()), |key| {
        let reason = format!("`{key}` is not of the type or the shape that /openapi.json gives");
        Err(Refusal::new(StatusCode::BAD_REQUEST, reason))
    })
}

fn misfit<'a>(object: &'a Map<String, Value>, schema: &Value) -> Option<&'a String> {
    let is_allowed = |key: &str, value| match schema["properties"].get(key) {
        Some(schema) => fits(value, schema),
        None => schema["additionalProperties"] != false,
    };
    object.iter().find(|(key, value)| !is_allowed(key, value)).map(|(key, _)| key)
}

fn fits(value: &Value, schema: &Value) -> bool {
    let (kind, parts_fit) = match value {
        Value::Null => ("null", true),
        Value::Bool(_) => ("boolean", true),
        Value::Number(number) => ("integer", number.is_i64()),
        Value::String(_) => ("string", true),
        Value::Array(items) => ("array", items.iter().all(|item| fits(item, &schema["items"]))),
        Value::Object(object) => ("object", misfit(object, schema).is_none()),
    };
    parts_fit && types(schema).iter().any(|allowed| allowed == kind)
}

fn types(schema: &Value) -> &[Value] {
    schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice)
}

fn allow(schema: &mut Value, kind: &str) {
    let others = types(schema).iter().filter(|&other| other != kind).cloned();
    schema["type"] = others.chain([kind.into()]).collect();
}

fn allow_nulls(schema: &mut Value) {
    schema.get_mut("items").into_iter().for_each(allow_nulls);
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flat_map(Map::values_mut) {
        allow(property, "null");
        property.as_object_mut().map(|property| property.remove("default"));
        allow_nulls(property);
    }
}
