//! Fits a work-group to the device. A group that exceeds the limit of one dimension is laid out along x.
//! A group with too many work-items is coarsened: each invocation runs several, in turn between barriers.

use crate::{MAX_LOCAL_ITEMS, Target};
use webcl_ir::{
    Binary, Block, Builder, Compare, Diagnostic, Function, Inst, Kernel, Module, Op, Query, Reg, Type, Value,
    Values,
};
use webcl_passes::clone::Cloner;
use webcl_passes::collectives::Arrangement;
use webcl_passes::rewrite::{one, reopen, rewrite};
use webcl_passes::uniformity::is_barrier;
use webcl_passes::usage;

#[derive(Clone, Copy)]
pub struct Group {
    /// The kernel sees this local size.
    pub local_size: [u32; 3],
    /// The shader has this `@workgroup_size`.
    pub size: [u32; 3],
    pub items_per_invocation: u32,
    /// The sub-groups run on the device's subgroups, which have at most this many lanes.
    pub max_lanes: Option<u32>,
}

impl Group {
    pub fn new(kernel: &Kernel, local_size: [u32; 3], target: &Target) -> Result<Group, Diagnostic> {
        let items = local_size.iter().fold(1u32, |product, &size| product.saturating_mul(size));
        if !(1..=MAX_LOCAL_ITEMS).contains(&items) {
            let [x, y, z] = local_size;
            let message =
                format!("a work-group of {x} x {y} x {z} must have 1 to {MAX_LOCAL_ITEMS} work-items");
            return Err(Diagnostic::error("group-size-limit", kernel.span, message));
        }
        if items <= target.max_invocations
            && local_size.iter().zip(target.max_workgroup_size).all(|(&size, max)| size <= max)
        {
            return Ok(Group { local_size, size: local_size, items_per_invocation: 1, max_lanes: None });
        }
        let items_per_invocation =
            items.div_ceil(target.max_invocations.min(target.max_workgroup_size[0]).max(1));
        Ok(Group {
            local_size,
            size: [items.div_ceil(items_per_invocation), 1, 1],
            items_per_invocation,
            max_lanes: None,
        })
    }

    /// Lays the group out along x for the device's subgroups, if each of the kernel's sub-groups then lies
    /// within one.
    pub fn on_subgroups(self, sub_group_size: u32, target: &Target) -> Group {
        let items = self.invocations();
        let fits = self.items_per_invocation == 1 && items <= target.max_workgroup_size[0];
        match target.subgroups {
            Some(lanes) if fits && lanes.min_lanes >= sub_group_size => {
                Group { size: [items, 1, 1], max_lanes: Some(lanes.max_lanes), ..self }
            }
            _ => self,
        }
    }

    pub fn arrangement(self) -> Arrangement {
        let items = self.local_size.iter().product();
        Arrangement { items, indices: self.id_range().iter().product(), max_lanes: self.max_lanes }
    }

    pub fn invocations(self) -> u32 {
        self.size.iter().product()
    }

    /// Returns the range of the local ids between `flatten` and `coarsen`.
    pub fn id_range(self) -> [u32; 3] {
        let [x, y, z] = self.size;
        [x * self.items_per_invocation, y, z]
    }

    /// Derives all ids from the local index, and returns at once where that index exceeds the group's size.
    pub fn flatten(self, entry: &mut Function) {
        if self.size == self.local_size {
            return;
        }
        let index = |b: &mut Builder| b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
        let local_id = |b: &mut Builder, dimension: u8| {
            let index = index(b);
            let before = &self.local_size[..usize::from(dimension)];
            let row = b.binary_with(Binary::UDiv, index, before.iter().product::<u32>());
            b.binary_with(Binary::URem, row, self.local_size[before.len()])
        };
        rewrite(entry, |b, inst, _| match inst.op {
            Op::Query(Query::LocalId(dimension)) => one(local_id(b, dimension)),
            Op::Query(Query::GlobalId(dimension)) => {
                let group = b.value(Op::Query(Query::GroupId(dimension)), &[], Type::I32);
                let local = local_id(b, dimension);
                let start = b.binary_with(Binary::Mul, group, self.local_size[usize::from(dimension)]);
                one(b.binary(Binary::Add, start, local))
            }
            _ => None,
        });
        let items: u32 = self.local_size.iter().product();
        if self.items_per_invocation * self.invocations() > items {
            let (mut b, insts) = reopen(entry);
            let index = index(&mut b);
            let is_spare = b.compare(Compare::ULe, Value::u32(items), index);
            b.when(is_spare, |b| b.jump(Op::Return, &[]));
            insts.into_iter().for_each(|inst| b.push(inst));
            *entry = b.finish();
        }
    }

