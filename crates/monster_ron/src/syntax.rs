//! RON, one level at a time. `ron` checks the syntax and reads each plain value. Every value is a slice of the file,
//! which is its position.

use std::{borrow::Cow, fmt};

use ron::{Deserializer, Options};
use serde::de::{Deserialize, DeserializeSeed, Deserializer as _, IgnoredAny, Visitor};

use super::{
    bounded::Bounded,
    diagnostic::Diagnostic,
    source::Source,
    split::{parts, skip_blank},
};

/// Each level is scanned again by the level above it, so this bounds time as well as stack.
const MAX_DEPTH: usize = 16;

const HASH: &str = "`#` does not begin a comment in RON";
const COMMENT: &str = "a comment begins with `//`";

pub(super) enum Syntax<'a> {
    None,
    Some(&'a str),
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(Cow<'a, str>),
    /// `[a, b]`, `(a, b)`, or with a name before it `Name(a, b)` and the bare `Name`.
    Items(Vec<&'a str>),
    /// `(a: 1)`, `{"a": 1}` or `Name(a: 1)`.
    Pairs(Vec<(&'a str, &'a str)>),
}

/// Checks the syntax of a whole file, and gives its one value.
pub(super) fn check(source: &Source) -> Result<&str, Diagnostic> {
    let text = source.text.as_str();
    let body = body(text).map_err(|error| {
        let line = text.split('\n').nth(error.span.end.line.saturating_sub(1)).unwrap_or(text);
        if line.trim_start().starts_with('#') && !line.contains("#!") {
            return source.error(line, HASH).suggesting(Some(COMMENT.into()));
        }
        source.error(line, error.code.to_string())
    })?;
    if body.is_empty() {
        let advice = "write `()` for a file with no entries".to_owned();
        return Err(source.error(&text[..0], "the file is empty").suggesting(Some(advice)));
    }
    // `ron` counts a container and its element as a level each.
    let options = Options::default().with_recursion_limit(2 * MAX_DEPTH);
    let mut parser =
        Deserializer::from_str_with_options(body, &options).map_err(|error| source.error(body, error.to_string()))?;
    match Bounded::ANY.deserialize(&mut parser).and_then(|_| parser.end()) {
        Ok(()) => Ok(body),
        Err(error) => Err(explain(source, text.len() - parser.remainder().len(), &error)),
    }
}

/// What follows any leading comments and `#![enable(..)]` headers. Every form that those enable is accepted anyway.
fn body(text: &str) -> Result<&str, Box<ron::de::SpannedError>> {
    Ok(Deserializer::from_str(text)?.remainder())
}

pub(super) fn skip_comments(text: &str) -> &str {
    if text.starts_with(|c: char| c.is_ascii_graphic() && c != '/' && c != '#') {
        text
    } else {
        body(text).unwrap_or(text)
    }
}

fn explain(source: &Source, at: usize, error: &ron::Error) -> Diagnostic {
    let (before, rest) = source.text.split_at(at);
    let line_before = before.rsplit('\n').next().unwrap_or_default();
    // A curly closing quote leaves its string open, so the parser stops somewhere after it.
    let stray = rest.matches(|_| true).take(1).chain(line_before.matches(['“', '”']));
    if let Some((part, plain)) = stray.filter_map(|part| Some((part, plain_form(part.chars().next()?)?))).next() {
        let advice = if plain == ' ' { "write a plain space".into() } else { format!("write the ASCII `{plain}`") };
        let message = format!("`{part}` is full-width or typographic punctuation, which RON does not read");
        return source.error(part, message).suggesting(Some(advice));
    }
    if rest.trim().is_empty() {
        let last = before.trim_end().rmatches(|_| true).next().unwrap_or(rest);
        let advice = "look for a bracket or a comment that is not closed".to_owned();
        return source.error(last, "the file ends too early").suggesting(Some(advice));
    }
    if rest.starts_with('#') {
        return source.error(&rest[..1], HASH).suggesting(Some(COMMENT.into()));
    }
    if let Some(number) = number_with_a_comma(&source.text, at) {
        let advice = "write a point for decimals, as in 3.5, and nothing between thousands, as in 1200";
        return source
            .error(number, format!("the number `{number}` has a comma in it"))
            .suggesting(Some(advice.into()));
    }
    let advice = match error {
        _ if rest.starts_with('%') => Some("write a fraction: 0.25 for 25%"),
        _ if rest.starts_with('=') => Some("write `:` between a field and its value"),
        ron::Error::ExpectedComma => Some("look for a missing comma, quote or bracket before this"),
        ron::Error::ExpectedChar => Some("write text in double quotes"),
        ron::Error::InvalidEscape(_) if line_before.contains("\\u") && !line_before.contains(":\\") => {
            Some("write the character itself, or its number in braces: `\\u{72fc}`")
        }
        ron::Error::InvalidEscape(_) => Some("write `/` between folders, and `\\\\` for a backslash"),
        ron::Error::TrailingCharacters => Some("a file holds one value: put its sections inside `(` and `)`"),
        _ => None,
    };
    let message = match error {
        ron::Error::ExceededRecursionLimit => format!("values are nested deeper than the limit of {MAX_DEPTH}"),
        _ => error.to_string(),
    };
    source.error(&rest[..rest.ceil_char_boundary(1)], message).suggesting(advice.map(Into::into))
}

/// The value of a field, such as `3,5` or `1,200`, that the parser has stopped in or just after.
fn number_with_a_comma(text: &str, at: usize) -> Option<&str> {
    let is_part = |c: char| c.is_ascii_digit() || ",.-".contains(c);
    let start = text[..at].trim_end().trim_end_matches(is_part).len();
    let number = text[start..].split(|c| !is_part(c)).next()?.trim_end_matches(',');
    (number.contains(',') && !number.starts_with(',') && text[..start].trim_end().ends_with(':')).then_some(number)
}

fn plain_form(c: char) -> Option<char> {
    match c {
        '“' | '”' | '‘' | '’' | '「' | '」' => Some('"'),
        '、' => Some(','),
        '。' => Some('.'),
        '【' => Some('['),
        '】' => Some(']'),
        '−' | '–' | '—' => Some('-'),
        '\u{3000}' | '\u{A0}' => Some(' '),
        '！'..='～' => char::from_u32(c as u32 - '！' as u32 + '!' as u32),
        _ => None,
    }
}

/// The identifier that a value begins with, and what follows it.
pub(super) fn head(value: &str) -> Option<(&str, &str)> {
    if value.starts_with(|c: char| c.is_ascii() && !c.is_ascii_alphabetic() && c != '_') {
        return None;
    }
    let mut parser = Deserializer::from_str(value).ok()?;
    match parser.deserialize_identifier(Plain) {
        Ok(Syntax::Text(Cow::Borrowed(name))) => Some((name, skip_blank(parser.remainder()))),
        _ => None,
    }
}

/// A value without the comments after it, for a diagnostic to underline.
pub(super) fn extent(value: &str) -> &str {
    let start = &value[..value.floor_char_boundary(1000)];
    if let Some((name, _)) = head(start).filter(|(_, rest)| !rest.starts_with('(')) {
        return name;
    }
    let Ok(mut parser) = Deserializer::from_str(start) else { return start };
    IgnoredAny::deserialize(&mut parser).map_or(start, |_| &start[..start.len() - parser.remainder().len()])
}

/// The outermost level of a value from a file that passed [`check`].
pub(super) fn outermost(value: &str) -> Result<Syntax<'_>, &'static str> {
    const UNUSED_FORM: &str = "this form of value is not used here; a range is written as a pair, such as (1, 5)";

    let (name, bracketed) = head(value).filter(|(_, rest)| rest.starts_with('(')).unwrap_or(("", value));
    if !bracketed.starts_with(['(', '[', '{']) {
        let mut parser = Deserializer::from_str(value).map_err(|_| UNUSED_FORM)?;
        return parser.deserialize_any(Plain).map_err(|_| UNUSED_FORM);
    }
    let parts = parts(bracketed);
    Ok(match &parts[..] {
        [only] if name == "Some" => Syntax::Some(only.value),
        [first, ..] if first.key.is_some() => {
            Syntax::Pairs(parts.iter().map(|part| (part.key.unwrap_or_default(), part.value)).collect())
        }
        [] if bracketed.starts_with('{') => Syntax::Pairs(Vec::new()),
        _ => Syntax::Items(parts.iter().map(|part| part.value).collect()),
    })
}

/// Reads a value that has no brackets.
struct Plain;

impl<'a> Visitor<'a> for Plain {
    type Value = Syntax<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Syntax<'a>, E> {
        Ok(Syntax::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Syntax<'a>, E> {
        Ok(Syntax::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Syntax<'a>, E> {
        Ok(Syntax::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Syntax<'a>, E> {
        Ok(Syntax::Float(value))
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Syntax<'a>, E> {
        Ok(Syntax::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Syntax<'a>, E> {
        Ok(Syntax::Text(text.to_owned().into()))
    }

    fn visit_none<E>(self) -> Result<Syntax<'a>, E> {
        Ok(Syntax::None)
    }

    fn visit_unit<E>(self) -> Result<Syntax<'a>, E> {
        Ok(Syntax::Items(Vec::new()))
    }

    /// A bare `..` is a range with no ends, which format 1 took for a struct with no fields.
    fn visit_map<A: serde::de::MapAccess<'a>>(self, mut access: A) -> Result<Syntax<'a>, A::Error> {
        match access.next_key::<IgnoredAny>()? {
            None => Ok(Syntax::Pairs(Vec::new())),
            Some(_) => Err(serde::de::Error::custom("a range")),
        }
    }
}
