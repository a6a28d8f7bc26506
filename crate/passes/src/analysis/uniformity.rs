//! Finds the constructs in which the work-items of a group may diverge, as far as the text shows. The
//! analysis is conservative, so that a later compiler's own analysis also finds uniform whatever is uniform
//! here.

use crate::Capabilities;
use crate::analysis::usage::{self, Memory};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;
use webcl_ir::{
    Binary, Block, Collective, Compare, Function, Inst, Label, Module, Op, Query, Reg, Space, Storage, Value,
};

/// Returns false if no construct can be `deep`, which is quicker to tell.
pub fn may_be_deep(function: &Function, capabilities: &Capabilities) -> bool {
    let mut constructs = 0;
    function.body.walk(&mut |inst| constructs += usize::from(!inst.blocks.is_empty()));
    constructs + 2 > capabilities.max_nesting.min(capabilities.max_exit_nesting)
}

/// Summarises what a block holds.
#[derive(Clone, Copy, Default)]
struct Contents {
    has_barrier: bool,
    needs_group: bool,
    levels: usize,
    /// This counts each early exit as one more level around the code that follows it.
    exit_levels: usize,
    /// No jump in the block leaves more than this many of the constructs around it.
    reach: usize,
}

impl Contents {
    fn and(self, other: Contents) -> Contents {
        Contents {
            has_barrier: self.has_barrier || other.has_barrier,
            needs_group: self.needs_group || other.needs_group,
            levels: self.levels.max(other.levels),
            exit_levels: self.exit_levels.max(other.exit_levels),
            reach: self.reach.max(other.reach),
        }
    }
}

#[derive(Default)]
pub struct Uniformity {
    /// These constructs hold a barrier.
    pub synchronised: EntitySet<Label>,
    /// These constructs hold a barrier that is more than an exchange within sub-groups.
    pub needs_group: EntitySet<Label>,
    /// These constructs have more levels inside them than the back end allows.
    pub deep: EntitySet<Label>,
    /// Work-items may enter, repeat or leave these constructs in different ways.
    pub divergent: EntitySet<Label>,
    /// These registers may differ between the work-items of a group.
    pub varying: EntitySet<Reg>,
}

impl Uniformity {
    /// With `masked`, some work-items may be inactive: they skip loads, and loops that hold no barrier. The
    /// function's only `Return` must be its last instruction.
    pub fn of(module: &Module, function: &Function, capabilities: &Capabilities, masked: bool) -> Uniformity {
        Uniformity::among(None, module, function, capabilities, masked)
    }

    /// Works like `of`. With `lanes`, it compares only the work-items of each run of so many, in a group that is
    /// laid out along x.
    pub fn among(
        lanes: Option<u32>,
        module: &Module,
        function: &Function,
        capabilities: &Capabilities,
        masked: bool,
    ) -> Uniformity {
        let mut found = Uniformity::default();
        found.measure(&function.body, capabilities, &mut Vec::new());
        let written = usage::written(module, function);
        let mut walk = Walk {
            module,
            lanes,
            indices: EntitySet::new(),
            written,
            masked,
            found,
            enclosing: Vec::new(),
            grew: true,
        };
        while std::mem::take(&mut walk.grew) {
            walk.block(&function.body);
        }
        walk.found
    }

    /// Returns whether `predicate` must flatten the construct.
    pub fn must_flatten(&self, label: Label) -> bool {
        self.divergent.contains(label) && (self.synchronised.contains(label) || self.deep.contains(label))
    }

    /// `enclosing` holds the labels of the constructs around the block.
    fn measure(
        &mut self,
        block: &Block,
        capabilities: &Capabilities,
        enclosing: &mut Vec<Label>,
    ) -> Contents {
        let mut all = Contents::default();
        let mut early_exits = 0;
        for inst in &block.insts {
            all.has_barrier |= is_barrier(inst);
            all.needs_group |= is_barrier(inst)
                && !matches!(inst.op, Op::Collective(Collective::Ballot | Collective::Shuffle));
            let left =
                inst.op.target().and_then(|target| enclosing.iter().rev().position(|&outer| outer == target));
            all.reach = all.reach.max(left.map_or(0, |crossed| crossed + 1));
            let Some(label) = inst.op.label() else { continue };
            enclosing.push(label);
            let each = inst.blocks.iter().map(|inner| self.measure(inner, capabilities, enclosing));
            let inside = each.fold(Contents::default(), Contents::and);
            enclosing.pop();
            if inside.has_barrier {
                self.synchronised.insert(label);
            }
            if inside.needs_group {
                self.needs_group.insert(label);
            }
            if inside.levels >= capabilities.max_nesting
                || inside.exit_levels >= capabilities.max_exit_nesting
            {
                self.deep.insert(label);
            }
            let levels = inside.levels + 1;
            let exit_levels = inside.exit_levels + early_exits + 1;
            all = all.and(Contents { levels, exit_levels, reach: inside.reach.saturating_sub(1), ..inside });
            early_exits += usize::from(inside.reach > 1);
        }
        all
    }
}