    /// Makes each invocation run several work-items. Barriers must be in uniform control flow by now, and the
    /// only `Return` must be at the end.
    pub fn coarsen(self, module: &mut Module, entry: &mut Function) {
        if self.items_per_invocation == 1 {
            return;
        }
        let mut cloners: Vec<Cloner> = (0..self.items_per_invocation).map(|_| Cloner::default()).collect();
        for id in usage::objects(entry) {
            let object = module.objects[id].clone();
            if object.is_private_variable() {
                cloners[1..]
                    .iter_mut()
                    .for_each(|cloner| _ = cloner.objects.insert(id, module.objects.push(object.clone())));
            }
        }
        let (mut b, insts) = reopen(entry);
        let invocation = b.value(Op::Query(Query::LocalIndex), &[], Type::I32);
        let mut coarsener = Coarsener { b, cloners, invocation, invocations: self.invocations() };
        coarsener.insts(&insts);
        *entry = coarsener.b.finish();
    }
}

/// The coarsener keeps one copy of the barriers and of the control flow that leads to them, which is the same
/// for all work-items. It repeats each region of code in between.
struct Coarsener<'a> {
    b: Builder,
    /// There is one cloner for each work-item that an invocation runs.
    cloners: Vec<Cloner<'a>>,
    invocation: Value,
    invocations: u32,
}

impl Coarsener<'_> {
    fn insts(&mut self, insts: &[Inst]) {
        let is_shared = |inst: &Inst| inst.op.is_jump() || inst.any(&mut is_barrier) || usage::escapes(inst);
        for region in insts.split_inclusive(is_shared) {
            let Some((shared, own)) = region.split_last() else { continue };
            for (cloner, copy) in self.cloners.iter_mut().zip(0..) {
                let insts = own.iter().map(|inst| cloner.inst(&mut self.b.function, inst)).collect();
                let mut block = Block { insts, ..Block::default() };
                block.walk_mut(&mut |inst| {
                    if inst.op == Op::Query(Query::LocalIndex) {
                        inst.op = Op::Binary(Binary::Add);
                        inst.args = [self.invocation, Value::u32(copy * self.invocations)][..].into();
                    }
                });
                block.insts.into_iter().for_each(|inst| self.b.push(inst));
            }
            self.shared(shared);
        }
    }

    fn fresh(&mut self, regs: &[Reg]) -> Vec<Reg> {
        let mut all = Vec::new();
        for cloner in &mut self.cloners {
            all.extend(regs.iter().map(|&reg| cloner.fresh(&mut self.b.function, reg)));
        }
        all
    }

    fn shared(&mut self, inst: &Inst) {
        let mut args: Values = self.cloners.iter().flat_map(|cloner| cloner.values(&inst.args)).collect();
        if inst.op == Op::Vote {
            let any = args.iter().fold(Value::FALSE, |any, &this| self.b.binary(Binary::Or, any, this));
            let outcome = self.b.value(Op::Vote, &[any], Type::Bool);
            return self.cloners.iter_mut().for_each(|cloner| cloner.bind(&inst.results, &[outcome]));
        }
        if let Op::If(_) | Op::Switch(_) = inst.op {
            args.truncate(1);
        }
        let block = |block: &Block| {
            let params = self.fresh(&block.params);
            self.b.open();
            self.insts(&block.insts);
            Block { params, cases: block.cases.clone(), ..self.b.close() }
        };
        let blocks = inst.blocks.iter().map(block).collect();
        let results = self.fresh(&inst.results).into();
        self.b.push(Inst { op: inst.op, args, results, blocks, span: inst.span });
    }
}
