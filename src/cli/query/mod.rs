//! `glslang -q`: the active uniforms, blocks, inputs and outputs of a program, as OpenGL would name them.
//!
//! ```text
//! Lights.all[1].color: offset 32, type 8b51, size 1, index 0, binding -1, stages 16, topLevelArrayStride 32
//! ```

mod gl_types;
mod paths;

use std::fmt::Write;

use nanoshade_ir::layout::{Layouts, Rules};
use nanoshade_ir::spv::{Decoration, ExecutionMode, StorageClass};
use nanoshade_ir::typed::{ExprKind, FunctionId, Module, Node, PlaceId, PlaceKind};
use nanoshade_ir::{Context, Operand, Packing, Program, Sort, Stage, StructId, Symbol, Variable};
use rustc_hash::{FxHashMap, FxHashSet};

use self::paths::{Part, Step, Walker};
use super::Result;
use crate::Compilation;

/// glslang's `--reflect-*` flags.
#[derive(Clone, Copy, Default)]
pub struct Query {
    pub is_wanted: bool,
    pub strict_array_suffix: bool,
    pub basic_array_suffix: bool,
    pub intermediate_io: bool,
    pub separate_buffers: bool,
    pub all_block_variables: bool,
    pub unwrap_io_blocks: bool,
}

/// The stages in the order of their bits in a mask.
const STAGES: [Stage; 14] = {
    use Stage::*;
    [
        Vertex,
        TessControl,
        TessEvaluation,
        Geometry,
        Fragment,
        Compute,
        RayGeneration,
        Intersection,
        AnyHit,
        ClosestHit,
        Miss,
        Callable,
        Task,
        Mesh,
    ]
};

const TITLES: [&str; 6] =
    ["Uniform", "Uniform block", "Buffer variable", "Buffer block", "Pipeline input", "Pipeline output"];
const UNIFORMS: usize = 0;
const BUFFER_VARIABLES: usize = 2;
const INPUTS: usize = 4;
const OUTPUTS: usize = 5;

#[derive(Clone, Default)]
struct Row {
    name: String,
    offset: Option<u32>,
    ty: u32,
    size: u32,
    /// That of the block that it is, or is in.
    index: Option<usize>,
    binding: Option<u32>,
    stages: u32,
    member_count: Option<u64>,
    array_stride: Option<u32>,
    top_level_stride: Option<u32>,
}

#[derive(Default)]
struct Table {
    rows: Vec<Row>,
    positions: FxHashMap<String, usize>,
}

impl Table {
    /// Adds a row, or merges it into the one of its name. Returns its position.
    fn add(&mut self, row: Row) -> usize {
        let position = *self.positions.entry(row.name.clone()).or_insert(self.rows.len());
        match self.rows.get_mut(position) {
            Some(known) => (known.size, known.stages) = (known.size.max(row.size), known.stages | row.stages),
            None => self.rows.push(row),
        }
        position
    }
}

/// The text for a program whose stages have been compiled as far as the typed tree.
pub fn print(stages: &[Compilation], query: Query) -> Result<String> {
    let mut tables: [Table; 6] = Default::default();
    let bit =
        |compilation: &Compilation| STAGES.iter().position(|&it| Some(it) == compilation.cx.options.stage);
    let mut stages: Vec<_> = stages.iter().collect();
    stages.order_by(|stage| bit(stage));
    let mut local_size = String::new();
    for (position, &compilation @ Compilation { cx, program, .. }) in stages.iter().enumerate() {
        let (Program::Typed(module), Some(bit)) = (program, bit(compilation)) else { continue };
        let (lists_inputs, lists_outputs) = match query.intermediate_io {
            true => (position == 0, position + 1 == stages.len()),
            false => (STAGES[bit] == Stage::Vertex, STAGES[bit] == Stage::Fragment),
        };
        let mut lister = Lister {
            cx,
            module,
            query,
            tables: &mut tables,
            stages: 1 << bit,
            layouts: Layouts::default(),
            budget: paths::MOST_PARTS,
        };
        for place in outermost_places(module) {
            match module.root_variable(place).map(|root| &module[root]) {
                Some(input) if input.class == StorageClass::Input && lists_inputs => {
                    lister.stage_variable(input, INPUTS)
                }
                Some(output) if output.class == StorageClass::Output && lists_outputs => {
                    lister.stage_variable(output, OUTPUTS)
                }
                Some(root) if root.class.is_resource() || root.class.is_laid_out() => {
                    lister.uniform(root, place)
                }
                _ => {}
            }
        }
        if lister.budget == 0 {
            return Err("-q: the uniforms have too many parts to list".into());
        }
        let sizes = module.entry_points.iter().filter_map(|entry| entry.modes.get(ExecutionMode::LocalSize));
        for (axis, size) in "XYZ".chars().zip(sizes.flatten()).filter(|_| STAGES[bit] == Stage::Compute) {
            if let Operand::Number(size @ 2..) = size {
                _ = writeln!(local_size, "Local size {axis}: {size}");
            }
        }
    }
    let mut text = String::new();
    for (title, table) in TITLES.iter().zip(&tables) {
        _ = writeln!(text, "{title} reflection:");
        table.rows.iter().for_each(|row| print_row(&mut text, row));
        text.push('\n');
    }
    Ok(if local_size.is_empty() { text } else { text + &local_size + "\n" })
}

