//! Expressions. `depth` bounds how deeply operators nest.

use nanoshade::ir::Scalar::{self, Bool, F32, I32, U32};

use super::Generator;
use super::types::{BOOL, INT, Ty};

/// Each comparison as an operator, and as GLSL's function on vectors.
const COMPARISONS: [(&str, &str); 6] = [
    ("<", "lessThan"),
    (">", "greaterThan"),
    ("<=", "lessThanEqual"),
    (">=", "greaterThanEqual"),
    ("==", "equal"),
    ("!=", "notEqual"),
];

impl Generator<'_> {
    /// A value that may be stored: its floats are small, with few bits.
    pub(super) fn storable(&mut self, ty: &Ty, depth: usize) -> String {
        match ty {
            Ty::Vector(F32, _) if depth == 0 || !self.choices.one_in(2) => self.atom(ty, depth),
            Ty::Vector(F32, _) => format!("floor(clamp({}, -64.0f, 64.0f))", self.expr(ty, depth)),
            _ => self.expr(ty, depth),
        }
    }

    fn atom(&mut self, ty: &Ty, depth: usize) -> String {
        let is_numeric = matches!(ty, Ty::Vector(..) | Ty::Matrix(..));
        let variable = if is_numeric && self.choices.below(4) == 0 { None } else { self.readable(ty, depth) };
        variable.unwrap_or_else(|| self.constant(ty))
    }

    pub(super) fn expr(&mut self, ty: &Ty, depth: usize) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.atom(ty, 0) };
        match (self.choices.below(12), ty) {
            (0 | 1, _) => self.atom(ty, depth),
            (2, Ty::Vector(..) | Ty::Matrix(..)) => {
                let condition = self.expr(&BOOL, inner);
                format!("({condition} ? {} : {})", self.expr(ty, inner), self.expr(ty, inner))
            }
            (3, _) if let Some(call) = self.pure_call(ty, inner) => call,
            (4, &Ty::Matrix(count, size)) => {
                format!("transpose({})", self.expr(&Ty::Matrix(size, count), inner))
            }
            (_, Ty::Matrix(..)) => {
                let vectors: Vec<_> = self.parts(ty).iter().map(|part| self.storable(part, inner)).collect();
                self.construct(ty, &vectors)
            }
            (4, &Ty::Vector(scalar, size)) => {
                let from = self.any_scalar();
                let value = self.expr(&Ty::Vector(from, size), inner);
                self.convert(&value, from, scalar, size)
            }
            (5, &Ty::Vector(scalar, size @ 2..)) => {
                let first = 1 + self.choices.below(size - 1);
                let parts = [first, size - first].map(|size| self.expr(&Ty::Vector(scalar, size), inner));
                self.construct(ty, &parts)
            }
            (5, &INT) if let Some(spare) = self.spare.take() => match self.choices.below(4) {
                0 => format!("({spare}++)"),
                1 => format!("(--{spare})"),
                _ => format!("({spare} {} {})", self.choices.pick(&["=", "+=", "^="]), self.expr(ty, inner)),
            },
            (6, &Ty::Vector(scalar @ (I32 | U32 | F32), size)) => {
                let [a, b] = [(); 2].map(|()| self.expr(&Ty::Vector(scalar, size), inner));
                let condition = self.expr(&Ty::Vector(Bool, size), inner);
                self.spell(format!("mix({a}, {b}, {condition})"), format!("select({condition}, {b}, {a})"))
            }
            (_, &Ty::Vector(Bool, size)) => self.boolean(size, inner),
            (_, &Ty::Vector(F32, size)) => self.float(size, inner),
            (_, &Ty::Vector(scalar, size)) => self.integer(scalar, size, inner),
            _ => self.atom(ty, depth),
        }
    }

    fn pure_call(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let fitting = self.functions.iter().filter(|it| it.is_pure && it.result.as_ref() == Some(ty));
        let function = self.choices.try_pick(&fitting.cloned().collect::<Vec<_>>())?;
        let arguments: Vec<_> = function.parameters.iter().map(|(_, ty)| self.storable(ty, depth)).collect();
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    /// A negative float has no unsigned value, and a large integer no exact float.
    pub(super) fn convert(&self, value: &str, from: Scalar, to: Scalar, size: usize) -> String {
        let through = || self.cast(&Ty::Vector(I32, size), value);
        let value = match (from, to) {
            (F32, _) if to.is_integer() => through(),
            (_, F32) if from.is_integer() => format!("{} & 63", through()),
            _ => value.into(),
        };
        self.cast(&Ty::Vector(to, size), &value)
    }

    fn integer(&mut self, scalar: Scalar, size: usize, depth: usize) -> String {
        let ty = &Ty::Vector(scalar, size);
        let a = self.expr(ty, depth);
        let operator =
            self.choices.pick(&["+", "-", "*", "&", "|", "^", "+", "<<", ">>", "/", "%", "~", "min", "max"]);
        if operator == "~" {
            return format!("({}{a})", self.choices.pick(&["~", "-"]));
        }
        let b = self.expr(ty, depth);
        let number = |number: u32| self.cast(ty, &number.to_string());
        let divisor = format!("(({b} & {}) + {})", number(15), number(1));
        match operator {
            "<<" | ">>" => format!("({a} {operator} ({b} & {}))", number(scalar.bits() - 1)),
            "/" => format!("({a} / {divisor})"),
            "%" => format!("(({a} & {}) % {divisor})", number(0x7fff)),
            "min" | "max" => format!("{operator}({a}, {b})"),
            _ => format!("({a} {operator} {b})"),
        }
    }

    fn float(&mut self, size: usize, depth: usize) -> String {
        let (ty, inner) = (&Ty::Vector(F32, size), 2 + self.choices.below(3));
        match self.choices.below(8) {
            0 | 1 => {
                format!(
                    "({} {} {})",
                    self.expr(ty, depth),
                    self.choices.pick(&["+", "-"]),
                    self.expr(ty, depth)
                )
            }
            2 => {
                format!(
                    "({}({}))",
                    self.choices.pick(&["-", "abs", "floor", "ceil", "trunc"]),
                    self.expr(ty, depth)
                )
            }
            3 => format!(
                "{}({}, {})",
                self.choices.pick(&["min", "max", "step"]),
                self.expr(ty, depth),
                self.expr(ty, depth)
            ),
            4 => {
                let factor = Ty::Vector(F32, self.choices.pick(&[size, 1]));
                format!("({} * {})", self.storable(ty, depth), self.storable(&factor, depth))
            }
            _ if size == 1 => {
                let [a, b] = [(); 2].map(|()| self.storable(&Ty::Vector(F32, inner), depth));
                format!("dot({a}, {b})")
            }
            5 => self.product(Ty::Matrix(inner, size), Ty::Vector(F32, inner), depth),
            6 => self.product(Ty::Vector(F32, inner), Ty::Matrix(size, inner), depth),
            _ => self.product(Ty::Matrix(inner, size), Ty::Matrix(2, inner), depth) + "[1]",
        }
    }

    /// HLSL's rows are GLSL's columns, so the factors change places.
    fn product(&mut self, left: Ty, right: Ty, depth: usize) -> String {
        let (left, right) = (self.storable(&left, depth), self.storable(&right, depth));
        self.spell(format!("({left} * {right})"), format!("mul({right}, {left})"))
    }

    fn boolean(&mut self, size: usize, depth: usize) -> String {
        let ty = &Ty::Vector(Bool, size);
        match (self.choices.below(8), size) {
            (3, _) => {
                format!("{}({})", if size == 1 { "!" } else { self.spell("not", "!") }, self.expr(ty, depth))
            }
            (4 | 5, 1) => {
                format!(
                    "({} {} {})",
                    self.expr(ty, depth),
                    self.choices.pick(&["&&", "||", "!="]),
                    self.expr(ty, depth)
                )
            }
            (6, 1) => {
                let vector = Ty::Vector(Bool, 2 + self.choices.below(3));
                format!("{}({})", self.choices.pick(&["any", "all"]), self.expr(&vector, depth))
            }
            (7, 1) => {
                let ty = self.any_type();
                let [a, b] = [(); 2].map(|()| self.atom(&ty, 0));
                self.spell(format!("({a} == {b})"), self.all_equal(&ty, &a, &b))
            }
            _ => {
                let scalar = Some(self.any_scalar()).filter(|&it| it != Bool).unwrap_or(I32);
                let [a, b] = [(); 2].map(|()| self.expr(&Ty::Vector(scalar, size), depth));
                let (operator, function) = self.choices.pick(&COMPARISONS);
                if size == 1 || self.is_hlsl {
                    format!("({a} {operator} {b})")
                } else {
                    format!("{function}({a}, {b})")
                }
            }
        }
    }

    /// What GLSL's `==` means, in HLSL.
    fn all_equal(&self, ty: &Ty, a: &str, b: &str) -> String {
        if let Ty::Vector(..) | Ty::Matrix(..) = ty {
            return format!("all({a} == {b})");
        }
        let compare = |(index, part)| {
            let step = if let Ty::Struct(_) = ty { format!(".m{index}") } else { format!("[{index}]") };
            self.all_equal(part, &format!("{a}{step}"), &format!("{b}{step}"))
        };
        format!("({})", self.parts(ty).iter().enumerate().map(compare).collect::<Vec<_>>().join(" && "))
    }
}
