//! Eliminates dead code: whatever no effect depends on, results of constructs and parameters of loops
//! included. Loops themselves stay, since one may never end.

use crate::rewrite::retain;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use webcl_ir::{Block, Function, Inst, Label, Op, Reg, Value};

/// Returns whether anything changed. Calls must be pure, as they are after inlining.
pub fn run(function: &mut Function) -> bool {
    let (live, receivers) = mark(function);
    let mut changed = false;
    retain(&mut function.body, &mut |inst| {
        let before = (inst.args.len(), inst.results.len());
        if let Some(receivers) = receiver_key(inst.op).map(|key| &receivers[&key]) {
            let mut receiver = receivers.iter();
            inst.args.retain(|_| receiver.next().is_some_and(|&reg| live.contains(reg)));
        }
        if inst.op.label().is_some() {
            inst.results.retain(|reg| live.contains(*reg));
            inst.blocks[0].params.retain(|&reg| live.contains(reg));
        }
        let dead = removable(inst) && !inst.results.iter().any(|&reg| live.contains(reg));
        changed |= dead || before != (inst.args.len(), inst.results.len());
        !dead
    });
    sweep_constructs(&mut function.body, &mut Vec::new(), &mut changed);
    changed
}

fn removable(inst: &Inst) -> bool {
    inst.op.is_pure()
        || matches!(inst.op, Op::Load(_) | Op::Get(_) | Op::Call(_) | Op::Collective(_) | Op::Lanes(_))
}

/// Names the registers that take an instruction's operands: a loop's parameters, or else results.
fn receiver_key(op: Op) -> Option<(Label, bool)> {
    match op {
        Op::Break(label) => Some((label, false)),
        Op::Continue(label) | Op::Loop(label, _) => Some((label, true)),
        _ => None,
    }
}

type Receivers = FxHashMap<(Label, bool), Vec<Reg>>;

fn mark(function: &Function) -> (EntitySet<Reg>, Receivers) {
    let mut needs: SecondaryMap<Reg, SmallVec<[Reg; 3]>> = SecondaryMap::new();
    let mut receivers = Receivers::default();
    let mut work = Vec::new();
    function.body.walk(&mut |inst| {
        if let Some(label) = inst.op.label() {
            receivers.insert((label, false), inst.results.to_vec());
            receivers.insert((label, true), inst.blocks[0].params.clone());
        }
        let regs = || inst.args.iter().copied().filter_map(Value::reg);
        match receiver_key(inst.op) {
            Some(key) => {
                receivers[&key].iter().zip(&inst.args).for_each(|(&to, from)| needs[to].extend(from.reg()))
            }
            None if removable(inst) => inst.results.iter().for_each(|&reg| needs[reg].extend(regs())),
            None => work.extend(regs()),
        }
    });
    let mut live = EntitySet::new();
    while let Some(reg) = work.pop() {
        if live.insert(reg) {
            work.extend(&needs[reg]);
        }
    }
    (live, receivers)
}

/// Removes constructs that have no effect and no result. Returns how many of the `enclosing` constructs the
/// block's jumps all stay within, or zero if the block has an effect.
fn sweep_constructs(block: &mut Block, enclosing: &mut Vec<Label>, changed: &mut bool) -> usize {
    let mut within = usize::MAX;
    block.insts.retain_mut(|inst| {
        let reach = match (inst.op, inst.op.label()) {
            (op, Some(label)) => {
                enclosing.push(label);
                let each = inst.blocks.iter_mut().map(|block| sweep_constructs(block, enclosing, changed));
                let reach = each.min().filter(|_| !matches!(op, Op::Loop(..))).unwrap_or(0);
                enclosing.pop();
                if reach > enclosing.len() && inst.results.is_empty() {
                    *changed = true;
                    return false;
                }
                reach
            }
            (Op::Break(label), _) => {
                enclosing.iter().rposition(|&outer| outer == label).map_or(0, |at| at + 1)
            }
            _ if removable(inst) => usize::MAX,
            _ => 0,
        };
        within = within.min(reach);
        true
    });
    within
}
