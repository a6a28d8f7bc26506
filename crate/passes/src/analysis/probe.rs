//! Finds what one launch's real sizes and scalar arguments prove: which guards always hold, and how much
//! work a work-item can do.
//!
//! The probe is the kernel cut down to its control flow and the integers that its guards depend on.
//! `ranges` runs over that, with the launch's inputs as constants.

use crate::Prepared;
use crate::analysis::cost::{Cost, CostModel};
use crate::analysis::loops::{Loop, is_exit};
use crate::analysis::ranges::{self, Facts};
use crate::optimise::dce;
use crate::rewrite::rewrite;
use rustc_hash::FxHashSet;
use webcl_ir::order::gather;
use webcl_ir::{Block, Builder, Function, Input, Inst, Op, Type, Value, ValueInfo, Values};

/// A loop with no bound is taken to run this many iterations, where a guess will do.
const GUESSED_TRIPS: f64 = 8.0;

/// Holds a set of the guarded accesses of a prepared kernel, numbered by their order in it. The last word
/// is never zero, so equal sets compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Proved(Vec<u64>);
webcl_ir::codec!(struct Proved { 0 });

impl Proved {
    pub fn contains(&self, guard: usize) -> bool {
        self.0.get(guard / 64).is_some_and(|word| word >> (guard % 64) & 1 != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn insert(&mut self, guard: usize) {
        self.0.resize(self.0.len().max(guard / 64 + 1), 0);
        self.0[guard / 64] |= 1 << (guard % 64);
    }

    pub fn is_within(&self, other: &Proved) -> bool {
        self.0.iter().enumerate().all(|(at, word)| word & !other.0.get(at).unwrap_or(&0) == 0)
    }

    pub fn shared_with(&self, other: &Proved) -> Proved {
        let mut words: Vec<u64> = self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect();
        while words.pop_if(|word| *word == 0).is_some() {}
        Proved(words)
    }

    /// Removes these guards.
    pub(crate) fn apply(&self, entry: &mut Function) {
        self.apply_in(&mut entry.body, &mut 0, &mut FxHashSet::default());
    }

    /// A condition that is proved at an access also `holds` for the rest of the access's block. `guard` is the
    /// number of the next guard.
    fn apply_in(&self, block: &mut Block, guard: &mut usize, holds: &mut FxHashSet<Value>) {
        let mut proved_here = Vec::new();
        for inst in &mut block.insts {
            if has_guard(inst) {
                if self.contains(*guard) && holds.insert(inst.args[1]) {
                    proved_here.push(inst.args[1]);
                }
                *guard += 1;
            }
            inst.args.iter_mut().filter(|arg| holds.contains(arg)).for_each(|arg| *arg = Value::TRUE);
            inst.blocks.iter_mut().for_each(|inner| self.apply_in(inner, guard, holds));
        }
        for condition in proved_here {
            holds.remove(&condition);
        }
    }
}

pub(crate) fn has_guard(inst: &Inst) -> bool {
    inst.op.access().is_some() && inst.args[1] != Value::TRUE
}

/// This is what a probe finds for one set of inputs.
#[derive(Clone, Debug)]
pub struct Analysis {
    pub proved: Proved,
    /// This bounds the work of one work-item. It is infinite unless every loop has a bound.
    pub most: Cost,
    /// This estimates that work, with a guess for each loop that has no bound.
    pub likely: f64,
}
webcl_ir::codec!(struct Analysis { proved, most, likely });

pub struct Probe {
    function: Function,
    cost_model: CostModel,
    /// An analysis depends on these inputs and on nothing else.
    pub inputs: Vec<Input>,
    pub has_loops: bool,
    /// No loop can be left early, so the most that a work-item can do is near what it does.
    pub is_regular: bool,
}
webcl_ir::codec!(struct Probe { function, cost_model, inputs, has_loops, is_regular });

impl Probe {
    pub fn of(prepared: &Prepared) -> Probe {
        let entry = prepared.entry();
        let mut function = entry.clone();
        let marker = function.vars.push(ValueInfo::unnamed(Type::Bool));
        rewrite(&mut function, |b, inst, args| {
            if has_guard(inst) {
                b.set(marker, args[1]);
            }
            let is_float = |value: Value| b.type_of(value).is_float();
            let stays = inst.op.is_jump()
                || inst.op.label().is_some()
                || inst.op.is_pure() && !args.iter().copied().chain([inst.results[0].into()]).any(is_float);
            (!stays).then(|| unknown(b, inst))
        });
        while dce::run(&mut function) {}

        let grid = (0..3).flat_map(|d| [Input::GroupCount(d), Input::GlobalOffset(d)]);
        let mut inputs = gather::<_, FxHashSet<_>>(grid);
        let mut has_loops = false;
        let mut is_regular = true;
        function.body.walk(&mut |inst| match inst.op {
            Op::Input(input) => {
                inputs.insert(input);
            }
            Op::Loop(label, _) => {
                let leaves = |inner: &Inst| {
                    inner.any(&mut |jump| jump.op == Op::Break(label) || jump.op == Op::Return)
                };
                has_loops = true;
                is_regular &= Loop::of(inst).is_some_and(|found| {
                    found.conditions.len() == 1
                        && found.body.insts.iter().all(|inner| is_exit(inner) || !leaves(inner))
                });
            }
            _ => {}
        });
        let cost_model = CostModel::of(&prepared.module, entry);
        Probe { function, cost_model, inputs: inputs.into_iter().collect(), has_loops, is_regular }
    }

    /// `prepared` must be the kernel that the probe was made from. An input that is not given can have any
    /// value.
    pub fn run(&self, prepared: &Prepared, input: &dyn Fn(Input) -> Option<u32>) -> Analysis {
        let mut function = self.function.clone();
        let trips = ranges::run(&mut function, &Facts { input, ..prepared.facts() });
        let mut proved = Proved::default();
        let mut guard = 0;
        function.body.walk(&mut |inst| {
            if let Op::Set(_) = inst.op {
                if inst.args[0] == Value::TRUE && prepared.safety.remove_guards {
                    proved.insert(guard);
                }
                guard += 1;
            }
        });
        let entry = prepared.entry();
        let cost = |otherwise: f64| {
            let times = |inst: &Inst| match (inst.op, ranges::trips(&trips, inst)) {
                (Op::Loop(..), trips) => 1.0 + if trips.is_finite() { trips } else { otherwise },
                _ => 1.0,
            };
            self.cost_model.block(&prepared.module, entry, &entry.body, &times)
        };
        let most = cost(f64::INFINITY);
        let likely = if most.units.is_finite() { most } else { cost(GUESSED_TRIPS) }.units;
        Analysis { proved, most, likely }
    }
}

/// Returns values of which nothing is known, to stand for an instruction's results.
fn unknown(b: &mut Builder, inst: &Inst) -> Values {
    let each = inst.results.iter().map(|&reg| {
        let var = b.function.vars.push(ValueInfo::unnamed(b.function.regs[reg].ty));
        b.get(var)
    });
    each.collect()
}
