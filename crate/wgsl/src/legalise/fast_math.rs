//! Keeps a driver's fast-math optimisations from changing float results.
//!
//! WGSL lets a driver treat floats as real numbers: it may reassociate, factor, distribute and fuse, and
//! assume that there is no signed zero, infinity or NaN. This pass leaves it nothing to apply that to. A
//! value is *opaque* when its bits have been through an `or` with a zero that is known only at run time.
//!
//! - A sum becomes `fma(a, one, b)` and a product `fma(a, b, minus_zero)`, with opaque constants. Both are
//!   exact whether or not the device fuses, and a GPU runs them as fast as the plain operation.
//! - Constants that have identities, such as zero, one and infinity, are opaque. So are the values that
//!   a driver could find to be such constants, such as a converted truth value or a load from a table.
//! - Conversions cannot cancel each other.
//! - A comparison's result is opaque, so that it is neither inverted nor turned into `min` or `max`.
//! - A negation flips the sign bit, unless it is an operand of `fma`.
//!
//! A driver that splits `fma` sees a chain of them as one long sum, so there each addend is opaque too.
//! That takes one more instruction for each link of the chain. Such a driver may also turn a test of a float's
//! bits into a float comparison, so there the bits are opaque. Those of a double are opaque everywhere.
//!
//! A driver that assumes finite floats, as fast math allows, folds a test of a result's bits for an infinity, and
//! may choose a comparison that is true for a NaN. There the bits are opaque, and each comparison tests them too.

use crate::Target;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;
use webcl_ir::{
    Access, Binary, Block, Builder, Compare, Convert, Function, Input, Inst, Module, Op, Reg, Space, Storage,
    Type, Unary, Value, Values,
};
use webcl_passes::rewrite::{name, one, reopen, resume, rewrite};
use webcl_passes::usage::{self, Memory};

/// These opaque constants have names in the shader.
const NAMED: [(&str, f64); 4] = [("one", 1.0), ("minus_one", -1.0), ("zero", 0.0), ("minus_zero", -0.0)];

pub fn run(module: &Module, function: &mut Function, target: &Target) {
    let types = float_types(function);
    if types.is_empty() {
        return;
    }
    let mut pass = Pass {
        module,
        splits_fma: target.splits_fma && !module.relaxed_math,
        keeps_non_finite: target.keeps_non_finite,
        written: usage::written(module, function),
        read: FxHashSet::default(),
        negations: SecondaryMap::new(),
        roundings: SecondaryMap::new(),
        leaves: EntitySet::new(),
        unknown: EntitySet::new(),
    };
    function.body.walk(&mut |inst| {
        if let Op::Load(access) | Op::Atomic(_, access) = inst.op {
            pass.read.extend(access.object().map(|object| Memory::of(module, object)));
        }
    });
    // These come first so that every later copy is a common subexpression. The unused ones are dead code.
    let (mut b, insts) = reopen(function);
    for ty in types {
        for (text, number) in NAMED {
            let constant = pass.opaque(&mut b, Value::float(ty, number));
            name(&mut b.function, constant, text);
        }
    }
    let never = opaque_false(&mut b);
    name(&mut b.function, never, "never");
    // A loop cannot be emitted anew with other operands, so its first values are replaced here.
    let mut body = Block { insts, ..Block::default() };
    body.walk_mut(&mut |inst| {
        if let Op::Loop(..) = inst.op {
            inst.args = pass.without_special_constants(&mut b, &inst.args);
        }
    });
    *function = resume(b, body.insts, |b, inst, args| pass.replace(b, inst, args));
}

/// Hides the float constants that have become operands since `run`, and returns whether there were any. WGSL
/// would evaluate an operation on constants alone, and refuse the shader if the result is not finite.
pub fn hide_late_constants(function: &mut Function) -> bool {
    let is_exposed = |op: Op, args: &[Value], arg: Value| match op {
        Op::Unary(Unary::Opaque) | Op::Select => false,
        _ if !op.is_pure() || arg.as_float().is_none() => false,
        _ if args.iter().all(|arg| arg.reg().is_none()) => true,
        Op::Binary(Binary::FMin | Binary::FMax) => is_extreme(arg),
        _ => is_special(arg),
    };
    let has_exposed = |op: Op, args: &[Value]| args.iter().any(|&arg| is_exposed(op, args, arg));
    if !function.body.any(&mut |inst| has_exposed(inst.op, &inst.args)) {
        return false;
    }
    rewrite(function, |b, inst, args| {
        if !has_exposed(inst.op, args) {
            return None;
        }
        let each = args.iter().map(|&arg| if is_exposed(inst.op, args, arg) { hide(b, arg) } else { arg });
        let operands: Values = each.collect();
        one(b.value(inst.op, &operands, b.type_of(inst.results[0].into())))
    });
    true
}

