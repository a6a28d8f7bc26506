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
use webcl_ir::{
    Access, Addressing, Builder, Function, Inst, Module, Op, Reg, Type, Value, ValueInfo, Values, Var,
};

/// More addresses than this in one memory would take too many registers.
const MAX_CELLS: usize = 32;

/// A cell is one address, with the components that are accessed there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cell {
    access: Access,
    index: Value,
    guard: Value,
    ty: Type,
    components: u32,
}

impl Cell {
    fn of(function: &Function, inst: &Inst) -> Option<Cell> {
        let access = inst.op.access()?;
        let (ty, components) = function.components(inst);
        Some(Cell { access, index: inst.args[0], guard: inst.args[1], ty, components })
    }

    fn bytes(&self) -> u32 {
        self.components * self.ty.bytes()
    }

    /// Returns whether the two cells differ only in their offsets, and have no byte in common.
    fn is_apart_from(&self, other: &Cell) -> bool {
        let Addressing::Element { object, stride, offset } = self.access.addressing else { return false };
        let Addressing::Element { offset: other_offset, .. } = other.access.addressing else { return false };
        self.index == other.index
            && other.access.addressing == Addressing::Element { object, stride, offset: other_offset }
            && (offset + self.bytes() <= other_offset || other_offset + other.bytes() <= offset)
    }
}

/// Holds the variables that stand for a cell while a loop runs.
struct Held {
    components: Vec<Var>,
    stored: Var,
    /// A load gives zero unless this holds.
    load_guard: Value,
}

/// Says how a loop uses one memory.
#[derive(Default)]
struct Uses {
    cells: Vec<Cell>,
    is_stored: bool,
    is_cleared: bool,
}

/// Returns whether anything changed. Loops inside one that changed are left for the next run.
pub fn run(module: &Module, function: &mut Function) -> bool {
    if !function.body.any(&mut |inst| !cells(module, function, inst).is_empty()) {
        return false;
    }
    rewrite(function, |b, inst, _| {
        let cells = cells(module, &b.function, inst);
        let held: FxHashMap<Cell, Held> =
            cells.iter().map(|&cell| (cell, load(module, b, cell, inst))).collect();
        let mut inst = (!cells.is_empty()).then(|| inst.clone())?;
        b.open();
        rewrite_into(b, std::mem::take(&mut inst.blocks[0].insts), |b, inner, args| {
            let cell = Cell::of(&b.function, inner)?;
            held.get(&cell).map(|held| access(b, cell, held, &args[2..]))
        });
        inst.blocks[0].insts = b.close().insts;
        let results = inst.results.iter().map(|&reg| reg.into()).collect();
        b.push(inst);
        cells.iter().for_each(|cell| store(b, *cell, &held[cell]));
        Some(results)
    });
    ssa::run(function);
    true
}

/// If `inst` is a loop, returns the cells that can be kept in registers while it runs.
fn cells(module: &Module, function: &Function, inst: &Inst) -> Vec<Cell> {
    let signals = &mut |inner: &Inst| {
        matches!(inner.op, Op::Barrier { .. } | Op::Fence | Op::Atomic(..))
            || inner.op.access().is_some_and(|access| access.volatile)
    };
    if !matches!(inst.op, Op::Loop(..)) || inst.any(signals) || usage::escapes(inst) {
        return Vec::new();
    }
    let mut inside: FxHashSet<Reg> = FxHashSet::default();
    let mut memories: FxHashMap<Memory, Uses> = FxHashMap::default();
    inst.walk(&mut |inner| {
        inside.extend(inner.results.iter().chain(inner.blocks.iter().flat_map(|block| &block.params)));
        let Some(object) = usage::changed_object(inner).or(inner.op.access().and_then(Access::object)) else {
            return;
        };
        let Uses { cells, is_stored, is_cleared } = memories.entry(Memory::of(module, object)).or_default();
        cells.extend(
            Cell::of(function, inner).filter(|cell| cells.len() <= MAX_CELLS && !cells.contains(cell)),
        );
        *is_stored |= matches!(inner.op, Op::Store(_));
        *is_cleared |= matches!(inner.op, Op::Zero(_));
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
        memories.into_values().filter(|uses| uses.is_stored && !uses.is_cleared && qualifies(&uses.cells));
    kept.flat_map(|uses| uses.cells).collect()
}

/// Returns whether all that a loop computes from a cell goes back into that cell and nowhere else.
fn feeds_only_itself(function: &Function, cell: Cell, of_loop: &Inst) -> bool {
    let mut derived: FxHashSet<Value> = FxHashSet::default();
    let mut escapes = false;
    of_loop.walk(&mut |inst| {
        let is_own = Cell::of(function, inst) == Some(cell);
        if is_own || inst.args.iter().any(|arg| derived.contains(arg)) {
            escapes |= !is_own && !inst.op.is_pure() && !matches!(inst.op, Op::Call(_));
            derived.extend(inst.results.iter().map(|&reg| Value::from(reg)));
        }
    });
    !escapes
}

fn load(module: &Module, b: &mut Builder, cell: Cell, of_loop: &Inst) -> Held {
    // A cell that is out of range is never stored, so what it alone is given does not matter then.
    let load_guard = if feeds_only_itself(&b.function, cell, of_loop) { Value::TRUE } else { cell.guard };
    let name = cell.access.object().map_or("", |object| &module.objects[object].name);
    let first =
        b.emit(Op::Load(cell.access), &[cell.index, cell.guard], &vec![cell.ty; cell.components as usize]);
    let mut var = |suffix: &str, value: Value| {
        let var = b.function.vars.push(ValueInfo::named(b.type_of(value), &format!("{name}_{suffix}")));
        b.set(var, value);
        var
    };
    let components = first.iter().map(|&value| var("held", value)).collect();
    Held { components, stored: var("changed", Value::FALSE), load_guard }
}

/// Replaces a load or, if there are `values`, a store. Out of range, a load gives zero whatever was stored.
fn access(b: &mut Builder, cell: Cell, held: &Held, values: &[Value]) -> Values {
    if values.is_empty() {
        let each = held.components.iter().map(|&component| {
            let value = b.get(component);
            b.select(held.load_guard, value, Value::zero(cell.ty))
        });
        return each.collect();
    }
    held.components.iter().zip(values).for_each(|(&component, &value)| b.set(component, value));
    b.set(held.stored, Value::TRUE);
    Values::new()
}

fn store(b: &mut Builder, cell: Cell, held: &Held) {
    let is_stored = b.get(held.stored);
    let mut args = vec![cell.index, b.and(is_stored, cell.guard)];
    args.extend(held.components.iter().map(|&component| b.get(component)));
    b.effect(Op::Store(cell.access), &args);
}
