//! Keeps arithmetic near the loads that feed it. Engines leave each load where it is, but put off pure
//! operations until their results are needed. In an unrolled loop all the loads would then come first, and
//! wait on the stack.
//!
//! An *anchor* is a branch that is never taken, and would change the results so far. They must exist by then.

use super::{Emitter, SCRATCH};
use webcl_ir::{Inst, Op, Reg, Value};

/// An anchor is worth its branch once it frees this many loaded values.
const MIN_FREED: usize = 8;

/// Describes the loads and pure operations since the last anchor, or the last instruction of another kind.
#[derive(Default)]
pub struct Stretch {
    /// These registers were loaded, and are still live.
    loaded: Vec<Reg>,
    /// These were computed from loaded ones, and are still live.
    computed: Vec<Reg>,
    /// So many loaded registers are no longer live, though the engine would keep them.
    freed: usize,
}

impl Stretch {
    pub fn record(&mut self, inst: &Inst) {
        let is_fed = |reg: Reg| self.computed.contains(&reg) || self.loaded.contains(&reg);
        match inst.op {
            Op::Load(_) => self.loaded.extend(&inst.results),
            op if !op.is_pure() => *self = Stretch::default(),
            _ if inst.args.iter().filter_map(|arg| arg.reg()).any(is_fed) => {
                self.computed.push(inst.results[0])
            }
            _ => {}
        }
    }

    pub fn forget(&mut self, dead: Reg) {
        self.freed += self.loaded.extract_if(.., |reg| *reg == dead).count();
        self.computed.retain(|&reg| reg != dead);
    }
}

impl Emitter<'_, '_> {
    /// Emits an anchor, unless too few loads would end there, or far more results would begin.
    pub fn anchor(&mut self) {
        if self.stretch.freed < MIN_FREED.max(self.stretch.computed.len() / 2) {
            return;
        }
        self.stretch.freed = 0;
        self.asm.op().local_get(SCRATCH).i32_eqz();
        self.asm.when();
        for reg in std::mem::take(&mut self.stretch.computed) {
            self.push(Value::zero(self.function.regs[reg].ty), self.form(reg));
            self.pop(&self.locals[reg].clone());
        }
        self.asm.end();
    }
}
