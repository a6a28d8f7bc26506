//! Splits a `Switch` that has more cases than WGSL promises to take.

use webcl_ir::{Block, Function, Inst, Op, Span, Type, Value};

/// WGSL promises 1,023 selectors, of which the default is one.
const MAX_CASES: usize = 1022;

pub fn run(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    block(function, &mut body);
    function.body = body;
}

fn count_cases(inst: &Inst) -> usize {
    inst.blocks.iter().map(|block| block.cases.len()).sum()
}

fn block(function: &mut Function, outer: &mut Block) {
    for mut inst in std::mem::take(&mut outer.insts) {
        inst.blocks.iter_mut().for_each(|inner| block(function, inner));
        if count_cases(&inst) > MAX_CASES {
            keep_first_cases(function, &mut inst, &mut outer.insts);
            chain(function, &mut inst);
        }
        outer.insts.push(inst);
    }
}

/// Leaves each block one case. Switches before it turn the block's other cases into that one.
fn keep_first_cases(function: &mut Function, switch: &mut Inst, before: &mut Vec<Inst>) {
    let span = switch.span;
    for block in switch.blocks.iter_mut().filter(|block| block.cases.len() > 1) {
        for others in block.cases.split_off(1).chunks(MAX_CASES) {
            let label = function.label();
            let giving = |cases: &[u32], value: Value| Block {
                cases: cases.into(),
                ..only(Op::Break(label), &[value], span)
            };
            let blocks = vec![giving(others, Value::u32(block.cases[0])), giving(&[], switch.args[0])];
            let selector = function.reg(Type::I32);
            before.push(Inst {
                blocks,
                results: [selector][..].into(),
                ..Inst::new(Op::Switch(label), &switch.args, span)
            });
            switch.args[0] = selector.into();
        }
    }
}

/// Moves the blocks that are too many into the default block, as a row of switches that each leave the outer one.
fn chain(function: &mut Function, switch: &mut Inst) {
    let span = switch.span;
    let mut default = switch.blocks.pop().expect("a switch has a default");
    default.cases.clear();
    while switch.blocks.len() > MAX_CASES {
        let label = function.label();
        let mut blocks = switch.blocks.split_off(switch.blocks.len() - MAX_CASES);
        blocks.push(only(Op::Break(label), &[], span));
        default.insts.insert(0, Inst { blocks, ..Inst::new(Op::Switch(label), &switch.args, span) });
    }
    switch.blocks.push(default);
}

fn only(jump: Op, args: &[Value], span: Span) -> Block {
    Block { insts: vec![Inst::new(jump, args, span)], ..Block::default() }
}
