//! Finds the local memory of which a work-group reads only what it has stored, and which therefore needs no zeroing.
//!
//! The block that holds all accesses to an object is cut into *phases* at its barriers, which the whole group reaches.
//! A work-item may read what it has stored itself, and what any has stored in an earlier phase. Until the object is full,
//! the indices of reads must follow from the local id alone. A store counts if its index, and the branches and loops
//! around it, do so.

use crate::Capabilities;
use crate::analysis::uniformity::Uniformity;
use crate::analysis::usage;
use rustc_hash::FxHashMap;
use std::ops::Range;
use webcl_ir::eval::evaluate;
use webcl_ir::{Addressing, Block, Function, Inst, Module, ObjectId, Op, Query, Reg, Value, Values};

/// Evaluating one index or guard takes at most this many steps.
const MAX_STEPS: u32 = 32;
const MAX_BYTES: u32 = 1 << 16;
/// The work-items of a group are followed through at most this many instructions, all together.
const MAX_INSTRUCTIONS: usize = 1 << 18;
const NOBODY: u32 = u32::MAX;
const EARLIER_PHASE: u32 = u32::MAX - 1;

pub struct Coverage<'a> {
    module: &'a Module,
    entry: &'a Function,
    local_size: [u32; 3],
    definitions: FxHashMap<Reg, &'a Inst>,
}

fn accesses(inst: &Inst, object: ObjectId) -> bool {
    inst.op.access().is_some_and(|access| access.object() == Some(object))
}

fn touches(inst: &Inst, object: ObjectId) -> bool {
    inst.any(&mut |inner| accesses(inner, object))
}

/// Returns the innermost block that holds all accesses to the object.
fn innermost_block(mut block: &Block, object: ObjectId) -> &Block {
    let is_user = |inst: &&Inst| touches(inst, object);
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

    /// Tells whether each byte of the object that may be read has been stored by then.
    pub fn is_stored_first(&self, object: ObjectId) -> bool {
        let size = self.module.objects[object].size;
        if size > MAX_BYTES {
            return false;
        }
        let mut trace = Trace {
            coverage: self,
            object,
            stored_by: vec![NOBODY; size as usize],
            allowance: MAX_INSTRUCTIONS,
            may_read_unstored: false,
            item: 0,
            known: FxHashMap::default(),
        };
        let insts = &innermost_block(&self.entry.body, object).insts;
        for phase in insts.split(|inst| matches!(inst.op, Op::Barrier { local: true, sub_group: false, .. }))
        {
            let users: Vec<&Inst> = phase.iter().filter(|inst| touches(inst, object)).collect();
            if users.is_empty() {
                continue;
            }
            for item in 0..self.local_size.iter().product() {
                trace.item = item;
                trace.known.clear();
                // A work-item that reaches one of these has started those before it, wherever the trace loses it.
                for user in &users {
                    trace.inst(user);
                    if trace.may_read_unstored {
                        return false;
                    }
                }
            }
            trace.stored_by.iter_mut().filter(|by| **by != NOBODY).for_each(|by| *by = EARLIER_PHASE);
            if !trace.stored_by.contains(&NOBODY) {
                break;
            }
        }
        true
    }
}

/// Follows work-items for as long as their way is certain, and marks the bytes that they store in one object.
struct Trace<'a> {
    coverage: &'a Coverage<'a>,
    object: ObjectId,
    /// For each byte this has `NOBODY`, `EARLIER_PHASE`, or the local index of its last writer in this phase.
    stored_by: Vec<u32>,
    allowance: usize,
    may_read_unstored: bool,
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
        self.may_read_unstored |= self.allowance == 0;
        if self.may_read_unstored {
            return Next::Unknown;
        }
        self.allowance -= 1;
        if inst.op.is_jump() {
            return Next::Jump(inst);
        }
        let Some(label) = inst.op.label() else {
            self.note_store(inst);
            self.check_read(inst);
            return Next::On;
        };
        match self.construct(inst) {
            Some(jump) if jump.op == Op::Break(label) => self.bind(&inst.results, &jump.args),
            Some(jump) => return Next::Jump(jump),
            None => {
                self.check_every_way(inst);
                if usage::escapes(inst) {
                    return Next::Unknown;
                }
            }
        }
        Next::On
    }

    /// Checks all the reads of a construct in which the work-item's way is not certain.
    fn check_every_way(&mut self, inst: &Inst) {
        self.allowance = self.allowance.saturating_sub(1);
        self.check_read(inst);
        for block in &inst.blocks {
            self.known.extend(block.params.iter().chain(&inst.results).map(|&reg| (reg, None)));
            block.insts.iter().for_each(|inner| self.check_every_way(inner));
        }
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

    fn note_store(&mut self, inst: &Inst) {
        if matches!(inst.op, Op::Store(_))
            && accesses(inst, self.object)
            && self.bits(inst.args[1]) == Some(1)
            && let Some(bytes) = self.bytes(inst)
        {
            self.stored_by[bytes]
                .iter_mut()
                .filter(|by| **by != EARLIER_PHASE)
                .for_each(|by| *by = self.item);
        }
    }

    fn check_read(&mut self, inst: &Inst) {
        let may_read = !matches!(inst.op, Op::Store(_))
            && accesses(inst, self.object)
            && self.bits(inst.args[1]) != Some(0);
        let is_stored = |bytes: Range<usize>| {
            self.stored_by[bytes].iter().all(|&by| by == self.item || by == EARLIER_PHASE)
        };
        self.may_read_unstored |= may_read && !self.bytes(inst).is_some_and(is_stored);
    }

    /// Gives the bytes of an access, if they are certain and inside the object.
    fn bytes(&self, inst: &Inst) -> Option<Range<usize>> {
        let Addressing::Element { stride, offset, .. } = inst.op.access()?.addressing else { return None };
        let start = self.bits(inst.args[0])? * u64::from(stride) + u64::from(offset);
        let (ty, components) = self.coverage.entry.components(inst);
        let end = start + u64::from(ty.bytes() * components);
        let is_sure = start.is_multiple_of(ty.bytes().into()) && end <= self.stored_by.len() as u64;
        is_sure.then_some(start as usize..end as usize)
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
