//! Finds the rows of one stage.

use nanoshade_ir::layout::{Layouts, Rules};
use nanoshade_ir::spv::{Decoration, StorageClass};
use nanoshade_ir::typed::{Module, Node, PlaceId, PlaceKind};
use nanoshade_ir::{Context, Packing, StructId, Symbol, Variable};

use super::paths::{Part, Step, Walker};
use super::{BUFFER_VARIABLES, INPUTS, OUTPUTS, Query, Row, Table, UNIFORMS, gl_types, paths};
use crate::cli::Result;
use crate::cli::glslang::listings::reached_functions;

/// Which stage variables to list.
pub(super) struct Sides {
    pub inputs: bool,
    pub outputs: bool,
}

/// Adds what a stage uses to the tables. `stages` is its bit.
pub(super) fn list(
    cx: &Context,
    module: &Module,
    query: Query,
    tables: &mut [Table; 6],
    stages: u32,
    listed: Sides,
) -> Result {
    let mut lister =
        Lister { cx, module, query, tables, stages, layouts: Layouts::default(), budget: paths::MOST_PARTS };
    for place in outermost_places(module) {
        match module.root_variable(place).map(|root| &module[root]) {
            Some(input) if input.class == StorageClass::Input && listed.inputs => {
                lister.stage_variable(input, INPUTS)
            }
            Some(output) if output.class == StorageClass::Output && listed.outputs => {
                lister.stage_variable(output, OUTPUTS)
            }
            Some(root) if root.class.is_resource() || root.class.is_laid_out() => lister.uniform(root, place),
            _ => {}
        }
    }
    if lister.budget == 0 {
        return Err("-q: the uniforms have too many parts to list".into());
    }
    Ok(())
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