/// Returns whether work-items must be at an instruction together.
pub fn is_barrier(inst: &Inst) -> bool {
    matches!(inst.op, Op::Barrier { .. } | Op::Vote | Op::Collective(_))
}

struct Walk<'a> {
    module: &'a Module,
    written: FxHashSet<Memory>,
    masked: bool,
    lanes: Option<u32>,
    /// These registers hold the local index.
    indices: EntitySet<Reg>,
    found: Uniformity,
    enclosing: Vec<&'a Inst>,
    grew: bool,
}

impl<'a> Walk<'a> {
    fn vary(&mut self, regs: &[Reg]) {
        regs.iter().for_each(|&reg| self.grew |= self.found.varying.insert(reg));
    }

    fn varies(&self, inst: &Inst, at: usize) -> bool {
        inst.args[at].reg().is_some_and(|reg| self.found.varying.contains(reg))
    }

    /// Passes an instruction's operands on to the registers that receive them.
    fn pass_on(&mut self, inst: &Inst, receivers: &[Reg]) {
        for (at, &reg) in receivers.iter().enumerate() {
            if self.varies(inst, at) {
                self.vary(&[reg]);
            }
        }
    }

    fn is_divergent(&self, inst: &Inst) -> bool {
        inst.op.label().is_some_and(|label| self.found.divergent.contains(label))
    }

    fn diverge(&mut self, inst: &Inst) {
        if inst.op.label().is_some_and(|label| self.found.divergent.insert(label)) {
            self.grew = true;
            self.vary(&inst.results);
            self.vary(&inst.blocks[0].params);
        }
    }

    fn block(&mut self, block: &'a Block) {
        for inst in &block.insts {
            let any_varies = (0..inst.args.len()).any(|at| self.varies(inst, at));
            if let Some(label) = inst.op.label() {
                let is_loop = matches!(inst.op, Op::Loop(..));
                let is_skipped = is_loop && self.masked && !self.found.synchronised.contains(label);
                if is_skipped || self.found.deep.contains(label) || (any_varies && !is_loop) {
                    self.diverge(inst);
                }
                self.pass_on(inst, &inst.blocks[0].params);
                self.enclosing.push(inst);
                inst.blocks.iter().for_each(|inner| self.block(inner));
                self.enclosing.pop();
            } else if let Some(label) = inst.op.target() {
                self.jump(inst, label);
            } else if inst.op == Op::Vote || self.drops_lane(inst) {
                continue;
            } else if any_varies || !self.is_same_for_all(inst.op) {
                if let Op::Query(Query::LocalIndex | Query::LocalId(0)) = inst.op {
                    self.indices.insert(inst.results[0]);
                }
                self.vary(&inst.results);
            }
        }
    }

    /// Returns whether an instruction takes the local index, and keeps none of what tells the lanes apart.
    fn drops_lane(&self, inst: &Inst) -> bool {
        let (Some(lanes), &[Value::Reg(index), Value::Const(_, bits)]) = (self.lanes, &inst.args[..]) else {
            return false;
        };
        let unit = match inst.op {
            Op::Binary(Binary::LShr | Binary::AShr) => 1 << (bits % 32),
            Op::Binary(Binary::And | Binary::UDiv) | Op::Compare(Compare::ULt) if bits != 0 => bits,
            _ => return false,
        };
        self.indices.contains(index) && unit.is_multiple_of(lanes.into())
    }

    /// The constructs that a jump leaves are all uniform, or all divergent.
    fn jump(&mut self, inst: &Inst, label: Label) {
        let at = self
            .enclosing
            .iter()
            .rposition(|outer| outer.op.label() == Some(label))
            .expect("a jump has a target");
        let target = self.enclosing[at];
        self.pass_on(
            inst,
            if inst.op == Op::Break(label) { &target.results } else { &target.blocks[0].params },
        );
        if self.enclosing[at..].iter().any(|left| self.is_divergent(left)) {
            (at..self.enclosing.len()).for_each(|level| self.diverge(self.enclosing[level]));
        }
    }

    /// Returns whether an operation gives every work-item the same result for the same operands.
    fn is_same_for_all(&self, op: Op) -> bool {
        match op {
            Op::Query(query) => matches!(query, Query::GroupId(_) | Query::GroupCount(_)),
            Op::Load(access) => access.object().is_some_and(|id| {
                let object = &self.module.objects[id];
                let is_fixed = object.storage != Storage::Variable || object.space == Space::Constant;
                !self.masked && is_fixed && !self.written.contains(&Memory::of(self.module, id))
            }),
            op => op.is_pure(),
        }
    }
}
