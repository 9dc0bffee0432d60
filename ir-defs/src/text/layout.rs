//! Lays a [`Tree`] out as lines.

use super::tree::{Kind, Node, NodeId, SIGILS, Tree, is_delimiter};

const WIDTH: usize = 110;

/// Deeper nodes are written in parentheses, so that a long chain does not take quadratic space.
const MAX_INDENT: usize = 80;

pub(super) fn render(tree: &Tree) -> String {
    let mut out = String::new();
    let mut previous_lines = 0;
    for &item in tree.top_level() {
        let mut text = String::new();
        write_lines(tree, item, 0, &mut text);
        let lines = text.lines().count();
        if previous_lines > 1 || (previous_lines > 0 && lines > 1) {
            out.push('\n');
        }
        out += &text;
        previous_lines = lines;
    }
    out
}

/// Writes the head with as many items as fit beside it, and the other items below.
fn write_lines(tree: &Tree, id: NodeId, indent: usize, out: &mut String) {
    let node = &tree[id];
    let mut line = " ".repeat(indent);
    let mut below = &node.items[..];
    if node.kind != Kind::Headed || indent >= MAX_INDENT {
        write_inline(tree, vec![Piece::Node(id)], None, &mut line);
        below = &[];
    } else {
        write_head(&node.head, &mut line);
        write_inline(tree, notes(node, true).rev().collect(), None, &mut line);
        while let [item, rest @ ..] = below
            && write_inline(tree, vec![Piece::Node(*item), Piece::Text(' ')], Some(WIDTH), &mut line)
        {
            below = rest;
        }
        write_inline(tree, notes(node, false).rev().collect(), None, &mut line);
    }
    *out += &line;
    out.push('\n');
    for &item in below {
        write_lines(tree, item, indent + 2, out);
    }
}

enum Piece {
    Text(char),
    Node(NodeId),
}

/// The type, which follows the head, or the other notes, which come last.
fn notes(node: &Node, is_type: bool) -> impl DoubleEndedIterator<Item = Piece> {
    let wanted = node.notes.iter().filter(move |&&(sigil, _)| (sigil == ':') == is_type);
    wanted.flat_map(|&(sigil, note)| [Piece::Text(' '), Piece::Text(sigil), Piece::Node(note)])
}

/// Writes a stack of pieces. Given a `width`, writes nothing and returns false unless they fit on the line.
fn write_inline(tree: &Tree, mut pending: Vec<Piece>, width: Option<usize>, line: &mut String) -> bool {
    let start = line.len();
    while let Some(piece) = pending.pop() {
        let mut starts_line = false;
        match piece {
            Piece::Text(character) => line.push(character),
            Piece::Node(id) => {
                starts_line = tree[id].starts_line;
                if starts_line && line.len() > MAX_INDENT + 1 {
                    *line += &format!("\n{:MAX_INDENT$}", "");
                }
                open(&tree[id], &mut pending, line);
            }
        }
        if width.is_some_and(|width| starts_line || line.len() > width) {
            line.truncate(start);
            return false;
        }
    }
    true
}

/// Writes the start of a node, and stacks the rest of it.
fn open(node: &Node, pending: &mut Vec<Piece>, line: &mut String) {
    let items = node.items.iter().flat_map(|&item| [Piece::Text(' '), Piece::Node(item)]);
    match node.kind {
        Kind::Absent => line.push('_'),
        Kind::Headed if node.items.is_empty() && node.notes.is_empty() => write_head(&node.head, line),
        Kind::Headed => {
            line.push('(');
            write_head(&node.head, line);
            pending.extend(
                notes(node, true).chain(items).chain(notes(node, false)).chain([Piece::Text(')')]).rev(),
            );
        }
        Kind::Brackets => {
            line.push('[');
            pending.push(Piece::Text(']'));
            pending.extend(items.rev().take((2 * node.items.len()).saturating_sub(1)));
        }
    }
}

fn write_head(head: &str, line: &mut String) {
    if !(head.is_empty() || head == "_" || head.starts_with(SIGILS) || head.contains(is_delimiter)) {
        return line.push_str(head);
    }
    line.push('"');
    for character in head.chars() {
        match character {
            '\n' => line.push_str("\\n"),
            '\r' => line.push_str("\\r"),
            '"' | '\\' => line.extend(['\\', character]),
            _ => line.push(character),
        }
    }
    line.push('"');
}