fn print_row(text: &mut String, row: &Row) {
    let Row { name, ty, size, stages, .. } = row;
    let [offset, index, binding] =
        [row.offset, row.index.map(|index| index as u32), row.binding].map(|it| it.map_or(-1, i64::from));
    _ = write!(
        text,
        "{name}: offset {offset}, type {ty:x}, size {size}, index {index}, binding {binding}, stages {stages}"
    );
    let strides = [row.array_stride, row.top_level_stride].map(|stride| stride.map(u64::from));
    for (key, value) in
        [("numMembers", row.member_count), ("arrayStride", strides[0]), ("topLevelArrayStride", strides[1])]
    {
        _ = value.map(|value| write!(text, ", {key} {value}"));
    }
    text.push('\n');
}

/// The functions that the entry point reaches, in the order of their declarations.
pub fn reached_functions(module: &Module) -> Vec<FunctionId> {
    let mut pending: Vec<_> = module.initializers.iter().copied().map(Node::Expr).collect();
    let mut reached: FxHashSet<_> = module.entry_points.iter().map(|entry| entry.function).collect();
    pending
        .extend(module.entry_points.iter().filter_map(|entry| module[entry.function].body).map(Node::Stmt));
    while let Some(node) = pending.pop() {
        module.children(node, |child| pending.push(child));
        if let Node::Expr(id) = node
            && let ExprKind::Call { function, .. } | ExprKind::Function { function } = module[id].kind
            && reached.insert(function)
        {
            pending.extend(module[function].body.map(Node::Stmt));
        }
    }
    module.functions.iter().map(|(id, _)| id).filter(|id| reached.contains(id)).collect()
}

/// The places that code mentions, other than as the base of another.
fn outermost_places(module: &Module) -> Vec<PlaceId> {
    let bodies = reached_functions(module).into_iter().filter_map(|function| module[function].body);
    let roots = module.initializers.iter().copied().map(Node::Expr).chain(bodies.map(Node::Stmt));
    let mut places = Vec::new();
    for node in roots.flat_map(|root| module.walk(root)).filter(|node| matches!(node, Node::Expr(_))) {
        module.children(node, |child| {
            places.extend(if let Node::Place(place) = child { Some(place) } else { None })
        });
    }
    places
}

/// Adds what one stage uses to the tables.
struct Lister<'a> {
    cx: &'a Context,
    module: &'a Module,
    query: Query,
    tables: &'a mut [Table; 6],
    stages: u32,
    layouts: Layouts,
    budget: u32,
}

