//! What the text of HIR adds to the derived syntax: a name is written `$name`.

use super::{Expr, ExprId, ExprKind, Qualifier, Stmt, StmtId, StmtKind};
use crate::text::{Field, Reader, Result, Writer};
use crate::{List, Span};

pub(crate) fn write_items(w: &mut Writer) {
    w.hir.version.write(w);
    w.list("items", |w| w.hir.items.write(w));
}

pub(crate) fn read_item(r: &mut Reader) -> Result<()> {
    match r.peek() {
        Some("items") => r.hir.items = r.named("items", List::read)?,
        _ => r.hir.version = Field::read(r)?,
    }
    Ok(())
}

impl Field for ExprId {
    fn write(&self, w: &mut Writer) {
        let Expr { kind, span } = w.hir[*self];
        w.defer(move |w| {
            w.at(span, |w| match kind {
                ExprKind::Name { name } => w.atom(format!("${}", &w.cx.symbols[name])),
                _ => kind.write(w),
            })
        });
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let id = r.hir.exprs.alloc(Expr { kind: ExprKind::Error, span: Span::NONE });
        let read_kind = |r: &mut Reader| match r.peek().and_then(|head| head.strip_prefix('$')) {
            Some(name) => r.list(|r, _| Ok(ExprKind::Name { name: r.cx.symbols.intern(name) })),
            None => ExprKind::read(r),
        };
        r.defer(move |r| {
            r.hir[id] = r.at(|r, span| Ok(Expr { kind: read_kind(r)?, span }))?;
            Ok(())
        })?;
        Ok(id)
    }
}

impl Field for StmtId {
    fn write(&self, w: &mut Writer) {
        let Stmt { kind, span } = w.hir[*self];
        w.defer(move |w| {
            w.at(span, |w| kind.write(w));
            w.amend(Writer::start_line);
        });
    }

    fn read(r: &mut Reader) -> Result<Self> {
        let id = r.hir.stmts.alloc(Stmt { kind: StmtKind::Error, span: Span::NONE });
        r.defer(move |r| {
            r.hir[id] = r.at(|r, span| Ok(Stmt { kind: Field::read(r)?, span }))?;
            Ok(())
        })?;
        Ok(id)
    }
}

impl Field for Qualifier {
    fn write(&self, w: &mut Writer) {
        w.at(self.span, |w| self.kind.write(w));
    }

    fn read(r: &mut Reader) -> Result<Self> {
        r.at(|r, span| Ok(Qualifier { kind: Field::read(r)?, span }))
    }
}
