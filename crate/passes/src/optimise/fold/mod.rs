//! Constant folding, in one forward walk: `identities` simplifies operations, and this file control
//! flow. It leaves constructs in the form that other passes look for:
//!
//! - An `If` with one way on is a guard clause: its first block leaves, its second is empty, and the
//!   code that goes on follows it.
//! - A construct with only one way through is gone, and a tiny `If` is a `Select`.

mod identities;

use crate::optimise::aggregates::first_byte;
use crate::rewrite::{Replacements, reopen};
use crate::safety::sanitize;
use cranelift_entity::SecondaryMap;
use identities::Simplifier;
use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, Binary, Block, Compare, Function, Inst, Label, Module, Op, Reg, Storage, Type, Unary,
    Value, Values,
};

/// An `If` with at most this many operations and results is computed both ways.
const SELECT_OPERATIONS: usize = 4;
const SELECT_RESULTS: usize = 4;

/// Whether anything changed.
pub fn run(module: &Module, function: &mut Function) -> bool {
    let mut continues: FxHashMap<Label, Vec<Values>> = FxHashMap::default();
    function.body.walk(&mut |inst| {
        if let Op::Continue(label) = inst.op {
            continues.entry(label).or_default().push(inst.args.clone());
        }
    });
    let (builder, insts) = reopen(function);
    let mut folder = Folder {
        module,
        s: Simplifier::new(builder),
        replacements: Replacements::default(),
        continues,
        breaks: FxHashMap::default(),
        defined_in: SecondaryMap::new(),
        constructs: 0,
        changed: false,
    };
    folder.insts(insts);
    *function = folder.s.b.finish();
    folder.changed
}

struct Folder<'a> {
    module: &'a Module,
    s: Simplifier,
    replacements: Replacements,
    /// The operands of each loop's `Continue`s, as they were before this walk.
    continues: FxHashMap<Label, Vec<Values>>,
    /// The operands of the `Break`s that were kept so far.
    breaks: FxHashMap<Label, Vec<Values>>,
    /// How many constructs had been entered when each register was defined, plus one.
    defined_in: SecondaryMap<Reg, u32>,
    constructs: u32,
    changed: bool,
}

