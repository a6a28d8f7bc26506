//! Turns variables into registers.
//!
//! The walk keeps each variable's current value. A construct gets one more result for each variable
//! that is set inside it, a loop one more parameter too, and each jump carries the values as they then
//! are. A variable that is set before any use and lives wholly inside the construct needs neither.

use crate::rewrite::Replacements;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use webcl_ir::order::sort_by_number;
use webcl_ir::{Block, Function, Label, Op, Value, Var};

pub fn run(function: &mut Function) {
    if function.vars.is_empty() {
        return;
    }
    let mut body = std::mem::take(&mut function.body);
    let mut ranges = Liveness::default();
    ranges.block(&body, &mut Vec::new());
    let carried = ranges.carried();
    let current = function.vars.values().map(|slot| Value::zero(slot.ty)).collect();
    Renamer { function, carried, current, replacements: Replacements::default() }.block(&mut body);
    function.body = body;
    function.vars.clear();
}

/// Says where a variable is used, by position in the walk.
#[derive(Clone, Copy, Default)]
struct LiveRange {
    first: usize,
    last: usize,
    /// If the first use is a `Set`, this is the end of the block that holds it. Otherwise it is zero.
    block_end: usize,
}

#[derive(Default)]
struct Liveness {
    position: usize,
    ranges: SecondaryMap<Var, LiveRange>,
    /// This lists each construct with its position and the variables that are set inside it.
    constructs: Vec<(Label, usize, Vec<Var>)>,
}

impl Liveness {
    fn block(&mut self, block: &Block, set: &mut Vec<Var>) {
        let mut first_set = Vec::new();
        for inst in &block.insts {
            self.position += 1;
            if let Op::Get(var) | Op::Set(var) = inst.op {
                let is_set = inst.op == Op::Set(var);
                let range = &mut self.ranges[var];
                range.last = self.position;
                if range.first == 0 {
                    range.first = self.position;
                    if is_set {
                        first_set.push(var);
                    }
                }
                if is_set {
                    set.push(var);
                }
            } else if let Some(label) = inst.op.label() {
                let start = self.position;
                let mut inside = Vec::new();
                inst.blocks.iter().for_each(|block| self.block(block, &mut inside));
                sort_by_number(&mut inside, |var| var.as_u32().into());
                inside.dedup();
                set.extend(&inside);
                self.constructs.push((label, start, inside));
            }
        }
        for var in first_set {
            self.ranges[var].block_end = self.position;
        }
    }

    fn carried(self) -> FxHashMap<Label, Vec<Var>> {
        let each = self.constructs.into_iter().map(|(label, start, mut vars)| {
            vars.retain(|&var| {
                self.ranges[var].first < start || self.ranges[var].last > self.ranges[var].block_end
            });
            (label, vars)
        });
        each.collect()
    }
}

struct Renamer<'a> {
    function: &'a mut Function,
    carried: FxHashMap<Label, Vec<Var>>,
    current: Vec<Value>,
    replacements: Replacements,
}

impl Renamer<'_> {
    fn value(&mut self, var: Var) -> &mut Value {
        &mut self.current[var.as_u32() as usize]
    }

    fn values(&self, label: Label) -> Vec<Value> {
        self.carried[&label].iter().map(|var| self.current[var.as_u32() as usize]).collect()
    }

    /// Makes a new register for each variable that a construct carries, which becomes that variable's
    /// current value.
    fn define(&mut self, label: Label) -> Vec<webcl_ir::Reg> {
        let each = self.carried[&label].iter().map(|&var| {
            let reg = self.function.regs.push(self.function.vars[var].clone());
            self.current[var.as_u32() as usize] = reg.into();
            reg
        });
        each.collect()
    }

    fn block(&mut self, block: &mut Block) {
        block.insts.retain_mut(|inst| {
            self.replacements.apply(&mut inst.args);
            match inst.op {
                Op::Get(var) => {
                    let value = *self.value(var);
                    self.replacements.set(self.function, inst.results[0], value);
                    return false;
                }
                Op::Set(var) => {
                    *self.value(var) = inst.args[0];
                    if let Some(reg) =
                        inst.args[0].reg().filter(|&reg| self.function.regs[reg].name.is_none())
                    {
                        self.function.regs[reg] = self.function.vars[var].clone();
                    }
                    return false;
                }
                Op::Break(label) | Op::Continue(label) => inst.args.extend(self.values(label)),
                Op::Loop(label, _) => {
                    inst.args.extend(self.values(label));
                    inst.blocks[0].params.extend(self.define(label));
                    self.block(&mut inst.blocks[0]);
                    inst.results.extend(self.define(label));
                }
                Op::If(label) | Op::Switch(label) | Op::Scope(label) => {
                    let before = self.values(label);
                    for block in &mut inst.blocks {
                        for (var, &value) in self.carried[&label].iter().zip(&before) {
                            self.current[var.as_u32() as usize] = value;
                        }
                        self.block(block);
                    }
                    inst.results.extend(self.define(label));
                }
                _ => {}
            }
            true
        });
    }
}
