//! Messages in rustc's manner.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Level, Origin, Renderer, Snippet};
use nanoshade_ir::{Context, Severity, Span};

use crate::Message;

/// How many macros or includes a message traces back through.
const LONGEST_TRACE: usize = 6;

/// A longer line is not quoted.
const LONGEST_LINE: usize = 2000;

pub fn render(cx: &Context, message: Message, has_color: bool) -> String {
    let Message { severity, text, details, .. } = message;
    let title = match severity {
        Severity::Error => Level::ERROR.primary_title(text),
        Severity::Warning(name) => Level::WARNING.primary_title(text).id(name),
    };
    let mut group = annotate_snippets::Group::with_title(title);
    if let Some(snippet) = snippet(cx, details.span, |range| AnnotationKind::Primary.span(range)) {
        group = group.element(snippet);
    } else if let Some(location) = message.location {
        group = group.element(Origin::path(location.file).line(location.line as usize));
    }

    let expansions =
        std::iter::successors(cx.sources.expansion(details.span), |(it, _)| cx.sources.expansion(it.call));
    let expansions = expansions.map(|(it, body)| (body, format!("in the macro `{}`", &cx.symbols[it.name])));
    for (span, label) in expansions.take(LONGEST_TRACE).chain(details.labels.iter().cloned()) {
        group = group.elements(snippet(cx, span, |range| AnnotationKind::Context.span(range).label(label)));
    }
    let includer = |&span: &Span| Some(cx.sources.text(span)?.0.included_from);
    let includes =
        std::iter::successors(includer(&details.span), includer).map_while(|it| cx.sources.locate(it));
    let notes = includes.take(LONGEST_TRACE).map(|it| format!("included from {}:{}", it.file, it.line));
    group = group.elements(notes.map(|note| Level::NOTE.message(note)));
    group = group.elements(details.help.iter().map(|help| Level::HELP.message(help)));
    if has_color { Renderer::styled() } else { Renderer::plain() }.render(&[group]) + "\n"
}

/// The line that holds `span`, with a mark on it.
fn snippet<'a>(
    cx: &'a Context,
    span: Span,
    mark: impl FnOnce(Range<usize>) -> Annotation<'a>,
) -> Option<Snippet<'a, Annotation<'a>>> {
    let ((file, range), location) = (cx.sources.text(span)?, cx.sources.locate(span)?);
    let column = location.column as usize - 1;
    let line = file.text.get(range.start - column..)?.split(['\n', '\r']).next()?;
    let marked = column..line.len().min(column + range.len());
    (line.len() <= LONGEST_LINE && line.get(marked.clone()).is_some()).then(|| {
        Snippet::source(line).path(location.file).line_start(location.line as usize).annotation(mark(marked))
    })
}
