//! Keeps memory that a loop updates in place, as in `c[i] += a[k] * b[k]`, in registers: it is loaded
//! before the loop, and stored after it if the loop stored at all.
//!
//! That is unobservable if the loop reaches that memory at no other address, and holds nothing through
//! which another work-item could be told of its stores. It runs after `hoist` has moved the addresses out,
//! and before any guard is removed on the strength of where it stands.

use crate::analysis::usage::{self, Memory};
use crate::optimise::ssa;
use crate::rewrite::{rewrite, rewrite_into};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use webcl_ir::{
    Access, Addressing, Builder, Function, Inst, Module, Op, Reg, Type, Value, ValueInfo, Values, Var,
};

/// More addresses than this in one memory would take too many registers.
const MAX_CELLS: usize = 32;

/// One address, with the lanes that are accessed there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    access: Access,
    index: Value,
    guard: Value,
    ty: Type,
    lanes: u32,
}

impl Cell {
    fn of(function: &Function, inst: &Inst) -> Option<Cell> {
        let access = inst.op.access()?;
        let (ty, lanes) = function.components(inst);
        Some(Cell { access, index: inst.args[0], guard: inst.args[1], ty, lanes })
    }

    fn is_apart_from(&self, other: &Cell) -> bool {
        let parts = |cell: &Cell| match cell.access.addressing {
            Addressing::Element { object, stride, offset } => {
                Some(((object, stride, cell.index), offset, offset + cell.lanes * cell.ty.bytes()))
            }
            Addressing::Pointer => None,
        };
        parts(self).zip(parts(other)).is_some_and(|(a, b)| a.0 == b.0 && (a.2 <= b.1 || b.2 <= a.1))
    }
}

/// Whether anything changed. Loops inside one that changed are left for the next run.
pub fn run(module: &Module, function: &mut Function) -> bool {
    if !function.body.any(&mut |inst| !cells(module, function, inst).is_empty()) {
        return false;
    }
    rewrite(function, |b, inst, _| {
        let cells = cells(module, &b.function, inst);
        let held: FxHashMap<Cell, _> = cells.iter().map(|&cell| (cell, load(module, b, cell))).collect();
        let mut inst = (!cells.is_empty()).then(|| inst.clone())?;
        b.open();
        rewrite_into(b, std::mem::take(&mut inst.blocks[0].insts), |b, inner, args| {
            let cell = Cell::of(&b.function, inner)?;
            held.get(&cell).map(|(lanes, stored)| access(b, cell, lanes, *stored, &args[2..]))
        });
        inst.blocks[0].insts = b.close().insts;
        let results = inst.results.iter().map(|&reg| reg.into()).collect();
        b.push(inst);
        cells.iter().for_each(|cell| store(b, *cell, &held[cell].0, held[cell].1));
        Some(results)
    });
    ssa::run(function);
    true
}

/// The cells that can be kept in registers for the length of a loop, if that is what `inst` is.
fn cells(module: &Module, function: &Function, inst: &Inst) -> Vec<Cell> {
    let signals = &mut |inner: &Inst| {
        matches!(inner.op, Op::Barrier { .. } | Op::Fence | Op::Atomic(..))
            || inner.op.access().is_some_and(|access| access.volatile)
    };
    if !matches!(inst.op, Op::Loop(..)) || inst.any(signals) || usage::escapes(inst) {
        return Vec::new();
    }
    let mut inside: FxHashSet<Reg> = FxHashSet::default();
    // For each memory: its cells, whether it is stored to, and whether it is cleared.
    let mut memories: BTreeMap<Memory, (Vec<Cell>, bool, bool)> = BTreeMap::new();
    inst.walk(&mut |inner| {
        inside.extend(inner.results.iter().chain(inner.blocks.iter().flat_map(|block| &block.params)));
        let Some(object) = usage::changed_object(inner).or(inner.op.access().and_then(Access::object)) else {
            return;
        };
        let (cells, stored, cleared) = memories.entry(Memory::of(module, object)).or_default();
        cells.extend(
            Cell::of(function, inner).filter(|cell| cells.len() <= MAX_CELLS && !cells.contains(cell)),
        );
        *stored |= matches!(inner.op, Op::Store(_));
        *cleared |= matches!(inner.op, Op::Zero(_));
    });
    let is_fixed = |cell: &Cell| {
        [cell.index, cell.guard].iter().all(|value| value.reg().is_none_or(|reg| !inside.contains(&reg)))
    };
    let qualifies = |cells: &[Cell]| {
        cells.len() <= MAX_CELLS
            && cells.iter().all(|cell| {
                is_fixed(cell) && cells.iter().all(|other| other == cell || cell.is_apart_from(other))
            })
    };
    let kept =
        memories.into_values().filter(|(cells, stored, cleared)| *stored && !cleared && qualifies(cells));
    kept.flat_map(|(cells, ..)| cells).collect()
}

fn load(module: &Module, b: &mut Builder, cell: Cell) -> (Vec<Var>, Var) {
    let name = cell.access.object().map_or("", |object| &module.objects[object].name);
    let first = b.emit(Op::Load(cell.access), &[cell.index, cell.guard], &vec![cell.ty; cell.lanes as usize]);
    let mut var = |suffix: &str, value: Value| {
        let var = b.function.vars.push(ValueInfo::named(b.type_of(value), &format!("{name}_{suffix}")));
        b.set(var, value);
        var
    };
    (first.iter().map(|&value| var("held", value)).collect(), var("changed", Value::FALSE))
}

/// A load, or with `values` a store. Out of range, a load gives zero whatever was stored.
fn access(b: &mut Builder, cell: Cell, lanes: &[Var], stored: Var, values: &[Value]) -> Values {
    if values.is_empty() {
        let each = lanes.iter().map(|&lane| {
            let value = b.get(lane);
            b.select(cell.guard, value, Value::zero(cell.ty))
        });
        return each.collect();
    }
    lanes.iter().zip(values).for_each(|(&lane, &value)| b.set(lane, value));
    b.set(stored, Value::TRUE);
    Values::new()
}

fn store(b: &mut Builder, cell: Cell, lanes: &[Var], stored: Var) {
    let is_stored = b.get(stored);
    let mut args = vec![cell.index, b.and(is_stored, cell.guard)];
    args.extend(lanes.iter().map(|&lane| b.get(lane)));
    b.effect(Op::Store(cell.access), &args);
}
