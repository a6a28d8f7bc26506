//! Finds how values and control flow differ between the four work-items, neighbours in their group, that
//! run as the lanes of a vector.
//!
//! A jump that only some of the active lanes may take is *masked*: those lanes are inactive until the
//! others have reached its target.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{
    Binary, Block, Compare, Function, Inst, Label, Module, Op, Query, Reg, Space, Storage, Type, Unary, Value,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Each lane has this much more than the one before, in wrapping arithmetic. Only an `I32` can have a
    /// step other than zero.
    Linear(i32),
    Varying,
}

pub const UNIFORM: Shape = Shape::Linear(0);

/// Says how a group's work-items are put in lanes.
#[derive(Clone, Copy)]
pub struct Lanes {
    /// The lanes are neighbours along this dimension, which is the first with more than one work-item.
    pub dimension: u8,
    /// The group's size along it is a multiple of four.
    pub is_even: bool,
}

impl Lanes {
    pub fn of(local_size: [u32; 3]) -> Option<Lanes> {
        let dimension = local_size.iter().position(|&size| size > 1)?;
        Some(Lanes { dimension: dimension as u8, is_even: local_size[dimension].is_multiple_of(4) })
    }
}

/// By default, everything is uniform.
#[derive(Default)]
pub struct Shapes {
    regs: SecondaryMap<Reg, Option<Shape>>,
    /// These `Break`s and `Continue`s are masked.
    pub masked: FxHashSet<Op>,
    /// Lanes may take these masked jumps at different times, with different values.
    pub blended: FxHashSet<Op>,
    /// A masked jump leads out of each of these constructs, other than to its own end.
    pub escaped: EntitySet<Label>,
}

impl Shapes {
    /// The function's only `Return` must be its last instruction.
    pub fn find(module: &Module, function: &Function, lanes: Lanes) -> Shapes {
        let mut sites = FxHashMap::default();
        function.body.walk(&mut |inst| {
            if inst.op.is_jump() {
                *sites.entry(inst.op).or_default() += 1;
            }
        });
        let zeros = SecondaryMap::with_default(32);
        let mut walk = Walk {
            module,
            function,
            lanes,
            zeros,
            sites,
            found: Shapes::default(),
            enclosing: vec![],
            grew: true,
        };
        function.body.params.iter().for_each(|&param| walk.widen(param, Shape::Varying, 0));
        while std::mem::take(&mut walk.grew) {
            walk.block(&function.body);
        }
        walk.found
    }

    pub fn of(&self, value: Value) -> Shape {
        value.reg().and_then(|reg| self.regs[reg]).unwrap_or(UNIFORM)
    }

    /// Returns whether lanes may be waiting at the construct's end, or for its next iteration.
    pub fn reconverges(&self, label: Label) -> bool {
        self.masked.contains(&Op::Break(label)) || self.masked.contains(&Op::Continue(label))
    }
}

/// Returns whether each work-item has its own copy of the object.
pub fn is_private(object: &webcl_ir::Object) -> bool {
    object.space == Space::Private && object.storage == Storage::Variable
}

struct Walk<'a> {
    module: &'a Module,
    function: &'a Function,
    lanes: Lanes,
    /// The first lane of each `I32` that is not varying ends in at least this many zero bits.
    zeros: SecondaryMap<Reg, u32>,
    /// This counts the occurrences of each jump.
    sites: FxHashMap<Op, u32>,
    found: Shapes,
    enclosing: Vec<&'a Inst>,
    grew: bool,
}

impl<'a> Walk<'a> {
    fn widen(&mut self, reg: Reg, shape: Shape, zeros: u32) {
        let old = self.found.regs[reg];
        let new = Some(if old.is_none_or(|old| old == shape) { shape } else { Shape::Varying });
        self.grew |= new != old || zeros < self.zeros[reg];
        self.found.regs[reg] = new;
        self.zeros[reg] = self.zeros[reg].min(zeros);
    }

    fn zeros_of(&self, value: Value) -> u32 {
        match value {
            Value::Reg(reg) => self.zeros[reg],
            _ => value.bits().map_or(0, |bits| (bits as u32).trailing_zeros()),
        }
    }

    fn pass_on(&mut self, inst: &Inst, receivers: &[Reg], blended: bool) {
        for (&reg, &arg) in receivers.iter().zip(&inst.args) {
            self.widen(reg, if blended { Shape::Varying } else { self.found.of(arg) }, self.zeros_of(arg));
        }
    }

    fn block(&mut self, block: &'a Block) {
        for inst in &block.insts {
            if let Some(label) = inst.op.label() {
                if let Op::Loop(..) = inst.op {
                    self.pass_on(inst, &inst.blocks[0].params, false);
                } else if inst.args.iter().any(|&selector| self.found.of(selector) != UNIFORM) {
                    self.grew |= self.found.masked.insert(Op::Break(label));
                }
                self.enclosing.push(inst);
                inst.blocks.iter().for_each(|inner| self.block(inner));
                self.enclosing.pop();
            } else if let Some(label) = inst.op.target() {
                self.jump(inst, label);
            } else if !inst.results.is_empty() {
                let shape = self.result(inst);
                let zeros = self.result_zeros(inst);
                inst.results.iter().for_each(|&reg| self.widen(reg, shape, zeros));
            }
        }
    }

