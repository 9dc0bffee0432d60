//! HIR: the untyped tree of both languages, as written.
//!
//! The parsers resolve nothing, so a type is an expression here: `vec2[3]` is an [`ExprKind::Index`] of a
//! [`ExprKind::Name`], and a constructor is an ordinary call. Likewise a declaration is a statement, whether it
//! stands in a file, a struct or a function. What fails to parse is an `Error` node.
//!
//! A node's span is that of the token that best stands for it, such as its operator or its name.

pub(crate) mod text;
mod verify;

use std::ops::{Index, IndexMut};

use la_arena::{Arena, Idx};

use crate::{BinaryOp, List, Pool, Scalar, Span, Symbol};

/// An expression in a [`Module`].
pub type ExprId = Idx<Expr>;
/// A statement in a [`Module`].
pub type StmtId = Idx<Stmt>;

/// A translation unit. Indexing by an id gives the node, and by a list its items.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The version of GLSL source.
    pub version: GlslVersion,
    /// The declarations at file scope.
    pub items: List<StmtId>,
    /// Every expression.
    pub exprs: Arena<Expr>,
    /// Every statement.
    pub stmts: Arena<Stmt>,
    /// The items of lists of expressions.
    pub expr_lists: Pool<ExprId>,
    /// The items of lists of statements.
    pub stmt_lists: Pool<StmtId>,
    /// The items of lists of qualifiers.
    pub qualifiers: Pool<Qualifier>,
    /// The items of lists of declarators.
    pub declarators: Pool<Declarator>,
    /// The items of lists of parameters.
    pub parameters: Pool<Parameter>,
}

ir_record! {
    /// What `#version` says.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct GlslVersion {
        /// Such as 450.
        pub number: u32 = 0,
        /// The profile, given or implied.
        pub profile: Profile = Profile::Core,
    }
}

ir_enum! {
    /// A GLSL profile.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Profile {
        /// Desktop GLSL. Before version 150 there is no other.
        Core,
        /// Desktop GLSL with what the core profile has dropped.
        Compatibility,
        /// GLSL ES.
        Es,
    }
}

/// An expression or a type.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it stands.
    pub span: Span,
}

ir_enum! {
    /// What an [`Expr`] is.
    #[derive(Clone, Copy, Debug)]
    pub enum ExprKind {
        /// Something that failed to parse.
        Error,
        /// A `name`, of a value, a type or a function.
        Name { name: Symbol },
        /// `scope::name`, or `::name`.
        Scoped { scope: Option<ExprId>, name: Symbol },
        /// `base<arguments>`
        Generic { base: ExprId, arguments: List<ExprId> },
        /// An integer literal, and the `scalar` that its suffix asks for.
        Int { value: u64, scalar: Option<Scalar> },
        /// A floating-point literal, and the `scalar` that its suffix asks for.
        Float { value: f64, scalar: Option<Scalar> },
        /// `true` or `false`.
        Bool { value: bool },
        /// A string literal, with its escapes replaced.
        String { text: Symbol },
        /// `op operand`, or `operand op`.
        Unary { op: UnaryOp, operand: ExprId },
        /// `left op right`
        Binary { op: BinaryOp, left: ExprId, right: ExprId },
        /// `target = value`, or `target op= value`.
        Assign { target: ExprId, value: ExprId, op: Option<BinaryOp> },
        /// `condition ? then : otherwise`
        Conditional { condition: ExprId, then: ExprId, otherwise: ExprId },
        /// `items` separated by the comma operator.
        Comma { items: List<ExprId> },
        /// `callee(arguments)`
        Call { callee: ExprId, arguments: List<ExprId> },
        /// `base.name`
        Member { base: ExprId, name: Symbol },
        /// `base[index]`
        Index { base: ExprId, index: ExprId },
        /// What stands between the brackets of `[]`.
        Unsized,
        /// `(ty) value`
        Cast { ty: ExprId, value: ExprId },
        /// `{ items }`
        Braces { items: List<ExprId> },
        /// A type with `qualifiers` where no declaration takes them, as in `Buffer<unorm float>`.
        Qualified { qualifiers: List<Qualifier>, ty: ExprId },
        /// `struct name : bases { members }`. The members are a block, absent in a forward declaration.
        Struct { name: Option<ExprId>, bases: List<ExprId>, members: Option<StmtId> },
        /// `enum name : base { values }`, or `enum class` if `scoped`.
        Enum { name: Option<Symbol>, scoped: bool, base: Option<ExprId>, values: List<Declarator> },
        /// A condition that is the `declaration` of one variable.
        Declared { declaration: StmtId },
    }
}

