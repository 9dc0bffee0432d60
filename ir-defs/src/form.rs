//! Forms: the constructs that passes introduce, demand absent and remove.
//!
//! A *language* is an IR together with the forms that it permits. Each IR's `forms` module says exactly
//! which nodes are of which form.

bitflags::bitflags! {
    /// A set of forms.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Forms: u128 {
        /// Something that failed to parse or to check.
        const Error = 1 << 0;
        /// A call to a function of the module.
        const Call = 1 << 1;
        /// A call to a function whose body was still to come. Without one there is no recursion.
        const ForwardCall = 1 << 2;

        // Expressions of the typed tree.

        /// `a += b`, `a++` and their like.
        const CompoundAssign = 1 << 8;
        /// `==` or `!=` on matrices, arrays or structs.
        const AggregateCompare = 1 << 9;
        /// A place that is several components of a vector.
        const SwizzledPlace = 1 << 10;
        /// A place that is a texel of an image.
        const TexelPlace = 1 << 11;
        /// An argument that is copied back after the call.
        const CopyOutArgument = 1 << 12;
        /// A member function whose object is not one of its parameters.
        const ImplicitThis = 1 << 13;
        /// A global whose first value is computed at run time.
        const GlobalInitializer = 1 << 14;
        /// A variable, member or function result of relaxed precision.
        const RelaxedDeclaration = 1 << 15;
        /// A variable, member or function result that is `precise`.
        const PreciseDeclaration = 1 << 16;
        /// A variable that is declared to be `NonUniform`.
        const NonUniformVariable = 1 << 17;
        /// Sampling that finds its level of detail from derivatives.
        const ImplicitLod = 1 << 18;
        /// A place that is several elements of a matrix.
        const MatrixSwizzle = 1 << 24;
        /// A place that is some bits of an integer.
        const BitField = 1 << 25;
        /// A `static` local that is set when control first reaches it.
        const StaticInitializer = 1 << 26;
        /// The ops `LoadBytes` and `StoreBytes`.
        const ByteAccess = 1 << 27;
        /// The ops `AppendElement` and `ConsumeElement`.
        const AppendConsume = 1 << 28;
        /// An op that passes another shader a payload from ordinary memory.
        const LoosePayload = 1 << 29;

        // The interface of the typed tree.

        /// An entry point with parameters or a result.
        const EntryParameter = 1 << 40;
        /// A stage variable that is a struct of semantics.
        const IoStruct = 1 << 41;
        /// A stage variable with an HLSL semantic.
        const Semantic = 1 << 42;
        /// A fragment input that cannot be interpolated, and is not `Flat`.
        const IntegerInputNotFlat = 1 << 43;
        /// A stage variable that is no builtin and has no location.
        const UnlocatedIo = 1 << 44;
        /// A resource without a binding or a descriptor set.
        const UnboundResource = 1 << 45;
        /// A uniform outside any block.
        const LooseUniform = 1 << 46;
        /// A block of builtins, such as `gl_in`.
        const BuiltinBlock = 1 << 47;
        /// An array that takes its size from its uses.
        const ImplicitArraySize = 1 << 48;
        /// A block of stage variables that has a location, and so has one of its members.
        const LocatedTwice = 1 << 54;
        /// An output with a transform feedback layout.
        const TransformFeedback = 1 << 56;

        // SSA.

        /// A `Variable` instruction.
        const LocalVariable = 1 << 80;
        /// A `Variable` instruction that holds a struct or an array.
        const LocalAggregate = 1 << 81;
        /// A global in `Private` memory.
        const PrivateGlobal = 1 << 82;
        /// A componentwise op that gives a matrix.
        const MatrixOp = 1 << 83;
        /// A product, transpose or reduction of integers, or of a shape that SPIR-V lacks.
        const IrregularProduct = 1 << 84;
        /// A vector of one component, or a matrix that is not of floats or has a dimension of 1.
        const DegenerateShape = 1 << 85;
        /// A resource or a logical pointer in a variable, a composite, a choice or a function's result.
        const LooseHandle = 1 << 86;
        /// An `ImageTexelPointer` that is given an image, and not its address.
        const TexelOfValue = 1 << 87;
        /// A jump out of more than SPIR-V lets one leave, or a continuing region with a dead end.
        const FarJump = 1 << 88;
        /// A call that passes the address of something other than a whole local or a resource.
        const AddressArgument = 1 << 89;
        /// An `InterpolateAt` op that is given a value, and not the address of an input.
        const InterpolatedValue = 1 << 96;
        /// The op `CounterAdd`.
        const UntracedCounter = 1 << 97;
        /// The op `AttributeAtVertex`.
        const VertexAttribute = 1 << 98;

        /// Before SPIR-V 1.4, a `Select` of more than a scalar by one condition.
        const WideSelect = 1 << 112;
        /// The op `NonUniform`.
        const NonUniformMark = 1 << 113;
        /// The op `SampledImage`.
        const CombinedImage = 1 << 114;
        /// An image op with the operand `Offset`, or `ConstOffsets`, which HLSL lets vary too.
        const VariableOffset = 1 << 120;
    }
}

impl Forms {
    /// Those that a typed tree can have.
    pub const TYPED: Forms = Forms::from_bits_truncate(Forms::LocalVariable.bits() - 1);

    /// Those that SSA can have.
    pub const SSA: Forms = Forms::TYPED.complement().union(Forms::Call);
}
