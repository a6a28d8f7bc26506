//! Lowers labels and `goto` to structured control flow.
//!
//! A `goto` belongs to the innermost statement list that holds both it and its label. A list's
//! *entries* are its statements at which such jumps arrive: a label, or a statement with one inside.
//!
//! If a list has only a few labels, all reached forwards, each ends a scope that its `goto`s leave.
//!
//! Any other list is cut before each entry, and a variable holds the mark of the label being sought,
//! or zero. Marks rise through the function, so each piece is guarded by one test, `sought < limit`,
//! which skips it only on the way to a later label. A `goto` sets the variable and leaves its piece,
//! or restarts the list if it leads backwards. On the way into an `if` or a loop the same test stands
//! in for the condition, and the label clears the variable.

use super::{Arms, Lowerer};
use crate::tree::{Body, ExprId, LabelId, Stmt, StmtKind};
use std::ops::Range;
use webcl_ir::{Compare, Label, Op, Type, Unroll, Value, ValueInfo, Values, Var};

/// At most this many scopes nest for the labels of one list.
const MAX_SCOPES: usize = 8;

pub struct List {
    marks: Range<usize>,
    route: Route,
}

enum Route {
    Scopes(Vec<(LabelId, Label)>),
    /// `piece` is being lowered, and runs if the mark sought is below `limit`. `whole` encloses all the
    /// pieces.
    Pieces {
        piece: Label,
        limit: usize,
        whole: Label,
        restarts: bool,
    },
}

impl<'a> Lowerer<'a> {
    pub(super) fn body(&mut self, body: &'a Body) {
        if body.marks.is_empty() { self.statements(&body.statements) } else { self.body_with_marks(body) }
    }

    fn body_with_marks(&mut self, body: &'a Body) {
        let pieces: Vec<_> = body.statements.chunk_by(|_, next| !self.is_entry(next)).collect();
        let entries = pieces.iter().map(|piece| &piece[0]).filter(|first| self.is_entry(first));
        let forwards: Option<Vec<LabelId>> = entries.map(|entry| self.forward_label(entry, body)).collect();
        match forwards {
            Some(labels) if labels.is_empty() => self.statements(&body.statements),
            Some(labels) if labels.len() <= MAX_SCOPES => self.in_scopes(body, &pieces, &labels),
            _ => self.in_pieces(body, &pieces),
        }
    }

    pub(super) fn is_entry(&self, statement: &Stmt) -> bool {
        self.entry_limit(statement).is_some()
    }

    /// Returns the first mark after the statement, if that is an entry.
    fn entry_limit(&self, statement: &Stmt) -> Option<usize> {
        let entered = |body: &Body| self.jumps.enters(body).then_some(body.marks.end);
        match &statement.kind {
            StmtKind::Label(label) => {
                let target = &self.jumps.targets[label.0];
                target.gotos.map(|_| target.at + 1)
            }
            StmtKind::If { arms, otherwise } => {
                entered(otherwise).or_else(|| arms.iter().rev().find_map(|(_, body)| entered(body)))
            }
            StmtKind::Loop(repeated) => entered(&repeated.body),
            StmtKind::Breakable(body) => entered(body),
            _ => None,
        }
    }

    /// Returns the entry, if it is a label that only earlier statements of `body` jump to.
    fn forward_label(&self, entry: &Stmt, body: &Body) -> Option<LabelId> {
        let StmtKind::Label(label) = entry.kind else { return None };
        let target = &self.jumps.targets[label.0];
        (!target.is_reached_from_outside(&(body.marks.start..target.at))).then_some(label)
    }

    fn in_scopes(&mut self, body: &Body, pieces: &[&'a [Stmt]], labels: &[LabelId]) {
        let scopes: Vec<_> = labels.iter().map(|&label| (label, self.builder.function.label())).collect();
        self.lists.push(List { marks: body.marks.clone(), route: Route::Scopes(scopes.clone()) });
        scopes.iter().for_each(|_| self.builder.open());
        let mut scopes = scopes.into_iter();
        for piece in pieces {
            if self.is_entry(&piece[0])
                && let Some((_, scope)) = scopes.next()
            {
                self.builder.jump(Op::Break(scope), &[]);
                let block = self.builder.close();
                self.builder.construct(Op::Scope(scope), &[], vec![block], &[]);
            }
            self.statements(piece);
        }
        self.lists.pop();
    }

    fn in_pieces(&mut self, body: &Body, pieces: &[&'a [Stmt]]) {
        let whole = self.builder.function.label();
        let mut restarts = false;
        let block = self.plain_block(whole, |this| {
            for statements in pieces {
                let limit = this.entry_limit(&statements[0]).unwrap_or(1);
                let runs = this.seeks_below(limit);
                this.when(runs, |this, piece| {
                    if let StmtKind::Label(_) = statements[0].kind {
                        this.seek(0);
                    }
                    let route = Route::Pieces { piece, limit, whole, restarts: false };
                    this.lists.push(List { marks: body.marks.clone(), route });
                    this.statements(statements);
                    let route = this.lists.pop().map(|list| list.route);
                    restarts |= matches!(route, Some(Route::Pieces { restarts: true, .. }));
                });
            }
        });
        let op = if restarts { Op::Loop(whole, Unroll::Never) } else { Op::Scope(whole) };
        self.builder.construct(op, &[], vec![block], &[]);
    }

    pub(super) fn goto(&mut self, label: LabelId) {
        let at = self.jumps.targets[label.0].at;
        let list = self.lists.iter_mut().rfind(|list| list.marks.contains(&at));
        let (jump, seeks) = match list.map(|list| &mut list.route) {
            Some(Route::Scopes(scopes)) => {
                let found = scopes.iter().find(|&&(own, _)| own == label);
                (found.map(|&(_, scope)| Op::Break(scope)), false)
            }
            Some(Route::Pieces { piece, limit, .. }) if at >= *limit => (Some(Op::Break(*piece)), true),
            Some(Route::Pieces { whole, restarts, .. }) => {
                *restarts = true;
                (Some(Op::Continue(*whole)), true)
            }
            None => (None, false),
        };
        if seeks {
            self.seek(at);
        }
        self.builder.jump(jump.expect("a list with the label as an entry encloses each goto"), &[]);
    }

    /// Returns whether to run `body`: its condition, unless a `goto` is on its way through this entry.
    pub(super) fn guard(&mut self, condition: ExprId, body: &Body, is_entry: bool) -> Value {
        if !is_entry {
            return self.value(condition)[0];
        }
        let chain = Arms {
            tests: 1,
            results: &[Type::Bool],
            test: &|this, _| this.seeks_below(1),
            run: &|this, at| match at {
                0 => this.value(condition),
                _ => Values::from_elem(this.seeks_below(body.marks.end), 1),
            },
        };
        self.branch(&chain, 0)[0]
    }

    fn sought(&mut self) -> Var {
        *self
            .sought
            .get_or_insert_with(|| self.builder.function.vars.push(ValueInfo::named(Type::I32, "label")))
    }

    fn seek(&mut self, mark: usize) {
        let sought = self.sought();
        self.builder.set(sought, Value::u32(mark as u32));
    }

    fn seeks_below(&mut self, limit: usize) -> Value {
        let sought = self.sought();
        let mark = self.builder.get(sought);
        self.builder.compare(Compare::ULt, mark, Value::u32(limit as u32))
    }
}
