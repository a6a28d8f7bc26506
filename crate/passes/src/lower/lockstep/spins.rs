//! Finds the loops that spin on a lock or a flag in local memory.
//!
//! A work-item that spins needs another to run ahead of it and write that memory. A barrier between the
//! loop and that write would hold the other back for ever, so the accesses there must stay unordered.

use super::footprint::local_object;
use crate::analysis::loops::Loop;
use std::ops::RangeInclusive;
use webcl_ir::{Atomic, Function, Inst, Module, ObjectId, Op};

#[derive(Default)]
pub struct Spins {
    /// The function has such a loop.
    pub exist: bool,
    /// Each range runs from a loop to the next write of the memory that it spins on. Local accesses are
    /// numbered in the order of the text.
    unordered: Vec<RangeInclusive<usize>>,
}

impl Spins {
    pub fn of(module: &Module, function: &Function) -> Spins {
        let mut spins = Spins::default();
        let mut accesses = 0;
        // Each entry has an object, and the numbers of the first access in its loop and the first after it.
        let mut awaited: Vec<(ObjectId, usize, usize)> = Vec::new();
        function.body.walk(&mut |inst| {
            if let Some(object) = spun_on(module, inst) {
                let mut end = accesses;
                inst.walk(&mut |inner| end += usize::from(local_object(module, inner).is_some()));
                awaited.push((object, accesses, end));
                spins.exist = true;
            }
            let Some(object) = local_object(module, inst) else { return };
            if !matches!(inst.op, Op::Load(_)) {
                let released = awaited.extract_if(.., |&mut (own, _, end)| own == object && accesses >= end);
                spins.unordered.extend(released.map(|(_, start, _)| start..=accesses));
            }
            accesses += 1;
        });
        spins
    }

    pub fn leaves_unordered(&self, access: usize) -> bool {
        self.unordered.iter().any(|range| range.contains(&access))
    }
}

/// Returns the memory that `inst` spins on, if it is a loop that tries the same thing again and again.
fn spun_on(module: &Module, inst: &Inst) -> Option<ObjectId> {
    if !matches!(inst.op, Op::Loop(..)) || Loop::of(inst).is_some_and(|found| !found.counters().is_empty()) {
        return None;
    }
    let mut polled = None;
    let makes_progress = inst.any(&mut |inner| {
        let Some(object) = local_object(module, inner) else { return matches!(inner.op, Op::Barrier { .. }) };
        let is_poll = match inner.op {
            Op::Load(access) => access.volatile,
            Op::Atomic(Atomic::Exchange | Atomic::CompareExchange, _) => inner.args[2].reg().is_none(),
            Op::Atomic(Atomic::Add | Atomic::Or, _) => inner.args[2].bits() == Some(0),
            _ => false,
        };
        polled = polled.or(is_poll.then_some(object));
        !is_poll && !matches!(inner.op, Op::Load(_))
    });
    polled.filter(|_| !makes_progress)
}
