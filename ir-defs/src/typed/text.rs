//! What the text of the typed tree adds to the derived syntax.
//!
//! `$name` is a variable, or in an expression its value; its first mention declares it. `%1` is a temporary,
//! `&name` a function and `Struct.member` a field. A constant stands for itself, and an op heads its own node,
//! with the type of its first operand unless it says otherwise.

use la_arena::Idx;

use super::{
    Expr, ExprId, ExprKind, Field as Member, Function, FunctionId, Module, Parameter, Place, PlaceId,
    PlaceKind, Stmt, StmtId, StmtKind, Swizzle, Temp, VariableId,
};
use crate::spv::StorageClass;
use crate::text::{Field, Reader, Result, Site, Writer, read_variable, write_variable};
use crate::{Const, Context, EntryPoint, Flags, Forms, Metadata, Op, Span, StructId, Symbol, Type, Variable};

fn index<T>(id: Idx<T>) -> u32 {
    id.into_raw().into()
}

pub(crate) fn write_items(w: &mut Writer) {
    let module = w.typed;
    module.metadata.write(w);
    module.globals.iter().for_each(|global| global.write(w));
    module.initializers.iter().for_each(|initializer| w.list("initialize", |w| initializer.write(w)));
    module.functions.iter().for_each(|(id, function)| write_function(w, id, function));
    module.entry_points.iter().for_each(|entry_point| entry_point.write(w));
}

pub(crate) fn read_item(r: &mut Reader) -> Result<()> {
    match r.peek() {
        Some("metadata") => r.typed.metadata = Metadata::read(r)?,
        Some("function") => read_function(r)?,
        Some("initialize") => {
            r.named("initialize", ExprId::read).map(|value| r.typed.initializers.push(value))?
        }
        Some("entry-point") => {
            EntryPoint::read(r).map(|entry_point| r.typed.entry_points.push(entry_point))?
        }
        _ => VariableId::read(r).map(|global| r.typed.globals.push(global))?,
    }
    Ok(())
}

/// Works out what the text leaves unsaid.
pub(crate) fn finish(mut module: Module, cx: &Context) -> Module {
    module.reorder();
    // Text does not say in which order the bodies were made.
    module.forms = module.node_forms(cx) | Forms::ForwardCall;
    module.called_ahead = module.functions.iter().map(|(id, _)| id).collect();
    module
}

fn write_function(w: &mut Writer, id: FunctionId, function: &Function) {
    let write_fields = |w: &mut Writer| {
        id.write(w);
        w.note(':', |w| function.result.write(w));
        w.annotate(&function.decorations);
        function.control.iter().for_each(|hint| w.note('=', |w| hint.write(w)));
        function.receiver.iter().for_each(|ty| w.list("receiver", |w| ty.write(w)));
        for Parameter { mode, variable } in &function.parameters {
            w.list("parameter", |w| {
                w.start_line();
                mode.write(w);
                variable.write(w);
            });
        }
        function.body.write(w);
    };
    w.at(function.span, |w| w.list("function", write_fields));
}

fn read_function(r: &mut Reader) -> Result<()> {
    r.at(|r, span| {
        let mut function = Function::new(Symbol::EMPTY, r.note(':')?.unwrap_or(Type::VOID), span);
        (function.decorations, function.control) = (r.annotations()?, r.notes('=')?.into_iter().collect());
        r.list(|r, _| {
            let name = r.peek().unwrap_or_default();
            let id = FunctionId::read(r)?;
            r.define(name, |_| index(id))?;
            function.name = r.source_name("&", name);
            if r.peek() == Some("receiver") {
                function.receiver = Some(r.named("receiver", Type::read)?);
            }
            while r.peek() == Some("parameter") {
                let parameter =
                    r.list(|r, _| Ok(Parameter { mode: Field::read(r)?, variable: Field::read(r)? }))?;
                function.parameters.push(parameter);
            }
            function.body = Field::read(r)?;
            r.typed[id] = function;
            Ok(())
        })
    })
}

impl Field for FunctionId {
    fn write(&self, w: &mut Writer) {
        let (name, _) = w.name("&", index(*self) as usize, &w.cx.symbols[w.typed[*self].name]);
        w.atom(name);
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let name =
            r.peek().filter(|name| name.starts_with('&')).ok_or_else(|| r.expected("a `&function`"))?;
        let id = r.mention(name, |r| {
            index(r.typed.functions.alloc(Function::new(Symbol::EMPTY, Type::VOID, Span::NONE)))
        });
        r.skip_atom().map(|()| Idx::from_raw(id.into()))
    }
}

