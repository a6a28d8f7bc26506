//! Turns a choice between two values by their own order into a minimum or maximum, which is one instruction.
//!
//! This back end's `FMin` and `FMax` give their first operand unless the second is strictly beyond it. So they
//! can stand for such a choice even with NaNs and signed zeros.

use cranelift_entity::SecondaryMap;
use webcl_ir::{Binary, Builder, Compare, Function, Op, Reg, Value};
use webcl_passes::rewrite::{one, rewrite};

/// Holds the operation and the operands of each register that two operands gave.
#[derive(Default)]
struct Definitions(SecondaryMap<Reg, Option<(Op, Value, Value)>>);

impl Definitions {
    fn of(&self, value: Value) -> Option<(Op, Value, Value)> {
        self.0[value.reg()?]
    }

    fn extremum(&self, b: &mut Builder, condition: Value, yes: Value, no: Value) -> Option<Value> {
        let (Op::Compare(test), low, high) = self.of(condition)? else { return None };
        let (least, greatest) = match test {
            Compare::FLt => (Binary::FMin, Binary::FMax),
            Compare::SLt | Compare::SLe => (Binary::SMin, Binary::SMax),
            Compare::ULt | Compare::ULe => (Binary::UMin, Binary::UMax),
            _ => return None,
        };
        let (op, _) =
            [(least, (low, high)), (greatest, (high, low))].into_iter().find(|it| it.1 == (yes, no))?;
        Some(b.binary(op, no, yes))
    }
}

pub fn run(function: &mut Function) {
    let mut definitions = Definitions::default();
    rewrite(function, |b, inst, args| {
        if let (Op::Compare(_) | Op::Binary(_), &[x, y]) = (inst.op, args) {
            definitions.0[inst.results[0]] = Some((inst.op, x, y));
        }
        let (Op::Select, &[condition, yes, no]) = (inst.op, args) else { return None };
        let Some((Op::Binary(Binary::Or), first, second)) = definitions.of(condition) else {
            return one(definitions.extremum(b, condition, yes, no)?);
        };
        // Such a second reason is how `clamp`, `fmin` and `fmax` pass over a NaN.
        [(first, second), (second, first)].into_iter().find_map(|(order, reason)| {
            let extremum = definitions.extremum(b, order, yes, no)?;
            one(b.select(reason, yes, extremum))
        })
    });
}
