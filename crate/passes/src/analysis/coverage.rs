//! Finds the local memory that a work-group fills before it reads any, which therefore needs no zeroing.
//!
//! All accesses to such an object are in one block. That block starts with stores that cover every byte, and reads
//! it only after a barrier that the whole group reaches. The stores' indices, and the branches and loops around
//! them, must follow from the local id alone.

use crate::Capabilities;
use crate::analysis::uniformity::Uniformity;
use crate::analysis::usage;
use rustc_hash::FxHashMap;
use webcl_ir::eval::evaluate;
use webcl_ir::{Addressing, Block, Function, Inst, Module, ObjectId, Op, Query, Reg, Value, Values};

/// Evaluating one index or guard takes at most this many steps.
const MAX_STEPS: u32 = 32;
const MAX_BYTES: u32 = 1 << 16;
/// The work-items of a group are followed through at most this many instructions, all together.
const MAX_INSTRUCTIONS: usize = 1 << 18;

pub struct Coverage<'a> {
    module: &'a Module,
    entry: &'a Function,
    local_size: [u32; 3],
    definitions: FxHashMap<Reg, &'a Inst>,
}

fn touches(inst: &Inst, object: ObjectId, stores_too: bool) -> bool {
    inst.any(&mut |inner| {
        inner.op.access().is_some_and(|access| access.object() == Some(object))
            && (stores_too || !matches!(inner.op, Op::Store(_)))
    })
}

/// Returns the innermost block that holds all accesses to the object.
fn innermost_block(mut block: &Block, object: ObjectId) -> &Block {
    let is_user = |inst: &&Inst| touches(inst, object, true);
    while let [only] = block.insts.iter().filter(is_user).collect::<Vec<_>>()[..]
        && let [inner] = only
            .blocks
            .iter()
            .filter(|inner| inner.insts.iter().any(|inst| is_user(&inst)))
            .collect::<Vec<_>>()[..]
    {
        block = inner;
    }
    block
}

impl<'a> Coverage<'a> {
    /// Returns `None` if some work-items may miss a barrier.
    pub fn of(
        module: &'a Module,
        entry: &'a Function,
        local_size: [u32; 3],
        capabilities: &Capabilities,
    ) -> Option<Coverage<'a>> {
        let mut definitions = FxHashMap::default();
        let mut labels = Vec::new();
        let mut returns = 0;
        entry.body.walk(&mut |inst| {
            returns += u32::from(inst.op == Op::Return);
            labels.extend(inst.op.label());
            definitions.extend(inst.results.first().map(|&reg| (reg, inst)));
        });
        if returns > 1 || entry.body.jump().op != Op::Return {
            return None;
        }
        let uniformity = Uniformity::of(module, entry, capabilities, false);
        let is_convergent = !labels.into_iter().any(|label| uniformity.must_flatten(label));
        is_convergent.then_some(Coverage { module, entry, local_size, definitions })
    }

    pub fn is_filled(&self, object: ObjectId) -> bool {
        let insts = &innermost_block(&self.entry.body, object).insts;
        let size = self.module.objects[object].size;
        let unread = insts.split(|inst| touches(inst, object, false)).next().unwrap_or_default();
        let Some(barrier) =
            unread.iter().rposition(|inst| matches!(inst.op, Op::Barrier { local: true, .. }))
        else {
            return false;
        };
        if size > MAX_BYTES {
            return false;
        }
        let writers: Vec<&Inst> =
            unread[..barrier].iter().filter(|inst| touches(inst, object, true)).collect();
        let mut trace = Trace {
            coverage: self,
            object,
            filled: vec![false; size as usize],
            allowance: MAX_INSTRUCTIONS,
            item: 0,
            known: FxHashMap::default(),
        };
        for item in 0..self.local_size.iter().product() {
            trace.item = item;
            trace.known.clear();
            // A work-item that reaches the barrier has started each of these, wherever the trace loses it.
            for writer in &writers {
                trace.inst(writer);
            }
        }
        trace.filled.into_iter().all(|byte| byte)
    }
}

/// Follows work-items for as long as their way is certain, and marks the bytes that they store in one object.
struct Trace<'a> {
    coverage: &'a Coverage<'a>,
    object: ObjectId,
    filled: Vec<bool>,
    allowance: usize,
    /// This is the local index of the present work-item.
    item: u32,
    /// This holds its values of the parameters and results of constructs.
    known: FxHashMap<Reg, Option<Value>>,
}

