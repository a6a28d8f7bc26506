//! Finds the values that differ between the work-items of one invocation, and the constructs that they may not all
//! leave together.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;
use webcl_ir::{Block, Function, Inst, Label, Op, Reg, Value};
use webcl_passes::loops::Loop;

#[derive(Default)]
pub struct Divergence {
    varying: EntitySet<Reg>,
    /// A construct is masked if its condition varies, or if a jump to it comes from inside a masked one.
    masked: FxHashSet<Label>,
    changed: bool,
}

impl Divergence {
    /// The function's parameters vary, and it must have no `Return` inside a construct.
    pub fn of(function: &Function) -> Divergence {
        let mut divergence = Divergence::default();
        divergence.vary(&function.body.params);
        while std::mem::take(&mut divergence.changed) {
            divergence.block(&function.body, &mut Vec::new());
        }
        divergence
    }

    pub fn varies(&self, value: Value) -> bool {
        value.reg().is_some_and(|reg| self.varying.contains(reg))
    }

    pub fn is_masked(&self, construct: &Inst) -> bool {
        construct.op.label().is_some_and(|label| self.masked.contains(&label))
    }

    fn vary(&mut self, regs: &[Reg]) {
        regs.iter().for_each(|&reg| self.changed |= self.varying.insert(reg));
    }

    fn mask(&mut self, label: Label, construct: &Inst) {
        if !self.masked.insert(label) {
            return;
        }
        self.changed = true;
        self.vary(&construct.results);
        // All work-items that stay in a loop with only one `Continue` have come the same way.
        if Loop::of(construct).is_none() {
            self.vary(&construct.blocks[0].params);
        }
    }

    fn pass(&mut self, values: &[Value], receivers: &[Reg]) {
        for (&value, &receiver) in values.iter().zip(receivers) {
            if self.varies(value) {
                self.vary(&[receiver]);
            }
        }
    }

    fn block<'a>(&mut self, block: &'a Block, around: &mut Vec<&'a Inst>) {
        for inst in &block.insts {
            let has_varying_operand = inst.args.iter().any(|&arg| self.varies(arg));
            match inst.op {
                Op::If(label) | Op::Switch(label) if has_varying_operand => self.mask(label, inst),
                Op::Loop(..) => self.pass(&inst.args, &inst.blocks[0].params),
                Op::Break(label) | Op::Continue(label) => self.jump(label, inst, around),
                _ if has_varying_operand => self.vary(&inst.results),
                _ => {}
            }
            around.push(inst);
            inst.blocks.iter().for_each(|inner| self.block(inner, around));
            around.pop();
        }
    }

    fn jump(&mut self, label: Label, jump: &Inst, around: &[&Inst]) {
        let depth = around.iter().rposition(|outer| outer.op.label() == Some(label)).expect("it is inside");
        let target = around[depth];
        if around[depth..].iter().any(|left| self.is_masked(left)) {
            self.mask(label, target);
        }
        let is_break = matches!(jump.op, Op::Break(_));
        self.pass(&jump.args, if is_break { &target.results } else { &target.blocks[0].params });
    }
}
