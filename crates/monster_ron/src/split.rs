//! Cutting a list, a struct or a map into its parts, in a file whose syntax `ron` has checked.
//!
//! `ron` can do this too, but only by parsing each part in full, and then again for each level inside it. A file of
//! 30 MiB then took over 20 s.

/// The text after any spaces and comments.
pub(super) fn skip_blank(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200E}' | '\u{200F}'));
        match text.as_bytes() {
            [b'/', b'/' | b'*', ..] => text = &text[comment_len(text.as_bytes())..],
            _ => return text,
        }
    }
}

/// One part between commas.
pub(super) struct Part<'a> {
    /// What comes before a colon, if there is one.
    pub key: Option<&'a str>,
    pub value: &'a str,
}

/// The parts inside the bracket that `text` begins with. Each may end in spaces and comments.
pub(super) fn parts(text: &str) -> Vec<Part<'_>> {
    let (bytes, mut parts) = (text.as_bytes(), Vec::new());
    let (mut at, mut start, mut key, mut depth) = (1, 1, None, 0_u32);
    while let Some(&byte) = bytes.get(at) {
        let mut len = 1;
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            b':' if depth == 0 => (key, start) = (Some(skip_blank(&text[start..at]).trim_end()), at + 1),
            b',' | b')' | b']' | b'}' if depth == 0 => {
                let value = skip_blank(&text[start..at]);
                if !value.is_empty() {
                    parts.push(Part { key: key.take(), value });
                }
                if byte != b',' {
                    break;
                }
                start = at + 1;
            }
            b'"' | b'\'' => len = quoted_len(bytes, at),
            b'/' => len = comment_len(&bytes[at..]),
            _ => {}
        }
        at += len;
    }
    parts
}

/// Of the string or character whose opening quote is at `start`.
fn quoted_len(bytes: &[u8], start: usize) -> usize {
    let (quote, rest) = (bytes[start], &bytes[start + 1..]);
    let hashes = bytes[..start].iter().rev().take_while(|&&byte| byte == b'#').count();
    let is_raw = quote == b'"' && bytes[..start - hashes].ends_with(b"r");
    let mut at = 0;
    while let Some(&byte) = rest.get(at) {
        at += if byte == b'\\' && !is_raw { 2 } else { 1 };
        // A character is never empty, so `'''` is one.
        let may_close = quote == b'"' || at > 1;
        if byte == quote && may_close && rest[at..].iter().take(hashes).filter(|&&byte| byte == b'#').count() == hashes
        {
            break;
        }
    }
    1 + at + hashes
}

/// Of the comment that `bytes` begin with. Block comments nest.
fn comment_len(bytes: &[u8]) -> usize {
    if bytes.starts_with(b"//") {
        return bytes.iter().position(|&byte| byte == b'\n').unwrap_or(bytes.len());
    }
    let (mut at, mut depth) = (0, 0);
    while at < bytes.len() {
        match &bytes[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
        if depth == 0 {
            break;
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_commas_and_colons_in_text_and_comments_cut_nothing() {
        let text = r####"(a: "x,\")", /* , /* ) */ : */ b: [1, (c: 2)], // ]
            r##"\"#,"##, ',', '\'', "\\",) after"####;
        let found: Vec<_> = parts(text).iter().map(|part| (part.key, part.value)).collect();
        let values = [r####"r##"\"#,"##"####, "','", r"'\''", r#""\\""#].map(|value| (None, value));
        assert_eq!(found, [&[(Some("a"), r#""x,\")""#), (Some("b"), "[1, (c: 2)]")][..], &values].concat());
    }
}
