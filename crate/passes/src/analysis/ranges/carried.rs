//! Finds what a walk shows of a loop only after it has passed the loop's head: the values that the parameters
//! are given for the next iteration, and a bound that the body computes. A second walk starts from those.

use super::interval::Interval;
use super::{Intervals, Ranges, is_tracked};
use rustc_hash::FxHashMap;
use webcl_ir::{Inst, Label, Reg, Value};

/// A parameter that stays as it was is followed through this many selects.
const SELECT_DEPTH: u32 = 4;

#[derive(Default)]
pub struct Carried {
    /// This holds each loop's parameters, with the union of the values that they have been given so far.
    params: FxHashMap<Label, Vec<(Reg, Interval)>>,
    /// This holds the two operands of each select, with their intervals when they are chosen.
    pub choices: FxHashMap<Reg, [(Value, Interval); 2]>,
    /// These are computed in a loop, and bound one of its counters.
    pub bounds: Vec<Reg>,
}

impl Ranges<'_> {
    /// Takes note of the values that a `Loop` or `Continue` gives to the loop's parameters.
    pub(super) fn carry(&mut self, label: Label, inst: &Inst) {
        let mut params = self.carried.params.remove(&label).unwrap_or_else(|| {
            let first = inst.args.iter().map(|&arg| self.of(arg));
            inst.blocks[0].params.iter().copied().zip(first).collect()
        });
        for ((param, all), &arg) in params.iter_mut().zip(&inst.args) {
            if let Some(new) = self.new_values(arg, self.of(arg), *param, SELECT_DEPTH) {
                *all = all.union(new);
            }
        }
        self.carried.params.insert(label, params);
    }

    /// Returns what `value`, which is `within` an interval, can be where it is no copy of `param`.
    fn new_values(&self, value: Value, within: Interval, param: Reg, depth: u32) -> Option<Interval> {
        if value == param.into() {
            return None;
        }
        match value.reg().and_then(|reg| self.carried.choices.get(&reg)) {
            Some(choices) if depth > 0 => {
                let each = choices
                    .iter()
                    .filter_map(|&(choice, own)| self.new_values(choice, own, param, depth - 1));
                each.reduce(Interval::union)?.intersection(within)
            }
            _ => Some(within),
        }
    }

    /// Returns the intervals from which a second walk starts, if it would know more than this one did.
    pub(super) fn hindsight(&self) -> Option<Intervals> {
        let is_bounded = |reg: Reg, interval| {
            let ty = self.function.regs[reg].ty;
            is_tracked(ty) && interval != Interval::all(ty)
        };
        let mut known = Intervals::new();
        let mut gains = false;
        for &(param, all) in self.carried.params.values().flatten() {
            gains |= is_bounded(param, all) && !is_bounded(param, self.of(param.into()));
            known[param] = all.intersection(self.of(param.into()));
        }
        for &bound in &self.carried.bounds {
            let interval = *known[bound].get_or_insert(self.of(bound.into()));
            gains |= is_bounded(bound, interval);
        }
        gains.then_some(known)
    }
}
