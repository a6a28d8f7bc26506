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
    sums: FxHashMap<Reg, (Value, u32)>,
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
                && let Some(step) = step.bits().filter(|&step| step < 1 << 16)
            {
                self.sums.insert(inst.results[0], (*base, step as u32));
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
    fn split(&self, inst: &Inst) -> Option<((ObjectId, Value), u32)> {
        let access = inst.op.access().filter(|access| access.guarded && inst.args[1] == Value::TRUE)?;
        let object = access.object().filter(|&id| self.module.objects[id].is_local_variable())?;
        let (base, step) = self.sums.get(&inst.args[0].reg()?).copied().unwrap_or((inst.args[0], 0));
        Some(((object, base), step))
    }

    /// Clamps the bases of one basic block. All of it runs if any of it does, so a base that is itself an
    /// index is in range with each of its steps.
    fn share(&mut self, basic_block: Vec<Inst>, into: &mut Vec<Inst>) {
        let mut steps: FxHashMap<_, Vec<u32>> = FxHashMap::default();
        basic_block
            .iter()
            .filter_map(|inst| self.split(inst))
            .for_each(|(key, step)| steps.entry(key).or_default().push(step));
        steps.retain(|_, steps| {
            steps.len() >= LEAST_ACCESSES && steps.contains(&0) && steps.iter().any(|&step| step > 0)
        });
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
                let last =
                    length.saturating_sub(steps[&key].iter().fold(0, |most, &step| step.max(most)) + 1);
                let components = 16 / self.arrays.all[&object].element_bytes();
                let zeros = self.residues.zeros(base).min(components.ilog2());
                let base = *clamped.entry(key).or_insert_with(|| {
                    if zeros == 0 {
                        return emit(Binary::UMin, base, last);
                    }
                    let whole = emit(Binary::LShr, base, zeros);
                    let within = emit(Binary::UMin, whole, last >> zeros);
                    emit(Binary::Mul, within, 1 << zeros)
                });
                inst.args[0] = if step == 0 { base } else { emit(Binary::Add, base, step) };
            }
            into.push(inst);
        }
    }
}
