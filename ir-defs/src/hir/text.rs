//! What the text of HIR adds to the derived syntax: a name is written `$name`.

use super::{Expr, ExprId, ExprKind, Module, Node, Qualifier, Stmt, StmtId, StmtKind};
use crate::text::{Field, Ir, Reader, Result, Writer};
use crate::{List, Span};

impl Ir for Module {
    type Child = Node;

    fn write_items(w: &mut Writer<Self>) {
        w.module.version.write(w);
        w.list("items", |w| w.module.items.write(w));
    }

    fn read_item(r: &mut Reader<Self>) -> Result<()> {
        match r.peek() {
            Some("items") => r.module.items = r.named("items", List::read)?,
            _ => r.module.version = Field::read(r)?,
        }
        Ok(())
    }
}

impl Field<Module> for ExprId {
    fn write(&self, w: &mut Writer<Module>) {
        let Expr { kind, span } = w.module[*self];
        w.defer(move |w| {
            w.at(span, |w| match kind {
                ExprKind::Name { name } => w.atom(format!("${}", &w.cx.symbols[name])),
                _ => kind.write(w),
            })
        });
    }

    fn read(r: &mut Reader<Module>) -> Result<Self> {
        let id = r.module.exprs.alloc(Expr { kind: ExprKind::Error, span: Span::NONE });
        let read_kind = |r: &mut Reader<Module>| match r.peek().and_then(|head| head.strip_prefix('$')) {
            Some(name) => r.list(|r, _| Ok(ExprKind::Name { name: r.cx.symbols.intern(name) })),
            None => ExprKind::read(r),
        };
        r.defer(move |r| {
            r.module[id] = r.at(|r, span| Ok(Expr { kind: read_kind(r)?, span }))?;
            Ok(())
        })?;
        Ok(id)
    }

    fn children(&self, _: &Module, visit: &mut impl FnMut(Node)) {
        visit(Node::Expr(*self));
    }
}

impl Field<Module> for StmtId {
    fn write(&self, w: &mut Writer<Module>) {
        let Stmt { kind, span } = w.module[*self];
        w.defer(move |w| {
            w.at(span, |w| kind.write(w));
            w.amend(Writer::start_line);
        });
    }

    fn read(r: &mut Reader<Module>) -> Result<Self> {
        let id = r.module.stmts.alloc(Stmt { kind: StmtKind::Error, span: Span::NONE });
        r.defer(move |r| {
            r.module[id] = r.at(|r, span| Ok(Stmt { kind: Field::read(r)?, span }))?;
            Ok(())
        })?;
        Ok(id)
    }

    fn children(&self, _: &Module, visit: &mut impl FnMut(Node)) {
        visit(Node::Stmt(*self));
    }
}

impl Field<Module> for Qualifier {
    fn write(&self, w: &mut Writer<Module>) {
        w.at(self.span, |w| self.kind.write(w));
    }

    fn read(r: &mut Reader<Module>) -> Result<Self> {
        r.at(|r, span| Ok(Qualifier { kind: Field::read(r)?, span }))
    }

    fn children(&self, module: &Module, visit: &mut impl FnMut(Node)) {
        self.kind.children(module, visit);
    }
}