impl Field for VariableId {
    fn write(&self, w: &mut Writer) {
        let variable = &w.typed[*self];
        match w.name("$", index(*self) as usize, &w.cx.symbols[variable.name]) {
            (name, true) => write_variable(w, name, variable),
            (name, false) => w.atom(name),
        }
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let name =
            r.peek().filter(|name| name.starts_with('$')).ok_or_else(|| r.expected("a `$variable`"))?;
        let unknown = Variable::new(Symbol::EMPTY, Type::ERROR, StorageClass::Function, Span::NONE);
        let id = Idx::from_raw(r.mention(name, |r| index(r.typed.variables.alloc(unknown))).into());
        if r.note::<Type>(':')?.is_none() {
            return r.list(|_, _| Ok(id));
        }
        r.define(name, |_| index(id))?;
        r.typed[id] = read_variable(r)?;
        Ok(id)
    }
}

impl Field for Temp {
    fn write(&self, w: &mut Writer) {
        let (name, _) = w.name("%", self.0 as usize, "");
        w.atom(name.replace('#', ""));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let name =
            r.peek().filter(|name| name.starts_with('%')).ok_or_else(|| r.expected("a `%temporary`"))?;
        let temp = match r.defined(name) {
            Some(temp) => temp,
            None => r.define(name, |r| r.typed.temp_count).inspect(|_| r.typed.temp_count += 1)?,
        };
        r.skip_atom().map(|()| Temp(temp))
    }
}

impl Field for Member {
    fn write(&self, w: &mut Writer) {
        let (owner, members) = (w.define_struct(self.owner), &w.cx.types[self.owner].members);
        let name = members[self.index as usize].name;
        let is_unambiguous =
            members.iter().position(|member| member.name == name) == Some(self.index as usize);
        match &w.cx.symbols[name] {
            name if is_unambiguous && !name.contains('.') => w.atom(format!("{owner}.{name}")),
            _ => w.atom(format!("{owner}.{}", self.index)),
        }
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let field = r.peek().and_then(|head| {
            let (owner, name) = head.rsplit_once('.').filter(|_| !head.starts_with(['$', '&', '%', '\'']))?;
            let owner = StructId::from_u32(r.defined(owner)?);
            let members = &r.cx.types[owner].members;
            let index =
                members.iter().position(|member| &r.cx.symbols[member.name] == name).or(name.parse().ok())?;
            (index < members.len()).then_some(Member { owner, index: index as u32 })
        });
        r.parse("a `Struct.member`", |_| field)
    }
}

impl Field for Swizzle {
    fn write(&self, w: &mut Writer) {
        w.atom(self.iter().map(|&index| char::from(b"xyzw"[usize::from(index)])).collect::<String>());
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let indices = |text: &str| {
            text.chars().map(|letter| Some("xyzw".find(letter)? as u8)).collect::<Option<Vec<_>>>()
        };
        r.parse("a swizzle", |text| {
            indices(text).filter(|all| (1..=4).contains(&all.len())).map(Swizzle::new)
        })
    }
}

impl Field for StmtId {
    fn write(&self, w: &mut Writer) {
        let Stmt { kind, span } = &w.typed[*self];
        w.defer(move |w| {
            w.at(*span, |w| match *kind {
                StmtKind::Do { expr } if is_written_bare(w.typed, expr, *span, w.cx) => {
                    write_expr(w, w.typed[expr])
                }
                _ => kind.write(w),
            });
            w.amend(Writer::start_line);
        });
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let id = r.typed.stmts.alloc(Stmt { kind: StmtKind::Break, span: Span::NONE });
        let read_kind = |r: &mut Reader| match r.peek() {
            Some("declare" | "assign" | "update" | "call") => Ok(StmtKind::Do { expr: ExprId::read(r)? }),
            _ => StmtKind::read(r),
        };
        r.defer(move |r| {
            r.typed[id] = r.at(|r, span| Ok(Stmt { kind: read_kind(r)?, span }))?;
            Ok(())
        })?;
        Ok(id)
    }
}

