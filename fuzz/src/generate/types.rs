//! Types, their names and their constants.

use nanoshade::ir::Scalar::{self, Bool, F32, I16, I32, I64, U16, U32, U64};

use super::Generator;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Ty {
    /// A scalar if the size is 1.
    Vector(Scalar, usize),
    /// Floats, by how many vectors there are and their size.
    Matrix(usize, usize),
    Array(Box<Ty>, usize),
    Struct(usize),
}

pub(super) const BOOL: Ty = Ty::Vector(Bool, 1);
pub(super) const INT: Ty = Ty::Vector(I32, 1);
pub(super) const UINT: Ty = Ty::Vector(U32, 1);

/// Each scalar with its name in both languages, and the prefix of its vectors in GLSL.
const NAMES: [(Scalar, &str, &str); 8] = [
    (Bool, "bool", "b"),
    (I16, "int16_t", "i16"),
    (U16, "uint16_t", "u16"),
    (I32, "int", "i"),
    (U32, "uint", "u"),
    (I64, "int64_t", "i64"),
    (U64, "uint64_t", "u64"),
    (F32, "float", ""),
];

impl Generator<'_> {
    pub(super) fn any_scalar(&mut self) -> Scalar {
        self.choices.pick(&[I32, U32, F32, Bool, I32, U32, F32, I16, U16, I64, U64])
    }

    pub(super) fn any_type(&mut self) -> Ty {
        match self.choices.below(8) {
            0..3 => Ty::Vector(self.any_scalar(), 1),
            5 => Ty::Matrix(2 + self.choices.below(3), 2 + self.choices.below(3)),
            6.. if let Some(ty) = self.choices.try_pick(&self.aggregates) => ty,
            _ => Ty::Vector(self.any_scalar(), 2 + self.choices.below(3)),
        }
    }

    /// Declares some arrays and structs, and returns the last struct.
    pub(super) fn aggregates(&mut self) -> Ty {
        for index in 0..1 + self.choices.below(2) {
            if self.choices.one_in(2) {
                let array = Ty::Array(Box::new(self.any_type()), 1 + self.choices.below(3));
                self.aggregates.push(array);
            }
            let members: Vec<_> = (0..1 + self.choices.below(4)).map(|_| self.any_type()).collect();
            let declare = |(index, ty)| format!("{}; ", self.declaration(ty, &format!("m{index}")));
            let list: String = members.iter().enumerate().map(declare).collect();
            self.line(format!("struct S{index} {{ {list}}};"));
            self.structs.push(members);
            self.aggregates.push(Ty::Struct(index));
        }
        Ty::Struct(self.structs.len() - 1)
    }

    /// The types of the vectors, elements or members.
    pub(super) fn parts(&self, ty: &Ty) -> Vec<Ty> {
        match *ty {
            Ty::Vector(..) => Vec::new(),
            Ty::Matrix(count, size) => vec![Ty::Vector(F32, size); count],
            Ty::Array(ref element, length) => vec![(**element).clone(); length],
            Ty::Struct(index) => self.structs[index].clone(),
        }
    }

    pub(super) fn type_name(&self, ty: &Ty) -> String {
        match *ty {
            Ty::Vector(scalar, size) => {
                let &(_, name, prefix) = NAMES.iter().find(|row| row.0 == scalar).expect("a listed scalar");
                let vector = self.spell(format!("{prefix}vec{size}"), format!("{name}{size}"));
                if size == 1 { name.into() } else { vector }
            }
            Ty::Matrix(count, size) => format!("{}{count}x{size}", self.spell("mat", "float")),
            Ty::Array(ref element, _) => self.type_name(element),
            Ty::Struct(index) => format!("S{index}"),
        }
    }

    pub(super) fn declaration(&self, ty: &Ty, name: &str) -> String {
        match ty {
            Ty::Array(element, length) => self.declaration(element, &format!("{name}[{length}]")),
            _ => format!("{} {name}", self.type_name(ty)),
        }
    }

    /// `value` converted, or repeated, to make a scalar or a vector.
    pub(super) fn cast(&self, ty: &Ty, value: &str) -> String {
        let name = self.type_name(ty);
        self.spell(format!("{name}({value})"), format!("(({name})({value}))"))
    }

    pub(super) fn construct(&self, ty: &Ty, parts: &[String]) -> String {
        format!("{}({})", self.type_name(ty), parts.join(", "))
    }

    /// A list in braces, with what `leaf` gives for each scalar, vector and matrix.
    pub(super) fn initializer(&mut self, ty: &Ty, leaf: fn(&mut Self, &Ty) -> String) -> String {
        if let Ty::Vector(..) | Ty::Matrix(..) = ty {
            return leaf(self, ty);
        }
        let parts: Vec<_> = self.parts(ty).iter().map(|part| self.initializer(part, leaf)).collect();
        format!("{{ {} }}", parts.join(", "))
    }

    /// A scalar, a vector or a matrix.
    pub(super) fn constant(&mut self, ty: &Ty) -> String {
        let Ty::Vector(scalar, _) = *ty else {
            let vectors: Vec<_> = self.parts(ty).iter().map(|part| self.constant(part)).collect();
            return self.construct(ty, &vectors);
        };
        let literal = match scalar {
            Bool => self.choices.pick(&["false", "true"]).into(),
            F32 => format!("{:?}f", self.choices.pick(&[0.0, 1.0, -1.0, 2.0, 0.5, -0.25, 3.0, 8.0, -17.0])),
            _ => self
                .choices
                .pick(&[0, 1, 2, -1, 3, 4, 7, 16, -5, 31, 255, 40_000, i32::MAX, -i32::MAX])
                .to_string(),
        };
        // An HLSL literal has no type of its own.
        if *ty == INT {
            self.spell(format!("({literal})"), self.cast(ty, &literal))
        } else {
            self.cast(ty, &literal)
        }
    }
}
