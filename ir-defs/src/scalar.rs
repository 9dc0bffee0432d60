//! Scalar types, and the encoding of their values as bits.

/// The family of a scalar type, which decides the op that an operator becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarKind {
    /// `true` or `false`.
    Bool,
    /// Two's complement integers.
    Signed,
    /// Unsigned integers.
    Unsigned,
    /// Floating-point numbers in any encoding.
    Float,
}

macro_rules! scalars {
    ($($(#[$doc:meta])* $name:ident $text:literal $kind:ident $bits:literal,)*) => {
        /// A scalar type. A value of one is a `u64` that holds its bits, zero-extended.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Scalar {
            $($(#[$doc])* $name,)*
        }

        impl Scalar {
            /// Every scalar type, in the order of their discriminants.
            pub const ALL: &[Scalar] = &[$(Scalar::$name),*];

            /// Its name in dumps.
            pub const fn name(self) -> &'static str {
                match self { $(Scalar::$name => $text,)* }
            }

            /// Its family.
            #[inline]
            pub const fn kind(self) -> ScalarKind {
                match self { $(Scalar::$name => ScalarKind::$kind,)* }
            }

            /// Its width. A `bool` takes 32 bits wherever it has a size.
            #[inline]
            pub const fn bits(self) -> u32 {
                match self { $(Scalar::$name => $bits,)* }
            }
        }
    };
}

scalars! {
    /// A truth value.
    Bool "bool" Bool 32,
    /// An 8-bit signed integer.
    I8 "i8" Signed 8,
    /// An 8-bit unsigned integer.
    U8 "u8" Unsigned 8,
    /// A 16-bit signed integer.
    I16 "i16" Signed 16,
    /// A 16-bit unsigned integer.
    U16 "u16" Unsigned 16,
    /// A 32-bit signed integer.
    I32 "i32" Signed 32,
    /// A 32-bit unsigned integer.
    U32 "u32" Unsigned 32,
    /// A 64-bit signed integer.
    I64 "i64" Signed 64,
    /// A 64-bit unsigned integer.
    U64 "u64" Unsigned 64,
    /// A 4-bit float with 2 exponent bits, all of whose values are finite.
    E2M1 "e2m1" Float 4,
    /// Likewise, a 6-bit float.
    E2M3 "e2m3" Float 6,
    /// Likewise, with 3 exponent bits.
    E3M2 "e3m2" Float 6,
    /// A power of 2, or NaN: just the exponent of an `F32`.
    UE8M0 "ue8m0" Float 8,
    /// OCP's MXINT8: an 8-bit signed integer that counts 64ths.
    MI8 "mi8" Float 8,
    /// An 8-bit float with 4 exponent bits, and no infinities.
    E4M3 "e4m3" Float 8,
    /// An 8-bit float with 5 exponent bits.
    E5M2 "e5m2" Float 8,
    /// The upper half of an `F32`.
    BF16 "bf16" Float 16,
    /// IEEE 754 binary16.
    F16 "f16" Float 16,
    /// IEEE 754 binary32.
    F32 "f32" Float 32,
    /// IEEE 754 binary64.
    F64 "f64" Float 64,
    /// An HLSL integer literal that has yet to take a type from its use. Only the checker sees one.
    LiteralInt "literal-int" Signed 64,
    /// Likewise, an HLSL floating-point literal.
    LiteralFloat "literal-float" Float 64,
}

impl Scalar {
    /// The integer type with this width and signedness.
    pub const fn integer(bits: u32, signed: bool) -> Scalar {
        let pair = match bits {
            8 => [Scalar::U8, Scalar::I8],
            16 => [Scalar::U16, Scalar::I16],
            32 => [Scalar::U32, Scalar::I32],
            _ => [Scalar::U64, Scalar::I64],
        };
        pair[signed as usize]
    }

    /// Whether it is a floating-point type.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self.kind(), ScalarKind::Float)
    }

    /// Whether it is an integer type.
    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.kind(), ScalarKind::Signed | ScalarKind::Unsigned)
    }

    /// Whether it is a signed integer type.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self.kind(), ScalarKind::Signed)
    }

    /// `bits` cut to this type's width.
    #[inline]
    pub const fn truncate(self, bits: u64) -> u64 {
        bits & (u64::MAX >> (64 - self.bits()))
    }

    /// `bits` read as a two's complement integer of this type's width.
    #[inline]
    pub const fn sign_extend(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        (bits << spare) as i64 >> spare
    }

    /// The number that `bits` stands for, rounded to an `f64` if it is a large integer.
    #[inline]
    pub fn to_f64(self, bits: u64) -> f64 {
        if self == Scalar::F32 { f32::from_bits(bits as u32).into() } else { self.other_to_f64(bits) }
    }

    fn other_to_f64(self, bits: u64) -> f64 {
        match (self.kind(), self.small_float()) {
            (_, Some(format)) => format.decode(bits),
            _ if self == Scalar::UE8M0 => {
                if bits == 0xff {
                    f64::NAN
                } else {
                    libm::ldexp(1.0, bits as i32 - 127)
                }
            }
            _ if self == Scalar::MI8 => self.sign_extend(bits) as f64 / 64.0,
            (ScalarKind::Float, _) => f64::from_bits(bits),
            (ScalarKind::Signed, _) => self.sign_extend(bits) as f64,
            _ => bits as f64,
        }
    }

    /// The bits for `value`: rounded to the nearest float, or towards zero to an integer.
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        if self == Scalar::F32 { (value as f32).to_bits().into() } else { self.encode_other(value) }
    }

    fn encode_other(self, value: f64) -> u64 {
        match (self.kind(), self.small_float()) {
            (_, Some(format)) => format.encode(value),
            _ if self == Scalar::UE8M0 => {
                if value.is_nan() {
                    0xff
                } else {
                    (libm::ilogb(value).clamp(-127, 127) + 127) as u64
                }
            }
            _ if self == Scalar::MI8 => self.truncate((value * 64.0).round_ties_even() as i8 as u64),
            (ScalarKind::Float, _) => value.to_bits(),
            (ScalarKind::Bool, _) => (value != 0.0).into(),
            _ => self.truncate(value as i128 as u64),
        }
    }

    fn small_float(self) -> Option<SmallFloat> {
        let (exponent_bits, fraction_bits, top) = match self {
            Scalar::E2M1 => (2, 1, Top::Finite),
            Scalar::E2M3 => (2, 3, Top::Finite),
            Scalar::E3M2 => (3, 2, Top::Finite),
            Scalar::E4M3 => (4, 3, Top::OneNan),
            Scalar::E5M2 => (5, 2, Top::Ieee),
            Scalar::BF16 => (8, 7, Top::Ieee),
            Scalar::F16 => (5, 10, Top::Ieee),
            _ => return None,
        };
        Some(SmallFloat { exponent_bits, fraction_bits, top })
    }
}

