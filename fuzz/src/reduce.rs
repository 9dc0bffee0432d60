//! Shrinks a text for as long as it stays interesting.

use std::ops::Range;

/// The smallest text found that `is_interesting` still accepts, as it must `text`.
///
/// It deletes runs of lines, then what brackets enclose, then runs of tokens, until none of them helps.
pub fn reduce(mut text: String, mut is_interesting: impl FnMut(&str) -> bool) -> String {
    loop {
        let length = text.len();
        for candidates in [line_runs, bracketed, token_runs] {
            let (mut cuts, mut next) = (candidates(&text), 0);
            while let Some(cut) = cuts.get(next) {
                let smaller = without(&text, cut);
                if smaller.len() < text.len() && is_interesting(&smaller) {
                    text = smaller;
                    cuts = candidates(&text);
                } else {
                    next += 1;
                }
            }
        }
        if text.len() == length {
            return text;
        }
    }
}

/// Two ranges to delete, in order. The second may be empty.
type Cut = [Range<usize>; 2];

fn without(text: &str, [first, second]: &Cut) -> String {
    [&text[..first.start], &text[first.end..second.start], &text[second.end..]].concat()
}

fn whole(range: Range<usize>) -> Cut {
    [range.clone(), range.end..range.end]
}

/// Halves of the text first, then quarters, down to single lines.
fn line_runs(text: &str) -> Vec<Cut> {
    let mut starts: Vec<_> = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    starts.push(text.len());
    let last = starts.len() - 1;
    let sizes = (0..=last.ilog2()).rev().map(|power| 1 << power);
    let runs =
        sizes.flat_map(|size| (0..last).step_by(size).map(move |first| (first, last.min(first + size))));
    runs.map(|(first, end)| whole(starts[first]..starts[end])).collect()
}

/// For each pair of brackets, outermost first: all of it with the start of its line, its contents, and its ends.
fn bracketed(text: &str) -> Vec<Cut> {
    let (mut open, mut cuts) = (Vec::new(), Vec::new());
    for (end, bracket) in text.match_indices(['(', '[', '{', ')', ']', '}']) {
        if "([{".contains(bracket) {
            open.push(end);
        } else if let Some(start) = open.pop() {
            let line = text[..start].rfind('\n').map_or(0, |at| at + 1);
            let head = if bracket == "}" { line } else { text[..start].trim_end_matches(is_word).len() };
            cuts.extend([[head..start + 1, end..end + 1], whole(start + 1..end), whole(head..end + 1)]);
        }
    }
    cuts.reverse();
    cuts
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Up to four tokens with the blanks after them. Line breaks stay.
fn token_runs(text: &str) -> Vec<Cut> {
    let starts_token = |&(at, character): &(usize, char)| {
        character != ' ' && !(is_word(character) && text[..at].ends_with(is_word))
    };
    let starts: Vec<_> =
        text.char_indices().filter(starts_token).map(|(at, _)| at).chain([text.len()]).collect();
    let runs = (1..=4).rev().flat_map(|size| starts.windows(size + 1).map(move |run| run[0]..run[size]));
    runs.filter(|run| !text[run.clone()].contains('\n')).map(whole).collect()
}