/// Returns the float types of the function's registers and constants.
fn float_types(function: &Function) -> Vec<Type> {
    let mut types = Vec::new();
    function.body.walk(&mut |inst| {
        for value in inst.args.iter().copied().chain(inst.results.iter().map(|&reg| reg.into())) {
            let ty = function.type_of(value);
            if ty.is_float() && !types.contains(&ty) {
                types.push(ty);
            }
        }
    });
    types
}

struct Pass<'a> {
    module: &'a Module,
    splits_fma: bool,
    keeps_non_finite: bool,
    written: FxHashSet<Memory>,
    read: FxHashSet<Memory>,
    /// Each negation maps to its operand.
    negations: SecondaryMap<Reg, Option<Value>>,
    /// Each rounding to an integer maps to its kind and operand.
    roundings: SecondaryMap<Reg, Option<(Unary, Value)>>,
    /// A driver can see no arithmetic behind these floats.
    leaves: EntitySet<Reg>,
    /// These depend on memory or on the launch, so a driver cannot find them to be constant on any path.
    unknown: EntitySet<Reg>,
}

impl Pass<'_> {
    fn replace(&mut self, b: &mut Builder, inst: &Inst, args: &[Value]) -> Option<Values> {
        let is_unknown = match inst.op {
            Op::Load(access) => !self.has_visible_contents(access),
            Op::Input(_) | Op::Query(_) => true,
            Op::Convert(Convert::FToS | Convert::FToU) => false,
            Op::Unary(_) | Op::Binary(_) | Op::Convert(_) => args.iter().any(|&arg| self.is_unknown(arg)),
            _ => false,
        };
        inst.results.iter().filter(|_| is_unknown).for_each(|&reg| _ = self.unknown.insert(reg));
        let to = inst.results.first().map(|&reg| b.function.regs[reg].ty);
        match inst.op {
            Op::Binary(op @ (Binary::FAdd | Binary::FSub)) => one(self.sum(b, op, args[0], args[1])),
            Op::Binary(Binary::FMul) => one(self.fma(b, args[0], args[1], Value::float(to?, -0.0))),
            Op::Mad | Op::Fma => one(self.fma(b, args[0], args[1], args[2])),
            Op::Unary(Unary::FNeg) => one(self.negate(b, args[0])),
            Op::Unary(op @ (Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Rint)) => {
                self.roundings[inst.results[0]] = Some((op, args[0]));
                self.with_opaque_operands(b, inst, args)
            }
            Op::Unary(op @ Unary::NarrowToHalf) => {
                let operand = self.opaque(b, args[0]);
                let narrowed = b.unary(op, operand);
                one(self.opaque(b, narrowed))
            }
            Op::Compare(test) if test.is_float() => {
                let operands = self.operands(b, args, is_special);
                let holds = b.value(inst.op, &operands, Type::Bool);
                let never = opaque_false(b);
                let holds = b.binary(Binary::Xor, holds, never);
                one(if self.keeps_non_finite { holds } else { with_nans_by_bits(b, test, holds, args) })
            }
            Op::Convert(op) => self.convert(b, op, args[0], to?),
            Op::Load(access) => self.load(b, inst, access, args),
            Op::Input(_) => {
                self.leaves.insert(inst.results[0]);
                None
            }
            Op::Store(access) if !self.may_be_forwarded(access) => None,
            _ => self.with_opaque_operands(b, inst, args),
        }
    }

    fn sum(&mut self, b: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
        let one = Value::float(b.type_of(x), 1.0);
        match op {
            Binary::FSub if y.reg().is_none() => {
                let negated = b.unary(Unary::FNeg, y);
                self.fma(b, x, one, negated)
            }
            Binary::FSub => self.fma(b, y, Value::float(b.type_of(x), -1.0), x),
            _ if x.reg().is_none() || !self.is_leaf(y) && self.is_leaf(x) => self.fma(b, y, one, x),
            _ => self.fma(b, x, one, y),
        }
    }

    fn fma(&mut self, b: &mut Builder, x: Value, y: Value, addend: Value) -> Value {
        // A constant factor must not be folded into the other one, nor be factored out of `x * c + x`.
        let [x, y] = [(x, y), (y, x)].map(|(factor, other)| {
            let could_fold = other.reg().is_none() || self.unsigned(other) == self.unsigned(addend);
            match factor {
                Value::Const(..) if could_fold || is_special(factor) => self.opaque(b, factor),
                _ => self.with_plain_negation(b, factor),
            }
        });
        let addend = if is_special(addend) || (self.splits_fma && !self.is_leaf(self.unsigned(addend))) {
            self.opaque(b, addend)
        } else {
            self.with_plain_negation(b, addend)
        };
        b.value(Op::Mad, &[x, y, addend], b.type_of(addend))
    }

    fn negate(&mut self, b: &mut Builder, value: Value) -> Value {
        let ty = b.type_of(value);
        let minus_zero = self.opaque(b, Value::float(ty, -0.0));
        let [bits, sign] = [value, minus_zero].map(|float| bits_of(b, float));
        let flipped = b.binary(Binary::Xor, bits, sign);
        let negated = b.bitcast(flipped, ty);
        self.negations[negated.reg().expect("the sign is opaque")] = Some(value);
        negated
    }

    /// Returns the operand of a negation, or else the value itself.
    fn unsigned(&self, value: Value) -> Value {
        value.reg().and_then(|reg| self.negations[reg]).unwrap_or(value)
    }

    /// Negating an operand of `fma` is free. A driver that splits `fma` may move the negation into the sum
    /// behind it, though, which changes the sign of a zero.
    fn with_plain_negation(&self, b: &mut Builder, value: Value) -> Value {
        match self.unsigned(value) {
            operand if operand != value && (!self.splits_fma || self.is_leaf(operand)) => {
                b.unary(Unary::FNeg, operand)
            }
            _ => value,
        }
    }

    fn convert(&mut self, b: &mut Builder, op: Convert, value: Value, to: Type) -> Option<Values> {
        let operand = match op {
            Convert::FResize if to.bits() > b.type_of(value).bits() => return None,
            Convert::Bitcast
                if b.type_of(value) == Type::F32 && !self.splits_fma && self.keeps_non_finite =>
            {
                return None;
            }
            Convert::FResize | Convert::Bitcast if b.type_of(value).is_float() => {
                let converted = b.convert(op, value, to);
                return one(self.opaque(b, converted));
            }
            Convert::SToF | Convert::UToF | Convert::Bitcast if !self.is_unknown(value) => {
                self.opaque(b, value)
            }
            // A GPU rounds and converts in one instruction, so nothing may come between the two.
            Convert::FToS | Convert::FToU
                if let Some((rounding, unrounded)) = value.reg().and_then(|reg| self.roundings[reg]) =>
            {
                let hidden = self.opaque(b, unrounded);
                b.unary(rounding, hidden)
            }
            Convert::FToS | Convert::FToU if !self.is_leaf(value) => self.opaque(b, value),
            _ => return None,
        };
        one(b.convert(op, operand, to))
    }

    fn load(&mut self, b: &mut Builder, inst: &Inst, access: Access, args: &[Value]) -> Option<Values> {
        let object = access.object()?;
        let ty = b.function.regs[inst.results[0]].ty;
        if ty.is_float() && self.has_visible_contents(access) {
            let loaded = b.emit(inst.op, args, &vec![ty; inst.results.len()]);
            return Some(loaded.iter().map(|&value| self.opaque(b, value)).collect());
        }
        if !self.written.contains(&Memory::of(self.module, object)) {
            inst.results.iter().for_each(|&reg| _ = self.leaves.insert(reg));
        }
        None
    }

    /// Returns whether a driver may know what an object holds without seeing a store: zeros, or a table's
    /// constants.
    fn has_visible_contents(&self, access: Access) -> bool {
        access.object().map(|object| &self.module.objects[object]).is_some_and(|object| {
            match object.storage {
                Storage::Variable => object.space == Space::Private,
                Storage::Table { .. } => true,
                _ => false,
            }
        })
    }

    /// Returns whether a driver may pass what a store writes straight to a load that is not opaque.
    fn may_be_forwarded(&self, access: Access) -> bool {
        let is_read = |object| self.read.contains(&Memory::of(self.module, object));
        access.object().is_some_and(is_read) && !self.has_visible_contents(access)
    }

    /// Any other instruction keeps its form.
    fn with_opaque_operands(&mut self, b: &mut Builder, inst: &Inst, args: &[Value]) -> Option<Values> {
        let operands = match inst.op {
            // Either operand is a right answer for a NaN, and either zero for two zeros.
            Op::Binary(Binary::FMin | Binary::FMax) => self.operands(b, args, is_extreme),
            // A driver would compute with a constant more accurately than the device does.
            op if op.is_approximate() => self.operands(b, args, |_| true),
            Op::Call(_) => self.operands(b, args, |_| true),
            _ => self.without_special_constants(b, args),
        };
        let types: Vec<Type> = inst.results.iter().map(|&reg| b.function.regs[reg].ty).collect();
        (operands[..] != *args).then(|| b.emit(inst.op, &operands, &types))
    }

    fn without_special_constants(&mut self, b: &mut Builder, args: &[Value]) -> Values {
        args.iter().map(|&arg| if is_special(arg) { self.opaque(b, arg) } else { arg }).collect()
    }

    /// Makes opaque the float constants that `hides` picks. A float that is an earlier operand too gets other
    /// bits in the driver's eyes, even if it is opaque already.
    fn operands(&mut self, b: &mut Builder, args: &[Value], hides: fn(Value) -> bool) -> Values {
        let each = args.iter().enumerate().map(|(at, &arg)| match arg {
            _ if !b.type_of(arg).is_float() => arg,
            Value::Reg(_) if args[..at].contains(&arg) => with_zero(b, Binary::Xor, arg),
            Value::Const(..) if hides(arg) => self.opaque(b, arg),
            _ => arg,
        });
        each.collect()
    }

    fn is_unknown(&self, value: Value) -> bool {
        value.reg().is_some_and(|reg| self.unknown.contains(reg))
    }

    fn is_leaf(&self, value: Value) -> bool {
        value.reg().is_none_or(|reg| self.leaves.contains(reg))
    }

    fn opaque(&mut self, b: &mut Builder, value: Value) -> Value {
        let result = hide(b, value);
        let reg = result.reg().expect("the zero is opaque");
        self.leaves.insert(reg);
        self.unknown.insert(reg);
        result
    }
}

