//! Finds the loops that can be printed as `for`, with a step of one. Tint adds a 64-bit counter of its own to any other
//! loop, and to one whose bound is not a constant. It knows the range of no other counter.
//!
//! Such a loop loses its first test, and gets a counter as its block's parameter, signed if the test is. Its operands
//! are the counter's first value, its bound and its step. Only the printer takes this form.

use cranelift_entity::SecondaryMap;
use webcl_ir::{Binary, Block, Compare, Function, Inst, Op, Reg, Type, Value, ValueInfo, Var};
use webcl_passes::watchdog::MAX_ITEM_UNITS;

/// With `bounds_all`, each loop that Tint would give a counter gets a cheaper one, of 32 bits. The watchdog lets no
/// work-item do that many iterations in one dispatch.
pub fn run(function: &mut Function, bounds_all: bool) {
    let mut uses = SecondaryMap::new();
    let mut mentions = SecondaryMap::new();
    function.body.walk(&mut |inst| {
        inst.args.iter().filter_map(|arg| arg.reg()).for_each(|reg| uses[reg] += 1);
        if let Op::Get(var) | Op::Set(var) = inst.op {
            mentions[var] += 1;
        }
    });
    let mut body = std::mem::take(&mut function.body);
    Finder { function, uses, mentions, bounds_all }.block(&mut body);
    function.body = body;
}

struct Finder<'a> {
    function: &'a mut Function,
    uses: SecondaryMap<Reg, u32>,
    mentions: SecondaryMap<Var, u32>,
    bounds_all: bool,
}

/// A counter is a variable that only its loop uses, and that the loop tests before anything else happens.
struct Counter {
    var: Var,
    /// Each iteration reads `current` from the variable, and writes `next` to it.
    current: Reg,
    next: Reg,
    step: i64,
    bound: Value,
    /// The loop ends when this test holds.
    test: Compare,
    condition: Reg,
}

impl Finder<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut inst in std::mem::take(&mut block.insts) {
            if let Some(counter) = self.counter(&inst)
                && let Some(start) = block.insts.iter().rposition(|set| set.op == Op::Set(counter.var))
                && self.convert(&mut inst, &counter, block.insts[start].args[0]).is_some()
            {
                block.insts.remove(start);
            } else if self.bounds_all && matches!(inst.op, Op::Loop(..)) {
                inst.args = [Value::u32(MAX_ITEM_UNITS), Value::u32(0), Value::i32(-1)][..].into();
                inst.blocks[0].params.push(self.function.regs.push(ValueInfo::named(Type::I32, "allowed")));
            }
            inst.blocks.iter_mut().for_each(|inner| self.block(inner));
            block.insts.push(inst);
        }
    }

    fn counter(&self, inst: &Inst) -> Option<Counter> {
        let Op::Loop(label, _) = inst.op else { return None };
        let (last, body) = inst.blocks[0].insts.split_last()?;
        let definition =
            |value: Value| body.iter().find(|inner| inner.results.iter().any(|&reg| value == reg.into()));
        let exit = body.iter().find(|inner| !inner.op.is_pure() && !matches!(inner.op, Op::Get(_)))?;
        let (Op::If(test_label), [leaves, stays]) = (exit.op, &exit.blocks[..]) else { return None };
        let comparison = definition(exit.args[0]).filter(|found| self.uses[found.results[0]] == 1)?;
        let (Op::Compare(test), &[left, right]) = (comparison.op, &comparison.args[..]) else { return None };
        let rises = definition(left).is_none();
        let (get, bound) = if rises { (definition(right)?, left) } else { (definition(left)?, right) };
        let Op::Get(var) = get.op else { return None };
        let sum = definition(body.iter().find(|set| set.op == Op::Set(var))?.args[0])?;
        let step = sum.args.get(1)?.signed()?;
        let continues = &mut |inner: &Inst| inner.op == Op::Continue(label);
        let fits = [leaves.insts[0].op, stays.insts[0].op] == [Op::Break(label), Op::Break(test_label)]
            && (sum.op, sum.args[0]) == (Op::Binary(Binary::Add), get.results[0].into())
            && step.signum() == if rises { 1 } else { -1 }
            && self.function.vars[var].ty == Type::I32
            && self.mentions[var] == 3
            && definition(bound).is_none()
            && !(self.bounds_all && bound.reg().is_some())
            && continues(last)
            && !body.iter().any(|inner| inner.any(continues));
        let current = get.results[0];
        let next = sum.results[0];
        let condition = comparison.results[0];
        fits.then_some(Counter { var, current, next, step, bound, test, condition })
    }

    /// Returns a loop the form of a `for`, or returns `None` and leaves it as it is.
    fn convert(&mut self, inst: &mut Inst, counter: &Counter, first: Value) -> Option<()> {
        let &Counter { var, current, next, step, bound, test, condition } = counter;
        let signed = matches!(test, Compare::SLt | Compare::SLe);
        let number = |value: Value| if signed { value.signed() } else { Some(value.bits()? as i64) };
        let constant = |number: i64| {
            let fits = if signed { i32::try_from(number).is_ok() } else { u32::try_from(number).is_ok() };
            fits.then_some(Value::u32(number as u32))
        };
        // This is the nearest value that ends the loop.
        let end = match test {
            Compare::SLe | Compare::ULe => bound,
            Compare::SLt | Compare::ULt => constant(number(bound)? + step.signum())?,
            _ => return None,
        };
        let span = inst.span;
        let mut head = Vec::new();
        let param = if step.abs() == 1 {
            inst.args = [first, end, Value::i32(step as i32)][..].into();
            self.function.regs[current].signed = signed;
            current
        } else {
            let trips = ((number(end)? - number(first)? + step - step.signum()) / step).max(0);
            // A counter that wraps round would go on.
            constant(number(first)? + trips * step)?;
            inst.args = [0, trips as u32, 1].map(Value::u32)[..].into();
            let [iteration, moved] =
                [ValueInfo::named(Type::I32, "iteration"), ValueInfo::unnamed(Type::I32)]
                    .map(|slot| self.function.regs.push(slot));
            let mut emit = |result: Reg, op, x: Reg, y| {
                head.push(Inst {
                    results: [result][..].into(),
                    ..Inst::new(Op::Binary(op), &[x.into(), y], span)
                });
            };
            let starts_at_zero = first == Value::u32(0);
            emit(
                if starts_at_zero { current } else { moved },
                Binary::Mul,
                iteration,
                Value::i32(step as i32),
            );
            if !starts_at_zero {
                emit(current, Binary::Add, moved, first);
            }
            iteration
        };
        let body = &mut inst.blocks[0];
        body.insts.retain(|inner| match (inner.op, &inner.results[..]) {
            (Op::Get(other) | Op::Set(other), _) => other != var,
            (Op::If(_), _) => inner.args[0] != condition.into(),
            (_, &[result]) => result != condition && (result != next || self.uses[next] > 1),
            _ => true,
        });
        body.insts.splice(0..0, head);
        body.params.push(param);
        Some(())
    }
}