    fn jump(&mut self, inst: &Inst, label: Label) {
        let at = self.enclosing.iter().rposition(|outer| outer.op.label() == Some(label));
        let at = at.expect("a jump has a target");
        let target = self.enclosing[at];
        let crossed = &self.enclosing[at + 1..];
        let is_break = inst.op == Op::Break(label);
        let found = &mut self.found;
        let labels = crossed.iter().filter_map(|left| left.op.label());
        if labels.clone().any(|left| found.reconverges(left)) || (is_break && found.reconverges(label)) {
            self.grew |= found.masked.insert(inst.op);
        }
        if found.masked.contains(&inst.op) {
            for left in labels {
                found.escaped.insert(left);
            }
            let is_loop = |left: &&Inst| matches!(left.op, Op::Loop(..));
            if self.sites[&inst.op] > 1 || crossed.iter().any(is_loop) || (is_break && is_loop(&target)) {
                found.blended.insert(inst.op);
            }
        }
        let blended = found.blended.contains(&inst.op);
        self.pass_on(inst, if is_break { &target.results } else { &target.blocks[0].params }, blended);
    }

    fn result_zeros(&self, inst: &Inst) -> u32 {
        let zeros = |at: usize| self.zeros_of(inst.args[at]);
        let Lanes { dimension, is_even } = self.lanes;
        let count = inst.args.get(1).and_then(|arg| arg.bits()).map(|bits| bits as u32 % 32);
        match (inst.op, count) {
            _ if self.function.regs[inst.results[0]].ty != Type::I32 => 0,
            (Op::Query(Query::LocalId(d)), _) if d == dimension => 2,
            (Op::Query(Query::GlobalId(d)), _) if d == dimension && is_even => 2,
            (Op::Query(Query::LocalIndex), _) if is_even => 2,
            (Op::Binary(Binary::Add | Binary::Sub | Binary::Or | Binary::URem), _) => zeros(0).min(zeros(1)),
            (Op::Binary(Binary::And), _) => zeros(0).max(zeros(1)),
            (Op::Binary(Binary::Mul), _) => (zeros(0) + zeros(1)).min(32),
            (Op::Binary(Binary::Shl), count) => (zeros(0) + count.unwrap_or(0)).min(32),
            (Op::Binary(Binary::LShr | Binary::AShr), Some(count)) => zeros(0).saturating_sub(count),
            (Op::Select, _) => zeros(1).min(zeros(2)),
            _ => 0,
        }
    }

    /// Returns the shape of an operation whose first operand's lanes lie in one aligned run, such as 8 to 11,
    /// if the operation cannot cut that run in two.
    fn within_run(&self, inst: &Inst) -> Option<Shape> {
        use Binary::{AShr, And, LShr, UDiv, URem};
        let (op, x, y) = match (inst.op, &inst.args[..]) {
            (Op::Compare(Compare::ULe | Compare::SLe), &[y, x]) => (Op::Compare(Compare::ULt), x, y),
            (op, &[x, y]) => (op, x, y),
            _ => return None,
        };
        let Shape::Linear(step @ 1..0x1000_0000) = self.found.of(x) else { return None };
        // The lanes differ only in so many low bits, which are zero in the first.
        let bits = (3 * step).ilog2() + 1;
        let low = (1u64 << bits) - 1;
        if self.found.of(y) != UNIFORM || self.zeros_of(x) < bits {
            return None;
        }
        let is_aligned = self.zeros_of(y) >= bits;
        match (op, y.bits()) {
            (Op::Compare(Compare::ULt | Compare::SLt) | Op::Binary(And), _) if is_aligned => Some(UNIFORM),
            (Op::Binary(UDiv), Some(1..)) if is_aligned => Some(UNIFORM),
            (Op::Binary(URem), Some(1..)) if is_aligned => Some(Shape::Linear(step)),
            (Op::Binary(And), Some(mask)) if mask & low == low => Some(Shape::Linear(step)),
            (Op::Binary(LShr | AShr), Some(count @ ..32)) if count >= bits.into() => Some(UNIFORM),
            (Op::Binary(LShr | AShr), Some(count)) if count <= step.trailing_zeros().into() => {
                Some(Shape::Linear(step >> count))
            }
            _ => None,
        }
    }

    fn result(&self, inst: &Inst) -> Shape {
        use Shape::{Linear, Varying};
        let of = |at: usize| self.found.of(inst.args[at]);
        match inst.op {
            Op::Query(Query::LocalId(d) | Query::GlobalId(d)) if d == self.lanes.dimension => {
                return Linear(1);
            }
            Op::Query(Query::LocalIndex) => return Linear(1),
            Op::Vote => return UNIFORM,
            Op::Atomic(..) => return Varying,
            Op::Load(access) if access.object().is_some_and(|id| is_private(&self.module.objects[id])) => {
                return Varying;
            }
            _ if (0..inst.args.len()).all(|at| of(at) == UNIFORM) => return UNIFORM,
            _ if let Some(shape) = self.within_run(inst) => return shape,
            _ if self.function.regs[inst.results[0]].ty != Type::I32 => return Varying,
            _ => {}
        }
        let last = inst.args.len() - 1;
        let constant = |at: usize| inst.args[at].bits().map(|bits| bits as i32);
        let stride = match (inst.op, of(0), of(last)) {
            (Op::Unary(Unary::Neg | Unary::Not), Linear(a), _) => Some(a.wrapping_neg()),
            (Op::Binary(Binary::Add), Linear(a), Linear(b)) => Some(a.wrapping_add(b)),
            (Op::Binary(Binary::Sub), Linear(a), Linear(b)) => Some(a.wrapping_sub(b)),
            (Op::Binary(Binary::Mul), Linear(a), Linear(b)) => {
                constant(0).or(constant(1)).map(|factor| factor.wrapping_mul(a | b))
            }
            (Op::Binary(Binary::Shl), Linear(a), _) => constant(1).map(|count| a.wrapping_shl(count as u32)),
            (Op::Select, UNIFORM, Linear(b)) => (of(1) == of(2)).then_some(b),
            _ => None,
        };
        stride.map_or(Varying, Linear)
    }
}
