//! Takes a function out of SSA form: results of constructs and parameters of loops become variables, so
//! that no jump but `Return` carries a value. `ssa` undoes that.

use rustc_hash::FxHashMap;
use webcl_ir::{Block, Function, Inst, Label, Op, Reg, Span, Value, Values, Var};

pub fn run(function: &mut Function) {
    let mut body = std::mem::take(&mut function.body);
    let mut first_break = FxHashMap::default();
    body.walk(&mut |inst| {
        if let Op::Break(label) = inst.op {
            first_break.entry(label).or_insert_with(|| inst.args.clone());
        }
    });
    Demoter {
        function,
        first_break,
        results: FxHashMap::default(),
        params: FxHashMap::default(),
        param_vars_by_reg: FxHashMap::default(),
    }
    .block(&mut body);
    function.body = body;
}

struct Demoter<'a> {
    function: &'a mut Function,
    first_break: FxHashMap<Label, Values>,
    results: FxHashMap<Label, Vec<Var>>,
    params: FxHashMap<Label, Vec<Var>>,
    /// This maps each loop parameter to its variable.
    param_vars_by_reg: FxHashMap<Value, Var>,
}

impl Demoter<'_> {
    fn var(&mut self, reg: Reg) -> Var {
        self.function.vars.push(self.function.regs[reg].clone())
    }

    /// Works like `sets`, but leaves out assignments that give a loop's variable the value that it already
    /// has.
    fn changes(&self, vars: &[Var], jump: &mut Inst) -> Vec<Inst> {
        let mut all = sets(vars, jump);
        all.retain(|set| self.param_vars_by_reg.get(&set.args[0]).is_none_or(|&own| set.op != Op::Set(own)));
        all
    }

    fn block(&mut self, block: &mut Block) {
        let mut out = Vec::with_capacity(block.insts.len());
        for mut inst in std::mem::take(&mut block.insts) {
            match inst.op {
                Op::Break(label) => out.extend(self.changes(&self.results[&label], &mut inst)),
                Op::Continue(label) => out.extend(self.changes(&self.params[&label], &mut inst)),
                _ => {}
            }
            match inst.op.label() {
                Some(label) => self.construct(label, inst, &mut out),
                None => out.push(inst),
            }
        }
        block.insts = out;
    }

    fn construct(&mut self, label: Label, mut inst: Inst, out: &mut Vec<Inst>) {
        let regs = std::mem::take(&mut inst.results);
        let span = inst.span;
        let params = std::mem::take(&mut inst.blocks[0].params);
        let param_vars: Vec<Var> = params.iter().map(|&reg| self.var(reg)).collect();
        // A result that a loop takes from a parameter shares that parameter's variable.
        let mut unshared: FxHashMap<Value, Var> =
            params.iter().map(|&p| p.into()).zip(param_vars.clone()).collect();
        self.param_vars_by_reg.extend(&unshared);
        let given = self.first_break.remove(&label).unwrap_or_default();
        let result = |(at, &reg)| {
            given.get(at).and_then(|value| unshared.remove(value)).unwrap_or_else(|| self.var(reg))
        };
        let result_vars: Vec<Var> = regs.iter().enumerate().map(result).collect();
        match (inst.op, &mut inst.blocks[..]) {
            (Op::Loop(..), _) => out.extend(sets(&param_vars, &mut inst)),
            // The values of an empty `else` are set beforehand, which leaves no need for it.
            (Op::If(_), [_, otherwise]) if otherwise.insts[0].op == Op::Break(label) => {
                out.extend(sets(&result_vars, &mut otherwise.insts[0]));
            }
            _ => {}
        }
        self.results.insert(label, result_vars.clone());
        self.params.insert(label, param_vars.clone());
        inst.blocks.iter_mut().for_each(|block| self.block(block));
        inst.blocks[0].insts.splice(0..0, gets(&params, &param_vars, span));
        out.push(inst);
        out.extend(gets(&regs, &result_vars, span));
    }
}

/// Removes an instruction's operands, and returns them as assignments to `vars`.
fn sets(vars: &[Var], inst: &mut Inst) -> Vec<Inst> {
    let values = std::mem::take(&mut inst.args);
    vars.iter().zip(values).map(|(&var, value)| Inst::new(Op::Set(var), &[value], inst.span)).collect()
}

fn gets(regs: &[Reg], vars: &[Var], span: Span) -> Vec<Inst> {
    let get = |(&reg, &var)| Inst { results: [reg][..].into(), ..Inst::new(Op::Get(var), &[], span) };
    regs.iter().zip(vars).map(get).collect()
}
