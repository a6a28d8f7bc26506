//! Checks the rules of the IR:
//!
//! - Each block ends in its only jump, and a jump names an enclosing construct of the right kind.
//! - Each register and label is defined once, and a register is used only where it is visible.
//! - Operands and results have the number and types that their operation asks for.
//! - An access that claims to be guarded names its object.
//! - For a back end, every access has a guard or a recorded proof: [`Module::find_unguarded`].

use crate::{
    Addressing, Atomic, Binary, Block, Collective, Compare, Convert, Function, Inst, Label, Lanes, Module,
    Op, Reg, Type, Unary, Value,
};
use cranelift_entity::EntitySet;

/// Returns the first broken rule, with the function and instruction that break it.
pub fn verify(module: &Module) -> Result<(), String> {
    module.functions.values().try_for_each(|function| module.verify_function(function))
}

impl Module {
    /// Returns the first access that has neither a guard nor a proof that it needs none.
    pub fn find_unguarded(&self) -> Option<&Inst> {
        let mut found = None;
        for function in self.functions.values() {
            function.body.walk(&mut |inst| {
                if inst.op.access().is_some_and(|access| !access.guarded) {
                    found.get_or_insert(inst);
                }
            });
        }
        found
    }

    /// Runs `verify` on one function, which need not be in the module at the time.
    pub fn verify_function(&self, function: &Function) -> Result<(), String> {
        let mut verifier = Verifier {
            module: self,
            function,
            defined: EntitySet::new(),
            visible: EntitySet::new(),
            labels: EntitySet::new(),
            enclosing: Vec::new(),
        };
        verifier.block(&function.body).map_err(|error| format!("in {}: {error}", function.name))
    }
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    defined: EntitySet<Reg>,
    visible: EntitySet<Reg>,
    labels: EntitySet<Label>,
    enclosing: Vec<&'a Inst>,
}

impl<'a> Verifier<'a> {
    fn block(&mut self, block: &'a Block) -> Result<(), String> {
        let first_jump = block.insts.iter().position(|inst| inst.op.is_jump());
        if first_jump.is_none_or(|at| at + 1 < block.insts.len()) {
            return Err("a block does not end in its only jump".into());
        }
        self.define(&block.params)?;
        for inst in &block.insts {
            self.operands(inst)?;
            if let Some(label) = inst.op.label() {
                if !self.labels.insert(label) {
                    return Err(format!("{label} is defined twice"));
                }
                self.enclosing.push(inst);
                inst.blocks.iter().try_for_each(|block| self.block(block))?;
                self.enclosing.pop();
            }
            self.define(&inst.results)?;
        }
        for &reg in block.params.iter().chain(block.insts.iter().flat_map(|inst| &inst.results)) {
            self.visible.remove(reg);
        }
        Ok(())
    }

    fn define(&mut self, regs: &[Reg]) -> Result<(), String> {
        for &reg in regs {
            if !self.defined.insert(reg) {
                return Err(format!("{reg} is defined twice"));
            }
            self.visible.insert(reg);
        }
        Ok(())
    }

    fn operands(&self, inst: &Inst) -> Result<(), String> {
        for &arg in &inst.args {
            let valid = match arg {
                Value::Reg(reg) => self.visible.contains(reg),
                Value::Const(ty, bits) => bits & !ty.mask() == 0 && (!ty.is_pointer() || bits == 0),
                Value::Address { object, .. } => self.module.objects.is_valid(object),
            };
            if !valid {
                return Err(format!("{:?} cannot use {arg:?}", inst.op));
            }
        }
        let args: Vec<Type> = inst.args.iter().map(|&arg| self.function.type_of(arg)).collect();
        let results = self.types(&inst.results);
        if self.is_well_typed(inst, &args, &results) {
            Ok(())
        } else {
            Err(format!("{:?} is ill-formed, from {args:?} to {results:?}", inst.op))
        }
    }

    fn types(&self, regs: &[Reg]) -> Vec<Type> {
        regs.iter().map(|&reg| self.function.regs[reg].ty).collect()
    }

