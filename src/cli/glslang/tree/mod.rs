//! `glslang -i`: the typed tree in glslang's layout and vocabulary.
//!
//! ```text
//! 0:9      move second child to first child ( temp highp float)
//! 0:9        'x' ( temp highp float)
//! 0:9        Constant:
//! 0:9          1.000000
//! ```
//!
//! glslang's tree keeps some things that ours has resolved, such as which builtin was called and whether a body has
//! braces. A node's span is the token that it was made for, which gives those back.

mod constants;
mod expressions;
mod header;
mod places;
mod precision;
mod qualifiers;
mod statements;
mod types;
mod words;

use std::fmt::Write;

use nanoshade_ir::spv::{ExecutionMode, StorageClass};
use nanoshade_ir::typed::{ExprId, FunctionId, Mode, Module, PlaceId, StmtId, VariableId};
use nanoshade_ir::{Context, Operand, Program, Scalar, Sort, Span, Type};
use rustc_hash::FxHashMap;

use self::precision::Precision;
use crate::Compilation;

/// Lines of a longer chain of operators are not indented further.
const MAX_DEPTH: usize = 256;

/// Something that has yet to be printed.
enum Item {
    Stmt(StmtId),
    /// With the precision that it takes if it has none of its own.
    Expr(ExprId, Precision),
    /// With where it is used.
    Place(PlaceId, Span),
    /// A line, and what is indented under it.
    Line(Span, String, Vec<Item>),
}

fn line(span: Span, text: impl Into<String>, children: Vec<Item>) -> Item {
    Item::Line(span, text.into(), children)
}

fn expr(id: ExprId) -> Item {
    Item::Expr(id, Precision::None)
}

struct Printer<'a> {
    cx: &'a Context,
    module: &'a Module,
    is_linked: bool,
    modes: FxHashMap<VariableId, Mode>,
    /// The value of each temporary, until it has been printed.
    temps: Vec<Option<ExprId>>,
    precisions: Vec<Precision>,
}

/// The tree of one file or, if it `is_linked`, of a whole stage without the functions that nothing calls.
pub fn print(Compilation { cx, program, .. }: &Compilation, is_linked: bool) -> String {
    let Program::Typed(module) = program else { return "ERROR: node is still EOpNull!\n".into() };
    let parameters = module.functions.values().flat_map(|function| &function.parameters);
    let modes = parameters.map(|parameter| (parameter.variable, parameter.mode)).collect();
    let mut printer = Printer { cx, module, is_linked, modes, temps: Vec::new(), precisions: Vec::new() };
    printer.find_precisions();
    let root =
        if cx.diagnostics.error_count() == 0 { "0:? Sequence\n" } else { "ERROR: node is still EOpNull!\n" };
    let mut text = header::print(cx, module) + root;
    let mut pending: Vec<_> = printer.top_level().into_iter().rev().map(|item| (item, 1)).collect();
    while let Some((item, depth)) = pending.pop() {
        let (items, depth) = match item {
            Item::Stmt(id) => (printer.stmt(id), depth),
            Item::Expr(id, precision) => (printer.expr(id, precision).into_iter().collect(), depth),
            Item::Place(id, span) => (vec![printer.place(id, span)], depth),
            Item::Line(span, line, children) => {
                let place = cx.sources.locate(span).map_or("? ".into(), |at| at.line.to_string());
                _ = writeln!(text, "0:{place}{:1$}{line}", "", 2 * depth.min(MAX_DEPTH));
                (children, depth + 1)
            }
        };
        pending.extend(items.into_iter().rev().map(|item| (item, depth)));
    }
    text
}

