//! IAM's patterns: `*`, `?`, policy variables, and `${*}`, `${?}` and `${$}` for the plain characters.

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Plain(char),
    One,
    Many,
    Variable,
}

fn tokens(mut pattern: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    while let Some(first) = pattern.chars().next() {
        let variable = pattern.strip_prefix("${").and_then(|rest| rest.split_once('}'));
        tokens.push(match (variable, first) {
            (Some(("*", _)), _) => Token::Plain('*'),
            (Some(("?", _)), _) => Token::Plain('?'),
            (Some(("$", _)), _) => Token::Plain('$'),
            (Some(_), _) => Token::Variable,
            (None, '*') => Token::Many,
            (None, '?') => Token::One,
            (None, plain) => Token::Plain(plain),
        });
        pattern = variable.map_or(&pattern[first.len_utf8()..], |(_, rest)| rest);
    }
    tokens
}

/// A pattern that matches only this text.
pub(super) fn literal(text: &str) -> String {
    text.chars().map(|c| if matches!(c, '*' | '?' | '$') { format!("${{{c}}}") } else { c.to_string() }).collect()
}

pub(super) fn has_variable(pattern: &str) -> bool {
    tokens(pattern).contains(&Token::Variable)
}

/// A variable matches any text. The time is at most the product of the two lengths, whatever the pattern.
pub fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (tokens(pattern), Vec::from_iter(text.chars()));
    // Where the last wildcard ended in the pattern, and where it has reached in the text.
    let (mut position, mut last_wildcard) = ((0, 0), None);
    loop {
        position = match (pattern.get(position.0), text.get(position.1)) {
            (None, None) => return true,
            (Some(Token::Many | Token::Variable), _) => *last_wildcard.insert((position.0 + 1, position.1)),
            (Some(Token::One), Some(_)) => (position.0 + 1, position.1 + 1),
            (Some(Token::Plain(wanted)), Some(found)) if wanted == found => (position.0 + 1, position.1 + 1),
            _ => match last_wildcard.filter(|(_, reached)| *reached < text.len()) {
                Some((end, reached)) => *last_wildcard.insert((end, reached + 1)),
                None => return false,
            },
        };
    }
}

/// A text that matches the pattern, with `filler` for each part that may be anything.
pub(super) fn example(pattern: &str, filler: &str) -> String {
    let text = |token| match token {
        Token::Plain(plain) => plain.to_string(),
        Token::One => "0".to_owned(),
        Token::Many | Token::Variable => filler.to_owned(),
    };
    tokens(pattern).into_iter().map(text).collect()
}
