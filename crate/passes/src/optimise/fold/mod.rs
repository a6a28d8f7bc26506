//! Folds constants, in one forward walk. `identities` simplifies operations, and this file simplifies
//! control flow. The pass leaves constructs in the form that other passes look for:
//!
//! - An `If` of which only one block reaches the end is a guard clause: its first block jumps away, its second is
//!   empty, and the rest of the code follows it.
//! - A construct with only one path through it is gone, and a tiny `If` is a `Select`.

mod identities;

use crate::optimise::aggregates::first_byte;
use crate::rewrite::{Replacements, reopen};
use crate::safety::sanitize;
use cranelift_entity::SecondaryMap;
use identities::Simplifier;
use rustc_hash::FxHashMap;
use webcl_ir::{
    Access, Addressing, Binary, Block, Compare, Convert, Function, Inst, Label, Module, Op, Reg, Storage,
    Type, Unary, Value, Values,
};

/// An `If` with at most this many operations and results is computed both ways.
const SELECT_OPERATIONS: usize = 4;
const SELECT_RESULTS: usize = 4;

/// Returns whether anything changed.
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
        simplifier: Simplifier::new(builder),
        replacements: Replacements::default(),
        continues,
        breaks: FxHashMap::default(),
        defined_in: SecondaryMap::new(),
        constructs: 0,
        changed: false,
    };
    folder.insts(insts);
    *function = folder.simplifier.b.finish();
    folder.changed
}

struct Folder<'a> {
    module: &'a Module,
    simplifier: Simplifier,
    replacements: Replacements,
    /// This holds the operands of each loop's `Continue`s, as they were before this walk.
    continues: FxHashMap<Label, Vec<Values>>,
    /// This holds the operands of the `Break`s that were kept so far.
    breaks: FxHashMap<Label, Vec<Values>>,
    /// Each register has one more than the number of constructs that had been entered when it was defined.
    defined_in: SecondaryMap<Reg, u32>,
    constructs: u32,
    changed: bool,
}

impl Folder<'_> {
    fn insts(&mut self, insts: Vec<Inst>) {
        for mut inst in insts {
            if self.simplifier.b.has_jumped() {
                self.changed |= inst.op != Op::Unreachable;
                return;
            }
            self.replacements.apply(&mut inst.args);
            self.simplifier.b.span = inst.span;
            match inst.op.label() {
                Some(label) => self.construct(label, inst),
                None => self.simple(inst),
            }
        }
    }

    fn replace(&mut self, regs: &[Reg], values: &[Value]) {
        self.replacements.set_all(&mut self.simplifier.b.function, regs, values);
        self.changed = true;
    }

    fn keep(&mut self, inst: Inst) {
        inst.results.iter().for_each(|&reg| self.defined_in[reg] = self.constructs + 1);
        self.simplifier.keep(inst);
    }

    fn simple(&mut self, inst: Inst) {
        let types = |inst: &Inst| {
            inst.results.iter().map(|&reg| self.simplifier.b.function.regs[reg].ty).collect::<Vec<_>>()
        };
        let folded = match inst.op {
            Op::Convert(Convert::SpaceCast)
                if let Value::Address { object, offset, .. } = inst.args[0]
                    && let [ty @ Type::Ptr(space)] = types(&inst)[..] =>
            {
                let is_kept = space.includes(self.module.objects[object].space);
                let pointer =
                    if is_kept { Value::Address { object, space, offset } } else { Value::zero(ty) };
                Some([pointer][..].into())
            }
            op if op.is_pure() => {
                let ty = self.simplifier.b.function.regs[inst.results[0]].ty;
                self.simplifier.simplify(op, &inst.args, ty).map(|value| [value][..].into())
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
        let (ty, components) = self.simplifier.b.function.components(inst);
        let start = first_byte(object, access, offset, ty, components)?;
        let component = |component: u32| {
            let from = start + component * ty.bytes();
            let to = start + (component + 1) * ty.bytes();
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
        (0..components).map(component).collect()
    }

    fn construct(&mut self, label: Label, mut inst: Inst) {
        self.choose_block(label, &mut inst);
        self.constructs += 1;
        let entered = self.constructs;
        for block in &mut inst.blocks {
            block.params.iter().for_each(|&reg| self.defined_in[reg] = entered + 1);
            self.simplifier.b.open();
            self.insts(std::mem::take(&mut block.insts));
            block.insts = self.simplifier.b.close().insts;
        }
        self.simplifier.b.span = inst.span;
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
            self.simplifier.b.jump(Op::Unreachable, &[]);
        }
    }

    /// Returns whether a register was defined before the construct `entered`. One that this walk made
    /// counts as inside.
    fn is_from_before(&self, reg: Reg, entered: u32) -> bool {
        (1..=entered).contains(&self.defined_in[reg]) || self.simplifier.b.function.body.params.contains(&reg)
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
            // A switch with one case is an `If`, which every later pass and compiler handles better.
            (Op::Switch(_), None) if inst.blocks.len() == 2 && inst.blocks[0].cases.len() == 1 => {
                let case = Value::u32(inst.blocks[0].cases.remove(0));
                inst.args[0] =
                    self.simplifier.make(Op::Compare(Compare::Eq), &[inst.args[0], case], Type::Bool);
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

    /// Appends the contents of `block`, in which only the last instruction may leave `label`.
    fn splice(&mut self, label: Label, block: Block, results: &[Reg]) {
        for inst in block.insts {
            if inst.op == Op::Break(label) {
                self.replacements.set_all(&mut self.simplifier.b.function, results, &inst.args);
            } else {
                self.simplifier.b.push(inst);
            }
        }
        self.changed = true;
    }

    fn swap_blocks(&mut self, inst: &mut Inst) {
        inst.args[0] = self.simplifier.make(Op::Unary(Unary::Not), &[inst.args[0]], Type::Bool);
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
        let rest = std::mem::replace(&mut inst.blocks[1], empty);
        let results = std::mem::take(&mut inst.results);
        self.keep(inst);
        self.splice(label, rest, &results);
    }

    fn select(&mut self, inst: Inst) {
        let mut given = Vec::new();
        for mut block in inst.blocks {
            given.extend(block.insts.pop().map(|jump| jump.args));
            for inner in block.insts {
                self.simplifier.b.push(inner);
            }
        }
        let choose = |(&yes, &no)| {
            self.simplifier.make(Op::Select, &[inst.args[0], yes, no], self.simplifier.b.type_of(yes))
        };
        let values: Values = given[0].iter().zip(&given[1]).map(choose).collect();
        self.replace(&inst.results, &values);
    }
}

fn is_tiny(inst: &Inst) -> bool {
    use Binary::{SDiv, SRem, UDiv, URem};
    let is_cheap = |op: Op| {
        op.is_pure() && !matches!(op, Op::Binary(SDiv | UDiv | SRem | URem)) && !op.is_division_or_root()
    };
    let operations = || inst.blocks.iter().flat_map(|block| &block.insts).filter(|inner| !inner.op.is_jump());
    inst.results.len() <= SELECT_RESULTS
        && operations().nth(SELECT_OPERATIONS).is_none()
        && operations().all(|inner| is_cheap(inner.op))
}