/// Whether the statement at `span` that evaluates `expr` can be written as just that expression.
fn is_written_bare(module: &Module, expr: ExprId, span: Span, cx: &Context) -> bool {
    let site = |span| Site::top_level(cx).inner(cx, span);
    let Expr { kind, .. } = module[expr];
    matches!(
        kind,
        ExprKind::Declare { .. } | ExprKind::Assign { .. } | ExprKind::Update { .. } | ExprKind::Call { .. }
    ) && site(module[expr].span) == site(span)
}

/// The type of an expression whose text gives none.
fn usual_type(module: &Module, cx: &Context, kind: ExprKind) -> Option<Type> {
    match kind {
        ExprKind::Op { operands, .. } => module[operands].first().map(|&first| module[first].ty),
        ExprKind::CopyOut { place } => Some(module[place].ty),
        _ => module.expr_type(cx, kind),
    }
}

fn write_expr(w: &mut Writer, Expr { kind, ty, flags, span }: Expr) {
    let module = w.typed;
    match kind {
        ExprKind::Const { value } => return value.write(w),
        ExprKind::Load { place }
            if let PlaceKind::Variable { variable } = module[place].kind
                && flags.is_empty()
                && w.is_here(span) =>
        {
            return variable.write(w);
        }
        ExprKind::Temp { temp } => temp.write(w),
        ExprKind::Op { op, operands } => w.at(span, |w| w.list(op.name(), |w| operands.write(w))),
        _ => w.at(span, |w| kind.write(w)),
    }
    w.amend(|w| {
        if usual_type(module, w.cx, kind) != Some(ty) {
            w.note(':', |w| ty.write(w));
        }
        flags.iter().for_each(|flag| w.note('!', |w| flag.write(w)));
    });
}

fn read_expr(r: &mut Reader, id: ExprId) -> Result<()> {
    let head = r.peek().ok_or_else(|| r.expected("an expression"))?;
    let is_variable = head.starts_with('$');
    let (ty, flags) = if is_variable { (None, Vec::new()) } else { (r.note(':')?, r.notes::<Flags>('!')?) };
    r.bottom_up(move |r| {
        let implied = usual_type(&r.typed, r.cx, r.typed[id].kind);
        r.typed[id].ty = ty.or(implied).ok_or_else(|| r.error("this needs a `:type`"))?;
        Ok(())
    })?;
    r.at(|r, span| {
        let kind = match head.as_bytes() {
            [b'$', ..] => ExprKind::Load { place: PlaceId::read(r)? },
            [b'%', ..] => ExprKind::Temp { temp: Temp::read(r)? },
            [b'A'..=b'Z', ..] => {
                let op = Op::from_name(head).ok_or_else(|| r.expected("an op"))?;
                ExprKind::Op { op, operands: r.list(|r, _| Field::read(r))? }
            }
            _ if Const::starts_with(head) => ExprKind::Const { value: Const::read(r)? },
            _ => ExprKind::read(r)?,
        };
        r.typed[id] = Expr { kind, ty: Type::ERROR, flags: flags.into_iter().collect(), span };
        Ok(())
    })
}

impl Field for ExprId {
    fn write(&self, w: &mut Writer) {
        let expr = w.typed[*self];
        w.defer(move |w| write_expr(w, expr));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let unread = Expr { kind: ExprKind::Error, ty: Type::ERROR, flags: Flags::empty(), span: Span::NONE };
        let id = r.typed.exprs.alloc(unread);
        r.defer(move |r| read_expr(r, id))?;
        Ok(id)
    }
}

impl Field for PlaceId {
    fn write(&self, w: &mut Writer) {
        let Place { kind, ty } = w.typed[*self];
        w.defer(move |w| match kind {
            PlaceKind::Variable { variable } => variable.write(w),
            PlaceKind::This => w.list("this", |w| w.note(':', |w| ty.write(w))),
            _ => kind.write(w),
        });
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let id = r.typed.places.alloc(Place { kind: PlaceKind::This, ty: Type::ERROR });
        r.defer(move |r| {
            let written = r.note(':')?;
            r.bottom_up(move |r| {
                let ty = r.typed.place_type(r.cx, r.typed[id].kind).or(written);
                r.typed[id].ty = ty.ok_or_else(|| r.error("this needs a `:type`"))?;
                Ok(())
            })?;
            r.typed[id].kind = match r.peek() {
                Some(head) if head.starts_with('$') => PlaceKind::Variable { variable: Field::read(r)? },
                _ => PlaceKind::read(r)?,
            };
            Ok(())
        })?;
        Ok(id)
    }
}
