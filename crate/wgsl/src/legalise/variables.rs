//! Keeps a function's variables within the bytes that WGSL promises, by giving one variable to several whose lives do
//! not overlap. Each guarded load would need a variable of its own, so it gets one of these instead.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use webcl_ir::{Block, Function, Inst, Op, Type, Value, ValueInfo, Values, Var};
use webcl_passes::rewrite::rewrite;

/// The function must be out of SSA form, so that each variable is set before it is read.
pub fn run(function: &mut Function, max_bytes: u32) {
    let is_guarded_read =
        |inst: &Inst| inst.op.access().is_some() && inst.args[1] != Value::TRUE && !inst.results.is_empty();
    // A `Bool` takes a word too.
    let bytes_of = |ty: Type| u64::from(ty.bytes().max(4));
    let mut bytes: u64 = function.vars.values().map(|var| bytes_of(var.ty)).sum();
    function.body.walk(&mut |inst| {
        if is_guarded_read(inst) {
            bytes += inst.results.iter().map(|&reg| bytes_of(function.regs[reg].ty)).sum::<u64>();
        }
    });
    if bytes <= max_bytes.into() {
        return;
    }
    rewrite(function, |b, inst, args| {
        if !is_guarded_read(inst) {
            return None;
        }
        let types: Vec<Type> = inst.results.iter().map(|&reg| b.function.regs[reg].ty).collect();
        let vars: Vec<Var> = types.iter().map(|&ty| b.function.vars.push(ValueInfo::unnamed(ty))).collect();
        vars.iter().zip(&types).for_each(|(&var, &ty)| b.set(var, Value::zero(ty)));
        b.when(args[1], |b| {
            let operands = [&[args[0], Value::TRUE], &args[2..]].concat();
            let values = b.emit(inst.op, &operands, &types);
            vars.iter().zip(values).for_each(|(&var, value)| b.set(var, value));
        });
        Some(vars.iter().map(|&var| b.get(var)).collect::<Values>())
    });
    share(function);
}

/// Positions count instructions from 1, and zero means that the variable has not been seen.
type Lives = SecondaryMap<Var, (usize, usize)>;

/// A variable that a loop finds set lives until that loop ends. `loops` has the first and last positions of those
/// around the block, the outermost first.
fn find_lives(block: &Block, position: &mut usize, loops: &mut Vec<(usize, usize)>, lives: &mut Lives) {
    for inst in &block.insts {
        *position += 1;
        if let Op::Get(var) | Op::Set(var) = inst.op {
            let (first, last) = &mut lives[var];
            *first = if *first == 0 { *position } else { *first };
            let entered_since = loops.iter().find(|(start, _)| start > first);
            *last = entered_since.map_or(*position, |&(_, end)| end).max(*last);
        }
        let depth = loops.len();
        if let Op::Loop(..) = inst.op {
            loops.push((*position, *position + inst.blocks[0].size()));
        }
        inst.blocks.iter().for_each(|inner| find_lives(inner, position, loops, lives));
        loops.truncate(depth);
    }
}

fn share(function: &mut Function) {
    let mut lives = Lives::new();
    find_lives(&function.body, &mut 0, &mut Vec::new(), &mut lives);
    let mut shared: SecondaryMap<Var, Option<Var>> = SecondaryMap::new();
    let mut ending: FxHashMap<usize, Vec<Var>> = FxHashMap::default();
    let mut free: Vec<Var> = Vec::new();
    let mut position = 0;
    let vars = &function.vars;
    function.body.walk_mut(&mut |inst| {
        position += 1;
        if let Op::Get(var) | Op::Set(var) = &mut inst.op {
            let own = *var;
            *var = *shared[own].get_or_insert_with(|| {
                let alike = free.iter().rposition(|&other| vars[other].ty == vars[own].ty);
                let chosen = alike.map_or(own, |at| free.swap_remove(at));
                ending.entry(lives[own].1).or_default().push(chosen);
                chosen
            });
        }
        free.extend(ending.remove(&position).unwrap_or_default());
    });
}
