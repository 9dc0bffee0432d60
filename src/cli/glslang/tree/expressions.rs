//! Expressions.

use nanoshade_ir::typed::{Expr, ExprId, ExprKind, Node};
use nanoshade_ir::{Const, Op, Span, Type, TypeKind};
use rustc_hash::FxHashSet;

use super::constants::{components_item, index_item};
use super::precision::Precision;
use super::types::{constructor_name, scalar_name};
use super::{Item, Printer, line, words};

impl Printer<'_> {
    /// `inherited` is the precision of the expression around it.
    pub fn expr(&mut self, id: ExprId, inherited: Precision) -> Option<Item> {
        let (module, Expr { kind, ty, span, .. }) = (self.module, self.module[id]);
        let (token, own) = (self.token(span), self.precision(id));
        let precision = if own == Precision::None { inherited } else { own };
        let operand = |id| Item::Expr(id, precision);
        let (text, children): (String, Vec<Item>) = match kind {
            ExprKind::Error if is_name(token) => (format!("'{token}'"), Vec::new()),
            ExprKind::Error => ("ERROR: bad expression".into(), Vec::new()),
            ExprKind::Const { value } => return Some(self.constant(value, span)),
            ExprKind::Load { place } | ExprKind::Address { place } | ExprKind::CopyOut { place } => {
                return Some(Item::Place(place, span));
            }
            ExprKind::Let { .. } | ExprKind::Declare { value: None, .. } => return None,
            ExprKind::Declare { variable, value: Some(value) } => {
                let precision = self.declared_precision(&module[variable].decorations);
                return Some(self.initialization(variable, Item::Expr(value, precision)));
            }
            ExprKind::Temp { temp } => match self.temps[temp.0 as usize].take() {
                Some(value) => return Some(operand(value)),
                None => (format!("'@temp{}'", temp.0), Vec::new()),
            },
            ExprKind::Function { function } => {
                (format!("'{}'", &self.cx.symbols[module[function].name]), Vec::new())
            }
            ExprKind::Call { function, arguments } => {
                let arguments = module[arguments].iter().map(|&argument| super::expr(argument)).collect();
                return Some(line(span, format!("Function Call: {}", self.signature(function)), arguments));
            }
            ExprKind::Assign { place, value } | ExprKind::Initialize { place, value } => {
                ("move second child to first child".into(), vec![Item::Place(place, span), operand(value)])
            }
            ExprKind::Update { place, postfix, .. } if token == "++" || token == "--" => {
                let (when, what) =
                    (if postfix { "Post" } else { "Pre" }, if token == "++" { "In" } else { "De" });
                (format!("{when}-{what}crement"), vec![Item::Place(place, span)])
            }
            ExprKind::Update { op, place, value, .. } => {
                let (name, mut operands) = self.operator(op, &[value], span, precision);
                operands.insert(0, Item::Place(place, span));
                (format!("{} second child into first child", name.1), operands)
            }
            ExprKind::Equal { left, right, negated } => (
                ["Compare Equal", "Compare Not Equal"][usize::from(negated)].into(),
                vec![operand(left), operand(right)],
            ),
            ExprKind::And { left, right } => {
                ("logical-and".into(), vec![super::expr(left), super::expr(right)])
            }
            ExprKind::Or { left, right } => {
                ("logical-or".into(), vec![super::expr(left), super::expr(right)])
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let parts = [("Condition", condition), ("true case", then), ("false case", otherwise)];
                let parts = parts
                    .into_iter()
                    .flat_map(|(title, part)| [line(span, title, Vec::new()), operand(part)]);
                ("Test condition and select".into(), parts.collect())
            }
            ExprKind::Swizzle { base, .. } if module[base].ty.is_scalar() => {
                (self.construction(ty), vec![operand(base)])
            }
            ExprKind::Swizzle { base, components } => {
                ("vector swizzle".into(), vec![operand(base), components_item(components, span)])
            }
            ExprKind::Sequence { steps } => {
                let is_shown = |id: &ExprId| !matches!(module[*id].kind, ExprKind::Let { .. });
                match module[steps].iter().copied().filter(is_shown).collect::<Vec<_>>()[..] {
                    [] => return None,
                    [only] => return Some(operand(only)),
                    // A builtin with `out` parameters.
                    _ if is_name(token) && !self.cx.options.is_hlsl() => {
                        let text = format!(
                            "{} ({})",
                            words::builtin(token),
                            self.value_type("global", ty, precision)
                        );
                        return Some(line(span, text, self.arguments(id, precision)));
                    }
                    ref shown if ty == Type::VOID && token != "," => {
                        return Some(line(span, "Sequence", shown.iter().copied().map(operand).collect()));
                    }
                    ref shown => ("Comma".into(), shown.iter().copied().map(operand).collect()),
                }
            }
            ExprKind::Op { op, operands } => return Some(self.op(id, op, &module[operands], precision)),
        };
        Some(line(span, format!("{text} ({})", self.value_type("temp", ty, precision)), children))
    }

    fn op(&mut self, id: ExprId, op: Op, operands: &[ExprId], precision: Precision) -> Item {
        let (module, Expr { ty, span, .. }) = (self.module, self.module[id]);
        let (token, operand) = (self.token(span), |&id: &ExprId| Item::Expr(id, precision));
        let mut storage = "temp";
        let (text, children) = match (op, operands) {
            (_, []) if let Some((name, _)) = words::operator(op) => return line(span, name, Vec::new()),
            _ if let Some(from) = self.converted(id, op, operands) => {
                let [source, target] =
                    [module[from].ty, ty].map(|ty| ty.scalar().map_or(String::new(), scalar_name));
                (format!("Convert {source} to {target}"), vec![operand(&from)])
            }
            (Op::CompositeExtract, &[base, index])
                if let Some(index) = module.as_const(index).and_then(Const::as_literal) =>
            {
                let owner = self.cx.types.as_struct(module[base].ty).map(|owner| &self.cx.types[owner]);
                let member = owner.map(|owner| &self.cx.symbols[owner.members[index as usize].name]);
                let text = member
                    .map_or("direct index".into(), |name| format!("{name}: direct index for structure"));
                (text, vec![operand(&base), index_item(index, "int", span)])
            }
            (Op::CompositeConstruct, _) if ty.is_matrix() => {
                (self.construction(ty), self.arguments(id, precision))
            }
            (Op::CompositeConstruct | Op::SampledImage, _) => {
                (self.construction(ty), operands.iter().map(operand).collect())
            }
            (Op::All | Op::Any, &[comparison]) if !is_name(token) && module[comparison].span == span => {
                let name = if op == Op::All { "Compare Equal" } else { "Compare Not Equal" };
                (name.into(), self.arguments(comparison, precision))
            }
            _ if token == "^^" => ("logical-xor".into(), operands.iter().map(operand).collect()),
            _ if op == Op::ArrayLength => {
                ("array length".into(), operands.iter().take(1).map(operand).collect())
            }
            _ if is_name(token) => {
                storage = if self.cx.options.is_hlsl() { "temp" } else { "global" };
                (words::builtin(token), self.arguments(id, precision))
            }
            _ => {
                let (name, operands) = self.operator(op, operands, span, precision);
                (name.0.to_owned(), operands)
            }
        };
        line(span, format!("{text} ({})", self.value_type(storage, ty, precision)), children)
    }

    /// What an op converts, if it is a conversion between scalar types and no call of a builtin.
    fn converted(&self, id: ExprId, op: Op, operands: &[ExprId]) -> Option<ExprId> {
        let (&first, Expr { ty, span, .. }) = (operands.first()?, self.module[id]);
        let ((from, from_shape), (to, shape)) = (self.module[first].ty.as_numeric()?, ty.as_numeric()?);
        let is_own_constant =
            |&it: &ExprId| self.module[it].span == span && self.module.as_const(it).is_some();
        let is_conversion = match op {
            Op::Bitcast => from.is_integer() && to.is_integer(),
            Op::Select | Op::INotEqual | Op::FUnordNotEqual => {
                operands[1..].iter().all(is_own_constant) && !matches!(self.token(span), "!=" | "notEqual")
            }
            _ => op.name().contains("Convert"),
        };
        (is_conversion && from != to && from_shape == shape).then_some(first)
    }

    /// The names of an operator, and its operands with the scalars that it has spread out as they were.
    fn operator(
        &self,
        op: Op,
        operands: &[ExprId],
        span: Span,
        precision: Precision,
    ) -> ((&'static str, &'static str), Vec<Item>) {
        let scalars: Vec<_> = operands.iter().map(|&id| self.unspread(id, span, precision)).collect();
        let is_scaling = matches!(op, Op::FMul | Op::IMul) && scalars.iter().any(Option::is_some);
        let name = words::operator(if is_scaling { Op::VectorTimesScalar } else { op });
        let items = scalars
            .into_iter()
            .zip(operands)
            .map(|(scalar, &id)| scalar.unwrap_or(Item::Expr(id, precision)));
        let mut items: Vec<_> = items.collect();
        // Scaling takes its scalar last, wherever the source has it.
        if let (Op::VectorTimesScalar | Op::MatrixTimesScalar, &[left, right]) = (op, operands)
            && [right, left]
                .map(|id| self.cx.sources.outermost(self.module[id].span).start)
                .is_sorted_by(|a, b| a < b)
        {
            items.reverse();
        }
        (name.unwrap_or((op.name(), op.name())), items)
    }

    /// The scalar that the node at `span` has made the vector or the matrix `id` of.
    fn unspread(&self, id: ExprId, span: Span, precision: Precision) -> Option<Item> {
        let expr = Some(self.module[id]).filter(|expr| expr.span == span && !expr.ty.is_scalar())?;
        match expr.kind {
            ExprKind::Swizzle { base, .. } if self.module[base].ty.is_scalar() => {
                Some(Item::Expr(base, precision))
            }
            ExprKind::Const { value } => {
                let first = |&whole: &Const| self.cx.constants.parts(whole).first().copied();
                std::iter::successors(first(&value), first).last().map(|scalar| self.constant(scalar, span))
            }
            _ => None,
        }
    }

    /// The arguments of the call that `id` was made for: the outermost nodes in it that have tokens of their own.
    fn arguments(&mut self, id: ExprId, precision: Precision) -> Vec<Item> {
        let (module, span) = (self.module, self.module[id].span);
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![Node::Expr(id)]);
        while let Some(node) = pending.pop() {
            let start = pending.len();
            match node {
                Node::Expr(inner) if !seen.insert(inner) => {}
                Node::Expr(inner) if let ExprKind::Temp { temp } = module[inner].kind => {
                    pending.extend(self.temps[temp.0 as usize].take().map(Node::Expr));
                }
                Node::Expr(inner) if let Some(scalar) = self.unspread(inner, span, precision) => {
                    found.push(scalar)
                }
                Node::Expr(inner) => match module[inner].kind {
                    ExprKind::Let { .. } => {}
                    ExprKind::Op { op, operands } if module[inner].span == span => {
                        match self.converted(inner, op, &module[operands]) {
                            Some(_) => found.push(Item::Expr(inner, precision)),
                            None => module.children(node, |child| pending.push(child)),
                        }
                    }
                    _ if module[inner].span == span => module.children(node, |child| pending.push(child)),
                    _ => found.push(Item::Expr(inner, precision)),
                },
                Node::Place(place) => found.push(Item::Place(place, span)),
                Node::Stmt(_) => {}
            }
            pending[start..].reverse();
        }
        found
    }

    fn construction(&self, ty: Type) -> String {
        match self.cx.types.kind(self.cx.types.innermost(ty)) {
            TypeKind::Numeric { scalar, shape } => format!("Construct {}", constructor_name(scalar, shape)),
            TypeKind::SampledImage { .. } => "Construct combined texture-sampler".into(),
            TypeKind::Parametric { .. } => "Construct cooperative matrix KHR".into(),
            _ => "Construct structure".into(),
        }
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
}