ir_enum! {
    /// A unary operator.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum UnaryOp {
        /// `+x`
        Plus,
        /// `-x`
        Negate,
        /// `!x`
        Not,
        /// `~x`
        Complement,
        /// `++x`
        PreIncrement,
        /// `--x`
        PreDecrement,
        /// `x++`
        PostIncrement,
        /// `x--`
        PostDecrement,
    }
}

impl UnaryOp {
    /// How it is written.
    pub fn spelling(self) -> &'static str {
        ["+", "-", "!", "~", "++", "--", "++", "--"][self as usize]
    }
}

/// A statement or a declaration.
#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    /// What it is.
    pub kind: StmtKind,
    /// Where it stands.
    pub span: Span,
}

ir_enum! {
    /// What a [`Stmt`] is.
    #[derive(Clone, Copy, Debug)]
    pub enum StmtKind {
        /// Something that failed to parse.
        Error,
        /// `;`
        Empty,
        /// `expr;`
        Expr { expr: ExprId },
        /// `{ body }`
        Block { body: List<StmtId> },
        /// `if (condition) then else otherwise`
        If { condition: ExprId, then: StmtId, otherwise: Option<StmtId> },
        /// `while (condition) body`
        While { condition: ExprId, body: StmtId },
        /// `do body while (condition);`
        DoWhile { body: StmtId, condition: ExprId },
        /// `for (init condition; step) body`
        For { init: StmtId, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId },
        /// `switch (selector) { body }`, where the labels are among the statements.
        Switch { selector: ExprId, body: List<StmtId> },
        /// `case value:`, or `default:`.
        Label { value: Option<ExprId> },
        /// `break;`
        Break,
        /// `continue;`
        Continue,
        /// `return value;`
        Return { value: Option<ExprId> },
        /// `discard;`
        Discard,
        /// A control-flow `statement` with `attributes`.
        Attributed { attributes: List<Qualifier>, statement: StmtId },
        /// `qualifiers ty declarators;`. There may be none of the last, as after a struct.
        Variables { qualifiers: List<Qualifier>, ty: ExprId, declarators: List<Declarator> },
        /// A function, or without a `body` its prototype. `qualifiers` has those before and after the parameters.
        Function {
            name: ExprId,
            qualifiers: List<Qualifier>,
            result: ExprId,
            parameters: List<Parameter>,
            body: Option<StmtId>,
        },
        /// GLSL's `qualifiers name { members } instance;`, or a `cbuffer`, whose keyword is among the qualifiers.
        Interface { name: Symbol, qualifiers: List<Qualifier>, instance: List<Declarator>, members: List<StmtId> },
        /// GLSL's `layout(...) in;` and the like, or with `names`, `invariant a, b;`.
        Qualifiers { qualifiers: List<Qualifier>, names: List<Declarator> },
        /// GLSL's `precision qualifier ty;`
        Precision { qualifier: Symbol, ty: ExprId },
        /// `typedef qualifiers ty declarators;`, or `using name = ty;`.
        Typedef { qualifiers: List<Qualifier>, ty: ExprId, declarators: List<Declarator> },
        /// `namespace name { body }`
        Namespace { name: Symbol, body: List<StmtId> },
        /// `namespace name = path;`
        NamespaceAlias { name: Symbol, path: ExprId },
        /// `using path;`, or `using namespace path;` if `whole`.
        Using { path: ExprId, whole: bool },
        /// `template <parameters> declaration`. The type of a type parameter is the name `typename`.
        Template { parameters: List<Parameter>, declaration: StmtId },
        /// A `directive` that bears on the code after it.
        Directive { directive: Directive },
    }
}

