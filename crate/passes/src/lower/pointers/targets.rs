//! Finds what each pointer can point to, by iterating over the function to a fixed point.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use webcl_ir::order::gather;
use webcl_ir::{
    Convert, Function, Inst, Module, Object, ObjectId, Op, Reg, Space, Storage, Type, Value, Var,
};

#[derive(Clone, Default, PartialEq)]
pub struct Targets {
    pub objects: BTreeSet<ObjectId>,
    /// The pointer may have no object.
    pub nullable: bool,
    /// The offset is always a multiple of this, which is zero if the offset is always zero.
    pub unit: u32,
}

impl Targets {
    fn join(&mut self, other: &Targets) -> bool {
        let before = (self.objects.len(), self.nullable, self.unit);
        self.objects.extend(&other.objects);
        self.nullable |= other.nullable;
        self.unit = gcd(self.unit, other.unit);
        before != (self.objects.len(), self.nullable, self.unit)
    }
}

pub fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[derive(Default)]
pub struct Analysis {
    pub regs: SecondaryMap<Reg, Targets>,
    pub vars: SecondaryMap<Var, Targets>,
    /// A pointer made from an integer can point only to these objects of its address space: those whose own
    /// pointers become integers.
    pub exposed: FxHashMap<Space, BTreeSet<ObjectId>>,
    /// A generic pointer becomes an integer or is made from one, so the spaces that it covers must not overlap.
    pub has_generic_bits: bool,
    /// These objects outlive a launch. They are found when first needed.
    lasting: Option<Vec<ObjectId>>,
}

impl Analysis {
    /// The function must be out of SSA form.
    pub fn of(module: &Module, function: &Function) -> Analysis {
        let mut analysis = Analysis::default();
        let mut grew = true;
        while grew {
            grew = false;
            function.body.walk(&mut |inst| grew |= analysis.visit(module, function, inst));
        }
        analysis
    }

    pub fn targets(&self, pointer: Value) -> Targets {
        match pointer {
            Value::Reg(reg) => self.regs[reg].clone(),
            Value::Const(..) => Targets { nullable: true, ..Targets::default() },
            Value::Address { object, offset, .. } => {
                Targets { objects: [object].into(), nullable: false, unit: offset.unsigned_abs() }
            }
        }
    }

    /// Lets pointers into `space` that are made from integers reach these objects. Returns whether that is new.
    fn expose(&mut self, module: &Module, space: Space, objects: &BTreeSet<ObjectId>) -> bool {
        self.has_generic_bits |= space == Space::Generic;
        let mut grew = false;
        for &object in objects {
            let own = if space == Space::Generic { module.objects[object].space } else { space };
            grew |= self.exposed.entry(own).or_default().insert(object);
        }
        grew
    }

    /// Returns what a pointer into `space` that is made from an integer can point to.
    fn made_from_bits(&self, space: Space) -> Targets {
        let included = self.exposed.iter().filter(|(own, _)| space.includes(**own));
        Targets {
            objects: gather(included.flat_map(|(_, objects)| objects).copied()),
            nullable: true,
            unit: 1,
        }
    }

    fn visit(&mut self, module: &Module, function: &Function, inst: &Inst) -> bool {
        let mut grew = false;
        let leaving = match inst.op {
            Op::Set(var) if function.vars[var].ty.is_pointer() => {
                let targets = self.targets(inst.args[0]);
                return self.vars[var].join(&targets);
            }
            Op::Store(_) => &inst.args[2..],
            Op::Convert(Convert::PtrToInt) => &inst.args[..],
            _ => &[],
        };
        for &value in leaving {
            if let Type::Ptr(space) = function.type_of(value) {
                grew |= self.expose(module, space, &self.targets(value).objects);
            }
        }
        let Some(Type::Ptr(space)) = inst.results.first().map(|&reg| function.regs[reg].ty) else {
            return grew;
        };
        let targets = match inst.op {
            Op::Get(var) => self.vars[var].clone(),
            Op::PtrAdd { scale } => {
                let base = self.targets(inst.args[0]);
                let fixed =
                    inst.args[1].signed().and_then(|index| i32::try_from(index).ok()?.checked_mul(scale));
                Targets { unit: gcd(base.unit, fixed.unwrap_or(scale).unsigned_abs()), ..base }
            }
            Op::Convert(Convert::SpaceCast) => {
                let mut targets = self.targets(inst.args[0]);
                let before = targets.objects.len();
                targets.objects.retain(|&object| space.includes(module.objects[object].space));
                targets.nullable |= targets.objects.len() < before;
                targets
            }
            Op::Select => {
                let mut either = self.targets(inst.args[1]);
                either.join(&self.targets(inst.args[2]));
                either
            }
            _ => {
                let source = matches!(inst.op, Op::Load(_)).then(|| self.targets(inst.args[0]).objects);
                let lasting = self.lasting.get_or_insert_with(|| lasting_objects(module));
                let earlier = stored_elsewhere(module, lasting, source.as_ref(), space);
                grew |= self.expose(module, space, &earlier);
                self.made_from_bits(space)
            }
        };
        inst.results.iter().fold(grew, |grew, &reg| self.regs[reg].join(&targets) | grew)
    }
}

/// Returns whether the program declares an object outside any work-item or group.
pub fn is_declared(object: &Object) -> bool {
    matches!(object.storage, Storage::Table { .. } | Storage::Persistent { .. })
}

fn lasting_objects(module: &Module) -> Vec<ObjectId> {
    let lasts = |object: &Object| is_declared(object) || matches!(object.storage, Storage::Buffer { .. });
    module.objects.iter().filter(|(_, object)| lasts(object)).map(|(id, _)| id).collect()
}

/// Returns the objects that a pointer may point to though this kernel never made bits of them: those of a table's
/// initialiser, and any that an earlier launch could have left. The pointer is loaded from one of the `sources`, or
/// else is made from an integer.
fn stored_elsewhere(
    module: &Module,
    lasting: &[ObjectId],
    sources: Option<&BTreeSet<ObjectId>>,
    space: Space,
) -> BTreeSet<ObjectId> {
    let mut objects = BTreeSet::new();
    let mut is_from_buffer = false;
    let mut is_from_variable = false;
    for &source in sources.into_iter().flatten() {
        match &module.objects[source].storage {
            Storage::Table { relocations, .. } => {
                objects.extend(relocations.iter().map(|relocation| relocation.object))
            }
            Storage::Buffer { .. } => is_from_buffer = true,
            Storage::Persistent { .. } => is_from_variable = true,
            _ => {}
        }
    }
    if is_from_buffer || is_from_variable || sources.is_none() {
        let may_be_left = |object: &Object| match object.storage {
            Storage::Buffer { .. } => sources.is_some(),
            _ => is_from_variable || object.space == Space::Global,
        };
        objects.extend(lasting.iter().filter(|&&id| may_be_left(&module.objects[id])));
    }
    objects.retain(|&id| space.includes(module.objects[id].space));
    objects
}
