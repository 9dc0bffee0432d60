//! Diffs of IR that see through renumbering. One new instruction renames every later value.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::ChangeTag;
use similar::algorithms::{Capture, Replace, myers};

/// How many unchanged lines to show around a change.
const CONTEXT: usize = 3;

/// Past this, the diff is longer than it need be.
const PATIENCE: Duration = Duration::from_secs(2);

/// The lines in which two texts of IR differ, with a few around them. Those that differ only in how values and
/// blocks are numbered count as the same, and are shown as they are in `after`.
pub fn diff(before: &str, after: &str) -> String {
    let (lines, mut out, mut was_shown) = (marked_lines(before, after), String::new(), false);
    for (index, (mark, line)) in lines.iter().enumerate() {
        let near = &lines[index.saturating_sub(CONTEXT)..lines.len().min(index + CONTEXT + 1)];
        let is_shown = near.iter().any(|&(mark, _)| mark != ' ');
        if is_shown {
            out += &format!("{}{mark}{line}\n", if was_shown { "" } else { "@@\n" });
        }
        was_shown = is_shown;
    }
    out
}

/// Every line of both texts, with `-`, `+` or a space.
pub(super) fn marked_lines<'a>(before: &'a str, after: &'a str) -> Vec<(char, &'a str)> {
    let [old, new] = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let [old_shapes, new_shapes] =
        [&old, &new].map(|lines| lines.iter().map(|line| shape(line)).collect::<Vec<_>>());
    // `TextDiff` would bring in every algorithm, and a megabyte of code.
    let (mut steps, deadline) = (Replace::new(Capture::new()), Some(Instant::now() + PATIENCE));
    let Ok(()) =
        myers::diff_deadline(&mut steps, &old_shapes, 0..old.len(), &new_shapes, 0..new.len(), deadline);
    let steps = steps.into_inner().into_ops();
    let (mut lines, mut renamed) = (Vec::new(), FxHashMap::default());
    for change in steps.iter().flat_map(|step| step.iter_changes(&old, &new)) {
        let before = change.old_index().map_or("", |index| old[index]);
        let after = change.new_index().map_or("", |index| new[index]);
        if before.starts_with("function") {
            renamed.clear();
        }
        let mut pairs = numbered(before).zip(numbered(after));
        match change.tag() {
            ChangeTag::Delete => lines.push(('-', before)),
            ChangeTag::Insert => lines.push(('+', after)),
            _ if pairs.all(|(old, new)| *renamed.entry(old).or_insert(new) == new) => {
                lines.push((' ', after))
            }
            _ => lines.extend([('-', before), ('+', after)]),
        }
    }
    lines
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive([' ', '(', ')', '[', ']'])
}

fn is_local(word: &str) -> bool {
    word.starts_with(['%', '^'])
}

fn numbered(line: &str) -> impl Iterator<Item = &str> {
    words(line).filter(|word| is_local(word)).map(|word| word.trim_end_matches([' ', '(', ')', '[', ']']))
}

/// A line without the numbers of its values and blocks.
fn shape(line: &str) -> String {
    let is_kept =
        |word: &str, character: char| !(is_local(word) && (character.is_ascii_digit() || character == '#'));
    words(line).flat_map(|word| word.chars().filter(move |&it| is_kept(word, it))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn renumbering_is_no_change_but_swapping_operands_is() {
        let before = "%1 Load $a\n%2 Load $b\n%3 ISub %1 %2\nreturn %3\n";
        let after = "%1 Undef\n%2 Load $a\n%3 Load $b\n%4 ISub %3 %2\nreturn %4\n";
        assert_eq!(
            super::diff(before, after),
            "@@\n+%1 Undef\n %2 Load $a\n %3 Load $b\n-%3 ISub %1 %2\n+%4 ISub %3 %2\n return %4\n"
        );
    }
}
