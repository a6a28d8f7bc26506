//! Splits each 64-bit integer into a pair of words, low first. `wide` has removed the hard operations.

use cranelift_entity::SecondaryMap;
use webcl_ir::{
    Binary, Builder, Compare, Convert, Function, Inst, Op, Reg, Type, Value, ValueInfo, Values, Var,
};
use webcl_passes::rewrite::{name, one, rewrite};
use webcl_passes::{demote, ssa};

type Pair = [Value; 2];

pub fn run(function: &mut Function) {
    let is_wide = |value: Value| function.type_of(value) == Type::I64;
    let uses_wide = function.body.params.iter().any(|&reg| is_wide(reg.into()))
        || function.body.any(&mut |inst| inst.args.iter().copied().chain(results(inst)).any(is_wide));
    function.returns = split_types(&function.returns);
    if !uses_wide {
        return;
    }
    demote::run(function);
    let mut splitter = Splitter::default();
    for param in std::mem::take(&mut function.body.params) {
        let regs = match function.regs[param].ty {
            Type::I64 => half_infos(&function.regs[param]).map(|info| function.regs.push(info)).to_vec(),
            _ => vec![param],
        };
        splitter.pairs[param] = regs.get(1).map(|&high| [regs[0].into(), high.into()]);
        function.body.params.extend(regs);
    }
    rewrite(function, |b, inst, args| splitter.inst(b, inst, args));
    ssa::run(function);
}

fn results(inst: &Inst) -> impl Iterator<Item = Value> {
    inst.results.iter().map(|&reg| reg.into())
}

fn split_types(types: &[Type]) -> Vec<Type> {
    types.iter().flat_map(|&ty| if ty == Type::I64 { vec![Type::I32; 2] } else { vec![ty] }).collect()
}

fn half_infos(whole: &ValueInfo) -> [ValueInfo; 2] {
    ["_low", "_high"].map(|suffix| ValueInfo {
        name: whole.name.as_ref().map(|name| format!("{name}{suffix}").into()),
        ..ValueInfo::unnamed(Type::I32)
    })
}

#[derive(Default)]
struct Splitter {
    pairs: SecondaryMap<Reg, Option<Pair>>,
    vars: SecondaryMap<Var, Option<[Var; 2]>>,
}

impl Splitter {
    fn pair(&self, value: Value) -> Option<Pair> {
        match value {
            Value::Const(Type::I64, bits) => Some([bits as u32, (bits >> 32) as u32].map(Value::u32)),
            _ => self.pairs[value.reg()?],
        }
    }

    fn define(&mut self, b: &mut Builder, reg: Reg, pair: Pair) {
        for (half, info) in pair.into_iter().zip(half_infos(&b.function.regs[reg])) {
            info.name.into_iter().for_each(|text| _ = name(&mut b.function, half, &text));
        }
        self.pairs[reg] = Some(pair);
    }

    fn halves(&mut self, b: &mut Builder, var: Var) -> [Var; 2] {
        *self.vars[var]
            .get_or_insert_with(|| half_infos(&b.function.vars[var]).map(|info| b.function.vars.push(info)))
    }

    fn inst(&mut self, b: &mut Builder, inst: &Inst, args: &[Value]) -> Option<Values> {
        if let Op::Call(_) | Op::Return = inst.op {
            return Some(self.call(b, inst, args));
        }
        let gives_pair = results(inst).any(|result| b.type_of(result) == Type::I64);
        let operand = |at: usize| args.get(at).and_then(|&arg| self.pair(arg));
        let pair = match (inst.op, operand(0), operand(1), operand(2)) {
            (Op::Get(var), ..) if gives_pair => self.halves(b, var).map(|half| b.get(half)),
            (Op::Set(var), Some(x), ..) => {
                self.halves(b, var).into_iter().zip(x).for_each(|(half, value)| b.set(half, value));
                return Some(Values::new());
            }
            (Op::Convert(Convert::Narrow), Some([low, _]), ..) => return one(low),
            (Op::Convert(op), ..) if gives_pair => {
                let low = b.resize(args[0], Type::I32, op == Convert::SExt);
                let high =
                    if op == Convert::SExt { b.binary_with(Binary::AShr, low, 31u32) } else { Value::u32(0) };
                [low, high]
            }
            (Op::Unary(op), Some(x), ..) => x.map(|half| b.unary(op, half)),
            (Op::Binary(op), Some(x), Some(y), _) => binary(b, op, x, y),
            (Op::Compare(test), Some(x), Some(y), _) => return one(compare(b, test, x, y)),
            (Op::Select, _, Some(x), Some(y)) => [0, 1].map(|half| b.select(args[0], x[half], y[half])),
            _ => return None,
        };
        self.define(b, inst.results[0], pair);
        Some(Values::new())
    }

