//! Parses `switch` statements.
//!
//! The usual kind stays a `switch`, cut into sections at its labels. One with a label inside a nested
//! statement (Duff's device), a named label, a range of cases or a 64-bit selector becomes a chain of
//! tests and `goto`s.

use super::{Parsed, Parser, SyntaxError};
use crate::check::Operator;
use crate::rule;
use crate::tree::{Body, ExprId, LabelId, Section, Stmt, StmtKind};
use crate::types::{Scalar, Type};
use std::collections::BTreeMap;
use webcl_ir::Span;

pub struct Switch {
    /// This is the selector's type, after promotion.
    ty: Type,
    /// The cases are keyed by their lowest values.
    cases: BTreeMap<i128, Case>,
    default: Option<(LabelId, Span)>,
}

#[derive(Clone, Copy)]
struct Case {
    highest: i128,
    label: LabelId,
    span: Span,
}

impl Parser<'_, '_> {
    /// switch = "switch" "(" expression ")" statement
    pub(super) fn switch(&mut self) -> Parsed<StmtKind> {
        let first = self.flow.jumps.marks.len();
        let selector = self.selector()?;
        let origin = self.flow.jumps.origin();
        let defined = self.flow.defined;
        self.flow.switches.push(Some(Switch {
            ty: self.check[selector].ty,
            cases: BTreeMap::new(),
            default: None,
        }));
        let body = self.inner(Some(selector), false);
        let switch = self.flow.switches.pop().flatten().ok_or(SyntaxError)?;
        let body = body?;
        let labels = body.statements.iter().filter(|each| matches!(each.kind, StmtKind::Label(_))).count();
        let is_plain = self.flow.defined == defined
            && labels == switch.cases.len() + usize::from(switch.default.is_some())
            && switch.cases.iter().all(|(&lowest, case)| lowest == case.highest)
            && self.check.types.size(switch.ty) == 4;
        Ok(if is_plain {
            StmtKind::Switch { selector, sections: self.sections(&switch, body) }
        } else {
            StmtKind::Breakable(self.dispatch(&switch, selector, first, origin, body))
        })
    }

    fn selector(&mut self) -> Parsed<ExprId> {
        self.take();
        // The selector may end up inside the construct that `break` leaves, so it must hold none.
        let loops = std::mem::take(&mut self.flow.loops);
        let switches = std::mem::take(&mut self.flow.switches);
        let value = self.parenthesized(|this| this.value(Self::expression));
        self.flow.loops = loops;
        self.flow.switches = switches;
        let value = value?;
        let ty = self.check[value].ty;
        let span = self.check[value].span;
        Ok(if ty.is_integer() {
            self.check.promote(value)
        } else {
            self.check.type_error(rule::OPERANDS, span, "`switch` needs an integer, not {}", &[ty])
        })
    }

    /// case-label = "default" | "case" constant ("..." constant)?
    pub(super) fn case_label(&mut self) -> Parsed<LabelId> {
        let start = self.span();
        let keyword = self.take();
        let label = self.flow.jumps.label();
        let mut range = None;
        if &*keyword == "case" {
            let lowest = self.case_value()?;
            range = Some((lowest, if self.eat("...") { self.case_value()? } else { lowest }));
        }
        let span = self.since(start);
        let Some(Some(switch)) = self.flow.switches.last_mut() else {
            self.check.error(rule::CASE, span, format!("this `{keyword}` is not in a `switch`"));
            return Ok(label);
        };
        let earlier = match range {
            None => switch.default.replace((label, span)).map(|(_, span)| span),
            Some((Some(lowest), Some(highest))) if lowest <= highest => {
                let below = switch.cases.range(..=highest).next_back().map(|(_, &case)| case);
                switch.cases.insert(lowest, Case { highest, label, span });
                below.filter(|case| case.highest >= lowest).map(|case| case.span)
            }
            Some((lowest, highest)) => {
                if lowest.and(highest).is_some() {
                    self.check.error(rule::CASE, span, "this range is empty");
                }
                None
            }
        };
        if let Some(earlier) = earlier {
            self.check
                .report(rule::CASE.error(span, "this case appears twice".into()).see(earlier, "first here"));
        }
        Ok(label)
    }

    /// Reads a constant, and converts it to the selector's type.
    fn case_value(&mut self) -> Parsed<Option<i128>> {
        let span = self.span();
        let value = self.constant_integer("a case")?;
        let scalar = self.flow.switches.last().and_then(|switch| switch.as_ref()?.ty.as_scalar());
        Ok(value.and_then(|value| {
            let converted = self.check.integer(value as u64, scalar.unwrap_or(Scalar::Long), span);
            self.check.integer_value(converted)
        }))
    }

    /// Cuts the body at its labels. What comes before the first never runs.
    fn sections(&self, switch: &Switch, body: Body) -> Vec<Section> {
        let values: rustc_hash::FxHashMap<_, _> =
            switch.cases.iter().map(|(&value, case)| (case.label.0, value)).collect();
        let mut sections: Vec<Section> = Vec::new();
        for statement in body.statements {
            let StmtKind::Label(label) = statement.kind else {
                if let Some(section) = sections.last_mut() {
                    section.body.statements.push(statement);
                }
                continue;
            };
            let at = self.flow.jumps.targets[label.0].at;
            let shared = sections.pop_if(|section| section.body.statements.is_empty());
            if shared.is_none()
                && let Some(previous) = sections.last_mut()
            {
                previous.body.marks.end = at;
            }
            let mut section = shared.unwrap_or_default();
            section.body.marks = at + 1..body.marks.end;
            match values.get(&label.0) {
                Some(&value) => section.cases.push(value as u32),
                None => section.is_default = true,
            }
            sections.push(section);
        }
        sections
    }

    /// Returns the body, after an `if` chain whose `goto`s, all at the mark `origin`, lead to its cases.
    fn dispatch(
        &mut self,
        switch: &Switch,
        selector: ExprId,
        first: usize,
        origin: usize,
        body: Body,
    ) -> Body {
        let span = self.check[selector].span;
        let only = |kind| Body { statements: vec![Stmt { kind, span }], marks: 0..0 };
        let mut arms = Vec::new();
        for (&lowest, case) in &switch.cases {
            self.flow.jumps.jump(origin, case.label);
            arms.push((self.is_within(selector, lowest, case), only(StmtKind::Goto(case.label))));
        }
        let otherwise = only(switch.default.map_or(StmtKind::Break, |(label, _)| {
            self.flow.jumps.jump(origin, label);
            StmtKind::Goto(label)
        }));
        let head =
            [StmtKind::Expr(selector), StmtKind::If { arms, otherwise }].map(|kind| Stmt { kind, span });
        Body { statements: head.into_iter().chain(body.statements).collect(), marks: first..body.marks.end }
    }

    fn is_within(&mut self, selector: ExprId, lowest: i128, case: &Case) -> ExprId {
        let scalar = self.check[selector].ty.as_scalar().unwrap_or(Scalar::Int);
        let low = self.check.integer(lowest as u64, scalar, case.span);
        let high = self.check.integer(case.highest as u64, scalar, case.span);
        let mut apply =
            |text, a, b| Operator::of(text).map_or(a, |op| self.check.binary(op, a, b, case.span));
        let test = if lowest == case.highest {
            apply("==", selector, low)
        } else {
            let above = apply(">=", selector, low);
            let below = apply("<=", selector, high);
            apply("&", above, below)
        };
        self.check.condition(test)
    }
}
