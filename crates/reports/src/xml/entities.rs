//! XML's character references and its five built-in entities.

use quick_xml::escape::resolve_xml_entity;

use crate::fault::quoted;

/// Resolves references, or says which one is unknown. Entities that a document declares, internal
/// or external, are never resolved.
///
/// Unlike a conforming parser, this takes what trackers really write: references to control
/// characters, and an emoji as the two halves of its surrogate pair.
pub(super) fn unescape(mut text: &str) -> Result<String, String> {
    let mut out = String::with_capacity(text.len());
    while let Some(start) = text.find('&') {
        out.push_str(&text[..start]);
        let unknown = || {
            let reference = text[start..].split_inclusive(';').next().unwrap_or_default();
            format!("{} is no built-in XML entity, and no other is resolved", quoted(reference))
        };
        let (name, mut rest) = reference(&text[start..]).ok_or_else(unknown)?;
        if let Some(mut code) = code_point(name) {
            if let (0xd800..0xdc00, Some((next, after))) = (code, reference(rest))
                && let Some(low @ 0xdc00..0xe000) = code_point(next)
            {
                code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
                rest = after;
            }
            out.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
        } else {
            out.push_str(resolve_xml_entity(name).ok_or_else(unknown)?);
        }
        text = rest;
    }
    Ok(out + text)
}

/// The name in the reference that starts `text`, and what follows it.
fn reference(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix('&')?;
    let end = text.bytes().take(16).position(|byte| byte == b';')?;
    Some((&text[..end], &text[end + 1..]))
}

fn code_point(name: &str) -> Option<u32> {
    let number = name.strip_prefix('#')?;
    match number.strip_prefix(['x', 'X']) {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None => number.parse().ok(),
    }
}
