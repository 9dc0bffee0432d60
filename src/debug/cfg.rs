//! Control-flow graphs, with their blocks named and spelled as in a dump.

use nanoshade_ir::Program;
use nanoshade_ir::ssa::{BlockId, Event, Function};
use rustc_hash::FxHashMap;

pub struct Graph<'a> {
    /// The function's first line.
    pub heading: &'a str,
    /// In owner order.
    pub blocks: Vec<Block<'a>>,
}

pub struct Block<'a> {
    /// The number in its name.
    pub number: u32,
    /// The position of its first line in the program's text.
    pub first_line: usize,
    pub lines: Vec<&'a str>,
    pub successors: Vec<u32>,
    pub merge: Option<u32>,
    /// Where to draw it: below its predecessors, with the arms of a construct side by side.
    pub row: usize,
    pub column: usize,
}

/// The graph of each function in `text`, which with `header` makes a dump of SSA.
pub fn graphs<'a>(header: &str, text: &'a str) -> Vec<Graph<'a>> {
    // Both a reader and a writer number blocks by first mention.
    let Ok(Program::Ssa(module)) = crate::parse_dump(&[header, text].concat()).map(|dump| dump.program)
    else {
        return Vec::new();
    };
    let lines: Vec<_> = text.lines().enumerate().collect();
    let items = lines.chunk_by(|_, (_, next)| next.starts_with(' '));
    let functions = items.filter(|item| item[0].1.starts_with("function"));
    functions.zip(module.reachable_functions()).map(|(lines, id)| graph(&module[id], lines)).collect()
}

fn graph<'a>(function: &Function, lines: &[(usize, &'a str)]) -> Graph<'a> {
    let number = |block: BlockId| block.as_u32() + 1;
    let starts_block = |line: &str| line.trim_start().starts_with('^');
    let mut texts = lines.chunk_by(|_, (_, next)| !starts_block(next)).filter(|text| starts_block(text[0].1));
    let (mut blocks, mut rows) = (Vec::new(), FxHashMap::default());
    // The column of the region that is being walked, those of the enclosing ones, and the last in use.
    let (mut column, mut outer, mut widest) = (0, Vec::new(), 0);
    for event in function.events() {
        match event {
            Event::Enter(_) => outer.push((column, std::mem::replace(&mut widest, column))),
            Event::NextRegion(owner) if function[owner].terminator.successors().count() == 1 => {}
            Event::NextRegion(_) => (column, widest) = (widest + 1, widest + 1),
            Event::Leave(_) => {
                outer.pop().into_iter().for_each(|it| (column, widest) = (it.0, widest.max(it.1)))
            }
            Event::Block(id) => {
                let terminator = &function[id].terminator;
                let above =
                    blocks.iter().rfind(|block: &&Block| block.column == column).map_or(0, |it| it.row + 1);
                let row = above.max(rows.get(&id).copied().unwrap_or(0));
                for next in terminator.successors().chain(terminator.merge()) {
                    rows.insert(next, rows.get(&next).map_or(row + 1, |&known| known.max(row + 1)));
                }
                let text = texts.next().unwrap_or_default();
                blocks.push(Block {
                    number: number(id),
                    first_line: text.first().map_or(0, |line| line.0),
                    lines: text.iter().map(|line| line.1.trim_start()).collect(),
                    successors: terminator.successors().map(number).collect(),
                    merge: terminator.merge().map(number),
                    row,
                    column,
                });
            }
        }
    }
    Graph { heading: lines[0].1, blocks }
}

/// The control flow of a dump of SSA, in Graphviz's DOT. A dotted edge leads from a construct to its merge block.
pub fn dot(dump: &str) -> String {
    let escape = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"");
    let mut out = String::from("digraph {\n  node [shape=box fontname=monospace]\n");
    for (index, Graph { heading, blocks }) in graphs("", dump).iter().enumerate() {
        out += &format!("  subgraph cluster_{index} {{\n    label=\"{}\"\n", escape(heading));
        for Block { number, lines, successors, merge, .. } in blocks {
            let label: String = lines.iter().map(|line| escape(line) + "\\l").collect();
            out += &format!("    f{index}_{number} [label=\"{label}\"]\n");
            let edges = successors
                .iter()
                .map(|next| (next, ""))
                .chain(merge.iter().map(|it| (it, " [style=dotted]")));
            out.extend(
                edges.map(|(next, style)| format!("    f{index}_{number} -> f{index}_{next}{style}\n")),
            );
        }
        out += "  }\n";
    }
    out + "}\n"
}
