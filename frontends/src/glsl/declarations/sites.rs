//! Where a qualifier can stand.

use nanoshade_ir::spv::StorageClass;

bitflags::bitflags! {
    /// The kinds of declaration that a qualifier can stand on.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Sites: u32 {
        const LOCAL = 1 << 0;
        /// A global that is private to the shader, or a constant.
        const GLOBAL = 1 << 1;
        const PARAMETER = 1 << 2;
        const RESULT = 1 << 3;
        const FIELD = 1 << 4;
        /// A variable in `shared` memory, a ray payload or the like.
        const SHARED = 1 << 5;
        const IN = 1 << 6;
        const OUT = 1 << 7;
        const UNIFORM = 1 << 8;
        const IN_BLOCK = 1 << 9;
        const OUT_BLOCK = 1 << 10;
        const UNIFORM_BLOCK = 1 << 11;
        const BUFFER_BLOCK = 1 << 12;
        const IN_MEMBER = 1 << 13;
        const OUT_MEMBER = 1 << 14;
        const UNIFORM_MEMBER = 1 << 15;
        const BUFFER_MEMBER = 1 << 16;
        /// `layout(...) in;`
        const IN_DEFAULT = 1 << 17;
        const OUT_DEFAULT = 1 << 18;
        /// `layout(...) uniform;` or `buffer;`
        const BLOCK_DEFAULT = 1 << 19;
        const PAYLOAD_BLOCK = 1 << 20;
        const HEAP_BLOCK = 1 << 21;
        const HEAP_MEMBER = 1 << 22;
        const IMAGES = Self::UNIFORM.bits() | Self::PARAMETER.bits() | Self::HEAP_MEMBER.bits();

        const INPUTS = Self::IN.bits() | Self::IN_BLOCK.bits() | Self::IN_MEMBER.bits();
        const OUTPUTS = Self::OUT.bits() | Self::OUT_BLOCK.bits() | Self::OUT_MEMBER.bits();
        const BLOCKS = Self::UNIFORM_BLOCK.bits() | Self::BUFFER_BLOCK.bits();
        const MEMBERS = Self::UNIFORM_MEMBER.bits() | Self::BUFFER_MEMBER.bits();
        /// Where a memory qualifier can stand: on a resource, or on anything that may hold a buffer reference.
        const MEMORY = !(Self::INPUTS.bits() | Self::OUTPUTS.bits() | Self::RESULT.bits() | Self::IN_DEFAULT.bits() | Self::OUT_DEFAULT.bits());
        const ANY = u32::MAX;
    }
}

impl Sites {
    /// The site of a variable, a block, a member or a default with this storage, given those of each storage.
    pub fn of(class: Option<StorageClass>, [input, output, uniform, other]: [Sites; 4]) -> Sites {
        match class {
            Some(StorageClass::Input) => input,
            Some(StorageClass::Output) => output,
            Some(StorageClass::Uniform) => uniform,
            _ => other,
        }
    }

    pub fn description(self) -> &'static str {
        const DESCRIPTIONS: [&str; 23] = [
            "a local variable",
            "a global variable without that storage",
            "a parameter",
            "a function's result",
            "a member of a struct",
            "a variable with this storage",
            "an input variable",
            "an output variable",
            "a uniform outside a block",
            "an input block",
            "an output block",
            "a uniform block",
            "a block with this storage",
            "a member of an input block",
            "a member of an output block",
            "a member of a uniform block",
            "a member of this block",
            "a bare `in`",
            "a bare `out`",
            "a default qualifier",
            "a block with this storage",
            "a heap block",
            "a member of a heap block",
        ];
        DESCRIPTIONS[self.bits().trailing_zeros() as usize]
    }
}
