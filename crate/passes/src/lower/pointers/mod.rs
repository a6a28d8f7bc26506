//! Resolves pointers: removes every one, and leaves accesses that name their object.
//!
//! A pointer becomes the number of its object and an offset. Nearly always it has one possible object, so
//! the number is a constant and only an index remains. Otherwise each access switches over the candidates.
//! An access's guard operand becomes false if the pointer is null or its offset overflowed.

mod addresses;
mod offset;
mod targets;

use crate::lower::demote;
use crate::optimise::ssa;
use crate::rewrite::{one, reopen, resume};
use crate::safety::guards;
use crate::safety::sanitize::{self, Recorder, Site, Target};
use addresses::Addresses;
pub(crate) use addresses::FixedAddresses;
use cranelift_entity::SecondaryMap;
use offset::Offset;
pub(crate) use targets::gcd;
use targets::{Analysis, Targets};
use webcl_ir::{
    Access, Addressing, Binary, Block, Builder, Compare, Convert, Function, Input, Inst, Module, ObjectId,
    Op, Reg, Space, Storage, Type, Value, ValueInfo, Values, Var,
};

/// An access at a constant offset has this stride. Its index is zero, so any would do; this one suits every
/// type of element.
const FIXED_STRIDE: u32 = 16;
const NO_OBJECT: Value = Value::Const(Type::I32, 0);

fn number(object: ObjectId) -> Value {
    Value::u32(object.as_u32() + 1)
}

#[derive(Clone, Copy)]
struct Pointer {
    object: Value,
    offset: Offset,
}

/// Returns whether pointers to buffers become integers, and the sanitizer's sites.
pub fn run(module: &mut Module, function: &mut Function) -> (bool, Vec<Site>) {
    demote::run(function);
    let analysis = Analysis::of(module, function);
    let (mut b, insts) = reopen(function);
    let addresses = Addresses::new(module, &mut b, &analysis);
    let mut exposed = analysis.exposed.values().flatten();
    let exposes_buffers = exposed.any(|&id| matches!(module.objects[id].storage, Storage::Buffer { .. }));
    let recorder = Recorder::new(module);
    let mut resolver = Resolver {
        module,
        analysis,
        addresses,
        recorder,
        pointers: SecondaryMap::new(),
        vars: SecondaryMap::new(),
    };
    *function = resume(b, insts, |b, inst, args| resolver.inst(b, inst, args));
    ssa::run(function);
    let Resolver { recorder, .. } = resolver;
    (exposes_buffers, recorder.finish(module, function.span))
}

struct Resolver<'a> {
    module: &'a Module,
    analysis: Analysis,
    addresses: Addresses,
    recorder: Recorder,
    pointers: SecondaryMap<Reg, Option<Pointer>>,
    /// Each pointer variable becomes three: its object, its index and its validity.
    vars: SecondaryMap<Var, Option<[Var; 3]>>,
}

