//! Finds the local memory that a work-group fills before it reads any, which therefore needs no zeroing.
//!
//! All accesses to such an object are in one block. That block starts with stores, whose indices follow from the
//! local id alone and cover every byte, and reads it only after a barrier that the whole group reaches.

use crate::Capabilities;
use crate::analysis::uniformity::Uniformity;
use rustc_hash::FxHashMap;
use webcl_ir::eval::evaluate;
use webcl_ir::{Addressing, Block, Function, Inst, Module, ObjectId, Op, Query, Reg, Value, Values};

/// Evaluating one index or guard takes at most this many steps.
const MAX_STEPS: u32 = 32;
const MAX_BYTES: u32 = 1 << 16;
const MAX_STORES: usize = 64;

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
        let stores =
            unread[..barrier].iter().filter(|inst| inst.blocks.is_empty() && touches(inst, object, true));
        let mut filled = vec![false; size.min(MAX_BYTES) as usize];
        for store in stores.take(MAX_STORES) {
            for item in 0..self.local_size.iter().product() {
                let bytes = self.bytes_stored(store, item).and_then(|bytes| filled.get_mut(bytes));
                if let Some(bytes) = bytes {
                    bytes.fill(true);
                }
            }
        }
        size <= MAX_BYTES && filled.into_iter().all(|byte| byte)
    }

    fn bytes_stored(&self, store: &Inst, item: u32) -> Option<std::ops::Range<usize>> {
        let Addressing::Element { stride, offset, .. } = store.op.access()?.addressing else { return None };
        let known = |at: usize| self.value(store.args[at], item, &mut { MAX_STEPS })?.bits();
        let start = known(0)? * u64::from(stride) + u64::from(offset);
        let (ty, components) = self.entry.components(store);
        let is_sure = known(1)? != 0 && start.is_multiple_of(ty.bytes().into()) && start < MAX_BYTES.into();
        is_sure.then(|| start as usize..start as usize + (ty.bytes() * components) as usize)
    }

    /// Evaluates `value` for the work-item with the local index `item`.
    fn value(&self, value: Value, item: u32, steps: &mut u32) -> Option<Value> {
        let Some(reg) = value.reg() else { return Some(value) };
        *steps = steps.checked_sub(1)?;
        let inst = self.definitions.get(&reg)?;
        let [x, y, _] = self.local_size;
        match inst.op {
            Op::Query(Query::LocalIndex) => Some(Value::u32(item)),
            Op::Query(Query::LocalId(axis)) => {
                Some(Value::u32([item % x, item / x % y, item / x / y][usize::from(axis)]))
            }
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Convert(_) | Op::Select => {
                let args: Option<Values> =
                    inst.args.iter().map(|&arg| self.value(arg, item, steps)).collect();
                let ty = self.entry.regs[reg].ty;
                evaluate(inst.op, &args?, ty).filter(|_| !ty.is_float())
            }
            _ => None,
        }
    }
}
