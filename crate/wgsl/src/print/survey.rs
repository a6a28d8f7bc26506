//! What the printer needs to know of a function before it starts: how each register is used, and
//! where each variable is best declared.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{Block, Function, Op, Reg, Var};
use webcl_passes::usage;

/// Positions count instructions from 1, a construct before its contents.
#[derive(Default)]
pub struct Survey {
    pub uses: SecondaryMap<Reg, u32>,
    /// Whether a register's last use assigns it to a variable.
    pub is_assigned: SecondaryMap<Reg, bool>,
    /// The variables to declare before the instruction at each position: in the innermost block that
    /// holds all their uses. None of them carries a value round a loop outside that block.
    pub declarations: FxHashMap<usize, Vec<Var>>,
    /// The `Zero`s of arrays that are still as WGSL declared them, which is zero.
    pub needless_clears: FxHashSet<usize>,
    /// The first and last position of each variable.
    spans: SecondaryMap<Var, (usize, usize)>,
}

impl Survey {
    pub fn of(function: &Function) -> Survey {
        let (mut survey, mut position) = (Survey::default(), 0);
        let (mut changed, mut loop_end) = (FxHashSet::default(), 0);
        function.body.walk(&mut |inst| {
            position += 1;
            let is_first_change = usage::changed_object(inst).is_some_and(|object| changed.insert(object));
            match inst.op {
                Op::Loop(..) if position > loop_end => loop_end = position + inst.blocks[0].size(),
                Op::Zero(_) if position > loop_end && is_first_change => {
                    _ = survey.needless_clears.insert(position)
                }
                _ => {}
            }
            for reg in inst.args.iter().filter_map(|arg| arg.reg()) {
                survey.uses[reg] += 1;
                survey.is_assigned[reg] = matches!(inst.op, Op::Set(_));
            }
            if let Op::Get(var) | Op::Set(var) = inst.op {
                let first = survey.spans[var].0;
                survey.spans[var] = (if first == 0 { position } else { first }, position);
            }
        });
        survey.place(&function.body, &mut 0);
        survey
    }

    /// Gives the variables that are first used in the block and outlive it.
    fn place(&mut self, block: &Block, position: &mut usize) -> Vec<Var> {
        let mut born = Vec::new();
        for inst in &block.insts {
            *position += 1;
            let here = *position;
            if let Op::Get(var) | Op::Set(var) = inst.op {
                born.extend((self.spans[var].0 == here).then_some((here, var)));
            }
            for inner in &inst.blocks {
                born.extend(self.place(inner, position).into_iter().map(|var| (here, var)));
            }
        }
        for (here, var) in born.extract_if(.., |&mut (_, var)| self.spans[var].1 <= *position) {
            self.declarations.entry(here).or_default().push(var);
        }
        born.into_iter().map(|(_, var)| var).collect()
    }
}
