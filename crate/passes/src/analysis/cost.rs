//! Estimates work, in units of one simple instruction that waits for the one before it.
//!
//! Both blocks of a branch count, since neighbouring work-items may take one each.

use crate::analysis::ranges::{self, Facts, Trips};
use crate::analysis::usage;
use crate::optimise::outline;
use cranelift_entity::EntitySet;
use std::iter::Sum;
use std::ops::{Add, Mul};
use webcl_ir::{Binary, Block, Function, Inst, Module, Op, Query, Reg, Space, Type, Unary, Value};

/// The library's loops all end as soon as those of an outlined function, also where `ranges` cannot tell.
const LIBRARY_TRIPS: f64 = outline::MAX_TRIPS;
/// Branches in the library's functions are mostly for rare arguments, so only this share of their cost
/// counts.
const RARE: f64 = 0.4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub units: f64,
    /// This counts atomics on an address that all work-items share. Each of those waits for all the others.
    pub crowded: f64,
}
webcl_ir::codec!(plain Cost);

impl From<f64> for Cost {
    fn from(units: f64) -> Cost {
        Cost { units, crowded: 0.0 }
    }
}

impl Add for Cost {
    type Output = Cost;
    fn add(self, other: Cost) -> Cost {
        Cost { units: self.units + other.units, crowded: self.crowded + other.crowded }
    }
}

impl Mul<f64> for Cost {
    type Output = Cost;
    fn mul(self, times: f64) -> Cost {
        let crowded = if self.crowded > 0.0 { self.crowded * times } else { 0.0 };
        Cost { units: self.units * times, crowded }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::default(), Cost::add)
    }
}

/// Estimates the cost of the instructions of one function.
pub struct CostModel {
    /// These are the costs of the functions that it may call, by their index.
    callees: Vec<f64>,
    loaded: EntitySet<Reg>,
    varying: EntitySet<Reg>,
}
webcl_ir::codec!(struct CostModel { callees, loaded, varying });

impl CostModel {
    /// `entry` need not be in the module at the time.
    pub fn of(module: &Module, entry: &Function) -> CostModel {
        let mut cost_model =
            CostModel { callees: Vec::new(), loaded: EntitySet::new(), varying: EntitySet::new() };
        for function in module.functions.values().take(module.kernels[0].function.as_u32() as usize) {
            let loops = function.body.any(&mut |inst| matches!(inst.op, Op::Loop(..)));
            let trips =
                if loops { ranges::run(&mut function.clone(), &Facts::of([1; 3])) } else { Trips::default() };
            let times = |inst: &Inst| match inst.op {
                Op::Loop(..) => ranges::trips(&trips, inst).min(LIBRARY_TRIPS) + 1.0,
                Op::If(_) if function.builtin => RARE,
                _ => 1.0,
            };
            cost_model.callees.push(cost_model.block(module, function, &function.body, &times).units);
        }
        cost_model.loaded = usage::derived(entry, |inst| inst.op.access().is_some());
        cost_model.varying = usage::derived(entry, |inst| match inst.op {
            Op::Query(query) => !matches!(query, Query::GroupCount(_)),
            op => op.access().is_some(),
        });
        cost_model
    }

    /// Returns the cost of a block. `times` says how often a construct's blocks run.
    pub fn block(
        &self,
        module: &Module,
        function: &Function,
        block: &Block,
        times: &dyn Fn(&Inst) -> f64,
    ) -> Cost {
        let whole = |inst: &Inst| {
            let inside: Cost =
                inst.blocks.iter().map(|inner| self.block(module, function, inner, times)).sum();
            let own = self.inst(module, function, inst);
            if inst.blocks.is_empty() { own } else { (own + inside) * times(inst) }
        };
        block.insts.iter().map(whole).sum()
    }

    /// Returns the cost of an instruction, without that of its blocks.
    pub fn inst(&self, module: &Module, function: &Function, inst: &Inst) -> Cost {
        use {Binary::*, Unary::*};
        let is_in = |set: &EntitySet<Reg>, value: Value| value.reg().is_some_and(|reg| set.contains(reg));
        let space = inst.op.access().and_then(|access| Some(module.objects[access.object()?].space));
        let width = match inst.args.last().map(|&arg| function.type_of(arg)) {
            Some(Type::I64) => 3.0,
            Some(Type::F64) => 8.0,
            _ => 1.0,
        };
        Cost::from(match (inst.op, space) {
            (Op::Atomic(..), Some(Space::Global)) if !is_in(&self.varying, inst.args[0]) => {
                return Cost { units: 200.0, crowded: 1.0 };
            }
            (Op::Atomic(..), _) => 200.0,
            (Op::Store(_), Some(Space::Global | Space::Local)) if function.components(inst).0.bytes() < 4 => {
                100.0
            }
            (Op::Load(access) | Op::Store(access), Some(Space::Global)) if access.volatile => 100.0,
            (_, Some(Space::Global)) if is_in(&self.loaded, inst.args[0]) => 64.0,
            (_, Some(Space::Global)) => 24.0,
            (_, Some(_)) => 12.0,
            (Op::Barrier { .. } | Op::Vote, _) => 64.0,
            (Op::Collective(_), _) => 48.0,
            (Op::Zero(object), _) => f64::from(module.objects[object].size / 4),
            (Op::Call(callee), _) => self.callees[callee.as_u32() as usize],
            (Op::Binary(SDiv | UDiv | SRem | URem), _) if inst.args[1].reg().is_some() => {
                32.0 * width * width
            }
            (Op::Binary(SDiv | UDiv | SRem | URem | FDiv), _) => 8.0 * width,
            (Op::Unary(Sqrt | NativeSqrt | Recip | Rsqrt | Sin | Cos | Tan | Exp2 | Log2), _) => 12.0,
            (Op::Loop(..), _) => 6.0,
            (Op::Input(_) | Op::Query(_), _) => 0.0,
            (op, _) if op.is_jump() => 0.0,
            _ => width,
        })
    }
}