/// Returns an opaque copy of a value.
fn hide(b: &mut Builder, value: Value) -> Value {
    // The shader's `opaque` function takes a float, and constants that are not normal are written as bits.
    let has_helper = b.type_of(value) == Type::F32 && (value.reg().is_some() || value.is_normal_float());
    if has_helper { b.unary(Unary::Opaque, value) } else { with_zero(b, Binary::Or, value) }
}

/// Returns whether a value is a float constant that takes part in identities.
fn is_special(value: Value) -> bool {
    is_extreme(value)
        || value.as_float().is_some_and(|number| number.abs() == 1.0 || !value.is_normal_float())
}

/// Returns whether a value is a NaN, an infinity or the largest float, with which programs test for infinity.
fn is_extreme(value: Value) -> bool {
    let (Value::Const(ty, bits), Some(number)) = (value, value.as_float()) else { return false };
    !number.is_finite() || Value::of(ty, bits.wrapping_add(1)).as_float().is_some_and(f64::is_infinite)
}

/// Combines a value's bits with the run-time zero. An `or` hides the value however often it is applied,
/// whereas two exclusive ors cancel.
fn with_zero(b: &mut Builder, op: Binary, value: Value) -> Value {
    let bits = bits_of(b, value);
    let zero = b.value(Op::Input(Input::Zero), &[], Type::I32);
    // Extending the sign leaves both words of a double unknown.
    let zero = b.resize(zero, b.type_of(bits), true);
    let hidden = b.binary(op, bits, zero);
    b.bitcast(hidden, b.type_of(value))
}

/// Corrects the outcome of a comparison where an operand is a NaN.
fn with_nans_by_bits(b: &mut Builder, test: Compare, mut holds: Value, operands: &[Value]) -> Value {
    for &operand in operands.iter().filter(|operand| operand.as_float().is_none_or(f64::is_nan)) {
        let bits = bits_of(b, operand);
        let hidden = with_zero(b, Binary::Or, bits);
        let size = b.binary_with(Binary::And, hidden, b.type_of(bits).mask() >> 1);
        let infinity = bits_of(b, Value::float(b.type_of(operand), f64::INFINITY));
        holds = if test == Compare::FNe {
            let is_nan = b.compare(Compare::ULt, infinity, size);
            b.or(holds, is_nan)
        } else {
            let is_number = b.compare(Compare::ULe, size, infinity);
            b.and(holds, is_number)
        };
    }
    holds
}

fn opaque_false(b: &mut Builder) -> Value {
    let zero = b.value(Op::Input(Input::Zero), &[], Type::I32);
    b.compare(Compare::Ne, zero, Value::u32(0))
}

fn bits_of(b: &mut Builder, value: Value) -> Value {
    b.bitcast(value, Type::int_of_bytes(b.type_of(value).bytes()))
}