/// A sign, an exponent and a fraction in the manner of IEEE 754.
struct SmallFloat {
    exponent_bits: i32,
    fraction_bits: i32,
    top: Top,
}

/// What the largest exponent holds.
#[derive(PartialEq)]
enum Top {
    /// Infinity and NaNs.
    Ieee,
    /// Ordinary numbers, except that all ones is NaN.
    OneNan,
    /// Only ordinary numbers, so that an overflow gives the largest.
    Finite,
}

impl SmallFloat {
    fn sign_bit(&self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The exponent of the smallest normal number.
    fn least_exponent(&self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    /// The first magnitude that is not a finite number.
    fn overflow(&self) -> u64 {
        self.sign_bit()
            - match self.top {
                Top::Ieee => 1 << self.fraction_bits,
                Top::OneNan => 1,
                Top::Finite => 0,
            }
    }

    fn decode(&self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign_bit() - 1);
        let value = if magnitude < self.overflow() {
            let steps = (magnitude >> self.fraction_bits).saturating_sub(1);
            let significand = magnitude - (steps << self.fraction_bits);
            libm::ldexp(significand as f64, self.least_exponent() + steps as i32 - self.fraction_bits)
        } else if self.top == Top::Ieee && magnitude == self.overflow() {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign_bit() == 0 { value } else { -value }
    }

    fn encode(&self, value: f64) -> u64 {
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let largest = self.overflow().min(self.sign_bit() - 1);
        if value.is_nan() {
            return sign | largest | 1 << (self.fraction_bits - 1);
        }
        let exponent = libm::ilogb(value).clamp(self.least_exponent(), f64::MAX_EXP);
        let significand = libm::ldexp(value.abs(), self.fraction_bits - exponent).round_ties_even() as u32;
        // A significand that rounds up to the next power of two carries into the exponent.
        let magnitude =
            (((exponent - self.least_exponent()) as u64) << self.fraction_bits) + u64::from(significand);
        sign | magnitude.min(largest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_small_float_survives_decoding_and_encoding() {
        for scalar in Scalar::ALL[Scalar::E2M1 as usize..=Scalar::F16 as usize].iter().copied() {
            for bits in (0..1 << scalar.bits()).filter(|&bits| !scalar.to_f64(bits).is_nan()) {
                assert_eq!(scalar.encode(scalar.to_f64(bits)), bits, "{scalar:?}");
            }
        }
    }

    #[test]
    fn small_floats_round_to_even_and_overflow() {
        let halves = [1.0, 65504.0, 65520.0, 1.0 + 0.5 / 1024.0, 1.0 + 1.5 / 1024.0, 6e-8, f64::NAN];
        assert_eq!(
            halves.map(|value| Scalar::F16.encode(value)),
            [0x3c00, 0x7bff, 0x7c00, 0x3c00, 0x3c02, 1, 0x7e00]
        );
        assert_eq!([448.0, 500.0].map(|value| Scalar::E4M3.encode(value)), [0x7e, 0x7f]);
        assert_eq!([2.5, 100.0, -0.5].map(|value| Scalar::E2M1.encode(value)), [0b0100, 0b0111, 0b1001]);
    }
}