impl Lister<'_> {
    /// The whole of a variable. The members of a block go by its block name, or by their own if it is anonymous.
    fn root(&self, variable: &Variable) -> Part {
        let block = self.cx.types.innermost_block(variable.ty).map(|id| &self.cx.types[id]);
        let name = block.filter(|_| variable.name != Symbol::EMPTY).map_or(variable.name, |block| block.name);
        Part {
            name: self.cx.symbols[name].to_owned(),
            ty: if block.is_some() { self.cx.types.innermost(variable.ty) } else { variable.ty },
            rules: Rules::new(block.and_then(|block| block.packing).unwrap_or(Packing::Std430)),
            offset: block.map(|_| 0),
            top_level_stride: None,
        }
    }

    fn walk(&mut self, table: usize, template: Row, variable: &Variable, steps: &[Step]) {
        let root = self.root(variable);
        let mut walker = Walker {
            cx: self.cx,
            query: self.query,
            is_buffer: variable.class == StorageClass::StorageBuffer,
            layouts: &mut self.layouts,
            budget: &mut self.budget,
            found: &mut |row| {
                let Row { index, binding, stages, .. } = template;
                let mut row = Row {
                    index,
                    binding,
                    stages,
                    ty: if template.ty == 0 { row.ty } else { template.ty },
                    ..row
                };
                if table >= INPUTS {
                    (row.offset, row.array_stride, row.top_level_stride) = (Some(0), None, None);
                }
                self.tables[table].add(row);
            },
        };
        walker.follow(root, steps);
    }

    fn stage_variable(&mut self, variable: &Variable, table: usize) {
        let template = Row { offset: Some(0), index: Some(0), stages: self.stages, ..Row::default() };
        if self.query.unwrap_io_blocks {
            return self.walk(table, template, variable, &[]);
        }
        let size = self.cx.types.as_array(variable.ty).and(self.cx.part_count(variable.ty)).unwrap_or(1);
        let name = self.cx.symbols[variable.name].to_owned();
        self.tables[table].add(Row { name, ty: gl_types::number(self.cx, variable.ty), size, ..template });
    }

    fn uniform(&mut self, variable: &Variable, place: PlaceId) {
        let (cx, module) = (self.cx, self.module);
        let step = |place: PlaceId| match module[place].kind {
            PlaceKind::Member { field, .. } => Some(Step::Member(field.index)),
            PlaceKind::Index { base, index } if cx.types.as_array(module[base].ty).is_some() => {
                Some(Step::Element(module.as_integer(cx, index).map(|it| it as u32)))
            }
            _ => None,
        };
        let mut steps: Vec<_> = module.enclosing(place).filter_map(step).collect();
        steps.reverse();
        let mut template = Row { stages: self.stages, ..Row::default() };
        let Some(block) = self.cx.types.innermost_block(variable.ty) else {
            template.binding = variable.decorations.number(Decoration::Binding);
            if variable.class == StorageClass::AtomicCounter {
                template.ty = gl_types::ATOMIC_COUNTER;
            }
            return self.walk(UNIFORMS, template, variable, &steps);
        };
        let is_apart = self.query.separate_buffers && variable.class == StorageClass::StorageBuffer;
        let table = if is_apart { BUFFER_VARIABLES } else { UNIFORMS };
        let known = self.tables[table + 1].rows.len();
        template.index = Some(self.block(variable, block, table + 1));
        if self.query.all_block_variables && self.tables[table + 1].rows.len() > known {
            self.walk(table, Row { stages: 0, ..template.clone() }, variable, &[]);
        }
        let inside = steps.iter().position(|step| matches!(step, Step::Member(_))).unwrap_or(steps.len());
        // All that can be done with a whole buffer is to ask the length of its last member.
        let last = [Step::Member(cx.types[block].members.len().saturating_sub(1) as u32)];
        let is_whole_buffer = inside == steps.len() && variable.class == StorageClass::StorageBuffer;
        self.walk(table, template, variable, if is_whole_buffer { &last } else { &steps[inside..] });
    }

    /// Adds a block, or each of an array of them, and returns the index of the first.
    fn block(&mut self, variable: &Variable, id: StructId, table: usize) -> usize {
        let (cx, root) = (self.cx, self.root(variable));
        let placements = self.layouts.members(cx, id, root.rules).unwrap_or_default();
        // An array without a length counts as one element.
        let ends =
            placements.iter().map(|it| it.offset + it.layout.size.max(it.layout.array_stride.unwrap_or(0)));
        let skips_top = self.query.strict_array_suffix && variable.class == StorageClass::StorageBuffer;
        let counts = cx.types[id].members.iter().map(|member| {
            paths::count(cx, if skips_top { cx.types.innermost(member.ty) } else { member.ty })
        });
        let (size, member_count) = (ends.max().unwrap_or(0), Some(counts.fold(0, u64::saturating_add)));
        let (name, binding) =
            (&cx.symbols[cx.types[id].name], variable.decorations.number(Decoration::Binding));
        let length = cx.types.as_array(variable.ty).map(|_| paths::length(cx, variable.ty).max(1));
        let elements = length.unwrap_or(1).min(self.budget);
        self.budget -= elements;
        let positions = (0..elements).map(|element| {
            self.tables[table].add(Row {
                name: length.map_or(name.to_owned(), |_| format!("{name}[{element}]")),
                ty: u32::MAX,
                size,
                index: Some(self.tables[table].rows.len()),
                binding: binding.map(|first| first.saturating_add(element)),
                stages: self.stages,
                member_count,
                ..Row::default()
            })
        });
        positions.min().unwrap_or(0)
    }
}
