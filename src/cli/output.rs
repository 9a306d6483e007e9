use std::io::{IsTerminal, Write};

/// A reader that stops early, such as `head`, is no error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// One line on standard error. `level` is "note" or "warning".
pub fn remark(level: &str, text: &str) {
    progress("");
    eprintln!("{level}: {}", text.replace(char::is_control, " "));
}

/// Whatever a tag or statement holds, it cannot end its line or steer the terminal.
pub fn printable(text: &str) -> String {
    // The others end a line, or reorder the text around them.
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// Such as "1 warning" or "2 warnings".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// One line on a terminal, rewritten as the work goes on. An empty text clears it.
pub fn progress(text: &str) {
    if std::io::stderr().is_terminal() {
        drop(write!(std::io::stderr(), "\r\x1b[K{}", &text[..text.floor_char_boundary(78)]));
    }
}