impl Resolver<'_> {
    fn pointer(&self, value: Value) -> Pointer {
        match value {
            Value::Reg(reg) => self.pointers[reg].expect("a pointer is defined before it is used"),
            Value::Const(..) => Pointer { object: NO_OBJECT, offset: Offset::constant(0) },
            Value::Address { object, offset, .. } => {
                Pointer { object: number(object), offset: Offset::constant(offset) }
            }
        }
    }

    fn define(&mut self, inst: &Inst, pointers: impl IntoIterator<Item = Pointer>) -> Option<Values> {
        inst.results.iter().zip(pointers).for_each(|(&reg, pointer)| self.pointers[reg] = Some(pointer));
        Some(Values::new())
    }

    fn inst(&mut self, b: &mut Builder, inst: &Inst, args: &[Value]) -> Option<Values> {
        let space_of = |b: &Builder, value: Value| match b.type_of(value) {
            Type::Ptr(space) => Some(space),
            _ => None,
        };
        let gives = inst.results.first().and_then(|&reg| space_of(b, reg.into()));
        let takes = args.first().and_then(|&arg| space_of(b, arg));
        match (inst.op, gives, takes) {
            (Op::PtrAdd { scale }, ..) => {
                let base = self.pointer(args[0]);
                self.define(inst, [Pointer { offset: base.offset.advance(b, args[1], scale), ..base }])
            }
            (Op::Select, Some(_), _) => {
                let targets = &self.analysis.regs[inst.results[0]];
                let yes = split(b, self.pointer(args[1]), targets);
                let no = split(b, self.pointer(args[2]), targets);
                let pointer = join([0, 1, 2].map(|part| b.select(args[0], yes[part], no[part])), targets);
                self.define(inst, [pointer])
            }
            (Op::Convert(Convert::SpaceCast), ..) => {
                let pointer = self.cast(b, args[0], &self.analysis.regs[inst.results[0]]);
                self.define(inst, [pointer])
            }
            (Op::Get(var), Some(_), _) => {
                let parts = self.parts(b, var).map(|part| b.get(part));
                self.define(inst, [join(parts, &self.analysis.vars[var])])
            }
            (Op::Set(var), _, Some(_)) => {
                let values = split(b, self.pointer(args[0]), &self.analysis.vars[var]);
                self.parts(b, var).into_iter().zip(values).for_each(|(part, value)| b.set(part, value));
                Some(Values::new())
            }
            (Op::Convert(Convert::IntToPtr), Some(space), _) => {
                self.define(inst, [self.addresses.decode(b, args[0], space)])
            }
            (Op::Convert(Convert::PtrToInt), _, Some(space)) => {
                one(self.addresses.encode(b, self.pointer(args[0]), space, &self.analysis.targets(args[0])))
            }
            (Op::Compare(test), _, Some(_)) => {
                one(compare(b, test, self.pointer(args[0]), self.pointer(args[1])))
            }
            (Op::PtrDiff, ..) => {
                let to = self.pointer(args[0]).offset.count(b, 1);
                let from = self.pointer(args[1]).offset.count(b, 1);
                one(b.binary(Binary::Sub, to, from))
            }
            (Op::ImageInfo(field), ..) => {
                let info = |b: &mut Builder, object: ObjectId| match self.module.objects[object].storage {
                    Storage::Buffer { arg, .. } => {
                        b.emit(Op::Input(Input::Image { arg, field }), &[], &[Type::I32])
                    }
                    _ => [Value::u32(0)][..].into(),
                };
                Some(self.for_each_object(b, args[0], &[Type::I32], info))
            }
            (Op::Check(check), ..) => {
                let targets = self.analysis.targets(args[0]);
                if !targets.objects.iter().any(|&object| sanitize::is_image(self.module, object)) {
                    let Pointer { object, offset } = self.pointer(args[0]);
                    let size = |b: &mut Builder, id| [guards::size(b, &self.module.objects[id])][..].into();
                    let size = self.for_each_object(b, args[0], &[Type::I32], size)[0];
                    let target = Target { object, size, offset: offset.exact(b), valid: offset.is_valid(b) };
                    self.recorder.check(b, check, target);
                }
                Some(Values::new())
            }
            (Op::Load(_), Some(space), _) => {
                let bits = self.access(b, inst, args);
                let pointers: Vec<Pointer> =
                    bits.iter().map(|&bits| self.addresses.decode(b, bits, space)).collect();
                self.define(inst, pointers)
            }
            (op, ..) => op.access().map(|_| self.access(b, inst, args)),
        }
    }

    /// Returns the pointer, or null if its object is not among those `kept`.
    fn cast(&self, b: &mut Builder, value: Value, kept: &Targets) -> Pointer {
        let pointer = self.pointer(value);
        let targets = self.analysis.targets(value);
        if targets.objects.len() == kept.objects.len() {
            return pointer;
        }
        let mut is_lost = Value::FALSE;
        for &object in targets.objects.iter().filter(|object| !kept.objects.contains(object)) {
            let is_this = b.compare(Compare::Eq, pointer.object, number(object));
            is_lost = b.binary(Binary::Or, is_lost, is_this);
        }
        let null = [NO_OBJECT, Value::u32(0), Value::TRUE];
        let parts = split(b, pointer, kept);
        join([0, 1, 2].map(|part| b.select(is_lost, null[part], parts[part])), kept)
    }

    fn parts(&mut self, b: &mut Builder, var: Var) -> [Var; 3] {
        *self.vars[var].get_or_insert_with(|| {
            let name = b.function.vars[var].name.clone();
            [("_object", Type::I32), ("_index", Type::I32), ("_valid", Type::Bool)].map(|(suffix, ty)| {
                let name = name.as_ref().map(|name| format!("{name}{suffix}").into());
                b.function.vars.push(ValueInfo { ty, name, signed: suffix == "_index" })
            })
        })
    }

    fn access(&self, b: &mut Builder, inst: &Inst, args: &[Value]) -> Values {
        let access = inst.op.access().expect("this is an access");
        let as_stored = |ty: Type| if ty.is_pointer() { Type::I32 } else { ty };
        let types: Vec<Type> = inst.results.iter().map(|&reg| as_stored(b.function.regs[reg].ty)).collect();
        let size = b.function.components(inst).0.bytes();
        let offset = self.pointer(args[0]).offset;
        let offset = if access.packed { offset } else { offset.aligned(b, size) };
        let offset = offset.normalised(b, offset.unit);
        let Ok(bytes) = u32::try_from(offset.bytes) else {
            return types.into_iter().map(Value::zero).collect();
        };
        let valid = offset.is_valid_if_in_bounds(b);
        let mut operands = vec![offset.index, b.and(args[1], valid)];
        operands.extend(args[2..].iter().map(|&value| match b.type_of(value) {
            Type::Ptr(space) => {
                self.addresses.encode_stored(b, self.pointer(value), space, &self.analysis.targets(value))
            }
            _ => value,
        }));
        let stride = if offset.unit == 0 { FIXED_STRIDE } else { offset.unit };
        self.for_each_object(b, args[0], &types, |b, object| {
            let mut op = inst.op;
            let resolved =
                Access { addressing: Addressing::Element { object, stride, offset: bytes }, ..access };
            if let Some(access) = op.access_mut() {
                *access = resolved;
            }
            let is_table = matches!(self.module.objects[object].storage, Storage::Table { .. });
            match op {
                // A cast can take `const` off a pointer to a global table, which stays as it is.
                Op::Store(_) if is_table => Values::new(),
                Op::Atomic(..) if is_table => b.emit(Op::Load(resolved), &operands[..2], &types),
                // A generic pointer can bring an atomic to private memory, where targets have none.
                Op::Atomic(atomic, _) if self.module.objects[object].space == Space::Private => {
                    let old = b.emit(Op::Load(resolved), &operands[..2], &types);
                    let new = b.atomic_outcome(atomic, old[0], &operands[2..]);
                    b.effect(Op::Store(resolved), &[operands[0], operands[1], new]);
                    old
                }
                _ => b.emit(op, &operands, &types),
            }
        })
    }

    /// Emits `body` for the object that a pointer has at run time. The results are zeros if it has none.
    fn for_each_object(
        &self,
        b: &mut Builder,
        pointer: Value,
        types: &[Type],
        body: impl Fn(&mut Builder, ObjectId) -> Values,
    ) -> Values {
        let Targets { objects, nullable, .. } = self.analysis.targets(pointer);
        if let (Some(&only), 1, false) = (objects.first(), objects.len(), nullable) {
            return body(b, only);
        }
        let label = b.function.label();
        let mut blocks = Vec::new();
        for &object in &objects {
            blocks.push(Block { cases: vec![object.as_u32() + 1], ..b.block(label, |b| body(b, object)) });
        }
        match blocks.last_mut() {
            Some(last) if !nullable => last.cases.clear(),
            _ => blocks.push(b.block(label, |_| types.iter().copied().map(Value::zero).collect())),
        }
        b.construct(Op::Switch(label), &[self.pointer(pointer).object], blocks, types)
    }
}

