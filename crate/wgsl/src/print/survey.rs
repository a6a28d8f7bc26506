//! Finds what the printer needs to know of a function before it starts: how each register is used, and
//! where each variable is best declared.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{Block, Function, Op, Reg, Var};
use webcl_passes::usage;

/// Positions count instructions from 1, a construct before its contents.
#[derive(Default)]
pub struct Survey {
    pub uses: SecondaryMap<Reg, u32>,
    /// A register is marked if its last use assigns it to a variable.
    pub is_assigned: SecondaryMap<Reg, bool>,
    /// These variables are declared before the instruction at each position, in the innermost block that
    /// holds all their uses. None of them carries a value round a loop outside that block.
    pub declarations: FxHashMap<usize, Vec<Var>>,
    /// At these positions, a `Zero` clears an array that has not changed since WGSL zeroed it.
    pub needless_clears: FxHashSet<usize>,
    /// Each variable has the positions of its first and last use.
    live_ranges: SecondaryMap<Var, (usize, usize)>,
}

impl Survey {
    pub fn of(function: &Function) -> Survey {
        let mut survey = Survey::default();
        let mut position = 0;
        let mut changed = FxHashSet::default();
        let mut loop_end = 0;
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
                let first = survey.live_ranges[var].0;
                survey.live_ranges[var] = (if first == 0 { position } else { first }, position);
            }
        });
        survey.declare_variables(&function.body, &mut 0);
        survey
    }

    /// Declares the block's variables, and returns those that are first used in it but outlive it.
    fn declare_variables(&mut self, block: &Block, position: &mut usize) -> Vec<Var> {
        let mut first_used = Vec::new();
        for inst in &block.insts {
            *position += 1;
            let here = *position;
            if let Op::Get(var) | Op::Set(var) = inst.op {
                first_used.extend((self.live_ranges[var].0 == here).then_some((here, var)));
            }
            for inner in &inst.blocks {
                first_used.extend(self.declare_variables(inner, position).into_iter().map(|var| (here, var)));
            }
        }
        for (here, var) in first_used.extract_if(.., |&mut (_, var)| self.live_ranges[var].1 <= *position) {
            self.declarations.entry(here).or_default().push(var);
        }
        first_used.into_iter().map(|(_, var)| var).collect()
    }
}
