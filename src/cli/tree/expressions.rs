//! Expressions, places and constants.

use nanoshade_ir::spv::Decoration;
use nanoshade_ir::typed::{Expr, ExprId, ExprKind, Node, PlaceId, PlaceKind, Swizzle};
use nanoshade_ir::{Const, ConstKind, Op, Scalar, Span, Type, TypeKind};
use rustc_hash::FxHashSet;

use super::types::{Precision, Qualifiers, constructor_name, scalar_name};
use super::{Item, Printer, line, words};

/// How many scalars of a constant that is all zeros are spelled out.
const MAX_ZEROS: usize = 1 << 12;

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

    pub fn place(&self, id: PlaceId, span: Span) -> Item {
        let (module, place) = (self.module, |id| Item::Place(id, span));
        let (text, children) = match module[id].kind {
            PlaceKind::Variable { variable } => return self.variable(variable, span),
            PlaceKind::Copy { value } => return super::expr(value),
            PlaceKind::This => ("'@this'".into(), Vec::new()),
            PlaceKind::Member { base, field } => {
                let is_unnamed = match module[base].kind {
                    PlaceKind::Variable { variable } => {
                        matches!(&self.cx.symbols[module[variable].name], "" | "@this")
                    }
                    kind => matches!(kind, PlaceKind::This),
                };
                let name = &self.cx.symbols[self.cx.types[field.owner].members[field.index as usize].name];
                let index = index_item(field.index, if is_unnamed { "uint" } else { "int" }, span);
                (format!("{name}: direct index for structure"), vec![place(base), index])
            }
            PlaceKind::Pointee { pointer } => return super::expr(pointer),
            PlaceKind::Index { base, index } => {
                let is_known =
                    module.as_const(index).is_some_and(|index| !self.cx.constants.is_specializable(index));
                (
                    if is_known { "direct index" } else { "indirect index" }.into(),
                    vec![place(base), super::expr(index)],
                )
            }
            PlaceKind::Components { base, components } => {
                ("vector swizzle".into(), vec![place(base), components_item(components, span)])
            }
            PlaceKind::Elements { base, columns, rows } => (
                "matrix swizzle".into(),
                vec![place(base), components_item(columns, span), components_item(rows, span)],
            ),
            PlaceKind::Bits { base, offset, width } => {
                (format!("{width} bits from {offset}"), vec![place(base)])
            }
            PlaceKind::Texel { image, coordinate } => {
                ("imageLoad".into(), vec![super::expr(image), super::expr(coordinate)])
            }
        };
        line(
            span,
            format!("{text} ({})", self.qualified(module[id].ty, &self.place_qualifiers(id))),
            children,
        )
    }

    fn place_qualifiers(&self, id: PlaceId) -> Qualifiers {
        let temporary =
            Qualifiers { storage: "temp", precision: self.place_precision(id), ..Qualifiers::default() };
        match self.module[id].kind {
            PlaceKind::Variable { variable } => self.variable_qualifiers(variable),
            PlaceKind::Member { base, field } => {
                // A member has the storage of its block, even if that is an element of an array.
                let root = self.module.root_variable(base).map(|root| self.variable_qualifiers(root).storage);
                let outer = Qualifiers { storage: root.unwrap_or("buffer"), ..self.place_qualifiers(base) };
                self.member_qualifiers(field, &outer)
            }
            PlaceKind::Index { base, .. }
                if self.module[base].ty.scalar().is_none() || self.module[base].ty.is_matrix() =>
            {
                Qualifiers { storage: "temp", ..self.place_qualifiers(base) }
            }
            PlaceKind::Index { base, index } if self.module.as_const(index).is_none() => {
                let mut qualifiers = Qualifiers { storage: "temp", ..self.place_qualifiers(base) };
                qualifiers.decorations.remove(Decoration::Smooth);
                qualifiers
            }
            _ => temporary,
        }
    }

    pub fn constant(&self, value: Const, span: Span) -> Item {
        let constants = &self.cx.constants;
        let ty = self.value_type(
            "specialization-constant const",
            constants.ty(value),
            self.declared_precision(&Default::default()),
        );
        let title = match constants.kind(value) {
            ConstKind::Specialization { name, .. } => format!("'{}' ({ty})", &self.cx.symbols[name]),
            // Its operands may be shared, or make a chain of any length, so it shows as its default.
            ConstKind::Operation { op, .. } => {
                format!("{} ({ty})", words::operator(op).map_or(op.name(), |it| it.0))
            }
            _ => "Constant:".into(),
        };
        let mut scalars = Vec::new();
        self.scalars(value, &mut scalars);
        line(span, title, scalars.into_iter().map(|text| line(span, text, Vec::new())).collect())
    }

    fn scalars(&self, value: Const, lines: &mut Vec<String>) {
        let constants = &self.cx.constants;
        match (constants.kind(value), constants.ty(value).scalar()) {
            (ConstKind::Scalar(bits), Some(scalar)) => lines.push(scalar_text(scalar, bits)),
            (ConstKind::Composite(parts), _) => parts.iter().for_each(|&part| self.scalars(part, lines)),
            (ConstKind::Specialization { default, .. } | ConstKind::Operation { default, .. }, _) => {
                self.scalars(default, lines)
            }
            (ConstKind::Literal(number), _) => lines.push(scalar_text(Scalar::I32, number.into())),
            (ConstKind::String(text), _) => lines.push(format!("{:?}", &self.cx.symbols[text])),
            _ => self.zeros(constants.ty(value), lines),
        }
    }

    fn zeros(&self, ty: Type, lines: &mut Vec<String>) {
        lines.extend(ty.scalar().filter(|_| ty.is_scalar()).map(|scalar| scalar_text(scalar, 0)));
        for part in (0..self.cx.part_count(ty).unwrap_or(0)).filter_map(|index| self.cx.types.part(ty, index))
        {
            if lines.len() >= MAX_ZEROS {
                return;
            }
            self.zeros(part, lines);
        }
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
}

fn index_item(index: u32, ty: &str, span: Span) -> Item {
    line(span, "Constant:", vec![line(span, format!("{index} (const {ty})"), Vec::new())])
}

fn components_item(components: Swizzle, span: Span) -> Item {
    line(span, "Sequence", components.iter().map(|&index| index_item(index.into(), "int", span)).collect())
}

fn scalar_text(scalar: Scalar, bits: u64) -> String {
    let name = scalar_name(scalar);
    match scalar {
        Scalar::Bool => format!("{} (const {name})", bits != 0),
        _ if scalar.is_signed() => format!("{} (const {name})", scalar.sign_extend(bits)),
        _ if scalar.is_integer() => format!("{bits} (const {name})"),
        _ => match scalar.to_f64(bits) {
            value if value.is_nan() => "1.#IND".into(),
            value if value.is_infinite() => format!("{:+}.#INF", value.signum()),
            value if value == 0.0 || (1e-5..=1e12).contains(&value.abs()) => format!("{value:.6}"),
            value => {
                let text = format!("{value:.13e}");
                let (digits, exponent) = text.split_once('e').unwrap_or_default();
                format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
            }
        },
    }
}
