//! Makes the checks that need the whole program: for recursion, and for names that are used but never
//! defined.

use super::Checker;
use crate::rule;
use webcl_ir::Span;
use webcl_ir::order::sort_by_number;

/// A chain of calls is at most this long.
const MAX_CALL_DEPTH: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    /// The search has left the function, whose longest chain of calls has this length.
    Done(usize),
}

impl Checker<'_> {
    /// Unless the program `is_complete`, a unit that is linked later may define what it lacks.
    pub fn check_program(&mut self, is_complete: bool) {
        let mut visits = vec![Visit::Unseen; self.callees.len()];
        // Only what a kernel reaches has to be defined, so kernels go first.
        for from_kernel in [true, false] {
            for root in 0..self.callees.len() {
                let callee = &self.callees[root];
                if (callee.is_kernel && callee.is_defined) == from_kernel && visits[root] == Visit::Unseen {
                    self.walk_calls(root, from_kernel && is_complete, &mut visits);
                }
            }
        }
        if !is_complete {
            return;
        }
        self.externs.keys().for_each(|&object| self.module.objects[object].size = 1);
        let mut missing: Vec<_> = self.externs.iter().filter_map(|(&id, &used)| Some((id, used?))).collect();
        sort_by_number(&mut missing, |(object, _)| object.as_u32().into());
        for (object, span) in missing {
            self.undefined(&self.module.objects[object].name.clone(), span);
        }
    }

    fn undefined(&mut self, name: &str, span: Span) {
        self.error(rule::UNDEFINED, span, format!("`{name}` is declared but never defined"));
    }

    /// Searches the call graph depth first. A call of a function that is still open closes a cycle.
    fn walk_calls(&mut self, root: usize, needs_definitions: bool, visits: &mut [Visit]) {
        let mut stack = vec![(root, 0)];
        visits[root] = Visit::Open;
        while let Some((caller, next)) = stack.pop() {
            let Some(&(callee, span)) = self.callees[caller].calls.get(next) else {
                self.close(caller, visits);
                continue;
            };
            stack.push((caller, next + 1));
            let name = self.callees[callee.0].name.clone();
            match visits[callee.0] {
                Visit::Unseen => {
                    if needs_definitions && !self.callees[callee.0].is_defined {
                        self.undefined(&name, span);
                    }
                    visits[callee.0] = Visit::Open;
                    stack.push((callee.0, 0));
                }
                Visit::Open if callee.0 == caller => {
                    self.error(rule::RECURSION, span, format!("`{name}` calls itself"))
                }
                Visit::Open => {
                    let message = format!("`{name}` calls itself through `{}`", self.callees[caller].name);
                    self.error(rule::RECURSION, span, message);
                }
                Visit::Done(_) => {}
            }
        }
    }

    fn close(&mut self, caller: usize, visits: &mut [Visit]) {
        let depths = self.callees[caller].calls.iter().map(|&(callee, _)| match visits[callee.0] {
            Visit::Done(depth) => depth + 1,
            _ => 0,
        });
        let depth = depths.max().unwrap_or(0);
        visits[caller] = Visit::Done(depth);
        if depth == MAX_CALL_DEPTH + 1 {
            self.error(
                rule::LIMIT,
                self.callees[caller].span,
                format!("calls nest more than {MAX_CALL_DEPTH} deep"),
            );
        }
    }
}