ir_enum! {
    /// A directive that outlives the preprocessor.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Directive {
        /// `#extension name : behavior`, for an extension that exists, or for `all`.
        Extension { name: Symbol, behavior: Behavior },
        /// `#pragma text`, with the tokens separated by single spaces.
        Pragma { text: Symbol },
        /// The start of another file of the same stage, with its `version`.
        NextFile { version: GlslVersion },
    }
}

ir_enum! {
    /// What an `#extension` directive asks for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Behavior {
        /// `require` or `enable`.
        Enable,
        /// `warn`: enable it, and report each use.
        Warn,
        /// `disable`
        Disable,
    }
}

/// Anything that is said of a declaration besides its type and its name.
#[derive(Clone, Copy, Debug)]
pub struct Qualifier {
    /// What it is.
    pub kind: QualifierKind,
    /// Where it stands.
    pub span: Span,
}

ir_enum! {
    /// What a [`Qualifier`] is.
    #[derive(Clone, Copy, Debug)]
    pub enum QualifierKind {
        /// A keyword, such as `const`.
        Word { name: Symbol },
        /// One entry of `layout(name = value)`.
        Layout { name: Symbol, value: Option<ExprId> },
        /// `name(arguments)`, such as `register(t0, space1)` or `packoffset(c2.y)`.
        Applied { name: Symbol, arguments: List<ExprId> },
        /// `[name(arguments)]` or `[[namespace::name(arguments)]]`.
        Attribute { namespace: Option<Symbol>, name: Symbol, arguments: List<ExprId> },
        /// HLSL's `: name`.
        Semantic { name: Symbol },
        /// The `: width` of a bit-field.
        BitField { width: ExprId },
    }
}

ir_struct! {
    /// `name[dimensions] qualifiers = initializer`
    #[derive(Clone, Copy, Debug)]
    pub struct Declarator {
        /// Empty for a parameter without a name.
        pub name: Symbol,
        /// The outermost first.
        pub dimensions: List<ExprId>,
        /// Those that follow the name.
        pub qualifiers: List<Qualifier>,
        /// The first value, or a parameter's default.
        pub initializer: Option<ExprId>,
    }
}

ir_struct! {
    /// A parameter of a function or a template. A list of just `void` has none.
    #[derive(Clone, Copy, Debug)]
    pub struct Parameter {
        /// Those that precede the type.
        pub qualifiers: List<Qualifier>,
        /// The type.
        pub ty: ExprId,
        /// All that follows it.
        pub declarator: Declarator,
    }
}

/// Any node that has an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// An expression.
    Expr(ExprId),
    /// A statement.
    Stmt(StmtId),
}

index_arenas!(Module { exprs: Expr, stmts: Stmt });
index_pools!(hir {
    expr_lists: ExprId,
    stmt_lists: StmtId,
    qualifiers: Qualifier,
    declarators: Declarator,
    parameters: Parameter
});

impl Module {
    /// `root` and everything below it, each node before its children.
    pub fn walk(&self, root: Node) -> impl Iterator<Item = Node> {
        use crate::children::Children;
        crate::list::preorder(root, move |node, pending| match node {
            Node::Expr(id) => self[id].kind.children(self, &mut |child| pending.push(child)),
            Node::Stmt(id) => self[id].kind.children(self, &mut |child| pending.push(child)),
        })
    }
}

const _: () = assert!(size_of::<Expr>() <= 40 && size_of::<Stmt>() <= 48);
