//! A value in a file, and the ways to take it apart.

use std::{borrow::Cow, collections::BTreeSet, fmt};

use super::{
    diagnostic::{Diagnostic, LoadError, Severity, suggest},
    files::Files,
    report::Report,
    source::Source,
    syntax::{self, Syntax},
};

/// A value in a [`Document`](super::Document), with its place. `Some(x)` reads as `x`.
///
/// A method that gives `None` has recorded an error, which fails the load.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) report: &'a Report<'a>,
    source: &'a Source,
    /// A slice of the source that begins with the value.
    raw: &'a str,
    /// The kind of entry that holds it, and the value that names that entry.
    entry: Option<(&'a str, Option<&'a str>)>,
    field: Option<&'a str>,
}

impl<'a> Node<'a> {
    pub(super) fn root(report: &'a Report<'a>, source: &'a Source, raw: &'a str) -> Self {
        Self { report, source, raw, entry: None, field: None }.child(raw)
    }

    fn child(self, mut raw: &'a str) -> Self {
        while raw.starts_with("Some")
            && let Ok(Syntax::Some(inner)) = syntax::outermost(raw)
        {
            raw = inner;
        }
        Self { raw, ..self }
    }

    pub(super) fn syntax(self) -> Option<Syntax<'a>> {
        // Nothing more would be listed, so a large file that is wrong throughout is not read to its end.
        if self.report.is_full() {
            return None;
        }
        if self.raw.starts_with("..") && syntax::outermost(self.raw).is_ok() {
            self.warn("`..` means nothing here, and is read as if it were empty");
        }
        syntax::outermost(self.raw).map_err(|message| self.error(message)).ok()
    }

    /// The value as the file has it, shortened.
    pub fn written(self) -> Cow<'a, str> {
        let whole = syntax::extent(self.raw);
        let line = whole[..whole.floor_char_boundary(60)].lines().next().unwrap_or_default();
        if line.len() == whole.len() { line.into() } else { format!("{line}...").into() }
    }

    /// The value as the file has it, whole, and with any comments after it.
    pub fn source(self) -> &'a str {
        self.raw
    }

    /// A checksum of the value as written, whatever its spacing.
    pub fn checksum(self) -> u32 {
        let mut sum = crc32fast::Hasher::new();
        syntax::extent(self.raw).split_whitespace().for_each(|word| sum.update(word.as_bytes()));
        sum.finalize()
    }

    fn record(self, severity: Severity, part: Option<&str>, text: impl FnOnce() -> (String, Option<String>)) {
        self.report.add(severity, || {
            let (message, suggestion) = text();
            let entry = self.entry.map(|(kind, name)| match name {
                Some(name) => format!("{kind} {}", self.child(name).written()).into(),
                None => kind.into(),
            });
            let placed = self.source.error(part.unwrap_or_else(|| syntax::extent(self.raw)), message);
            Diagnostic { entry, field: self.field.map(Into::into), suggestion, ..placed }
        });
    }

    /// Records an error here.
    pub fn error(self, message: impl fmt::Display) {
        self.record(Severity::Error, None, || (message.to_string(), None));
    }

    /// Records an error here, with what to write instead.
    pub fn error_with(self, message: impl fmt::Display, suggestion: impl fmt::Display) {
        self.record(Severity::Error, None, || (message.to_string(), Some(suggestion.to_string())));
    }

    /// Records an error at a part of this value's text, or at the whole if escapes keep it from being a slice of the
    /// file.
    pub fn error_in(self, part: &str, message: String, suggestion: Option<String>) {
        let inside = self.raw.as_bytes().as_ptr_range().contains(&part.as_ptr());
        self.record(Severity::Error, inside.then_some(part), || (message, suggestion));
    }

    /// Records the faults of another file.
    pub fn absorb(self, error: LoadError) {
        self.report.absorb(error);
    }

    /// An error here that has no message yet, for a fault that shows only after the file has been read.
    pub fn blank_error(self) -> Diagnostic {
        Diagnostic { field: self.field.map(Into::into), ..self.source.error(syntax::extent(self.raw), "") }
    }

    /// Records a warning here.
    pub fn warn(self, message: impl fmt::Display) {
        self.record(Severity::Warning, None, || (message.to_string(), None));
    }

    /// Records the error that this names no `what` ("monster", "unit"), suggesting the nearest of `known`.
    pub fn unknown<'k>(self, what: &str, known: impl IntoIterator<Item = &'k str>) {
        self.record(Severity::Error, None, || {
            let word = self.peek_word().unwrap_or_else(|| self.written());
            (format!("unknown {what} {}", self.quoted()), suggest(&word, known))
        });
    }

    pub(super) fn expected<T>(self, what: &str) -> Option<T> {
        self.record(Severity::Error, None, || (format!("expected {what}, found {}", self.quoted()), None));
        None
    }

    fn quoted(self) -> String {
        if self.raw.starts_with('"') { self.written().into() } else { format!("`{}`", self.written()) }
    }

    /// `file:line`, for a message about another place to refer to. It is worked out only if it is shown.
    pub fn place(self) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let line = self.source.error(self.raw, "").line().unwrap_or(1);
            write!(f, "{}:{line}", self.source.path.display())
        })
    }

    /// The text of a string, or the identifier that the value begins with.
    pub(super) fn peek_word(self) -> Option<Cow<'a, str>> {
        match syntax::head(self.raw) {
            Some((name, _)) => Some(name.into()),
            None if self.raw.starts_with(['(', '[', '{']) => None,
            None => syntax::outermost(self.raw).ok().and_then(|syntax| match syntax {
                Syntax::Text(text) => Some(text),
                _ => None,
            }),
        }
    }

    /// Whether it is a string or a bare identifier. This and the other `is_` methods record nothing.
    pub fn is_text(self) -> bool {
        match syntax::head(self.raw) {
            Some((name, rest)) => !rest.starts_with('(') && !matches!(name, "true" | "false" | "None" | "NaN" | "inf"),
            None => self.peek_word().is_some(),
        }
    }

    /// Whether it is this word with brackets after it.
    pub fn is_call_of(self, word: &str) -> bool {
        syntax::head(self.raw).is_some_and(|(name, rest)| rest.starts_with('(') && super::same_word(name, word))
    }

    /// Whether it is a number, in range or not.
    pub fn is_number(self) -> bool {
        !self.raw.starts_with(['(', '[', '{'])
            && matches!(syntax::outermost(self.raw), Ok(Syntax::Integer(_) | Syntax::Float(_)))
    }

    /// Whether it is `None`.
    pub fn is_none(self) -> bool {
        self.raw.starts_with("None") && matches!(syntax::outermost(self.raw), Ok(Syntax::None))
    }

    /// Whether it has named fields or keys: `(a: 1)`, `Name(a: 1)` or `{"a": 1}`.
    pub fn is_struct(self) -> bool {
        matches!(syntax::outermost(self.raw), Ok(Syntax::Pairs(_)))
    }

    /// Whether it is in round brackets, with no name before them that tells of another unit than ours.
    fn is_wrapped(self) -> bool {
        const UNITS: [&str; 9] = ["milli", "micro", "tick", "frame", "minute", "hour", "percent", "pixel", "radian"];
        const SHORT: [&str; 6] = ["ms", "min", "mins", "pct", "px", "rad"];
        let (name, rest) = syntax::head(self.raw).unwrap_or(("", self.raw));
        let is_a_unit = |name: String| UNITS.iter().any(|unit| name.contains(unit)) || SHORT.contains(&&*name);
        rest.starts_with('(') && !is_a_unit(name.to_lowercase())
    }

    /// What is inside `(1)` or `MonsterId(1)`, as serde writes a type that wraps one value.
    pub fn unwrapped(self) -> Self {
        if !self.is_wrapped() {
            return self;
        }
        match syntax::outermost(self.raw) {
            Ok(Syntax::Items(items)) if items.len() == 1 => self.child(items[0]).unwrapped(),
            _ => self,
        }
    }

    /// As [`Self::items`], and also those of `Vec2(a, b)` and the like.
    pub fn tuple(self) -> Vec<Self> {
        let inner = self.unwrapped();
        match syntax::outermost(inner.raw) {
            Ok(Syntax::Items(items)) if items.len() > 1 && inner.is_wrapped() => {
                items.into_iter().map(|item| self.child(item)).collect()
            }
            _ => inner.items(),
        }
    }

    /// The items of `[a, b]` or `(a, b)`. Any other value is a list of one.
    pub fn items(self) -> Vec<Self> {
        if !self.raw.starts_with(['[', '(']) {
            return vec![self];
        }
        match self.syntax() {
            // As serde writes a type that wraps a list.
            Some(Syntax::Items(items))
                if self.raw.starts_with('(') && matches!(items[..], [only] if only.starts_with('[')) =>
            {
                self.child(items[0]).items()
            }
            Some(Syntax::Items(items)) => items.into_iter().map(|item| self.child(item)).collect(),
            Some(_) => vec![self],
            None => Vec::new(),
        }
    }

    /// The items, of which those past the first `limit` are an error.
    pub fn items_up_to(self, limit: usize) -> Vec<Self> {
        let mut items = self.items();
        if let Some(extra) = items.get(limit) {
            extra.error(format_args!("the list has {} items; the limit is {limit}", items.len()));
            items.truncate(limit);
        }
        items
    }

    /// The values in the brackets of `Name(a, b)`, however many. A bare word or a string has none.
    pub fn arguments(self) -> Option<Vec<Self>> {
        match self.syntax()? {
            Syntax::Items(items) => Some(items.into_iter().map(|item| self.child(item)).collect()),
            Syntax::Text(_) => Some(Vec::new()),
            _ => self.expected("values with no field names"),
        }
    }

    /// Exactly `N` [`arguments`](Self::arguments): `let [path] = node.args()?`.
    pub fn args<const N: usize>(self) -> Option<[Self; N]> {
        self.arguments()?.try_into().ok().or_else(|| match N {
            0 => self.expected("no values in brackets"),
            1 => self.expected("one value in brackets"),
            _ => self.expected(&format!("{N} values in brackets")),
        })
    }

    fn raw_pairs(self, what: &str) -> Option<Vec<(&'a str, &'a str)>> {
        match self.syntax()? {
            Syntax::Pairs(pairs) => Some(pairs),
            Syntax::Items(items) if items.is_empty() && !self.is_text() => Some(Vec::new()),
            // `Name((a: 1))`, as serde writes a variant that wraps a struct.
            Syntax::Items(items)
                if items.len() == 1 && !self.raw.starts_with('[') && self.child(items[0]).is_struct() =>
            {
                self.child(items[0]).raw_pairs(what)
            }
            _ => self.expected(what),
        }
    }

    /// The keys and values of `{"a": 1}` or `(a: 1)`. A repeated key is an error, and is left out.
    pub fn pairs(self) -> Vec<(Self, Self)> {
        let mut seen = BTreeSet::new();
        let pairs = self.raw_pairs("names and values, such as {\"name\": 1}").unwrap_or_default();
        let pairs = pairs.into_iter().map(|(key, value)| (self.child(key), self.child(value)));
        pairs
            .filter(|(key, _)| {
                let fresh = seen.insert(key.peek_word().unwrap_or_else(|| key.written()));
                if !fresh {
                    key.error(format_args!("duplicate key {}", key.quoted()));
                }
                fresh
            })
            .collect()
    }

    /// The fields of `(a: 1)`, with or without a name before it. A field that is repeated or not among `known` is an
    /// error, and is left out.
    pub fn fields(self, known: &[&'a str]) -> Option<Fields<'a>> {
        Some(self.sort_fields(self.raw_pairs(FIELDS)?, known, true))
    }

    /// Like [`fields`](Self::fields), for an entry of a list. Diagnostics inside it name it by `kind` and by its
    /// `name`, `label`, `id` or `monster` field.
    pub fn entry(self, kind: &'a str, known: &[&'a str]) -> Option<Fields<'a>> {
        let pairs = self.raw_pairs(FIELDS)?;
        let named = |wanted| pairs.iter().find(|(key, _)| key.trim_matches('"') == wanted).map(|&(_, value)| value);
        let name = ["name", "label", "id", "monster"].into_iter().find_map(named);
        Some(Self { entry: Some((kind, name)), ..self }.sort_fields(pairs, known, true))
    }

    /// This value as the entry that a map's `key` names.
    pub fn keyed(self, kind: &'a str, key: Self) -> Self {
        Self { entry: Some((kind, Some(key.raw))), ..self }
    }

    /// The `wanted` fields, leaving the others for a later reader to judge.
    pub(super) fn some_fields(self, wanted: &[&'a str]) -> Option<Fields<'a>> {
        Some(self.sort_fields(self.raw_pairs(FIELDS)?, wanted, false))
    }

    fn sort_fields(self, pairs: Vec<(&'a str, &'a str)>, known: &[&'a str], strict: bool) -> Fields<'a> {
        let mut found: Vec<Self> = Vec::with_capacity(pairs.len().min(known.len()));
        for (raw_key, value) in pairs {
            let find = |word: &str| known.iter().copied().find(|&name| name == word);
            let field = find(raw_key).or_else(|| find(&self.child(raw_key).peek_word()?));
            let key = Self { raw: raw_key, field, ..self };
            if field.is_none() {
                if strict {
                    let written = &raw_key[..raw_key.floor_char_boundary(60)];
                    Self { field: Some(written.trim_matches('"')), ..key }.unknown("field", known.iter().copied());
                }
            } else if found.iter().any(|node| node.field == field) {
                key.error(format_args!("duplicate field {}", key.quoted()));
            } else {
                found.push(key.child(value));
            }
        }
        Fields { node: self, found }
    }

    /// Reads the file that this value names, relative to the file that holds it.
    pub fn open<T>(self, read: impl FnOnce(&Source, &Files) -> Result<T, LoadError>) -> Option<T> {
        let (files, store) = (&self.report.files, self.report.files.store);
        let path = store.locate(&self.source.path, &self.text()?);
        files.note([path.clone()]);
        let bytes = store.read(&path).map_err(|why| self.error(format_args!("cannot read {path:?}: {why}"))).ok()?;
        Source::decode(&path, &bytes)
            .and_then(|source| read(&source, files))
            .map_err(|error| self.report.absorb(error))
            .ok()
    }
}

const FIELDS: &str = "fields in round brackets, such as (name: value)";

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at {}", self.quoted(), self.place())
    }
}

/// The fields of a struct in a file. A field set to `None` counts as left out.
#[derive(Clone, Debug)]
pub struct Fields<'a> {
    node: Node<'a>,
    found: Vec<Node<'a>>,
}

