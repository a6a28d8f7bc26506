//! Describes the bytes of local memory that one instruction reaches in each work-item, and compares two
//! such descriptions.

use super::values::{Evaluator, Known, Reach};
use crate::lower::pointers::gcd;
use std::cell::Cell;
use webcl_ir::order::sort_by_number;
use webcl_ir::{Addressing, Atomic, Inst, Module, ObjectId, Op, Space};

/// A [`Comparer`] looks at no more addresses than this in all, which bounds the time that a kernel takes.
const MAX_COMPARED: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Load,
    Store,
    Atomic,
    CompareExchange,
}

/// The work-item with the local index `item` accesses the bytes from `start` on.
#[derive(Clone, Copy)]
struct Address {
    warp: u32,
    start: i64,
    item: u32,
    reach: Reach,
}

/// Says what is added to all the starts of a footprint.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    Zero,
    /// The base is the symbol with this id times `stride`, which makes it a multiple of `factor`.
    Symbol {
        id: u32,
        stride: u32,
        factor: u32,
    },
    /// Each work-item may add anything.
    Unknown,
}

impl Base {
    fn factor(self) -> u32 {
        match self {
            Base::Zero => 0,
            Base::Symbol { factor, .. } => factor,
            Base::Unknown => 1,
        }
    }
}

pub struct Footprint {
    object: ObjectId,
    pub kind: Kind,
    /// The access is a volatile load or store. The built-in atomics all take volatile pointers, so
    /// the qualifier says nothing about them.
    pub is_volatile: bool,
    /// The access is a store whose index comes from an atomic, as when an item joins a queue. Such
    /// stores each have a place of their own.
    is_reserved: bool,
    bytes: i64,
    base: Base,
    /// These are in order of warp and then of start. A work-item that never gets here has none.
    addresses: Vec<Address>,
}

/// Returns the object that `inst` accesses, if that is in local memory.
pub fn local_object(module: &Module, inst: &Inst) -> Option<ObjectId> {
    inst.op.access()?.object().filter(|&id| module.objects[id].space == Space::Local)
}

pub fn is_local_access(module: &Module, inst: &Inst) -> bool {
    local_object(module, inst).is_some()
}

impl Footprint {
    /// Returns `None` unless the evaluator's next instruction, `inst`, accesses local memory.
    pub fn of(inst: &Inst, values: &mut Evaluator, warp_size: u32) -> Option<Footprint> {
        let access = inst.op.access().filter(|_| is_local_access(values.module, inst))?;
        let Addressing::Element { object, stride, offset } = access.addressing else { return None };
        let kind = match inst.op {
            Op::Load(_) => Kind::Load,
            Op::Store(_) => Kind::Store,
            Op::Atomic(Atomic::CompareExchange, _) => Kind::CompareExchange,
            _ => Kind::Atomic,
        };
        let (ty, components) = values.function.components(inst);
        let mut footprint = Footprint {
            object,
            kind,
            is_volatile: access.volatile && matches!(kind, Kind::Load | Kind::Store),
            is_reserved: kind == Kind::Store && values.comes_from_atomic(inst.args[0]),
            bytes: (ty.bytes() * components).into(),
            base: Base::Unknown,
            addresses: Vec::new(),
        };
        if !values.reserve() {
            // Two work-items that may be anywhere can meet every other access.
            let anywhere = |item| Address { warp: 0, start: 0, item, reach: Reach::Possible };
            footprint.addresses = vec![anywhere(0), anywhere(1)];
            return Some(footprint);
        }
        let index = match values.get(inst.args[0]) {
            Known::Affine(index) => Some(index),
            _ => None,
        };
        if let Some(index) = &index {
            footprint.base = index.symbol.map_or(Base::Zero, |symbol| Base::Symbol {
                id: symbol.id,
                stride,
                factor: symbol.factor.checked_mul(stride).unwrap_or(1),
            });
        }
        let last_start = i64::from(values.module.objects[object].size) - footprint.bytes;
        for (position, (&item, &reach)) in values.items.iter().zip(&*values.reach).enumerate() {
            let element = index.as_ref().map_or(0, |index| index.offset(position));
            let start = element * i64::from(stride) + i64::from(offset);
            let is_outside = footprint.base == Base::Zero && !(0..=last_start).contains(&start);
            if reach != Reach::Never && !is_outside {
                footprint.addresses.push(Address { warp: item / warp_size, start, item, reach });
            }
        }
        sort(&mut footprint.addresses);
        Some(footprint)
    }

