//! Splits each `I32` into a constant and a symbolic *base* that is known to be a multiple of a power of two.
//!
//! A base is a linear combination of *atoms*, the values that cannot be split. So values with the same base
//! differ by their constants, however the source grouped its sums. All of it holds modulo 2^32.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use webcl_ir::{Addressing, Binary, Function, Inst, Op, Reg, Type, Value};
use webcl_passes::loops::Loop;

/// A sum of more terms than this is an atom.
const MAX_TERMS: usize = 12;

#[derive(Clone, Copy)]
pub struct Residue {
    /// Equal bases have the same number here, and the number zero stands for the value zero.
    pub base: u32,
    /// At least this many of the base's low bits are zero.
    pub zeros: u32,
    pub constant: u32,
    /// The value may differ from `base + constant` in this many top bits, which a right shift has brought in.
    unsure: u32,
}

impl Residue {
    /// Returns how many of the whole value's low bits are zero.
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.min(self.constant.trailing_zeros()).min(32 - self.unsure)
    }

    fn of_constant(constant: u32) -> Residue {
        Residue { base: 0, zeros: 32, constant, unsure: 0 }
    }

    fn of_base(base: u32, zeros: u32) -> Residue {
        Residue { base, zeros: zeros.min(32), constant: 0, unsure: 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Term {
    atom: u32,
    /// At least this many of the atom's low bits are zero.
    zeros: u32,
    factor: u32,
}

/// The terms are ordered by atom, and no factor is zero.
type Terms = SmallVec<[Term; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Made {
    Sum(Terms),
    /// This atom is `(base + rest) op count`, where `op` is a right shift.
    Shifted {
        op: Binary,
        base: u32,
        rest: u32,
        count: u32,
    },
}

pub struct Residues {
    all: SecondaryMap<Reg, Option<Residue>>,
    /// A register is an atom, numbered from one. The bases that are made come after.
    regs: u32,
    made: Vec<Made>,
    numbers: FxHashMap<Made, u32>,
}

impl Residues {
    pub fn of(function: &Function) -> Residues {
        let mut residues = Residues {
            all: SecondaryMap::new(),
            regs: function.regs.len() as u32,
            made: Vec::new(),
            numbers: FxHashMap::default(),
        };
        function.body.walk(&mut |inst| match (inst.op, &inst.results[..]) {
            (Op::Binary(op), &[reg]) if function.regs[reg].ty == Type::I32 => {
                residues.all[reg] = Some(residues.binary(op, inst.args[0], inst.args[1], reg));
            }
            (Op::Select, &[reg]) if function.regs[reg].ty == Type::I32 => {
                let zeros = residues.zeros(inst.args[1]).min(residues.zeros(inst.args[2]));
                residues.all[reg] = Some(own(reg, zeros));
            }
            (Op::Loop(..), _) => residues.counters(inst),
            _ => {}
        });
        residues
    }

    /// Returns how many of a value's low bits are zero.
    pub fn zeros(&self, value: Value) -> u32 {
        self.get(value).trailing_zeros()
    }

    /// Returns the offset of an access's first byte in its object, exact in all 32 bits.
    pub fn address(&mut self, inst: &Inst) -> Option<Residue> {
        let Addressing::Element { stride, offset, .. } = inst.op.access()?.addressing else { return None };
        let mut scaled = self.scaled(self.get(inst.args[0]), stride);
        if scaled.unsure > 0 {
            scaled = self.scaled(self.exact(inst.args[0]), stride);
        }
        Some(Residue { constant: scaled.constant.wrapping_add(offset), ..scaled })
    }

    /// Returns the sum of the factors that these registers have in a value.
    pub fn factor(&self, value: Residue, regs: &[Reg]) -> u32 {
        let terms = self.terms(value).into_iter();
        let theirs = terms.filter(|term| regs.iter().any(|&reg| own(reg, 0).base == term.atom));
        theirs.fold(0, |sum, term| sum.wrapping_add(term.factor))
    }

    fn get(&self, value: Value) -> Residue {
        match value.reg() {
            Some(reg) => self.all[reg].unwrap_or(own(reg, 0)),
            None => Residue::of_constant(value.bits().unwrap_or(0) as u32),
        }
    }

    fn exact(&self, value: Value) -> Residue {
        match (self.get(value), value.reg()) {
            (residue, Some(reg)) if residue.unsure > 0 => own(reg, residue.trailing_zeros()),
            (residue, _) => residue,
        }
    }

    fn counters(&mut self, inst: &Inst) {
        let Some(found) = Loop::of(inst) else { return };
        for (index, _, step) in found.steps().filter(|step| matches!(step.1, Binary::Add | Binary::Sub)) {
            let zeros = self.zeros(inst.args[index]).min(self.zeros(step));
            self.all[found.body.params[index]] = Some(own(found.body.params[index], zeros));
        }
    }

    fn binary(&mut self, op: Binary, x: Value, y: Value, reg: Reg) -> Residue {
        let a = self.get(x);
        let b = self.get(y);
        let of_a = a.trailing_zeros();
        let of_b = b.trailing_zeros();
        let split = match (op, y.bits().map(|bits| bits as u32)) {
            (Binary::Add, _) => self.sum(a, b),
            (Binary::Sub, _) => {
                let negated = self.scaled(b, u32::MAX);
                self.sum(a, negated)
            }
            (Binary::Or, Some(bits)) if bits.checked_shr(of_a).unwrap_or(0) == 0 => self.sum(a, b),
            (Binary::Mul, Some(factor)) => Some(self.scaled(a, factor)),
            (Binary::Shl, Some(count)) => Some(self.scaled(a, 1 << (count % 32))),
            (Binary::LShr | Binary::AShr, Some(count)) => Some(self.shifted(op, self.exact(x), count % 32)),
            _ => None,
        };
        split.unwrap_or_else(|| match op {
            Binary::Mul => own(reg, of_a + of_b),
            Binary::Shl => own(reg, of_a),
            Binary::And => own(reg, of_a.max(of_b)),
            Binary::Add | Binary::Sub | Binary::Or | Binary::URem | Binary::SRem => own(reg, of_a.min(of_b)),
            Binary::SMin | Binary::SMax | Binary::UMin | Binary::UMax => own(reg, of_a.min(of_b)),
            _ => own(reg, 0),
        })
    }

    fn sum(&mut self, a: Residue, b: Residue) -> Option<Residue> {
        let mut terms = self.terms(a);
        for term in self.terms(b) {
            let at = terms.partition_point(|other| other.atom < term.atom);
            match terms.get_mut(at).filter(|other| other.atom == term.atom) {
                Some(same) => same.factor = same.factor.wrapping_add(term.factor),
                None => terms.insert(at, term),
            }
        }
        (terms.len() <= MAX_TERMS).then(|| Residue {
            constant: a.constant.wrapping_add(b.constant),
            unsure: a.unsure.max(b.unsure),
            ..self.base(terms)
        })
    }

    fn scaled(&mut self, value: Residue, factor: u32) -> Residue {
        let mut terms = self.terms(value);
        terms.iter_mut().for_each(|term| term.factor = term.factor.wrapping_mul(factor));
        Residue {
            constant: value.constant.wrapping_mul(factor),
            unsure: value.unsure.saturating_sub(factor.trailing_zeros()),
            ..self.base(terms)
        }
    }

    /// The constant's upper bits pass through the shift. That is wrong in the top bits if their sum with the
    /// rest wraps, which it cannot where the base has only zeros.
    fn shifted(&mut self, op: Binary, value: Residue, count: u32) -> Residue {
        let rest = value.constant & ((1 << count) - 1);
        let rest = if value.zeros >= count { 0 } else { rest };
        let atom = self.number(Made::Shifted { op, base: value.base, rest, count });
        let may_wrap = value.constant >> count != 0 && value.constant >> value.zeros.min(31) != 0;
        Residue {
            constant: value.constant >> count,
            unsure: if may_wrap { count } else { 0 },
            ..Residue::of_base(atom, value.zeros.saturating_sub(count))
        }
    }

    fn terms(&self, value: Residue) -> Terms {
        match value.base.checked_sub(self.regs + 1).map(|index| &self.made[index as usize]) {
            Some(Made::Sum(terms)) => terms.clone(),
            _ if value.base == 0 => Terms::new(),
            _ => smallvec![Term { atom: value.base, zeros: value.zeros, factor: 1 }],
        }
    }

    fn base(&mut self, mut terms: Terms) -> Residue {
        terms.retain(|term| term.factor != 0);
        let zeros = terms.iter().fold(32, |least, term| least.min(term.zeros + term.factor.trailing_zeros()));
        let base = match terms[..] {
            [] => 0,
            [Term { atom, factor: 1, .. }] => atom,
            _ => self.number(Made::Sum(terms)),
        };
        Residue::of_base(base, zeros)
    }

    fn number(&mut self, made: Made) -> u32 {
        *self.numbers.entry(made).or_insert_with_key(|made| {
            self.made.push(made.clone());
            self.regs + self.made.len() as u32
        })
    }
}

fn own(reg: Reg, zeros: u32) -> Residue {
    Residue::of_base(reg.as_u32() + 1, zeros)
}
