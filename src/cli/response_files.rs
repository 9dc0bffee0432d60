//! `@FILE`, which stands for the arguments in that file.

use std::io::ErrorKind;

use super::Result;

/// How deeply one response file may name another.
const DEPTH: usize = 16;

/// An argument that names no file is left as it is, since a shader's name may start with `@`.
pub fn expand(args: Vec<String>) -> Result<Vec<String>> {
    expand_within(args, DEPTH)
}

fn expand_within(args: Vec<String>, depth: usize) -> Result<Vec<String>> {
    let mut expanded = Vec::with_capacity(args.len());
    for arg in args {
        match arg.strip_prefix('@').map(std::fs::read) {
            Some(Ok(_)) if depth == 0 => {
                return Err(format!("{arg}: response files nest deeper than {DEPTH}"));
            }
            Some(Ok(bytes)) => {
                let words =
                    split(&crate::decode(&bytes)).ok_or_else(|| format!("{arg}: a quote is not closed"))?;
                expanded.extend(expand_within(words, depth - 1)?);
            }
            Some(Err(error)) if error.kind() != ErrorKind::NotFound => {
                return Err(format!("cannot read {}: {error}", &arg[1..]));
            }
            _ => expanded.push(arg),
        }
    }
    Ok(expanded)
}

/// Splits as a shell does, except that a backslash escapes only a quote or a space: Windows's paths need no quoting.
fn split(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('#', None) if word.is_none() => _ = letters.find(|&next| next == '\n'),
            (_, None) if letter.is_whitespace() => words.extend(word.take()),
            ('"' | '\'', None) => (quote, word) = (Some(letter), Some(word.unwrap_or_default())),
            _ if quote == Some(letter) => quote = None,
            ('\\', None | Some('"')) => {
                let escaped =
                    letters.next_if(|&next| next == '"' || (quote.is_none() && "' ".contains(next)));
                word.get_or_insert_default().push(escaped.unwrap_or(letter));
            }
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

#[test]
fn quotes_group_and_backslashes_stay() {
    let text = "-o \"a b.spv\" # why\r\n-I c:\\new\\x -DS=\\\"#\\\" '' 'it'\\''s' d\\ e";
    assert_eq!(split(text).unwrap(), ["-o", "a b.spv", "-I", r"c:\new\x", "-DS=\"#\"", "", "it's", "d e"]);
    assert_eq!(split("'a"), None);
}
