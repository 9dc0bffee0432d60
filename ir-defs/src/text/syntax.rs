//! Parses text into a [`Tree`].

use super::tree::{Kind, Node, NodeId, SIGILS, Tree, is_delimiter};
use super::{Error, Result};

/// What ends a node that is being read.
#[derive(Clone, Copy, PartialEq)]
enum End {
    Character(char),
    /// A line that is indented no more than this.
    Dedent(usize),
}

struct Parser<'t> {
    tree: Tree,
    open: Vec<(NodeId, End)>,
    line_number: u32,
    line: &'t str,
    rest: &'t str,
}

pub(super) fn parse(text: &str) -> Result<Tree> {
    let mut parser = Parser { tree: Tree::new(), open: Vec::new(), line_number: 0, line: "", rest: "" };
    for line in text.lines() {
        parser.line(line)?;
    }
    if let Some(&(node, End::Character(closer))) = parser.open.last() {
        return Err(Error::at(parser.tree[node].position, format!("this lacks its `{closer}`")));
    }
    Ok(parser.tree)
}

impl<'t> Parser<'t> {
    fn line(&mut self, line: &'t str) -> Result<()> {
        (self.line_number, self.line, self.rest) = (self.line_number + 1, line, line);
        if self.skip_blanks() && !matches!(self.open.last(), Some((_, End::Character(_)))) {
            let indent = line.len() - self.rest.len();
            while matches!(self.open.last(), Some(&(_, End::Dedent(outer))) if outer >= indent) {
                self.open.pop();
            }
            if !self.rest.starts_with(['(', '[']) {
                let node = self.item()?;
                self.open.push((node, End::Dedent(indent)));
            }
        }
        while self.skip_blanks() {
            match self.open.last() {
                Some(&(_, End::Character(closer))) if self.rest.starts_with(closer) => {
                    self.rest = &self.rest[1..];
                    self.open.pop();
                }
                _ => _ = self.item()?,
            }
        }
        Ok(())
    }

    /// Whether anything but a comment is left on the line.
    fn skip_blanks(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        !(self.rest.is_empty() || self.rest.starts_with(';'))
    }

    fn eat(&mut self, characters: &[char]) -> Option<char> {
        let character = self.rest.chars().next().filter(|next| characters.contains(next))?;
        self.rest = &self.rest[1..];
        Some(character)
    }

    /// Reads a lone head, or the start of a longer node, and adds it to the innermost open one.
    fn item(&mut self) -> Result<NodeId> {
        let mut node = Node { position: self.position(), ..Node::default() };
        let sigil = self.eat(&SIGILS);
        let opener = self.eat(&['(', '[']);
        if opener == Some('[') {
            node.kind = Kind::Brackets;
        } else if self.eat(&['"']).is_some() {
            node.head = self.quoted()?;
        } else {
            let (head, rest) = self.rest.split_at(self.rest.find(is_delimiter).unwrap_or(self.rest.len()));
            match head {
                "" => return Err(self.error("expected a name or a number")),
                "_" => node.kind = Kind::Absent,
                _ => node.head = head.to_owned(),
            }
            self.rest = rest;
        }
        let parent = self.open.last().map_or(Tree::ROOT, |&(parent, _)| parent);
        let id = self.tree.add(node);
        match sigil {
            Some(sigil) => self.tree[parent].notes.push((sigil, id)),
            None => self.tree[parent].items.push(id),
        }
        self.open.extend(opener.map(|opener| (id, End::Character(if opener == '(' { ')' } else { ']' }))));
        Ok(id)
    }

    fn quoted(&mut self) -> Result<String> {
        let mut text = String::new();
        let mut characters = self.rest.chars();
        loop {
            text.push(match characters.next() {
                Some('"') => break,
                Some('\\') => match characters.next() {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    Some(escaped @ ('"' | '\\')) => escaped,
                    _ => return Err(self.error("this text has an unknown escape")),
                },
                Some(character) => character,
                None => return Err(self.error("this text lacks its closing quote")),
            });
        }
        self.rest = characters.as_str();
        Ok(text)
    }

    fn position(&self) -> (u32, u32) {
        (self.line_number, (self.line.len() - self.rest.len() + 1) as u32)
    }

    fn error(&self, message: &str) -> Box<Error> {
        Error::at(self.position(), message.to_owned())
    }
}