/// Returns the object's number, the index and the validity of a pointer, in the form common to all
/// `targets`.
fn split(b: &mut Builder, pointer: Pointer, targets: &Targets) -> [Value; 3] {
    let offset = pointer.offset.normalised(b, targets.unit);
    [pointer.object, offset.index, offset.is_valid(b)]
}

fn join([object, index, valid]: [Value; 3], targets: &Targets) -> Pointer {
    let only = targets.objects.first().filter(|_| targets.objects.len() == 1 && !targets.nullable);
    let index = if targets.unit == 0 { Value::u32(0) } else { index };
    Pointer {
        object: only.map_or(object, |&only| number(only)),
        offset: Offset::new(index, targets.unit, valid),
    }
}

/// Pointers into different objects are unequal, and ordered as their objects are.
fn compare(b: &mut Builder, test: Compare, x: Pointer, y: Pointer) -> Value {
    let parts = [x.offset, y.offset].map(|offset| gcd(offset.unit, offset.bytes.unsigned_abs()));
    let unit = gcd(parts[0], parts[1]).max(1);
    let left = x.offset.count(b, unit);
    let right = y.offset.count(b, unit);
    let of_offsets = match test {
        Compare::ULt => Compare::SLt,
        Compare::ULe => Compare::SLe,
        other => other,
    };
    let by_offset = b.compare(of_offsets, left, right);
    let by_object = b.compare(test, x.object, y.object);
    let same_object = b.compare(Compare::Eq, x.object, y.object);
    b.select(same_object, by_offset, by_object)
}
