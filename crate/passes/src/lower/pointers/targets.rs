//! Finds what each pointer can point to, by iterating over the function to a fixed point.

use cranelift_entity::SecondaryMap;
use std::collections::{BTreeMap, BTreeSet};
use webcl_ir::{Convert, Function, Inst, Module, ObjectId, Op, Reg, Space, Storage, Type, Value, Var};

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
    pub exposed: BTreeMap<Space, Targets>,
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

    fn expose(&mut self, space: Space, objects: BTreeSet<ObjectId>) -> bool {
        self.exposed.entry(space).or_default().join(&Targets { objects, nullable: true, unit: 1 })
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
                grew |= self.expose(space, self.targets(value).objects);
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
            Op::Select => {
                let mut either = self.targets(inst.args[1]);
                either.join(&self.targets(inst.args[2]));
                either
            }
            _ => {
                let sources =
                    if let Op::Load(_) = inst.op { self.targets(inst.args[0]).objects } else { [].into() };
                grew |= self.expose(space, stored_elsewhere(module, &sources, space));
                self.exposed[&space].clone()
            }
        };
        inst.results.iter().fold(grew, |grew, &reg| self.regs[reg].join(&targets) | grew)
    }
}

/// Returns the objects that pointers in `sources` may point to though this kernel never stored them: those
/// of a table's initialiser, and any buffer if an earlier launch could have left them.
fn stored_elsewhere(module: &Module, sources: &BTreeSet<ObjectId>, space: Space) -> BTreeSet<ObjectId> {
    let mut objects = BTreeSet::new();
    for &source in sources {
        match &module.objects[source].storage {
            Storage::Table { relocations, .. } => {
                objects.extend(relocations.iter().map(|relocation| relocation.object))
            }
            Storage::Buffer { .. } => {
                let buffers = module
                    .objects
                    .iter()
                    .filter(|(_, object)| matches!(object.storage, Storage::Buffer { .. }));
                objects.extend(buffers.filter(|(_, object)| object.space == space).map(|(id, _)| id));
            }
            _ => {}
        }
    }
    objects
}