/// Says where a work-item goes after an instruction.
enum Next<'a> {
    On,
    Jump(&'a Inst),
    Unknown,
}

impl<'a> Trace<'a> {
    fn inst(&mut self, inst: &'a Inst) -> Next<'a> {
        if self.allowance == 0 {
            return Next::Unknown;
        }
        self.allowance -= 1;
        if inst.op.is_jump() {
            return Next::Jump(inst);
        }
        let Some(label) = inst.op.label() else {
            if let Some(bytes) = self.bytes_stored(inst).and_then(|bytes| self.filled.get_mut(bytes)) {
                bytes.fill(true);
            }
            return Next::On;
        };
        match self.construct(inst) {
            Some(jump) if jump.op == Op::Break(label) => self.bind(&inst.results, &jump.args),
            Some(jump) => return Next::Jump(jump),
            None => {
                self.allowance = self.allowance.saturating_sub(inst.blocks.iter().map(Block::size).sum());
                self.known.extend(inst.results.iter().map(|&reg| (reg, None)));
                if usage::escapes(inst) {
                    return Next::Unknown;
                }
            }
        }
        Next::On
    }

    /// Returns the jump by which the work-item leaves a construct, if that is certain.
    fn construct(&mut self, inst: &'a Inst) -> Option<&'a Inst> {
        match inst.op {
            Op::If(_) => self.block(&inst.blocks[usize::from(self.bits(inst.args[0])? == 0)]),
            Op::Scope(_) => self.block(&inst.blocks[0]),
            Op::Loop(label, _) => {
                let mut jump = inst;
                loop {
                    self.bind(&inst.blocks[0].params, &jump.args);
                    jump = self.block(&inst.blocks[0])?;
                    if jump.op != Op::Continue(label) {
                        return Some(jump);
                    }
                }
            }
            _ => None,
        }
    }

    fn block(&mut self, block: &'a Block) -> Option<&'a Inst> {
        for inst in &block.insts {
            match self.inst(inst) {
                Next::On => {}
                Next::Jump(jump) => return Some(jump),
                Next::Unknown => break,
            }
        }
        None
    }

    fn bind(&mut self, regs: &[Reg], args: &[Value]) {
        let values: Vec<_> = args.iter().map(|&arg| self.value(arg, &mut { MAX_STEPS })).collect();
        self.known.extend(regs.iter().copied().zip(values));
    }

    fn bytes_stored(&self, inst: &Inst) -> Option<std::ops::Range<usize>> {
        let Op::Store(access) = inst.op else { return None };
        let Addressing::Element { object, stride, offset } = access.addressing else { return None };
        if object != self.object || self.bits(inst.args[1])? == 0 {
            return None;
        }
        let start = self.bits(inst.args[0])? * u64::from(stride) + u64::from(offset);
        let (ty, components) = self.coverage.entry.components(inst);
        let is_sure = start.is_multiple_of(ty.bytes().into()) && start < MAX_BYTES.into();
        is_sure.then(|| start as usize..start as usize + (ty.bytes() * components) as usize)
    }

    fn bits(&self, value: Value) -> Option<u64> {
        self.value(value, &mut { MAX_STEPS })?.bits()
    }

    /// Evaluates `value` for the present work-item.
    fn value(&self, value: Value, steps: &mut u32) -> Option<Value> {
        let Some(reg) = value.reg() else { return Some(value) };
        if let Some(&known) = self.known.get(&reg) {
            return known;
        }
        *steps = steps.checked_sub(1)?;
        let inst = self.coverage.definitions.get(&reg)?;
        let item = self.item;
        let [x, y, _] = self.coverage.local_size;
        match inst.op {
            Op::Query(Query::LocalIndex) => Some(Value::u32(item)),
            Op::Query(Query::LocalId(axis)) => {
                Some(Value::u32([item % x, item / x % y, item / x / y][usize::from(axis)]))
            }
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) | Op::Select => {
                let args: Option<Values> = inst.args.iter().map(|&arg| self.value(arg, steps)).collect();
                let ty = self.coverage.entry.regs[reg].ty;
                evaluate(inst.op, &args?, ty).filter(|_| !ty.is_float())
            }
            _ => None,
        }
    }
}
