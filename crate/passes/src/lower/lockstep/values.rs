//! Evaluates integers and conditions for many work-items of a group at once, as far as they follow from
//! the local id, and tracks which of those work-items reach each instruction.

use crate::Variant;
use crate::analysis::loops::{Loop, short_circuit};
use crate::analysis::usage;
use crate::lower::pointers::gcd;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use webcl_ir::eval::evaluate;
use webcl_ir::{
    Binary, Compare, Function, Inst, Label, Module, Op, Query, Reg, Space, Type, Unary, Value, Values,
};

/// The evaluator stores at most this many numbers. Whatever it meets after that is unknown.
const MAX_NUMBERS: usize = 1 << 22;

/// A symbol stands for an unknown number that is the same for all work-items.
#[derive(Clone, Copy, PartialEq)]
pub struct Symbol {
    /// Symbols are numbered in the order in which the evaluator meets them.
    pub id: u32,
    /// The number is a multiple of this factor, which is at least 1.
    pub factor: u32,
}

/// A work-item's value is the symbol, if there is one, plus that work-item's offset.
#[derive(Clone)]
pub struct Affine {
    pub symbol: Option<Symbol>,
    /// A single offset applies to all work-items.
    offsets: Rc<[i64]>,
}

impl Affine {
    /// Returns the offset of the work-item at this position in [`Evaluator::items`].
    pub fn offset(&self, position: usize) -> i64 {
        self.offsets[position.min(self.offsets.len() - 1)]
    }

    fn is_uniform(&self) -> bool {
        self.offsets.len() == 1
    }

    fn constant(&self) -> Option<i64> {
        (self.is_uniform() && self.symbol.is_none()).then_some(self.offsets[0])
    }

    /// The value is a multiple of the result for every work-item. Zero is a multiple of everything.
    fn factor(&self) -> u32 {
        let of_symbol = self.symbol.map_or(0, |symbol| symbol.factor);
        self.offsets.iter().fold(of_symbol, |factor, offset| gcd(factor, offset.unsigned_abs() as u32))
    }
}

/// Says whether a work-item gets to some place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Never,
    /// It depends on a condition that may single out a few work-items, such as `id == leader`.
    Possible,
    /// It depends at most on conditions that can hold for all work-items together, such as `id < n`.
    Expected,
}

/// Holds what the evaluator knows of one register.
#[derive(Clone, Default)]
pub enum Known {
    Affine(Affine),
    /// Each work-item has the reach of the false branch and then that of the true branch.
    Condition(Rc<[[Reach; 2]]>),
    #[default]
    Nothing,
}

impl Known {
    fn affine(&self) -> Option<&Affine> {
        match self {
            Known::Affine(affine) => Some(affine),
            _ => None,
        }
    }

    pub fn is_uniform(&self) -> bool {
        self.affine().is_some_and(Affine::is_uniform)
    }

    /// No symbol is involved, so each work-item's value is a plain number.
    pub fn is_exact(&self) -> bool {
        self.affine().is_some_and(|affine| affine.symbol.is_none())
    }

    /// Returns how surely the work-item at `position` takes each branch on this condition.
    pub fn branches(&self, position: usize) -> [Reach; 2] {
        match self {
            Known::Affine(Affine { symbol: Some(_), .. }) => [Reach::Expected; 2],
            Known::Affine(affine) if affine.offset(position) == 0 => [Reach::Expected, Reach::Never],
            Known::Affine(_) => [Reach::Never, Reach::Expected],
            Known::Condition(each) => each[position.min(each.len() - 1)],
            Known::Nothing => [Reach::Possible; 2],
        }
    }
}