    /// Returns the addresses modulo `modulus`. One that wraps round is listed at both ends.
    fn addresses_modulo(&self, modulus: i64) -> Vec<Address> {
        let mut reduced = Vec::new();
        for &address in &self.addresses {
            let start = address.start.rem_euclid(modulus);
            reduced.push(Address { start, ..address });
            if start + self.bytes > modulus {
                reduced.push(Address { start: start - modulus, ..address });
            }
        }
        sort(&mut reduced);
        reduced
    }

    /// Returns whether the result can depend on the order of the two accesses, if they meet.
    ///
    /// A load and a compare-and-swap are left unordered, since together they make an atomic operation
    /// that is right in any order.
    fn depends_on(&self, other: &Footprint) -> bool {
        let is_ordered = match (self.kind, other.kind) {
            _ if self.is_reserved && other.is_reserved => false,
            (Kind::Store, _) | (_, Kind::Store) => true,
            (Kind::Load, Kind::Atomic) | (Kind::Atomic, Kind::Load) => true,
            _ => false,
        };
        is_ordered && self.object == other.object
    }
}

fn sort(addresses: &mut [Address]) {
    sort_by_number(addresses, |address| {
        u128::from(address.warp) << 64 | u128::from(address.start.abs_diff(i64::MIN))
    });
}

/// Returns whether two work-items of one warp, each with at least this reach, have a byte in common.
/// Each list comes with the number of bytes at each of its addresses.
fn overlap((a, a_bytes): (&[Address], i64), (mut b, b_bytes): (&[Address], i64), reach: Reach) -> bool {
    a.iter().filter(|x| x.reach >= reach).any(|x| {
        let passed = b.iter().take_while(|y| (y.warp, y.start + b_bytes) <= (x.warp, x.start)).count();
        b = &b[passed..];
        let mut meeting = b.iter().take_while(|y| (y.warp, y.start) < (x.warp, x.start + a_bytes));
        meeting.any(|y| y.item != x.item && y.reach >= reach)
    })
}

/// Compares footprints until it has done [`MAX_COMPARED`] steps, and gives the safe answer after that.
#[derive(Default)]
pub struct Comparer {
    steps: Cell<usize>,
}

impl Comparer {
    pub fn is_exhausted(&self) -> bool {
        self.steps.get() > MAX_COMPARED
    }

    pub fn spend(&self, steps: usize) {
        self.steps.set(self.steps.get() + steps);
    }

    /// Counts a comparison, and returns whether its addresses matter.
    fn admits(&self, a: &Footprint, b: &Footprint) -> bool {
        let is_dependent = a.depends_on(b);
        let addresses = if is_dependent { a.addresses.len() + b.addresses.len() } else { 0 };
        self.spend(1 + addresses);
        is_dependent
    }

    /// Returns false only if the order of the two accesses cannot matter within a warp. A symbol whose
    /// id is `first_changing` or more may have a different value at each of them.
    pub fn may_race(&self, a: &Footprint, b: &Footprint, first_changing: u32) -> bool {
        if !self.admits(a, b) {
            return false;
        }
        let is_fixed = match a.base {
            Base::Zero => true,
            Base::Symbol { id, .. } => id < first_changing,
            Base::Unknown => false,
        };
        if is_fixed && a.base == b.base {
            return overlap((&a.addresses, a.bytes), (&b.addresses, b.bytes), Reach::Possible);
        }
        let modulus = gcd(a.base.factor(), b.base.factor()).into();
        let a_reduced = a.addresses_modulo(modulus);
        let b_reduced = b.addresses_modulo(modulus);
        overlap((&a_reduced, a.bytes), (&b_reduced, b.bytes), Reach::Possible)
    }

    /// Returns whether one work-item is expected to use what another of its warp stores.
    ///
    /// Two stores do not count, and nor does a store that several work-items make to one address. Those
    /// are the usual ways of writing one value more than once, which is harmless.
    pub fn must_race(&self, a: &Footprint, b: &Footprint) -> bool {
        let meet = |a: &Footprint, b: &Footprint| {
            overlap((&a.addresses, a.bytes), (&b.addresses, b.bytes), Reach::Expected)
        };
        let is_repeated = |store: &Footprint, other: &Footprint| {
            store.kind == Kind::Store && other.kind == Kind::Load && meet(store, store)
        };
        self.admits(a, b)
            && a.kind != b.kind
            && a.base == b.base
            && a.base != Base::Unknown
            && meet(a, b)
            && !is_repeated(a, b)
            && !is_repeated(b, a)
    }
}