impl<'a> Fields<'a> {
    /// The struct as a whole, for a fault that lies in no one field.
    pub fn node(&self) -> Node<'a> {
        self.node
    }

    /// A field that may be left out. Its absence records nothing.
    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.get_even_none(name).filter(|node| !node.is_none())
    }

    /// As [`Self::get`], for a field where `None` means something other than leaving it out.
    pub fn get_even_none(&self, name: &str) -> Option<Node<'a>> {
        self.found.iter().copied().find(|node| node.field == Some(name))
    }

    /// A field whose absence is an error.
    pub fn require(&self, name: &'a str) -> Option<Node<'a>> {
        let found = self.get(name);
        if found.is_none() {
            Node { field: Some(name), ..self.node }.error(format_args!("missing field `{name}`"));
        }
        found
    }

    /// The [`items`](Node::items) of a field; none if it is left out.
    pub fn list(&self, name: &str) -> Vec<Node<'a>> {
        self.get(name).map(Node::items).unwrap_or_default()
    }

    /// With each field of `base` that it lacks, other than those that stay `own`.
    pub fn or_from(mut self, base: &Self, own: &[&str]) -> Self {
        for &node in &base.found {
            if node.field.is_some_and(|name| !own.contains(&name) && self.get_even_none(name).is_none()) {
                self.found.push(node);
            }
        }
        self
    }

    /// As [`Self::list`], where items past the first `limit` are an error.
    pub fn list_up_to(&self, name: &str, limit: usize) -> Vec<Node<'a>> {
        self.get(name).map(|node| node.items_up_to(limit)).unwrap_or_default()
    }

    /// A field as `read` reads it, or `default` if it is left out or at fault.
    pub fn or<T>(&self, name: &str, default: T, read: impl FnOnce(Node<'a>) -> Option<T>) -> T {
        self.get(name).and_then(read).unwrap_or(default)
    }
}
