//! `glslang -q`: the active uniforms, blocks, inputs and outputs of a program, as OpenGL would name them.
//!
//! ```text
//! Lights.all[1].color: offset 32, type 8b51, size 1, index 0, binding -1, stages 16, topLevelArrayStride 32
//! ```

mod gl_types;
mod lister;
mod paths;

use std::fmt::Write;

use nanoshade_ir::spv::ExecutionMode;
use nanoshade_ir::{Operand, Program, Sort, Stage};
use rustc_hash::FxHashMap;

use self::lister::Sides;
use crate::Compilation;
use crate::cli::Result;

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
        let listed = match query.intermediate_io {
            true => Sides { inputs: position == 0, outputs: position + 1 == stages.len() },
            false => Sides { inputs: STAGES[bit] == Stage::Vertex, outputs: STAGES[bit] == Stage::Fragment },
        };
        lister::list(cx, module, query, &mut tables, 1 << bit, listed)?;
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