impl<'a> Printer<'a> {
    /// The token at `span`, which may be in the body of a macro.
    fn token(&self, mut span: Span) -> &'a str {
        while let Some((_, in_body)) = self.cx.sources.expansion(span) {
            span = in_body;
        }
        self.cx.sources.text(span).and_then(|(file, bytes)| file.text.get(bytes)).unwrap_or_default()
    }

    fn top_level(&self) -> Vec<Item> {
        let (module, mut items) = (self.module, Vec::new());
        for (id, global) in module.globals.iter().map(|&id| (id, &module[id])) {
            if let Some(value) = global.initializer.filter(|_| global.class == StorageClass::Private) {
                items.push((global.span, self.initialization(id, self.constant(value, global.span))));
            }
        }
        for &id in &module.initializers {
            items.push((module[id].span, line(module[id].span, "Sequence", vec![expr(id)])));
        }
        let functions = match self.is_linked && !module.entry_points.is_empty() {
            true => super::listings::reached_functions(module),
            false => module.functions.iter().map(|(id, _)| id).collect(),
        };
        items.extend(functions.into_iter().filter_map(|id| self.function(id)));
        items.order_by(|&(span, _)| self.cx.sources.position(span));

        let is_listed = |&&id: &&VariableId| {
            self.cx.options.is_hlsl() || !self.cx.symbols[module[id].name].starts_with("gl_")
        };
        let variables = module.globals.iter().filter(is_listed).map(|&id| self.variable(id, Span::NONE));
        let objects = self.workgroup_size().into_iter().chain(variables);
        items
            .into_iter()
            .map(|(_, item)| item)
            .chain([line(Span::NONE, "Linker Objects", objects.collect())])
            .collect()
    }

    /// The builtin constant, if the source has declared a size.
    fn workgroup_size(&self) -> Option<Item> {
        let modes = &self.module.entry_points.first().filter(|_| !self.cx.options.is_hlsl())?.modes;
        let size = modes
            .get(ExecutionMode::LocalSize)
            .filter(|size| size.iter().any(|&it| it != Operand::Number(1)))?;
        let is_fixed = size.iter().all(|dimension| matches!(dimension, Operand::Number(_)));
        let storage = if is_fixed { "const" } else { "specialization-constant const" };
        let ty = self.value_type(
            storage,
            Type::vector(Scalar::U32, 3),
            self.declared_precision(&Default::default()),
        );
        let dimension =
            |&it| line(Span::NONE, format!("{} (const uint)", header::number(self.cx, it)), Vec::new());
        Some(line(
            Span::NONE,
            format!("'gl_WorkGroupSize' ({ty} WorkGroupSize)"),
            size.iter().map(dimension).collect(),
        ))
    }

    /// A definition, with where it stands.
    fn function(&self, id: FunctionId) -> Option<(Span, Item)> {
        let (function, module) = (&self.module[id], self.module);
        let (body, span) = (function.body?, function.span);
        let parameters = function.parameters.iter().map(|parameter| self.variable(parameter.variable, span));
        let mut children = vec![line(span, "Function Parameters: ", parameters.collect())];
        children.extend(self.sequence(module[body].span, self.statements(body)));
        // The wrapper of an HLSL entry point has no place of its own, and follows the function that it calls.
        let is_wrapper = self.cx.options.is_hlsl() && module.entry_points.iter().any(|it| it.function == id);
        let wrapped = module.functions.values().find(|other| is_wrapper && other.span == span);
        let position = module[wrapped.and_then(|it| it.body).unwrap_or(body)].span;
        Some((position, line(span, format!("Function Definition: {}", self.signature(id)), children)))
    }

    fn initialization(&self, variable: VariableId, value: Item) -> Item {
        let (declared, span) = (&self.module[variable], self.module[variable].span);
        let ty = self.value_type("temp", declared.ty, self.declared_precision(&declared.decorations));
        let children = vec![self.variable(variable, span), value];
        line(span, "Sequence", vec![line(span, format!("move second child to first child ({ty})"), children)])
    }

    fn variable(&self, id: VariableId, span: Span) -> Item {
        let is_anonymous = |&id: &VariableId| self.cx.symbols[self.module[id].name].is_empty();
        let mut anonymous = self.module.globals.iter().filter(|id| is_anonymous(id));
        let position = is_anonymous(&id).then(|| anonymous.position(|&other| other == id)).flatten();
        let name =
            position.map_or(self.cx.symbols[self.module[id].name].to_owned(), |it| format!("anon@{it}"));
        line(span, format!("'{name}' ({})", self.variable_type(id)), Vec::new())
    }
}