impl Folder<'_> {
    fn insts(&mut self, insts: Vec<Inst>) {
        for mut inst in insts {
            if self.s.b.has_jumped() {
                self.changed |= inst.op != Op::Unreachable;
                return;
            }
            self.replacements.apply(&mut inst.args);
            self.s.b.span = inst.span;
            match inst.op.label() {
                Some(label) => self.construct(label, inst),
                None => self.simple(inst),
            }
        }
    }

    fn replace(&mut self, regs: &[Reg], values: &[Value]) {
        self.replacements.set_all(&mut self.s.b.function, regs, values);
        self.changed = true;
    }

    fn keep(&mut self, inst: Inst) {
        inst.results.iter().for_each(|&reg| self.defined_in[reg] = self.constructs + 1);
        self.s.keep(inst);
    }

    fn simple(&mut self, inst: Inst) {
        let types =
            |inst: &Inst| inst.results.iter().map(|&reg| self.s.b.function.regs[reg].ty).collect::<Vec<_>>();
        let folded = match inst.op {
            op if op.is_pure() => {
                let ty = self.s.b.function.regs[inst.results[0]].ty;
                self.s.simplify(op, &inst.args, ty).map(|value| [value][..].into())
            }
            op if op.access().is_some() && inst.args[1] == Value::FALSE => {
                Some(types(&inst).into_iter().map(Value::zero).collect())
            }
            Op::Load(access) if inst.args[1] == Value::TRUE => self.read_table(&inst, access),
            Op::Check(check) if sanitize::is_met(self.module, check, inst.args[0]) => Some(Values::new()),
            Op::Vote if inst.args[0].reg().is_none() => Some(inst.args.clone()),
            Op::Break(label) => {
                self.breaks.entry(label).or_default().push(inst.args.clone());
                None
            }
            _ => None,
        };
        match folded {
            Some(values) => self.replace(&inst.results, &values),
            None => self.keep(inst),
        }
    }

    fn read_table(&self, inst: &Inst, access: Access) -> Option<Values> {
        let (id, offset) = match (access.addressing, inst.args[0]) {
            (Addressing::Pointer, Value::Address { object, offset, .. }) => (object, offset),
            (Addressing::Element { object, stride, offset }, index) => {
                (object, i32::try_from(index.signed()? * i64::from(stride) + i64::from(offset)).ok()?)
            }
            _ => return None,
        };
        let object = &self.module.objects[id];
        let Storage::Table { bytes, relocations } = &object.storage else { return None };
        let (ty, lanes) = self.s.b.function.components(inst);
        let start = first_byte(object, access, offset, ty, lanes)?;
        let lane = |lane: u32| {
            let (from, to) = (start + lane * ty.bytes(), start + (lane + 1) * ty.bytes());
            let bits = bytes
                .get(from as usize..to as usize)?
                .iter()
                .rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
            match (relocations.iter().find(|r| r.at < to && from < r.at + 4), ty) {
                (Some(r), Type::Ptr(space)) if r.at == from => {
                    Some(Value::Address { object: r.object, space, offset: r.offset })
                }
                (None, _) if bits == 0 || !ty.is_pointer() => Some(Value::of(ty, bits)),
                _ => None,
            }
        };
        (0..lanes).map(lane).collect()
    }

    fn construct(&mut self, label: Label, mut inst: Inst) {
        self.choose_block(label, &mut inst);
        self.constructs += 1;
        let entered = self.constructs;
        for block in &mut inst.blocks {
            block.params.iter().for_each(|&reg| self.defined_in[reg] = entered + 1);
            self.s.b.open();
            self.insts(std::mem::take(&mut block.insts));
            block.insts = self.s.b.close().insts;
        }
        self.s.b.span = inst.span;
        let breaks = self.breaks.remove(&label).unwrap_or_default();
        let ends_in_break = |block: &Block| block.jump().op == Op::Break(label);
        let tails = inst.blocks.iter().filter(|block| ends_in_break(block)).count();
        let one_way = breaks.len() == tails && tails <= 1;
        match inst.op {
            Op::Scope(_) if one_way => {
                let block = inst.blocks.remove(0);
                return self.splice(label, block, &inst.results);
            }
            Op::If(_) if one_way => return self.guard_clause(label, inst),
            Op::If(_) if breaks.len() == 2 && tails == 2 && is_tiny(&inst) => return self.select(inst),
            Op::If(_) if inst.blocks[0].insts[0].op == Op::Break(label) && inst.blocks[1].insts.len() > 1 => {
                self.swap_blocks(&mut inst);
            }
            _ => {}
        }
        // A result is known if every way out gives the same value, and that value is from outside.
        for (at, &reg) in inst.results.iter().enumerate() {
            let Some(value) = breaks.first().map(|values| values[at]) else { break };
            let outside = value.reg().is_none_or(|reg| self.is_from_before(reg, entered));
            if outside && breaks.iter().all(|values| values[at] == value) {
                self.replace(&[reg], &[value]);
            }
        }
        self.keep(inst);
        if breaks.is_empty() {
            self.s.b.jump(Op::Unreachable, &[]);
        }
    }

    /// Registers that this walk made are not on record, and count as inside.
    fn is_from_before(&self, reg: Reg, entered: u32) -> bool {
        (1..=entered).contains(&self.defined_in[reg]) || self.s.b.function.body.params.contains(&reg)
    }

    /// Turns a construct whose path is known into a `Scope`, and finds a loop's unchanging parameters.
    fn choose_block(&mut self, label: Label, inst: &mut Inst) {
        let chosen = match (inst.op, inst.args.first().and_then(|selector| selector.bits())) {
            (Op::If(_), Some(condition)) => usize::from(condition == 0),
            (Op::Switch(_), Some(selector)) => {
                let matching = inst.blocks.iter().position(|block| block.cases.contains(&(selector as u32)));
                matching.unwrap_or(inst.blocks.len() - 1)
            }
            (Op::Switch(_), None) if inst.blocks.len() == 1 => 0,
            // SwiftShader takes exponential time over a row of small switches.
            (Op::Switch(_), None) if inst.blocks.len() == 2 && inst.blocks[0].cases.len() == 1 => {
                let case = Value::u32(inst.blocks[0].cases.remove(0));
                inst.args[0] = self.s.make(Op::Compare(Compare::Eq), &[inst.args[0], case], Type::Bool);
                inst.op = Op::If(label);
                self.changed = true;
                return self.choose_block(label, inst);
            }
            (Op::Loop(..), _) => {
                let continues = self.continues.remove(&label).unwrap_or_default();
                for (at, (&param, &first)) in inst.blocks[0].params.iter().zip(&inst.args).enumerate() {
                    if continues
                        .iter()
                        .all(|next| next[at] == param.into() || self.replacements.get(next[at]) == first)
                    {
                        self.replace(&[param], &[first]);
                    }
                }
                if !continues.is_empty() {
                    return;
                }
                0
            }
            _ => return,
        };
        inst.blocks = vec![Block { insts: inst.blocks.swap_remove(chosen).insts, ..Block::default() }];
        inst.op = Op::Scope(label);
        inst.args.clear();
        self.changed = true;
    }

    /// Goes on with the contents of `block`, where only the last instruction may leave `label`.
    fn splice(&mut self, label: Label, block: Block, results: &[Reg]) {
        for inst in block.insts {
            if inst.op == Op::Break(label) {
                self.replacements.set_all(&mut self.s.b.function, results, &inst.args);
            } else {
                self.s.b.push(inst);
            }
        }
        self.changed = true;
    }

    fn swap_blocks(&mut self, inst: &mut Inst) {
        inst.args[0] = self.s.make(Op::Unary(Unary::Not), &[inst.args[0]], Type::Bool);
        inst.blocks.swap(0, 1);
        self.changed = true;
    }

    fn guard_clause(&mut self, label: Label, mut inst: Inst) {
        let goes_on = |block: &Block| match block.jump().op {
            op if op == Op::Break(label) => 2,
            Op::Continue(_) => 1,
            _ => 0,
        };
        if goes_on(&inst.blocks[0]) > goes_on(&inst.blocks[1]) {
            self.swap_blocks(&mut inst);
        }
        if inst.blocks[1].insts[0].op == Op::Break(label) && inst.results.is_empty() {
            return self.keep(inst);
        }
        let empty = Block { insts: vec![Inst::new(Op::Break(label), &[], inst.span)], ..Block::default() };
        let (rest, results) =
            (std::mem::replace(&mut inst.blocks[1], empty), std::mem::take(&mut inst.results));
        self.keep(inst);
        self.splice(label, rest, &results);
    }

    fn select(&mut self, inst: Inst) {
        let mut given = Vec::new();
        for mut block in inst.blocks {
            given.extend(block.insts.pop().map(|jump| jump.args));
            block.insts.into_iter().for_each(|inner| self.s.b.push(inner));
        }
        let choose = |(&yes, &no)| self.s.make(Op::Select, &[inst.args[0], yes, no], self.s.b.type_of(yes));
        let values: Values = given[0].iter().zip(&given[1]).map(choose).collect();
        self.replace(&inst.results, &values);
    }
}

fn is_tiny(inst: &Inst) -> bool {
    use Binary::{NativeDiv, SDiv, SRem, UDiv, URem};
    let is_cheap = |op: Op| {
        op.is_pure()
            && !matches!(op, Op::Binary(SDiv | UDiv | SRem | URem | NativeDiv))
            && !op.is_division_or_root()
    };
    let operations = || inst.blocks.iter().flat_map(|block| &block.insts).filter(|inner| !inner.op.is_jump());
    inst.results.len() <= SELECT_RESULTS
        && operations().nth(SELECT_OPERATIONS).is_none()
        && operations().all(|inner| is_cheap(inner.op))
}
