//! Constructors (5.4).

use nanoshade_ir::typed::{ExprId, Steps};
use nanoshade_ir::{Image, Op, Scalar, Shape, Type, TypeKind};

use crate::check::Arguments;
use crate::glsl::{Checker, features};

impl Checker<'_> {
    pub fn construct(&mut self, ty: Type, arguments: &[ExprId]) -> ExprId {
        let types = self.types_of(arguments);
        let kinds = &self.b.cx.types;
        let is_address = |ty: Type| ty == Type::of(Scalar::U64) || ty == Type::vector(Scalar::U32, 2);
        let is_reference = |ty| self.is_reference(ty);
        let result = match (kinds.kind(ty), &types[..]) {
            (TypeKind::Error, _) => return self.b.error(),
            (_, []) => None,
            (_, &[from])
                if (is_reference(ty) || is_address(ty)) && is_reference(from)
                    || is_reference(ty) && is_address(from) =>
            {
                Some(self.b.convert(arguments[0], ty))
            }
            (_, &[from]) if kinds.as_image(ty).or(kinds.as_image(from)).is_some() => {
                self.convert_handle(arguments[0], ty)
            }
            (TypeKind::Numeric { shape, .. }, _) if types.iter().all(|ty| ty.shape().is_some()) => {
                self.numeric(ty, shape, arguments)
            }
            (TypeKind::Numeric { .. }, _) => self.vector_of_components(ty, arguments),
            (TypeKind::Parametric { .. }, _) => self.construct_parametric(ty, arguments),
            (TypeKind::Array { element, length, .. }, _) => {
                self.require(&features::ARRAY_VALUES, "an array constructor");
                let element = if self.completes(types[0], element) { types[0] } else { element };
                let length = length.unwrap_or(self.b.cx.constants.u32(types.len() as u32));
                let ty = self.b.cx.types.array(element, Some(length));
                self.aggregate(ty, arguments)
            }
            (TypeKind::Struct { .. }, _) => self.aggregate(ty, arguments),
            (TypeKind::SampledImage { image } | TypeKind::Image { image }, &[texture, sampler]) => {
                let fits = kinds.kind(texture) == TypeKind::Image { image: Image { depth: false, ..image } }
                    && matches!(kinds.kind(sampler), TypeKind::Sampler { .. });
                fits.then(|| match ty == texture {
                    true => self.b.sequence(Steps::from_slice(&arguments[1..]), arguments[0]),
                    false => self.b.op(Op::SampledImage, ty, arguments),
                })
            }
            (TypeKind::Opaque { op: Op::TypeAccelerationStructureKHR, .. }, &[from]) if is_address(from) => {
                Some(self.b.op(Op::ConvertUToAccelerationStructureKHR, ty, arguments))
            }
            _ => None,
        };
        match result {
            Some(value) => self.b.as_value(value),
            None => self.report_arguments(ty, arguments, &types),
        }
    }

    #[cold]
    fn report_arguments(&mut self, ty: Type, arguments: &[ExprId], types: &[Type]) -> ExprId {
        let names: Vec<_> = types.iter().map(|&ty| self.type_name(ty)).collect();
        let given = types.iter().map(|ty| Some(u32::from(ty.shape()?.count()))).sum::<Option<u32>>();
        // An argument that is wholly unused is the mistake.
        let mut wanted = ty.shape().map_or(i32::MAX, |shape| shape.count().into());
        let is_surplus = |(_, ty): &(&ExprId, &Type)| {
            let is_full = wanted <= 0;
            wanted -= ty.shape().map_or(0, |shape| i32::from(shape.count()));
            is_full
        };
        if let Some((&surplus, _)) = arguments.iter().zip(types).find(is_surplus) {
            self.b.span = self.b.module[surplus].span;
        }
        let help = match (ty.shape().zip(given), self.b.cx.types.kind(ty)) {
            (Some((shape, given)), _) => {
                Some(format!("it has {} components, and these have {given}", shape.count()))
            }
            (_, TypeKind::Image { .. }) => Some("to sample, call `texture`".to_owned()),
            _ => None,
        };
        self.error(format!("`{}` cannot be constructed from ({})", self.type_name(ty), names.join(", ")))
            .help
            .extend(help);
        self.b.error()
    }

    fn aggregate(&mut self, ty: Type, arguments: &[ExprId]) -> Option<ExprId> {
        let length =
            self.b.cx.types.as_array(ty).and_then(|(_, length)| self.b.cx.constants.default_integer(length?));
        if length.or(self.b.cx.part_count(ty).map(i64::from))? != arguments.len() as i64 || self.is_bound(ty)
        {
            return None;
        }
        let mut parts = Arguments::new();
        for (index, &argument) in arguments.iter().enumerate() {
            let part = self.b.cx.types.part(ty, index as u32)?;
            self.rank(self.b.ty(argument), part)?;
            parts.push(self.convert(argument, part));
        }
        Some(self.b.construct(ty, &parts))
    }

    fn numeric(&mut self, ty: Type, shape: Shape, arguments: &[ExprId]) -> Option<ExprId> {
        let count =
            |c: &Self, argument| c.b.ty(argument).shape().map_or(0, |shape| usize::from(shape.count()));
        let (&last, others) = arguments.split_last()?;
        let wanted_of_last = usize::from(shape.count())
            .checked_sub(others.iter().map(|&argument| count(self, argument)).sum())?;
        let is_matrix = |argument: &ExprId| self.b.ty(*argument).is_matrix();
        match (shape, others) {
            (Shape::Matrix { columns, rows }, []) if count(self, last) == 1 || is_matrix(&last) => {
                Some(self.padded_matrix(ty, columns, rows, last))
            }
            (_, []) if count(self, last) == 1 || count(self, last) >= wanted_of_last => {
                Some(self.convert(last, ty))
            }
            _ if wanted_of_last == 0 || count(self, last) < wanted_of_last => None,
            (Shape::Matrix { .. }, _) if arguments.iter().any(is_matrix) => None,
            (Shape::Matrix { rows, .. }, _)
                if arguments.iter().any(|&argument| count(self, argument) != rows.into()) =>
            {
                let (mut steps, mut scalars) = (Steps::new(), Vec::new());
                for &argument in arguments {
                    let argument = self.convert(argument, self.b.ty(argument).with_scalar(ty.scalar()?));
                    self.b.flatten(argument, &mut steps, &mut scalars);
                }
                let matrix = self.b.assemble(ty, &mut scalars.into_iter());
                Some(self.b.sequence(steps, matrix))
            }
            _ => {
                let mut parts = Arguments::new();
                for (index, &argument) in arguments.iter().enumerate() {
                    let size = if index < others.len() { count(self, argument) } else { wanted_of_last };
                    parts.push(self.convert(argument, ty.with_shape(Shape::of_size(size as u8))));
                }
                Some(self.b.construct(ty, &parts))
            }
        }
    }

    /// A matrix from a scalar, which is its diagonal, or from another matrix, which is padded with the identity.
    fn padded_matrix(&mut self, ty: Type, columns: u8, rows: u8, source: ExprId) -> ExprId {
        let (old_columns, old_rows) = match self.b.ty(source).shape() {
            Some(Shape::Matrix { columns: c, rows: r }) if c >= columns && r >= rows => {
                return self.b.convert(source, ty);
            }
            Some(Shape::Matrix { columns, rows }) => (columns, rows),
            _ => (0, 0),
        };
        let (element, mut steps, mut scalars) = (ty.with_shape(Shape::Scalar), Steps::new(), Vec::new());
        let source =
            self.convert(source, self.b.ty(source).with_scalar(element.scalar().unwrap_or(Scalar::F32)));
        let source = self.b.share(source, &mut steps);
        for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
            scalars.push(if column < old_columns && row < old_rows {
                let column = self.b.part(source, column.into());
                self.b.part(column, row.into())
            } else if column == row && old_columns == 0 {
                source
            } else {
                self.b.number(element, (column == row).into())
            });
        }
        let matrix = self.b.assemble(ty, &mut scalars.into_iter());
        self.b.sequence(steps, matrix)
    }
}
