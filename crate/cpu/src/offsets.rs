//! Moves the constant terms of each index into its access's offset. Accesses to neighbouring bytes then
//! have the same index, so they share its arithmetic, and `merge` can tell that they are neighbours.
//!
//! The guards are in place by now, so an address is plain wrapping arithmetic, and an offset may be negative.

use cranelift_entity::SecondaryMap;
use webcl_ir::{Access, Addressing, Binary, Builder, Function, Module, Op, Reg, Type, Value};
use webcl_passes::rewrite::rewrite;
use webcl_passes::{cse, dce};

/// A sum holds the variable part of an integer, and its constant term.
type Sum = (Value, u32);

#[derive(Default)]
struct Sums(SecondaryMap<Reg, Option<Sum>>);

impl Sums {
    fn of(&self, value: Value) -> Sum {
        match value.bits() {
            Some(bits) => (Value::u32(0), bits as u32),
            None => value.reg().and_then(|reg| self.0[reg]).unwrap_or((value, 0)),
        }
    }

    /// Emits the variable part of an operation's result, if that has a constant term.
    fn split(&self, b: &mut Builder, op: Binary, args: &[Value]) -> Option<Sum> {
        let (x, left) = self.of(args[0]);
        let (y, right) = self.of(args[1]);
        let is_constant = y == Value::u32(0);
        let constant = match op {
            Binary::Add => left.wrapping_add(right),
            Binary::Sub => left.wrapping_sub(right),
            Binary::Mul if is_constant => left.wrapping_mul(right),
            Binary::Shl if is_constant => left.wrapping_shl(right),
            _ => return None,
        };
        let variable = match op {
            _ if constant == 0 => return None,
            Binary::Mul | Binary::Shl => b.binary(op, x, args[1]),
            _ if is_constant => x,
            _ => b.binary(op, x, y),
        };
        Some((variable, constant))
    }
}

pub fn run(module: &Module, function: &mut Function) {
    let mut sums = Sums::default();
    rewrite(function, |b, inst, args| {
        if let Op::Binary(op) = inst.op
            && b.type_of(args[0]) == Type::I32
        {
            sums.0[inst.results[0]] = sums.split(b, op, args);
        }
        None
    });
    function.body.walk_mut(&mut |inst| {
        if let Some(Access { addressing: Addressing::Element { stride, offset, .. }, .. }) =
            inst.op.access_mut()
        {
            let (index, constant) = sums.of(inst.args[0]);
            *offset = offset.wrapping_add(constant.wrapping_mul(*stride));
            inst.args[0] = index;
        }
    });
    cse::run(module, function);
    dce::run(function);
}