    fn is_well_typed(&self, inst: &Inst, args: &[Type], results: &[Type]) -> bool {
        use Type::{Bool, I32, I64, Ptr};
        let blocks = inst.blocks.len();
        if inst.op.label().is_none() && blocks != 0 {
            return false;
        }
        if let Some(access) = inst.op.access() {
            let located = match (access.addressing, args) {
                (Addressing::Pointer, [Ptr(_), Bool, ..]) => !access.guarded,
                (Addressing::Element { object, stride, .. }, [I32, Bool, ..]) => {
                    stride > 0 && self.module.objects.is_valid(object)
                }
                _ => false,
            };
            if !located {
                return false;
            }
        }
        let components =
            |types: &[Type]| types.first().is_some_and(|&t| t != Bool && types.iter().all(|&u| u == t));
        let enclosing = |label| self.enclosing.iter().rfind(|outer| outer.op.label() == Some(label));
        match (inst.op, args, results) {
            (Op::Unary(op), &[a], &[r]) => a == r && unary_takes(op, a),
            (Op::Binary(op), &[a, b], &[r]) => a == b && a == r && binary_takes(op, a),
            (Op::Compare(op), &[a, b], [Bool]) => a == b && compare_takes(op, a),
            (Op::Convert(op), &[a], &[r]) => converts(op, a, r),
            (Op::Select, &[Bool, a, b], &[r]) => a == b && a == r,
            (Op::Mad | Op::Fma, &[a, b, c], &[r]) => r.is_float() && [a, b, c] == [r; 3],
            (Op::PtrAdd { .. }, &[a @ Ptr(_), I32 | I64], &[r]) => a == r,
            (Op::PtrDiff, [Ptr(_), Ptr(_)], [I32]) => true,
            (Op::Load(_), [_, _], _) => components(results),
            (Op::Store(_), [_, _, values @ ..], []) => components(values),
            (Op::Atomic(Atomic::CompareExchange, _), &[_, _, a, b], &[r]) => r.is_int() && [a, b] == [r; 2],
            (Op::Atomic(Atomic::FAdd, _), &[_, _, a], &[r]) => [a, r] == [Type::F32; 2],
            (Op::Atomic(op, _), &[_, _, a], &[r]) => op != Atomic::CompareExchange && r.is_int() && a == r,
            (Op::Declare(object) | Op::Zero(object), [], []) => self.module.objects.is_valid(object),
            (Op::Barrier { .. } | Op::Fence | Op::Unreachable, [], []) => true,
            (Op::Collective(Collective::Ballot), [Bool], [I32]) => true,
            (Op::Collective(Collective::Shuffle | Collective::GroupShuffle), [I32, I32], [I32]) => true,
            (Op::Lanes(Lanes::Ballot), [Bool, I32], [I32]) => true,
            (Op::Lanes(Lanes::Shuffle), [I32, I32], [I32]) => true,
            (Op::Vote | Op::Lanes(Lanes::Any), [Bool], [Bool]) | (Op::Check(_), [Ptr(_)], []) => true,
            (Op::Query(query), [], &[r]) => r == if query.is_bool() { Bool } else { I32 },
            (Op::ImageInfo(_), [Ptr(_)], [I32]) | (Op::Input(_), [], [_]) => true,
            (Op::Print(format), _, [I32]) => (format as usize) < self.module.formats.len(),
            (Op::Call(id) | Op::Invoke(id), ..) => self.module.functions.get(id).is_some_and(|f| {
                f.returns == results && f.body.params.iter().map(|&p| &f.regs[p].ty).eq(args)
            }),
            (Op::Get(var), [], &[ty]) | (Op::Set(var), &[ty], []) => self.function.vars[var].ty == ty,
            (Op::If(_), [Bool], _) => blocks == 2,
            (Op::Switch(_), [I32], _) => blocks >= 1,
            (Op::Scope(_), [], _) => blocks == 1,
            (Op::Loop(..), ..) => blocks == 1 && self.types(&inst.blocks[0].params) == args,
            (Op::Break(label), _, []) => {
                enclosing(label).is_some_and(|outer| self.types(&outer.results) == args)
            }
            (Op::Continue(label), _, []) => enclosing(label).is_some_and(|outer| {
                matches!(outer.op, Op::Loop(..)) && self.types(&outer.blocks[0].params) == args
            }),
            (Op::Return, _, []) => self.function.returns == args,
            _ => false,
        }
    }
}

fn unary_takes(op: Unary, ty: Type) -> bool {
    match op {
        Unary::Not => ty.is_int() || ty == Type::Bool,
        Unary::Neg | Unary::Clz | Unary::Popcount => ty.is_int(),
        Unary::Reverse | Unary::WidenHalf | Unary::NarrowToHalf => ty == Type::I32,
        _ => ty.is_float(),
    }
}

fn binary_takes(op: Binary, ty: Type) -> bool {
    match op {
        Binary::And | Binary::Or | Binary::Xor => ty.is_int() || ty == Type::Bool,
        Binary::UMulHi | Binary::SDot4 | Binary::UDot4 => ty == Type::I32,
        _ if op.is_float() => ty.is_float(),
        _ => ty.is_int(),
    }
}

fn compare_takes(op: Compare, ty: Type) -> bool {
    match op {
        Compare::Eq | Compare::Ne => !ty.is_float(),
        Compare::ULt | Compare::ULe => ty.is_int() || ty.is_pointer(),
        Compare::SLt | Compare::SLe => ty.is_int(),
        _ => ty.is_float(),
    }
}

fn converts(op: Convert, from: Type, to: Type) -> bool {
    match op {
        Convert::ZExt | Convert::SExt => {
            (from.is_int() || from == Type::Bool) && to.is_int() && from.bits() < to.bits()
        }
        Convert::Narrow => from.is_int() && to.is_int() && from.bits() > to.bits(),
        Convert::SToF | Convert::UToF => from.is_int() && to.is_float(),
        Convert::FToS | Convert::FToU => from.is_float() && to.is_int(),
        Convert::FResize => from.is_float() && to.is_float() && from != to,
        // A back end may carry the bits of a half in a word.
        Convert::Bitcast if matches!((from, to), (Type::F16, Type::I32) | (Type::I32, Type::F16)) => true,
        Convert::Bitcast => {
            from.bits() == to.bits() && (from.is_int() && to.is_float() || from.is_float() && to.is_int())
        }
        Convert::PtrToInt => from.is_pointer() && to == Type::I32,
        Convert::IntToPtr => from == Type::I32 && to.is_pointer(),
        Convert::SpaceCast => {
            matches!((from, to), (Type::Ptr(a), Type::Ptr(b)) if a.includes(b) || b.includes(a))
        }
    }
}
