//! Turns a checked function body into IR. Nothing here can fail.

mod copy;
mod expression;
mod goto;
mod statement;

use crate::tree::{Body, Expr, Jumps};
use crate::types::{Kind, Type, Types};
use webcl_ir::{self as ir, Block, Builder, Function, Label, Op, Value, ValueInfo, Values, Var};

/// A chain of more conditions than this is laid out flat, so that the IR stays shallow.
const MAX_NESTED_ARMS: usize = 3;

struct Lowerer<'a> {
    builder: Builder,
    types: &'a Types,
    exprs: &'a [Expr],
    jumps: &'a Jumps,
    /// An expression's value is recorded here when it is first evaluated, and reused after.
    values: Vec<Option<Values>>,
    parameters: Vec<Values>,
    breaks: Vec<Label>,
    continues: Vec<Label>,
    /// These are the enclosing statement lists that `goto`s lead into, with the innermost last.
    lists: Vec<goto::List>,
    /// This variable holds the mark of the label that a `goto` is on its way to, or zero.
    sought: Option<Var>,
    sanitize: bool,
}

/// Gives `function`, which has only its name and results, its parameters and body.
pub fn lower(
    function: Function,
    parameters: &[(&str, Type)],
    body: &Body,
    exprs: &[Expr],
    jumps: &Jumps,
    types: &Types,
    sanitize: bool,
) -> Function {
    let mut lowerer = Lowerer {
        builder: Builder::new(function),
        types,
        exprs,
        jumps,
        values: vec![None; exprs.len()],
        parameters: Vec::new(),
        breaks: Vec::new(),
        continues: Vec::new(),
        lists: Vec::new(),
        sought: None,
        sanitize,
    };
    parameters.iter().for_each(|&(name, ty)| lowerer.parameter(name, ty));
    lowerer.body(body);
    lowerer.return_zeros();
    lowerer.builder.finish()
}

/// This describes the arms of a chain of conditions, by position. The arm after the last test is the `else`.
struct Arms<'a, 'b> {
    tests: usize,
    results: &'b [ir::Type],
    test: &'b dyn Fn(&mut Lowerer<'a>, usize) -> Value,
    run: &'b dyn Fn(&mut Lowerer<'a>, usize) -> Values,
}

impl<'a> Lowerer<'a> {
    fn parameter(&mut self, name: &str, ty: Type) {
        let component = self.types.ir_type(ty);
        let function = &mut self.builder.function;
        let regs = (0..u32::from(ty.components())).map(|at| {
            let (suffix, signed) = match ty.kind {
                Kind::Number(..) => self.types.shape(ty).part(at * component.bytes()),
                _ => Default::default(),
            };
            let reg = function
                .regs
                .push(ValueInfo { signed, ..ValueInfo::named(component, &format!("{name}{suffix}")) });
            function.body.params.push(reg);
            Value::from(reg)
        });
        self.parameters.push(regs.collect());
    }

    fn return_zeros(&mut self) {
        let zeros: Values = self.builder.function.returns.iter().map(|&ty| Value::zero(ty)).collect();
        self.builder.jump(Op::Return, &zeros);
    }

    /// Builds a block that runs `fill` and then, unless that jumped, leaves `label` with its values.
    fn block(&mut self, label: Label, fill: impl FnOnce(&mut Self) -> Values) -> Block {
        let span = self.builder.span;
        self.builder.open();
        let results = fill(self);
        self.builder.span = span;
        self.builder.jump(Op::Break(label), &results);
        self.builder.close()
    }

    /// Builds a `block` that has no results.
    fn plain_block(&mut self, label: Label, fill: impl FnOnce(&mut Self)) -> Block {
        self.block(label, |this| {
            fill(this);
            Values::new()
        })
    }

    fn scope(&mut self, fill: impl FnOnce(&mut Self, Label)) {
        let label = self.builder.function.label();
        let block = self.plain_block(label, |this| fill(this, label));
        self.builder.construct(Op::Scope(label), &[], vec![block], &[]);
    }

    fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self, Label)) {
        let label = self.builder.function.label();
        let blocks = vec![self.plain_block(label, |this| fill(this, label)), self.plain_block(label, |_| ())];
        self.builder.construct(Op::If(label), &[condition], blocks, &[]);
    }

    /// Runs the first arm, from position `from` on, whose test holds.
    fn branch(&mut self, arms: &Arms<'a, '_>, from: usize) -> Values {
        if from == arms.tests {
            return (arms.run)(self, from);
        }
        if arms.tests > MAX_NESTED_ARMS {
            return self.branch_flat(arms);
        }
        let condition = (arms.test)(self, from);
        let label = self.builder.function.label();
        let yes = self.block(label, |this| (arms.run)(this, from));
        let no = self.block(label, |this| this.branch(arms, from + 1));
        self.builder.construct(Op::If(label), &[condition], vec![yes, no], arms.results)
    }

    fn branch_flat(&mut self, arms: &Arms<'a, '_>) -> Values {
        let label = self.builder.function.label();
        let block = self.block(label, |this| {
            for at in 0..arms.tests {
                let condition = (arms.test)(this, at);
                this.when(condition, |this, _| {
                    let results = (arms.run)(this, at);
                    this.builder.jump(Op::Break(label), &results);
                });
            }
            (arms.run)(this, arms.tests)
        });
        self.builder.construct(Op::Scope(label), &[], vec![block], arms.results)
    }
}
