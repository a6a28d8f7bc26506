//! Lowers statements, but for labels and `goto`.

use super::{Arms, Lowerer};
use crate::tree::{Body, ExprId, Loop, Section, Stmt, StmtKind};
use webcl_ir::{Binary, Block, Compare, Label, Op, Unary, Value, Values};

impl<'a> Lowerer<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Stmt]) {
        for statement in statements {
            self.builder.span = statement.span;
            match &statement.kind {
                StmtKind::Expr(expr) => {
                    self.value(*expr);
                }
                StmtKind::If { arms, otherwise } => self.if_chain(arms, otherwise, self.is_entry(statement)),
                StmtKind::Loop(repeated) => self.repeat(repeated),
                StmtKind::Switch { selector, sections } => self.switch(*selector, sections),
                StmtKind::Breakable(body) => self.scope(|this, label| {
                    this.breaks.push(label);
                    this.body(body);
                    this.breaks.pop();
                }),
                StmtKind::Label(_) => {}
                StmtKind::Goto(label) => self.goto(*label),
                StmtKind::Break => self.leave(self.breaks.last().copied()),
                StmtKind::Continue => self.leave(self.continues.last().copied()),
                StmtKind::Return(None) => self.return_zeros(),
                StmtKind::Return(Some(expr)) => {
                    let values = self.value(*expr);
                    self.builder.span = statement.span;
                    self.builder.jump(Op::Return, &values);
                }
            }
        }
    }

    fn leave(&mut self, label: Option<Label>) {
        self.builder.jump(label.map_or(Op::Unreachable, Op::Break), &[]);
    }

    fn if_chain(&mut self, arms: &'a [(ExprId, Body)], otherwise: &'a Body, is_entry: bool) {
        let chain = Arms {
            tests: arms.len(),
            results: &[],
            test: &|this, at| {
                let (condition, body) = &arms[at];
                this.guard(*condition, body, is_entry)
            },
            run: &|this, at| {
                this.body(arms.get(at).map_or(otherwise, |(_, body)| body));
                Values::new()
            },
        };
        self.branch(&chain, 0);
    }

    fn repeat(&mut self, repeated: &'a Loop) {
        let label = self.builder.function.label();
        let block = self.plain_block(label, |this| {
            if let Some(test) = repeated.before {
                let again = this.guard(test, &repeated.body, this.jumps.enters(&repeated.body));
                this.leave_unless(again, label);
            }
            this.breaks.push(label);
            this.scope(|this, iteration| {
                this.continues.push(iteration);
                this.body(&repeated.body);
                this.continues.pop();
            });
            this.breaks.pop();
            if let Some(step) = repeated.step {
                this.value(step);
            }
            if let Some(test) = repeated.after {
                let again = this.value(test)[0];
                this.leave_unless(again, label);
            }
            this.builder.jump(Op::Continue(label), &[]);
        });
        self.builder.construct(Op::Loop(label, repeated.unroll), &[], vec![block], &[]);
    }

    fn leave_unless(&mut self, again: Value, label: Label) {
        match self.builder.unary(Unary::Not, again) {
            Value::FALSE => {}
            Value::TRUE => self.builder.jump(Op::Break(label), &[]),
            done => self.builder.when(done, |builder| builder.jump(Op::Break(label), &[])),
        }
    }

    /// Lowers a `switch` to one block for each group of sections that fall into each other.
    fn switch(&mut self, selector: ExprId, sections: &'a [Section]) {
        let span = self.builder.span;
        let label = self.builder.function.label();
        let selector = self.value(selector)[0];
        self.builder.span = span;
        self.breaks.push(label);
        let mut blocks = Vec::new();
        let mut default = None;
        for group in sections.split_inclusive(ends_in_jump) {
            let block = self.plain_block(label, |this| this.fall_through(selector, group));
            if group.iter().any(|section| section.is_default) {
                default = Some(block);
            } else {
                let cases = group.iter().flat_map(|section| &section.cases).copied().collect();
                blocks.push(Block { cases, ..block });
            }
        }
        self.breaks.pop();
        blocks.push(default.unwrap_or_else(|| self.plain_block(label, |_| ())));
        self.builder.construct(Op::Switch(label), &[selector], blocks, &[]);
    }

    /// Lowers one group. A section runs if the selector names it or an earlier one. From the `default` on,
    /// that is to say that the selector names no later one.
    fn fall_through(&mut self, selector: Value, group: &'a [Section]) {
        let default = group.iter().position(|section| section.is_default).unwrap_or(group.len() - 1);
        let mut runs = vec![Value::TRUE; group.len()];
        let mut named = Value::FALSE;
        for at in 0..default {
            named = self.or_names(named, selector, &group[at]);
            runs[at] = named;
        }
        named = Value::FALSE;
        for at in (default + 1..group.len()).rev() {
            named = self.or_names(named, selector, &group[at]);
            runs[at - 1] = self.builder.unary(Unary::Not, named);
        }
        for (section, runs) in group.iter().zip(runs) {
            match runs {
                Value::TRUE => self.body(&section.body),
                _ => self.when(runs, |this, _| this.body(&section.body)),
            }
        }
    }

    fn or_names(&mut self, already: Value, selector: Value, section: &Section) -> Value {
        section.cases.iter().fold(already, |already, &case| {
            let equal = self.builder.compare(Compare::Eq, selector, Value::u32(case));
            if already == Value::FALSE { equal } else { self.builder.binary(Binary::Or, already, equal) }
        })
    }
}

fn ends_in_jump(section: &Section) -> bool {
    use StmtKind::{Break, Continue, Goto, Return};
    let last = section.body.statements.last();
    last.is_some_and(|statement| matches!(statement.kind, Break | Continue | Goto(_) | Return(_)))
}
