//! Users' text, made safe to show in a terminal.

use std::borrow::Cow;

/// `text` with the characters that a terminal would obey written as escapes, such as `\n` and `\u{1b}`.
///
/// These are the control characters, the line and paragraph separators, and the marks that reorder a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(obeyed) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if obeyed(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

#[cfg(test)]
mod tests {
    use super::printable;

    #[test]
    fn escapes_what_a_terminal_would_obey_and_nothing_else() {
        assert_eq!(printable("a\x1b[2J\nb\u{202e}\u{9b}"), r"a\u{1b}[2J\nb\u{202e}\u{9b}");
        assert_eq!(printable("Zoë's \"東京\" \\"), "Zoë's \"東京\" \\");
    }
}
