//! Splits each `I32` into a constant and a symbolic *base* that is known to be a multiple of a power of two.
//!
//! Values with the same base differ by their constants, however the source grouped its sums. All of it holds
//! modulo 2^32.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use webcl_ir::{Binary, Function, Inst, Op, Reg, Type, Value};
use webcl_passes::loops::Loop;

#[derive(Clone, Copy)]
pub struct Residue {
    /// Equal bases have the same number here, and the number zero stands for the value zero.
    pub base: u32,
    /// At least this many of the base's low bits are zero.
    pub zeros: u32,
    pub constant: u32,
}

impl Residue {
    /// Returns how many of the whole value's low bits are zero.
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.min(self.constant.trailing_zeros())
    }
}

pub struct Residues {
    all: SecondaryMap<Reg, Option<Residue>>,
    /// Each of these bases is the sum of two others, or the product of one and a constant.
    made: FxHashMap<(Binary, u32, u32), u32>,
    /// A register is its own base, numbered from one. Those that are made come after.
    regs: u32,
}

impl Residues {
    pub fn of(function: &Function) -> Residues {
        let mut residues = Residues {
            all: SecondaryMap::new(),
            made: FxHashMap::default(),
            regs: function.regs.len() as u32,
        };
        function.body.walk(&mut |inst| match (inst.op, &inst.results[..]) {
            (Op::Binary(op), &[reg]) if function.regs[reg].ty == Type::I32 => {
                residues.all[reg] = Some(residues.binary(op, inst.args[0], inst.args[1], reg));
            }
            (Op::Loop(..), _) => residues.counters(inst),
            _ => {}
        });
        residues
    }

    pub fn get(&self, value: Value) -> Residue {
        match value.reg() {
            Some(reg) => self.all[reg].unwrap_or(own(reg, 0)),
            None => Residue { base: 0, zeros: 32, constant: value.bits().unwrap_or(0) as u32 },
        }
    }

    fn counters(&mut self, inst: &Inst) {
        let Some(found) = Loop::of(inst) else { return };
        for (index, _, step) in found.steps().filter(|step| matches!(step.1, Binary::Add | Binary::Sub)) {
            let zeros = self.get(inst.args[index]).trailing_zeros().min(self.get(step).trailing_zeros());
            self.all[found.body.params[index]] = Some(own(found.body.params[index], zeros));
        }
    }

    fn binary(&mut self, op: Binary, x: Value, y: Value, reg: Reg) -> Residue {
        let a = self.get(x);
        let b = self.get(y);
        let of_a = a.trailing_zeros();
        let of_b = b.trailing_zeros();
        match (op, b.base) {
            (Binary::Add, _) => {
                let low = a.base.min(b.base);
                let high = a.base.max(b.base);
                let base = if low == 0 { high } else { self.make(op, low, high) };
                Residue { base, zeros: a.zeros.min(b.zeros), constant: a.constant.wrapping_add(b.constant) }
            }
            (Binary::Or, 0) if b.constant.checked_shr(of_a).unwrap_or(0) == 0 => {
                Residue { constant: a.constant | b.constant, ..a }
            }
            (Binary::Mul, 0) => self.scaled(a, b.constant),
            (Binary::Shl, 0) => self.scaled(a, 1 << (b.constant % 32)),
            (Binary::Mul, _) => own(reg, of_a + of_b),
            (Binary::Shl, _) => own(reg, of_a),
            (Binary::And, _) => own(reg, of_a.max(of_b)),
            (Binary::Sub | Binary::SMin | Binary::SMax | Binary::UMin | Binary::UMax, _) => {
                own(reg, of_a.min(of_b))
            }
            _ => own(reg, 0),
        }
    }

    fn scaled(&mut self, value: Residue, factor: u32) -> Residue {
        Residue {
            base: self.make(Binary::Mul, value.base, factor),
            zeros: (value.zeros + factor.trailing_zeros()).min(32),
            constant: value.constant.wrapping_mul(factor),
        }
    }

    fn make(&mut self, op: Binary, x: u32, y: u32) -> u32 {
        let next = self.regs + 1 + self.made.len() as u32;
        *self.made.entry((op, x, y)).or_insert(next)
    }
}

fn own(reg: Reg, zeros: u32) -> Residue {
    Residue { base: reg.as_u32() + 1, zeros: zeros.min(32), constant: 0 }
}
