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

mod expressions;
mod header;
mod types;
mod words;

use std::fmt::Write;

use nanoshade_ir::spv::{ExecutionMode, StorageClass};
use nanoshade_ir::typed::{
    ExprId, ExprKind, FunctionId, Mode, Module, Node, PlaceId, StmtId, StmtKind, VariableId,
};
use nanoshade_ir::{Context, Operand, Program, Scalar, Sort, Span, Type};
use rustc_hash::FxHashMap;

use self::types::Precision;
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
            true => super::query::reached_functions(module),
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

    /// The statements that print something: `id`, or those in it if it is a block.
    fn statements(&self, id: StmtId) -> Vec<Item> {
        let all = match self.module[id].kind {
            StmtKind::Block { body } | StmtKind::Case { body, .. } => &self.module[body],
            _ => std::slice::from_ref(&id),
        };
        let is_silent = |id: StmtId| match self.module[id].kind {
            StmtKind::Do { expr } => matches!(self.module[expr].kind, ExprKind::Declare { value: None, .. }),
            StmtKind::Block { body } => body.is_empty(),
            _ => false,
        };
        all.iter().copied().filter(|&id| !is_silent(id)).map(Item::Stmt).collect()
    }

    fn sequence(&self, span: Span, items: Vec<Item>) -> Option<Item> {
        (!items.is_empty()).then(|| line(span, "Sequence", items))
    }

    /// The body of an `if` or a loop after its `title`, or else the line for `none`. Only braces make it a sequence.
    fn body(&self, id: StmtId, title: &str, none: &str) -> Vec<Item> {
        let (span, mut items) = (self.module[id].span, self.statements(id));
        if self.token(span) == "{" || items.len() > 1 {
            items = self.sequence(span, items).into_iter().collect();
        }
        items.insert(0, line(span, if items.is_empty() { none } else { title }, Vec::new()));
        items
    }

    fn stmt(&self, id: StmtId) -> Vec<Item> {
        let span = self.module[id].span;
        let label = |text: &str| line(span, text, Vec::new());
        let repeat = |title: &str, condition: Option<ExprId>, body, step: Option<ExprId>| {
            let mut parts = condition
                .map_or(vec![label("No loop condition")], |it| vec![label("Loop Condition"), expr(it)]);
            parts.extend(self.body(body, "Loop Body", "No loop body"));
            parts.extend(step.into_iter().flat_map(|step| [label("Loop Terminal Expression"), expr(step)]));
            line(span, title, parts)
        };
        vec![match self.module[id].kind {
            StmtKind::Do { expr: value }
                if let (ExprKind::Sequence { steps }, Type::VOID) =
                    (self.module[value].kind, self.module[value].ty)
                    && self.cx.options.is_hlsl() =>
            {
                return self.module[steps].iter().copied().map(expr).collect();
            }
            StmtKind::Do { expr: value } => expr(value),
            StmtKind::Block { .. } => return self.sequence(span, self.statements(id)).into_iter().collect(),
            StmtKind::If { condition, then, otherwise, hint } => {
                let mut parts = vec![label("Condition"), expr(condition)];
                parts.extend(self.body(then, "true case", "true case is null"));
                let otherwise = otherwise.map(|otherwise| self.body(otherwise, "false case", ""));
                parts.extend(otherwise.filter(|items| items.len() > 1).into_iter().flatten());
                let hint =
                    hint.and_then(|hint| hint.name()).map_or(String::new(), |name| format!(": {name}"));
                line(span, format!("Test condition and select ( temp void){hint}"), parts)
            }
            StmtKind::Loop { condition, step, body, .. } => {
                let repeated = repeat("Loop with condition tested first", condition, body, step);
                // A `for` that declares something is in a block already.
                let is_bare = self.token(span) == "for" && !self.ends_block(id);
                if is_bare { line(span, "Sequence", vec![repeated]) } else { repeated }
            }
            StmtKind::DoWhile { body, condition, .. } => {
                repeat("Loop with condition not tested first", Some(condition), body, None)
            }
            StmtKind::Switch { selector, cases, .. } => {
                let cases = self.sequence(span, self.module[cases].iter().copied().map(Item::Stmt).collect());
                let body = line(span, "body", cases.into_iter().collect());
                return vec![label("switch"), line(span, "condition", vec![expr(selector)]), body];
            }
            StmtKind::Case { value, .. } => {
                let labelled = |value| line(span, "case:  with expression", vec![self.constant(value, span)]);
                let first = value.map_or(label("default: "), labelled);
                return [first].into_iter().chain(self.sequence(Span::NONE, self.statements(id))).collect();
            }
            StmtKind::Break => label("Branch: Break"),
            StmtKind::Continue => label("Branch: Continue"),
            StmtKind::Return { value: None } => label("Branch: Return"),
            StmtKind::Return { value: Some(value) } => {
                line(span, "Branch: Return with expression", vec![expr(value)])
            }
        }]
    }

    /// Whether the statement after `id` in the arena is a block that was made for the same token.
    fn ends_block(&self, id: StmtId) -> bool {
        let next = self.module.stmts.values().nth(id.into_raw().into_u32() as usize + 1);
        next.is_some_and(|next| {
            next.span == self.module[id].span && matches!(next.kind, StmtKind::Block { .. })
        })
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

    /// Gives each expression the highest precision of its operands.
    fn find_precisions(&mut self) {
        let module = self.module;
        self.temps = vec![None; module.temp_count as usize];
        self.precisions = vec![Precision::None; module.exprs.len()];
        for node in module.roots().flat_map(|root| module.walk_bottom_up(root)) {
            let Node::Expr(id) = node else { continue };
            let mut precision = Precision::None;
            match module[id].kind {
                ExprKind::Let { temp, value } => self.temps[temp.0 as usize] = Some(value),
                ExprKind::Temp { temp } if let Some(value) = self.temps[temp.0 as usize] => {
                    precision = self.precision(value);
                }
                ExprKind::Call { function, .. } => {
                    precision = self.declared_precision(&module[function].decorations)
                }
                ExprKind::Load { place }
                | ExprKind::Assign { place, .. }
                | ExprKind::Update { place, .. } => {
                    precision = self.place_precision(place);
                }
                _ => module.children(node, |child| {
                    precision = precision.max(match child {
                        Node::Expr(operand) if module[operand].ty != Type::BOOL => self.precision(operand),
                        Node::Place(place) => self.place_precision(place),
                        _ => Precision::None,
                    })
                }),
            }
            self.precisions[id.into_raw().into_u32() as usize] = precision;
        }
    }

    fn precision(&self, id: ExprId) -> Precision {
        self.precisions[id.into_raw().into_u32() as usize]
    }

    fn place_precision(&self, place: PlaceId) -> Precision {
        let innermost = self.module.decorations_of(self.cx, place).next();
        innermost.map_or(Precision::None, |decorations| self.declared_precision(decorations))
    }
}
