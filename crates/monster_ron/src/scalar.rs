//! Reading a node as a number, a word or a point.

use std::{borrow::Cow, ops::RangeInclusive, time::Duration};

use glam::Vec2;
use unicode_normalization::UnicodeNormalization;

use super::{MAX_DISTANCE, MAX_SECONDS, node::Node, syntax::Syntax};

const MAX_NAME_CHARS: usize = 200;

/// Whether two names differ at most in how Unicode composes their letters.
pub fn same_name(a: &str, b: &str) -> bool {
    a.nfc().eq(b.nfc())
}

/// Whether two words differ at most in ASCII case, spaces, hyphens and underscores.
pub fn same_word(a: &str, b: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.bytes().filter(|byte| !b" _-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

impl<'a> Node<'a> {
    /// `true` or `false`.
    pub fn boolean(self) -> Option<bool> {
        match self.unwrapped().syntax()? {
            Syntax::Bool(value) => Some(value),
            _ => self.expected("true or false"),
        }
    }

    /// A finite number within `range`, written as `5` or `5.0`.
    pub fn number(self, range: RangeInclusive<f64>) -> Option<f64> {
        let value = match self.unwrapped().syntax()? {
            Syntax::Integer(value) => value as f64,
            // Adding zero turns -0 into 0.
            Syntax::Float(value) if value.is_finite() => value + 0.0,
            Syntax::Float(_) => return self.expected("a finite number"),
            _ => return self.expected("a number"),
        };
        self.within(value, range)
    }

    /// A whole number within `range`, written as `5` or `5.0`.
    pub fn integer<T: Copy + Into<i128> + TryFrom<i128>>(self, range: RangeInclusive<T>) -> Option<T> {
        let value = match self.unwrapped().syntax()? {
            Syntax::Integer(value) => value,
            Syntax::Float(value) if value.fract() == 0.0 => value as i128,
            _ => return self.expected("a whole number"),
        };
        self.within(value, (*range.start()).into()..=(*range.end()).into())?.try_into().ok()
    }

    fn within<T: PartialOrd + Default + std::fmt::Display>(self, value: T, range: RangeInclusive<T>) -> Option<T> {
        let (least, most) = range.into_inner();
        if value < least && least == T::default() {
            self.error(format_args!("{} is negative; it must be at least 0", self.written()));
        } else if value < least {
            self.error(format_args!("{} is too small; it must be at least {least}", self.written()));
        } else if value > most {
            self.error(format_args!("{} is too large; the limit is {most}", self.written()));
        } else {
            return Some(value);
        }
        None
    }

    /// A number within `range` of which 1 is the whole. One that fits only as a percentage is told so.
    pub fn ratio(self, range: RangeInclusive<f64>) -> Option<f64> {
        let value = self.number(f64::MIN..=f64::MAX)?;
        if !range.contains(&value) && value.abs() >= 2.0 && range.contains(&(value / 100.0)) {
            let message = format!("{value} is outside {} to {}", range.start(), range.end());
            self.error_with(message, format_args!("this is a fraction: write {} for {value}%", value / 100.0));
            return None;
        }
        self.within(value, range)
    }

    /// A time in seconds, from 0 to [`MAX_SECONDS`], rounded to the millisecond.
    pub fn seconds(self) -> Option<Duration> {
        self.millis().map(|millis| Duration::from_millis(millis.into()))
    }

    /// As [`Self::seconds`], in milliseconds.
    pub fn millis(self) -> Option<u32> {
        self.number(0.0..=MAX_SECONDS).map(|seconds| (seconds * 1000.0).round() as u32)
    }

    /// A distance or a speed, from 0 to [`MAX_DISTANCE`].
    pub fn distance(self) -> Option<f32> {
        self.number(0.0..=MAX_DISTANCE).map(|value| value as f32)
    }

    /// A coordinate, within [`MAX_DISTANCE`] of 0.
    pub fn coordinate(self) -> Option<f32> {
        self.number(-MAX_DISTANCE..=MAX_DISTANCE).map(|value| value as f32)
    }

    /// Two [`coordinate`](Self::coordinate)s: `(1, 2)`, `[1, 2]` or `(x: 1, y: 2)`.
    pub fn point(self) -> Option<Vec2> {
        let node = self.unwrapped();
        let [x, y] = match node.syntax()? {
            Syntax::Items(items) if items.len() == 2 => node.args()?.map(Some),
            Syntax::Pairs(_) => node.fields(&["x", "y"]).map(|fields| [fields.require("x"), fields.require("y")])?,
            _ => return self.expected("a point, such as (1, 2)"),
        }
        .map(|node| node?.coordinate());
        Some(Vec2::new(x?, y?))
    }

    /// A string or a bare identifier.
    pub fn text(self) -> Option<Cow<'a, str>> {
        if !self.is_text() {
            return self.expected("text in double quotes");
        }
        let text = self.peek_word()?;
        if ["null", "nil", "undefined", "none"]
            .iter()
            .any(|nothing| text.eq_ignore_ascii_case(nothing) && self.written() == text)
        {
            self.warn(format_args!(
                "`{text}` is read as the text {text:?}; write `None` for nothing, or put it in quotes"
            ));
        }
        Some(text)
    }

    /// [`text`](Self::text) that names something: not blank, and at most 200 characters.
    pub fn name(self) -> Option<Cow<'a, str>> {
        let name = self.report.spell(self.unwrapped().text()?);
        if name.trim().is_empty() || name.chars().nth(MAX_NAME_CHARS).is_some() {
            return self.expected(&format!("a name of 1 to {MAX_NAME_CHARS} characters"));
        }
        Some(name)
    }

    /// Which of the `known` variants of `what` ("action") this is, spelt as in `known`. It may be written `Name`,
    /// `"name"`, `Name(1, 2)` or `Name(a: 1)`; ASCII case, spaces and underscores do not matter. Read the rest with
    /// [`args`](Self::args) or [`fields`](Self::fields).
    pub fn variant<'k>(self, what: &str, known: &[&'k str]) -> Option<&'k str> {
        let found = self.peek_word().and_then(|word| known.iter().copied().find(|name| same_word(name, &word)));
        if found.is_none() {
            self.unknown(what, known.iter().copied());
        }
        found
    }

    /// The value for a [`variant`](Self::variant) that takes no arguments.
    pub fn choice<T: Clone>(self, what: &str, choices: &[(&str, T)]) -> Option<T> {
        let node = if self.peek_word().is_none() { self.unwrapped() } else { self };
        let word = node.variant(what, &choices.iter().map(|&(name, _)| name).collect::<Vec<_>>())?;
        let [] = node.args()?;
        choices.iter().find(|&&(name, _)| name == word).map(|(_, value)| value.clone())
    }
}
