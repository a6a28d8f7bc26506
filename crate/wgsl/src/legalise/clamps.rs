//! Shares one clamp between neighbouring accesses to workgroup memory.
//!
//! A browser clamps each index, even one that is proved. `tile[j]` to `tile[j + 7]` then cost eight clamps and
//! eight addresses. With `j` clamped first, to a bound that it never passes, the driver drops them all.
//! The clamp keeps the alignment of `j` visible, or the driver would no longer load several elements at once.

use super::Arrays;
use super::residues::Residues;
use rustc_hash::FxHashMap;
use webcl_ir::{Binary, Block, Function, Inst, Module, ObjectId, Op, Reg, Type, Value};

/// Sharing a clamp between fewer accesses than this gains too little.
const LEAST_ACCESSES: usize = 4;

struct Clamper<'a> {
    module: &'a Module,
    arrays: &'a Arrays,
    function: &'a mut Function,
    residues: Residues,
    /// Each of these registers is the sum of a base and a small constant.
    sums: FxHashMap<Reg, (Value, i32)>,
}

pub fn run(module: &Module, function: &mut Function, arrays: &Arrays) {
    let residues = Residues::of(function);
    let mut body = std::mem::take(&mut function.body);
    Clamper { module, arrays, function, residues, sums: FxHashMap::default() }.block(&mut body);
    function.body = body;
}

impl Clamper<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut basic_block = Vec::new();
        for mut inst in std::mem::take(&mut block.insts) {
            if let (Op::Binary(Binary::Add), [base, step]) = (inst.op, &inst.args[..])
                && let Some(step) = step.signed().filter(|step| step.unsigned_abs() < 1 << 16)
            {
                self.sums.insert(inst.results[0], (*base, step as i32));
            }
            inst.blocks.iter_mut().for_each(|inner| self.block(inner));
            let may_leave = !inst.blocks.is_empty() || inst.op.is_jump();
            basic_block.push(inst);
            if may_leave {
                self.share(std::mem::take(&mut basic_block), &mut block.insts);
            }
        }
        self.share(basic_block, &mut block.insts);
    }

    /// Returns the array and base of an access that is sure to be in range, and how far past the base it is.
    fn split(&self, inst: &Inst) -> Option<((ObjectId, Value), i32)> {
        let access = inst.op.access().filter(|access| access.guarded && inst.args[1] == Value::TRUE)?;
        let object = access.object().filter(|&id| self.module.objects[id].is_local_variable())?;
        let (base, step) = self.sums.get(&inst.args[0].reg()?).copied().unwrap_or((inst.args[0], 0));
        Some(((object, base), step))
    }

    /// Clamps the lowest index from each base in one basic block. All of it runs if any of it does, so that index
    /// leaves room for all the others.
    fn share(&mut self, basic_block: Vec<Inst>, into: &mut Vec<Inst>) {
        let mut steps = FxHashMap::default();
        for (key, step) in basic_block.iter().filter_map(|inst| self.split(inst)) {
            let (count, least, most) = steps.entry(key).or_insert((0, step, step));
            *count += 1;
            *least = step.min(*least);
            *most = step.max(*most);
        }
        steps.retain(|_, &mut (count, least, most)| count >= LEAST_ACCESSES && least < most);
        let mut clamped = FxHashMap::default();
        for mut inst in basic_block {
            if let Some((key @ (object, base), step)) =
                self.split(&inst).filter(|(key, _)| steps.contains_key(key))
            {
                let mut emit = |op, value, constant| {
                    let result = self.function.reg(Type::I32);
                    let made = Inst::new(Op::Binary(op), &[value, Value::u32(constant)], inst.span);
                    into.push(Inst { results: [result][..].into(), ..made });
                    Value::from(result)
                };
                let length = self.arrays.all[&object].length(&self.module.objects[object]);
                let (_, least, most) = steps[&key];
                let last = length.saturating_sub(most.abs_diff(least) + 1);
                let components = 16 / self.arrays.all[&object].element_bytes();
                let zeros = self.residues.zeros(base).min(least.trailing_zeros()).min(components.ilog2());
                let lowest = *clamped.entry(key).or_insert_with(|| {
                    let lowest = if least == 0 { base } else { emit(Binary::Add, base, least as u32) };
                    if zeros == 0 {
                        return emit(Binary::UMin, lowest, last);
                    }
                    let whole = emit(Binary::LShr, lowest, zeros);
                    let within = emit(Binary::UMin, whole, last >> zeros);
                    emit(Binary::Mul, within, 1 << zeros)
                });
                inst.args[0] =
                    if step == least { lowest } else { emit(Binary::Add, lowest, step.abs_diff(least)) };
            }
            into.push(inst);
        }
    }
}