    fn call(&mut self, b: &mut Builder, inst: &Inst, args: &[Value]) -> Values {
        let args: Vec<Value> =
            args.iter().flat_map(|&arg| self.pair(arg).map_or(vec![arg], Vec::from)).collect();
        let types: Vec<Type> = results(inst).map(|result| b.type_of(result)).collect();
        let given = b.emit(inst.op, &args, &split_types(&types));
        let mut at = 0;
        let each = inst.results.iter().zip(types).map(|(&reg, ty)| {
            at += ty.bytes().div_ceil(4) as usize;
            if ty != Type::I64 {
                return given[at - 1];
            }
            self.define(b, reg, [given[at - 2], given[at - 1]]);
            reg.into()
        });
        each.collect()
    }
}

fn binary(b: &mut Builder, op: Binary, x: Pair, y: Pair) -> Pair {
    match op {
        Binary::Add | Binary::Sub => {
            let [low, high] = [0, 1].map(|half| b.binary(op, x[half], y[half]));
            let wrapped = b.compare(Compare::ULt, if op == Binary::Add { low } else { x[0] }, y[0]);
            let carry = b.resize(wrapped, Type::I32, false);
            [low, b.binary(op, high, carry)]
        }
        Binary::Mul => {
            let crossed = [b.binary(op, x[0], y[1]), b.binary(op, x[1], y[0])];
            let carried = b.binary(Binary::UMulHi, x[0], y[0]);
            let low = b.binary(op, x[0], y[0]);
            let high = crossed.into_iter().fold(carried, |sum, term| b.binary(Binary::Add, sum, term));
            [low, high]
        }
        Binary::Shl | Binary::LShr | Binary::AShr => shift(b, op, x, y[0]),
        _ => [0, 1].map(|half| b.binary(op, x[half], y[half])),
    }
}

fn shift(b: &mut Builder, op: Binary, [low, high]: Pair, count: Value) -> Pair {
    let within = b.binary_with(Binary::And, count, 31u32);
    let far = b.binary_with(Binary::And, count, 32u32);
    let is_near = b.compare(Compare::Eq, far, Value::u32(0));
    // Bits leave `source` for `sink`. They cross in two steps, so that neither shifts by 32.
    let (source, sink, onward, back) = match op {
        Binary::Shl => (low, high, Binary::Shl, Binary::LShr),
        _ => (high, low, Binary::LShr, Binary::Shl),
    };
    let first_step = b.binary_with(back, source, 1u32);
    let remainder = b.binary_with(Binary::Xor, within, 31u32);
    let crossing = b.binary(back, first_step, remainder);
    let staying = b.binary(onward, sink, within);
    let merged = b.binary(Binary::Or, staying, crossing);
    let moved = b.binary(op, source, within);
    let fill = if op == Binary::AShr { b.binary_with(op, high, 31u32) } else { Value::u32(0) };
    let new_source = b.select(is_near, moved, fill);
    let new_sink = b.select(is_near, merged, moved);
    if op == Binary::Shl { [new_source, new_sink] } else { [new_sink, new_source] }
}

fn compare(b: &mut Builder, test: Compare, x: Pair, y: Pair) -> Value {
    let of_lows = match test {
        Compare::SLt => Compare::ULt,
        Compare::SLe => Compare::ULe,
        other => other,
    };
    let by_low = b.compare(of_lows, x[0], y[0]);
    let by_high = b.compare(test, x[1], y[1]);
    match test {
        Compare::Eq => b.binary(Binary::And, by_low, by_high),
        Compare::Ne => b.binary(Binary::Or, by_low, by_high),
        _ => {
            let highs_agree = b.compare(Compare::Eq, x[1], y[1]);
            b.select(highs_agree, by_low, by_high)
        }
    }
}