/// The caller walks the function in order, and shows the evaluator each instruction that it passes.
pub struct Evaluator<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    variant: &'a Variant,
    /// These are the local indices of the work-items that are followed, in ascending order.
    pub items: Vec<u32>,
    /// This has an entry for each of `items`, about the instruction that comes next.
    pub reach: Rc<[Reach]>,
    /// Each enclosing construct has the reach of its end, by the `Break`s seen so far.
    reach_of_ends: FxHashMap<Label, Rc<[Reach]>>,
    regs: SecondaryMap<Reg, Known>,
    from_atomics: EntitySet<Reg>,
    /// While this is set, any work-item is expected to pass a test such as `unknown < 4`.
    pub trusts_limits: bool,
    /// The next symbol gets this id.
    pub symbols: u32,
    numbers_left: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(module: &'a Module, function: &'a Function, variant: &'a Variant, items: Vec<u32>) -> Self {
        Evaluator {
            module,
            function,
            variant,
            reach: vec![Reach::Expected; items.len()].into(),
            items,
            reach_of_ends: FxHashMap::default(),
            regs: SecondaryMap::new(),
            from_atomics: usage::derived(function, |inst| matches!(inst.op, Op::Atomic(..))),
            trusts_limits: false,
            symbols: 0,
            numbers_left: MAX_NUMBERS,
        }
    }

    /// Reserves a number for each work-item, and returns whether there was room.
    pub fn reserve(&mut self) -> bool {
        self.numbers_left = self.numbers_left.saturating_sub(self.items.len());
        self.numbers_left > 0
    }

    pub fn get(&mut self, value: Value) -> Known {
        match value {
            Value::Reg(reg) => self.regs[reg].clone(),
            Value::Const(ty, bits) if !ty.is_float() => constant(ty.signed(bits)),
            _ => self.uniform(),
        }
    }

    pub fn comes_from_atomic(&self, value: Value) -> bool {
        value.reg().is_some_and(|reg| self.from_atomics.contains(reg))
    }

    pub fn set(&mut self, reg: Reg, known: Known) {
        self.regs[reg] = known;
    }

    fn symbol(&mut self, factor: u32) -> Symbol {
        self.symbols += 1;
        Symbol { id: self.symbols - 1, factor: factor.max(1) }
    }

    /// Returns a new unknown value that is the same for all work-items.
    fn uniform(&mut self) -> Known {
        Known::Affine(Affine { symbol: Some(self.symbol(1)), offsets: [0].into() })
    }

    /// Evaluates an instruction that has no blocks.
    pub fn step(&mut self, inst: &Inst) {
        if let Op::Break(label) = inst.op {
            let joined = match self.reach_of_ends.get(&label) {
                Some(earlier) => earlier.iter().zip(&*self.reach).map(|(&a, &b)| a.max(b)).collect(),
                None => self.reach.clone(),
            };
            self.reach_of_ends.insert(label, joined);
        }
        for &reg in &inst.results {
            self.regs[reg] = self.result(inst, self.function.regs[reg].ty).unwrap_or_default();
        }
    }

    /// Enters a block of the construct `inst`, whose start has the reach `outer`.
    pub fn enter(&mut self, inst: &Inst, block: usize, outer: &Rc<[Reach]>) {
        self.reach = match inst.op {
            Op::If(_) => {
                let condition = self.get(inst.args[0]);
                let taken = |position| condition.branches(position)[1 - block];
                outer.iter().enumerate().map(|(position, &reach)| reach.min(taken(position))).collect()
            }
            Op::Switch(_) if !self.get(inst.args[0]).is_uniform() => {
                outer.iter().map(|&reach| reach.min(Reach::Possible)).collect()
            }
            _ => outer.clone(),
        };
    }

    /// Goes on after the construct `inst`, whose start has the reach `outer`.
    pub fn leave(&mut self, inst: &Inst, outer: Rc<[Reach]>) {
        let at_end = inst.op.label().and_then(|label| self.reach_of_ends.remove(&label));
        let can_lose_items = !matches!(inst.op, Op::Loop(..)) && usage::escapes(inst);
        self.reach = at_end.filter(|_| can_lose_items).unwrap_or(outer);
        if short_circuit(inst).is_some() {
            self.regs[inst.results[0]] = self.chosen_condition(inst).unwrap_or_default();
        }
    }

    /// Evaluates the result of an `If` that stands for `&&` or `||`.
    fn chosen_condition(&mut self, inst: &Inst) -> Option<Known> {
        let leave = Op::Break(inst.op.label()?);
        let mut given = Vec::new();
        for block in &inst.blocks {
            let (last, rest) = block.insts.split_last()?;
            if last.op != leave || rest.iter().any(|inner| inner.any(&mut |jump| jump.op == leave)) {
                return None;
            }
            given.push(self.get(last.args[0]));
        }
        let first = self.get(inst.args[0]);
        let branches = |position| {
            let [skips, takes] = first.branches(position);
            let if_taken = given[0].branches(position);
            let if_skipped = given[1].branches(position);
            [0, 1].map(|outcome| takes.min(if_taken[outcome]).max(skips.min(if_skipped[outcome])))
        };
        let each = (0..self.items.len()).map(branches).collect();
        self.reserve().then_some(Known::Condition(each))
    }

    /// Gives the parameters of the loop `inst` values that stand for any one iteration.
    pub fn generalise_parameters(&mut self, inst: &Inst) {
        let Some(found) = Loop::of(inst) else { return };
        for (index, op, step) in found.steps() {
            let param = found.body.params[index];
            let Known::Affine(first) = self.get(inst.args[index]) else { continue };
            let Known::Affine(step) = self.get(step) else { continue };
            if !step.is_uniform() {
                continue;
            }
            if matches!(op, Binary::Add | Binary::Sub) && self.function.regs[param].ty == Type::I32 {
                let factor = gcd(first.symbol.map_or(0, |symbol| symbol.factor), step.factor());
                self.regs[param] = Known::Affine(Affine { symbol: Some(self.symbol(factor)), ..first });
            } else if first.is_uniform() {
                self.regs[param] = self.uniform();
            }
        }
    }

    fn result(&mut self, inst: &Inst, ty: Type) -> Option<Known> {
        let args: Vec<Known> = inst.args.iter().map(|&arg| self.get(arg)).collect();
        let is_uniform = args.iter().all(Known::is_uniform);
        match inst.op {
            Op::Query(query) => return self.query(query),
            Op::Load(access) => {
                let space = self.module.objects[access.object()?].space;
                let is_stable = space == Space::Local || (space != Space::Private && !access.volatile);
                return (is_uniform && is_stable).then(|| self.uniform());
            }
            Op::Input(_) | Op::Call(_) => return is_uniform.then(|| self.uniform()),
            op if !op.is_pure() => return None,
            _ => {}
        }
        let affine = if ty.is_float() {
            None
        } else if args.iter().all(Known::is_exact) {
            self.exact(inst, &args, ty)
        } else {
            self.symbolic(inst.op, &args).filter(|_| ty == Type::I32)
        };
        match affine {
            Some(affine) => Some(Known::Affine(affine)),
            None if is_uniform => Some(self.uniform()),
            None => self.condition(inst.op, &args).filter(|_| ty == Type::Bool),
        }
    }

    fn query(&mut self, query: Query) -> Option<Known> {
        let sizes = self.variant.local_size;
        let (dimension, symbol) = match query {
            Query::LocalIndex => (None, None),
            Query::LocalId(dimension) => (Some(usize::from(dimension)), None),
            Query::GlobalId(dimension) => {
                let dimension = usize::from(dimension);
                let factor = if self.variant.sliced { 1 } else { sizes[dimension] };
                (Some(dimension), Some(self.symbol(factor)))
            }
            _ => return Some(self.uniform()),
        };
        let id = |item: u32| match dimension {
            Some(dimension) => item / sizes[..dimension].iter().product::<u32>() % sizes[dimension],
            None => item,
        };
        let offsets = self.items.iter().map(|&item| id(item).into()).collect();
        Some(Known::Affine(Affine { symbol, offsets: self.keep(offsets)? }))
    }

    /// Stores offsets, as a single one if all are equal.
    fn keep(&mut self, offsets: Vec<i64>) -> Option<Rc<[i64]>> {
        if offsets.iter().all(|&offset| offset == offsets[0]) {
            return Some(offsets[..1].into());
        }
        self.reserve().then(|| offsets.into())
    }

    /// Applies an operation to the offsets of its operands, whose types are `types`.
    fn on_offsets(&mut self, op: Op, args: &[&Affine], types: &[Type], ty: Type) -> Option<Rc<[i64]>> {
        let count = args.iter().map(|arg| arg.offsets.len()).max()?;
        let each = (0..count).map(|position| {
            let operand = |(arg, &ty): (&&Affine, &Type)| Value::of(ty, arg.offset(position) as u64);
            let operands: Values = args.iter().zip(types).map(operand).collect();
            evaluate(op, &operands, ty)?.signed()
        });
        let offsets = each.collect::<Option<_>>()?;
        self.keep(offsets)
    }

    fn exact(&mut self, inst: &Inst, args: &[Known], ty: Type) -> Option<Affine> {
        let args: Vec<&Affine> = args.iter().filter_map(Known::affine).collect();
        let types: Vec<Type> = inst.args.iter().map(|&arg| self.function.type_of(arg)).collect();
        Some(Affine { symbol: None, offsets: self.on_offsets(inst.op, &args, &types, ty)? })
    }

    /// Handles the operations on `I32`s that keep a symbol apart from the offsets.
    fn symbolic(&mut self, op: Op, args: &[Known]) -> Option<Affine> {
        let Op::Binary(binary) = op else { return None };
        let [Known::Affine(a), Known::Affine(b)] = args else { return None };
        let symbol = match (binary, a.symbol, b.symbol) {
            (Binary::Add | Binary::Sub, Some(only), None) | (Binary::Add, None, Some(only)) => Some(only),
            (Binary::Add | Binary::Sub, left, Some(right)) => {
                Some(self.symbol(gcd(left.map_or(0, |left| left.factor), right.factor)))
            }
            (Binary::Mul, Some(left), None) => {
                let scale = b.constant()?.unsigned_abs() as u32;
                Some(self.symbol(left.factor.checked_mul(scale)?))
            }
            (Binary::Shl, Some(left), None) => {
                let scale = 1 << (b.constant()? & 31);
                Some(self.symbol(left.factor.checked_mul(scale)?))
            }
            // The symbol adds nothing to the bits below its factor's lowest.
            (Binary::And, Some(left), None) if b.constant()? >> left.factor.trailing_zeros() == 0 => None,
            _ => return None,
        };
        Some(Affine { symbol, offsets: self.on_offsets(op, &[a, b], &[Type::I32; 2], Type::I32)? })
    }

    fn condition(&mut self, op: Op, args: &[Known]) -> Option<Known> {
        let branches = |position| match (op, args) {
            (Op::Unary(Unary::Not), [a]) => {
                let [no, yes] = a.branches(position);
                Some([yes, no])
            }
            (Op::Binary(binary @ (Binary::And | Binary::Or)), [a, b]) => {
                let [a_no, a_yes] = a.branches(position);
                let [b_no, b_yes] = b.branches(position);
                Some(match binary {
                    Binary::And => [a_no.max(b_no), a_yes.min(b_yes)],
                    _ => [a_no.min(b_no), a_yes.max(b_yes)],
                })
            }
            _ => None,
        };
        if let (Op::Compare(test), [a, b]) = (op, args) {
            // An equality may pick one work-item, and so may an unknown id that is held below a number.
            let is_equality = matches!(test, Compare::Eq | Compare::Ne | Compare::FEq | Compare::FNe);
            let limits_unknown = |value: &Known, limit: &Known| value.affine().is_none() && limit.is_exact();
            let is_limit = limits_unknown(a, b) || limits_unknown(b, a);
            let may_single_out = is_equality || (is_limit && !self.trusts_limits);
            return (!may_single_out).then(|| Known::Condition([[Reach::Expected; 2]].into()));
        }
        let each = (0..self.items.len()).map(branches).collect::<Option<_>>()?;
        self.reserve().then_some(Known::Condition(each))
    }
}

pub fn constant(value: i64) -> Known {
    Known::Affine(Affine { symbol: None, offsets: [value].into() })
}
