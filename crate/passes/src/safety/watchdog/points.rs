//! Numbers the *suspension points* of a kernel, and finds the registers that are live at them.
//!
//! The head of each watched loop is a point. Points are numbered from 1 in the order of the text, so those
//! inside one construct form a range.
//!
//! A group with barriers or local memory must be suspended as a whole. Its code has two levels:
//!
//! - At the *group level*, control flow is uniform, and the work-items reach each point together.
//! - A *region* is a construct without barriers in which they go separate ways. Each can be suspended at a
//!   point of its own. The region's end is one more point, where the others wait for them.
//!
//! Any other kernel is all at the item level, like one large region.

use super::tariff::Tariff;
use crate::Capabilities;
use crate::analysis::uniformity::{Uniformity, is_barrier};
use crate::analysis::usage;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use webcl_ir::{Block, Function, Inst, Label, Module, Op, Reg, Space};

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Group,
    Item,
}

/// This describes a construct that has points in it.
#[derive(Clone, Copy)]
pub struct Points {
    /// The first point has this number. For a loop, it is the loop's own.
    pub first: u32,
    pub last: u32,
    /// The construct is a region, whose end is point `last + 1`.
    pub is_region: bool,
    /// The first point is at this position, counting instructions in the order of the text.
    position: usize,
}

pub struct Analysis {
    /// The function's body is at this level.
    pub level: Level,
    pub constructs: FxHashMap<Label, Points>,
    /// These registers depend on the launch and the ids alone. They are computed again, and never saved.
    pub invariant: EntitySet<Reg>,
    pub uniformity: Uniformity,
    /// Each register has the position of its last use. That of a selector is the end of its construct.
    last_use: SecondaryMap<Reg, usize>,
    position: usize,
    count: u32,
}

impl Analysis {
    pub fn of(module: &Module, entry: &Function, capabilities: &Capabilities, tariff: &Tariff) -> Analysis {
        let has_local_memory =
            usage::objects(entry).iter().any(|&id| module.objects[id].space == Space::Local);
        let level =
            if has_local_memory || entry.body.any(&mut is_barrier) { Level::Group } else { Level::Item };
        let mut analysis = Analysis {
            level,
            constructs: FxHashMap::default(),
            invariant: EntitySet::new(),
            uniformity: Uniformity::of(module, entry, capabilities, false),
            last_use: SecondaryMap::new(),
            position: 0,
            count: 0,
        };
        analysis.block(&entry.body, level, tariff);
        analysis
    }

    /// Returns whether a register, which is defined before a construct or is one of a region's results, is
    /// needed after a suspension in that construct. A loop round a point starts with a point of its own, so
    /// a use that comes earlier in the text cannot be reached again.
    pub fn is_live(&self, reg: Reg, at: Points) -> bool {
        self.last_use[reg] >= at.position && !self.invariant.contains(reg)
    }

    /// Returns the position of the block's first point, if it has any.
    fn block(&mut self, block: &Block, level: Level, tariff: &Tariff) -> Option<usize> {
        let mut first = None;
        for inst in &block.insts {
            self.position += 1;
            self.note_uses(inst);
            if let Some(label) = inst.op.label() {
                let inside = self.construct(label, inst, level, tariff);
                first = first.or(inside);
            } else if inst.op.is_pure()
                && inst.args.iter().filter_map(|arg| arg.reg()).all(|reg| self.invariant.contains(reg))
            {
                self.invariant.insert(inst.results[0]);
            }
        }
        first
    }

    fn construct(&mut self, label: Label, inst: &Inst, level: Level, tariff: &Tariff) -> Option<usize> {
        let first = self.count + 1;
        let mut position = None;
        if tariff.loops.contains_key(&label) {
            self.count += 1;
            self.position += 1;
            position = Some(self.position);
        }
        let is_region = level == Level::Group && !self.is_run_together(label, inst);
        for block in &inst.blocks {
            let inside = self.block(block, if is_region { Level::Item } else { level }, tariff);
            position = position.or(inside);
        }
        let points = Points { first, last: self.count, is_region, position: position? };
        self.constructs.insert(label, points);
        self.count += u32::from(is_region);
        if let Op::If(_) | Op::Switch(_) = inst.op {
            self.note_uses(inst);
        }
        position
    }

    /// Returns whether a construct at the group level must remain uniform. A uniform result may decide
    /// whether a later barrier is reached, and would vary if work-items could leave the construct apart.
    fn is_run_together(&self, label: Label, inst: &Inst) -> bool {
        self.uniformity.synchronised.contains(label)
            || inst.results.iter().any(|&reg| !self.uniformity.varying.contains(reg))
            || usage::escapes(inst)
    }

    fn note_uses(&mut self, inst: &Inst) {
        inst.args.iter().filter_map(|arg| arg.reg()).for_each(|reg| self.last_use[reg] = self.position);
    }
}
