//! Small element trees from a stream of XML events.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::entities::unescape;
use crate::fault::{Fault, MAX_DEPTH, Parsed};
use crate::input::Input;

/// Elements of prose, in which tags that nobody escaped are part of the text.
const PROSE: [&str; 5] = ["summary", "description", "comment", "short_desc", "thetext"];

#[derive(Debug, Default)]
pub(super) struct Element {
    pub(super) name: String,
    pub(super) line: u64,
    pub(super) text: String,
    attributes: Vec<(String, String)>,
    children: Vec<Element>,
}

impl Element {
    fn new(tag: &BytesStart<'_>, line: u64) -> Parsed<Self> {
        let mut attributes = Vec::new();
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|cause| invalid(line, &cause))?;
            let value = unescape(&attribute.value).map_err(|problem| Fault::at(line, problem))?;
            attributes.push((attribute.key.0.to_owned(), value));
        }
        Ok(Self { name: tag.name().0.to_owned(), line, attributes, ..Self::default() })
    }

    /// The attribute's value, or nothing.
    pub(super) fn attribute(&self, name: &str) -> &str {
        self.attributes.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    /// The descendants at a `path` like `labels/label`.
    pub(super) fn all(&self, path: &str) -> Vec<&Self> {
        path.split('/').fold(vec![self], |parents, name| {
            let children = parents.into_iter().flat_map(|parent| &parent.children);
            children.filter(|child| child.name == name).collect()
        })
    }

    /// The text of the first descendant at `path`, or nothing.
    pub(super) fn text_at(&self, path: &str) -> &str {
        self.all(path).first().map_or("", |element| &element.text)
    }
}

pub(super) struct Elements<'a> {
    reader: Reader<Input<'a>>,
    buffer: Vec<u8>,
    depth: usize,
}

impl<'a> Elements<'a> {
    pub(super) fn new(input: Input<'a>) -> Self {
        let mut reader = Reader::from_reader(input);
        reader.config_mut().expand_empty_elements = true;
        Self { reader, buffer: Vec::new(), depth: 0 }
    }

    /// The next start tag at any depth, without its content.
    pub(super) fn next_tag(&mut self) -> Parsed<Option<Element>> {
        loop {
            self.reader.get_mut().start_record();
            match self.event()? {
                (line, Event::Start(tag)) => return Element::new(&tag, line).map(Some),
                (_, Event::Eof) => return Ok(None),
                _ => {}
            }
        }
    }

    /// Reads the content of the tag that [`next_tag`](Self::next_tag) just gave.
    ///
    /// Recursion is bounded by [`MAX_DEPTH`].
    pub(super) fn complete(&mut self, mut element: Element) -> Parsed<Element> {
        let is_prose = PROSE.contains(&element.name.as_str());
        let mut inner_tags = 0;
        // Unescaped at the end, since a surrogate pair spans two references.
        let mut escaped = String::new();
        loop {
            match self.event()? {
                (_, Event::Start(tag)) if is_prose => {
                    inner_tags += 1;
                    escaped.extend(["<", &tag, ">"]);
                }
                (_, Event::End(tag)) if inner_tags > 0 => {
                    inner_tags -= 1;
                    escaped.extend(["</", &tag, ">"]);
                }
                (line, Event::Start(tag)) => {
                    let child = Element::new(&tag, line)?;
                    element.children.push(self.complete(child)?);
                }
                (_, Event::Text(text)) => escaped.push_str(&text),
                (_, Event::GeneralRef(name)) => escaped.extend(["&", &name, ";"]),
                (_, Event::CData(text)) => escaped.push_str(&text.replace('&', "&amp;")),
                (_, Event::End(_) | Event::Eof) => break,
                _ => {}
            }
        }
        element.text = unescape(&escaped).map_err(|problem| Fault::at(element.line, problem))?;
        Ok(element)
    }

    fn event(&mut self) -> Parsed<(u64, Event<'_>)> {
        self.buffer.clear();
        let line = self.reader.get_ref().line();
        let event = self.reader.read_event_into(&mut self.buffer);
        self.reader.get_ref().check_record()?;
        let event = event.map_err(|error| match error {
            quick_xml::Error::Io(cause) => std::io::Error::new(cause.kind(), cause).into(),
            quick_xml::Error::Encoding(_) => Fault::not_utf8(line),
            error => invalid(line, &error),
        })?;
        match event {
            Event::Start(_) if self.depth == MAX_DEPTH => return Err(Fault::too_deep(line)),
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof if self.depth > 0 => {
                return Err(Fault::at(line, "the XML ends too early; the file is cut short"));
            }
            _ => {}
        }
        Ok((line, event))
    }
}

fn invalid(line: u64, cause: &dyn std::error::Error) -> Fault {
    let cause = cause.to_string();
    Fault::at(line, format!("invalid XML: {}", &cause[..cause.floor_char_boundary(200)]))
}
