//! Lowers expressions. Operands are walked with an explicit stack, since `a + b + …` has no length limit.

use super::{Arms, Lowerer, copy};
use crate::tree::{Expr, ExprId, ExprKind, NO_COMPONENT, pick};
use crate::types::Type;
use std::ops::Range;
use webcl_ir::{Check, Compare, Convert, Op, Value, Values};

impl<'a> Lowerer<'a> {
    fn expr(&self, id: ExprId) -> &'a Expr {
        &self.exprs[id.0 as usize]
    }

    /// Returns the components of an expression that has been evaluated.
    fn known(&self, id: ExprId) -> &[Value] {
        self.values[id.0 as usize].as_deref().unwrap_or_default()
    }

    pub(super) fn value(&mut self, root: ExprId) -> Values {
        let mut stack = vec![(root, 0)];
        while let Some((id, next)) = stack.pop() {
            if self.values[id.0 as usize].is_some() {
                continue;
            }
            let expr = self.expr(id);
            if let Some(&operand) = expr.operands.get(next) {
                stack.extend([(id, next + 1), (operand, 0)]);
                continue;
            }
            self.builder.span = expr.span;
            self.values[id.0 as usize] = Some(match &expr.kind {
                ExprKind::Choose { .. } => self.choose(expr),
                ExprKind::Statements(body) => {
                    self.body(body);
                    Values::new()
                }
                _ => self.operation(expr),
            });
        }
        self.known(root).into()
    }

    /// Lowers a node whose operands are all evaluated. It never calls back into `value`.
    #[inline(never)]
    fn operation(&mut self, expr: &Expr) -> Values {
        let operands = &expr.operands;
        let all = |this: &Self| operands.iter().flat_map(|&id| this.known(id)).copied().collect::<Values>();
        match expr.kind {
            ExprKind::Const(ref values) => values.clone(),
            ExprKind::Parameter(at) => self.parameters[at].clone(),
            ExprKind::Lvalue(_) | ExprKind::Join => all(self),
            ExprKind::Load => self.load(operands[0]),
            ExprKind::Store => {
                self.store(operands[1], operands[0]);
                self.known(operands[0]).into()
            }
            ExprKind::Copy => {
                let from = self.known(operands[0])[0];
                let to = self.known(operands[1])[0];
                let source_type = self.expr(operands[0]).ty;
                let ty = self.expr(operands[1]).ty;
                self.check(from, ty, false);
                self.check(to, ty, true);
                copy::copy(&mut self.builder, self.types, (from, source_type), (to, ty));
                self.known(operands[1]).into()
            }
            ExprKind::Componentwise(op) => self.componentwise(op, expr),
            ExprKind::Apply(op) => {
                let args = all(self);
                if let Op::Atomic(..) = op {
                    self.check(args[0], expr.ty, true);
                }
                self.builder.emit(op, &args, &self.types.ir_types(expr.ty))
            }
            ExprKind::Swizzle(components) => pick(
                self.known(operands[0]),
                &components[..expr.ty.components().into()],
                self.types.ir_type(expr.ty),
            ),
            ExprKind::Sequence if !expr.ty.is_void() => self.known(operands[operands.len() - 1]).into(),
            ExprKind::Sequence | ExprKind::Choose { .. } | ExprKind::Statements(_) => Values::new(),
        }
    }

    fn componentwise(&mut self, op: Op, expr: &Expr) -> Values {
        let count = expr.operands.iter().map(|&id| self.known(id).len()).max().unwrap_or(1);
        let result = &self.types.ir_types(expr.ty)[..expr.ty.components().min(1).into()];
        let components = (0..count).flat_map(|component| {
            let operands = expr.operands.iter().map(|&id| self.known(id));
            let args: Values = operands.map(|values| values[component % values.len()]).collect();
            self.builder.emit(op, &args, result)
        });
        components.collect()
    }

    fn choose(&mut self, expr: &'a Expr) -> Values {
        let mut tests = Vec::new();
        let mut arms = Vec::new();
        let mut link = expr;
        while let ExprKind::Choose { yes, no } = link.kind {
            tests.push(link.operands[0]);
            arms.truncate(tests.len() - 1);
            arms.extend([yes, no]);
            link = self.expr(no);
        }
        let chain = Arms {
            tests: tests.len(),
            results: &self.types.ir_types(expr.ty),
            test: &|this, at| this.value(tests[at])[0],
            run: &|this, at| this.value(arms[at]),
        };
        self.branch(&chain, 0)
    }

    /// Tells the sanitizer that an object of type `ty` is accessed.
    fn check(&mut self, address: Value, ty: Type, write: bool) {
        if self.sanitize {
            let check = Check { size: self.types.size(ty), align: self.types.align(ty), write };
            self.builder.effect(Op::Check(check), &[address]);
        }
    }

    /// Returns the accesses that an lvalue takes: the address of each run of consecutive components in
    /// memory, and which components of the value it holds.
    fn runs(&mut self, id: ExprId, write: bool) -> Vec<(Value, Range<usize>)> {
        let expr = self.expr(id);
        let address = self.known(id)[0];
        let ExprKind::Lvalue(lvalue) = &expr.kind else { return Vec::new() };
        self.check(address, lvalue.swizzled.unwrap_or(expr.ty), write);
        let bytes = self.types.ir_type(expr.ty).bytes();
        let mut runs = Vec::new();
        let mut start = 0;
        for run in
            lvalue.swizzle[..expr.ty.components().into()].chunk_by(|&a, &b| a.checked_add(1) == Some(b))
        {
            if run[0] != NO_COMPONENT {
                let address = self.builder.ptr_add(address, Value::u32(u32::from(run[0]) * bytes), 1);
                runs.push((address, start..start + run.len()));
            }
            start += run.len();
        }
        runs
    }

    fn load(&mut self, lvalue: ExprId) -> Values {
        let ty = self.expr(lvalue).ty;
        let (stored, access) = copy::access(self.types, ty);
        let mut values = Values::from_elem(Value::zero(stored), ty.components().into());
        for (address, components) in self.runs(lvalue, false) {
            let loaded = self.builder.load(access, address, stored, components.len() as u32);
            values[components].copy_from_slice(&loaded);
        }
        if ty.kind == Type::BOOL.kind {
            values[0] = self.builder.compare(Compare::Ne, values[0], Value::zero(stored));
        }
        values
    }

    fn store(&mut self, lvalue: ExprId, value: ExprId) {
        let ty = self.expr(lvalue).ty;
        let mut values = Values::from(self.known(value));
        let (stored, access) = copy::access(self.types, ty);
        if ty.kind == Type::BOOL.kind {
            values[0] = self.builder.convert(Convert::ZExt, values[0], stored);
        }
        for (address, components) in self.runs(lvalue, true) {
            self.builder.store(access, address, &values[components]);
        }
    }
}
