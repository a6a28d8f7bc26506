//! Prints one function.

use super::expr::{self, Expr, Scalar};
use super::globals::{
    GLOBAL_ID, GROUP_COUNT, GROUP_ID, Globals, LANE, LOCAL_ID, LOCAL_INDEX, NamedFunction, VOTE,
};
use super::inputs::COMPONENTS;
use super::statement::Statement;
use super::survey::Survey;
use super::values::Values;
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use webcl_ir::{Block, FuncId, Function, Inst, Lanes, ObjectId, Op, Query, Reg, Type, Value, Var};
use webcl_passes::usage;

/// Returns the declaration of a function, after that of its result type if it needs one.
pub fn print(globals: &Globals, id: FuncId) -> Vec<Statement> {
    let module = &globals.legal.module;
    let NamedFunction { name, result_type, .. } = globals.function(id);
    let function = &module.functions[id];
    let survey = Survey::of(function);
    let mut printer = Printer {
        globals,
        function,
        values: Values::new(function, globals.names.clone(), survey.uses.clone()),
        survey,
        position: 0,
        vars: SecondaryMap::new(),
        privates: FxHashMap::default(),
        builtins: Vec::new(),
        result_type,
    };
    let params = printer.declare_parameters_and_arrays();
    let body = printer.statements(&function.body, Op::Return);
    let returns: Vec<Scalar> = function.returns.iter().map(|&ty| Scalar::new(ty, false)).collect();
    let heading = match &returns[..] {
        _ if id == module.kernels[0].function => {
            let builtin = |&(builtin, name): &(&str, &str)| {
                format!(
                    "\n    @builtin({builtin}) {name}: {},",
                    if name == LOCAL_INDEX.1 || name == LANE.1 { "u32" } else { "vec3u" }
                )
            };
            let [x, y, z] = globals.legal.group.size;
            let params = printer.builtins.iter().map(builtin).collect::<String>();
            let end = if params.is_empty() { "" } else { "\n" };
            format!("@compute @workgroup_size({x}, {y}, {z})\nfn {name}({params}{end})")
        }
        [] => format!("fn {name}({params})"),
        [only] => format!("fn {name}({params}) -> {only}"),
        _ => format!("fn {name}({params}) -> {result_type}"),
    };
    let members = returns.iter().enumerate().map(|(at, scalar)| Statement::line(format!("r{at}: {scalar},")));
    let result =
        (returns.len() > 1).then(|| Statement::block(format!("struct {result_type}"), members.collect()));
    result.into_iter().chain([Statement::block(heading, body)]).collect()
}

pub struct Printer<'a> {
    pub globals: &'a Globals<'a>,
    pub function: &'a Function,
    pub survey: Survey,
    pub values: Values<'a>,
    position: usize,
    vars: SecondaryMap<Var, Option<Expr>>,
    pub privates: FxHashMap<ObjectId, String>,
    builtins: Vec<(&'static str, &'static str)>,
    result_type: &'a str,
}

impl Printer<'_> {
    /// Returns the parameter list.
    fn declare_parameters_and_arrays(&mut self) -> String {
        let mut params = Vec::new();
        for &reg in &self.function.body.params {
            let info = &self.function.regs[reg];
            let name = self.values.names.unique(info.name.as_deref().unwrap_or("p"));
            params.push(format!("{name}: {}", Scalar::of(info)));
            self.values.fixed(reg, Expr::atom(name, Scalar::of(info)));
        }
        for id in usage::objects(self.function) {
            let object = &self.globals.legal.module.objects[id];
            if object.is_private_variable() {
                let name = self.values.names.unique(&object.name);
                self.values.line(format!("var {name}: {};", self.globals.array_type(id)));
                self.privates.insert(id, name);
            }
        }
        params.join(", ")
    }

    /// Returns the statements of a block, at whose end the jump `implied` needs no writing.
    fn statements(&mut self, block: &Block, implied: Op) -> Vec<Statement> {
        for inst in &block.insts {
            self.position += 1;
            self.values.begin();
            for var in self.survey.declarations.remove(&self.position).unwrap_or_default() {
                if inst.op != Op::Set(var) {
                    let declared = self.declare(var);
                    self.values.line(format!("var {declared} = {}();", declared.scalar));
                }
            }
            match inst.op {
                op if op == implied && inst.args.is_empty() => {}
                Op::Unreachable if implied != Op::Return => {}
                op if op.is_jump() => self.jump(inst),
                op if op.is_pure() => self.operation(inst),
                op if op.label().is_some() => self.construct(inst),
                op if op.access().is_some() => self.access(inst),
                _ => self.other(inst),
            }
            let new =
                self.values.statements.iter_mut().rev().take_while(|statement| statement.span.is_none());
            new.for_each(|statement| statement.span = Some(inst.span));
        }
        std::mem::take(&mut self.values.statements)
    }

    fn declare(&mut self, var: Var) -> Expr {
        let info = &self.function.vars[var];
        let declared =
            Expr::atom(self.values.names.unique(info.name.as_deref().unwrap_or("v")), Scalar::of(info));
        self.vars[var].insert(declared).clone()
    }

    pub fn take_as(&mut self, value: Value, scalar: Scalar) -> Expr {
        self.values.take(value).signed(scalar.signed)
    }

    fn jump(&mut self, inst: &Inst) {
        let results: Vec<Expr> = match inst.op {
            Op::Break(_) => return self.values.line("break;".into()),
            Op::Continue(_) => return self.values.line("continue;".into()),
            Op::Return => inst.args.iter().map(|&arg| self.take_as(arg, Scalar::U32)).collect(),
            // WGSL cannot tell that the end of the function is never reached.
            _ => self.function.returns.iter().map(|&ty| Expr::literal(0, Scalar::new(ty, false))).collect(),
        };
        self.values.line(match &results[..] {
            [] => "return;".into(),
            [only] => format!("return {only};"),
            _ => format!("return {};", Expr::call(self.result_type, &results, Scalar::U32)),
        });
    }

    fn operation(&mut self, inst: &Inst) {
        let reg = inst.results[0];
        let info = &self.function.regs[reg];
        // The operand that varies reads best on the left.
        let rank = |value: Value| u8::from(value.reg().is_some()) + u8::from(self.values.is_alias(value));
        let mirrored = matches!(inst.args[..], [a, b] if rank(a) < rank(b));
        let mut operands = inst.args.iter().map(|&arg| self.values.take(arg)).collect::<Vec<_>>().into_iter();
        let mut next = || operands.next().expect("the verifier has counted the operands");
        let result = match inst.op {
            Op::Unary(op) => expr::unary(op, next()),
            Op::Binary(op) => expr::binary(op, next(), next()),
            Op::Compare(test) => expr::compare(test, next(), next(), mirrored),
            Op::Convert(op) => expr::convert(op, next(), Scalar::of(info)),
            Op::Select => expr::select(next(), next(), next()),
            Op::Mad | Op::Fma => Expr::call("fma", &[next(), next(), next()], Scalar::of(info)),
            Op::Input(input) => return self.values.fixed(reg, self.globals.inputs.read(input)),
            Op::Query(query) if info.name.is_some() => self.query(query),
            Op::Query(query) => {
                let builtin = self.query(query);
                return self.values.fixed(reg, builtin);
            }
            op => unreachable!("{op:?} is legalised away"),
        };
        self.values.define(reg, result, false, self.survey.is_assigned[reg]);
    }

    fn query(&mut self, query: Query) -> Expr {
        let (builtin, dimension) = match query {
            Query::GlobalId(dimension) => (GLOBAL_ID, Some(dimension)),
            Query::LocalId(dimension) => (LOCAL_ID, Some(dimension)),
            Query::GroupId(dimension) => (GROUP_ID, Some(dimension)),
            Query::GroupCount(dimension) => (GROUP_COUNT, Some(dimension)),
            Query::Lane => (LANE, None),
            _ => (LOCAL_INDEX, None),
        };
        if let Err(position) = self.builtins.binary_search(&builtin) {
            self.builtins.insert(position, builtin);
        }
        let component = dimension.map(|dimension| format!(".{}", COMPONENTS[usize::from(dimension)]));
        Expr::atom(builtin.1.to_owned() + &component.unwrap_or_default(), Scalar::U32)
    }

    fn for_heading(&mut self, counter: Reg, args: &[Value]) -> String {
        let info = &self.function.regs[counter];
        let scalar = Scalar::of(info);
        let [first, bound] = [args[0], args[1]].map(|arg| self.take_as(arg, scalar));
        // WGSL would compute the bound again in each iteration.
        let bound = if bound.literal.is_some() { bound.text } else { self.values.name("end", &bound.text) };
        let name = self.values.names.unique(info.name.as_deref().unwrap_or("i"));
        let (test, step) = if args[2] == Value::u32(1) { ('<', "++") } else { ('>', "--") };
        let heading = format!("for (var {name} = {first}; {name} {test} {bound}; {name}{step})");
        self.values.fixed(counter, Expr::atom(name, scalar));
        heading
    }

    fn construct(&mut self, inst: &Inst) {
        let counting = inst.blocks[0].params.first().map(|&counter| self.for_heading(counter, &inst.args));
        let selector = inst.args.first().filter(|_| counting.is_none()).map(|&arg| self.values.take(arg));
        let mut changed = FxHashSet::default();
        inst.walk(&mut |inner| {
            if let Op::Set(var) = inner.op {
                changed.insert(var);
            }
        });
        self.values.materialise(|deferred| !deferred.is_alias || changed.contains(&deferred.reads.vars[0]));
        let before = std::mem::take(&mut self.values.statements);
        let implied = match inst.op {
            Op::Loop(label, _) => Op::Continue(label),
            op => Op::Break(op.label().expect("this is a construct")),
        };
        let mut bodies: Vec<_> = inst.blocks.iter().map(|block| self.statements(block, implied)).collect();
        let last = bodies.pop().unwrap_or_default();
        let statement = match (inst.op, selector) {
            (Op::If(_), Some(condition)) if bodies[0].is_empty() => {
                Statement::conditional(&condition.negated().text, last, Vec::new())
            }
            (Op::If(_), Some(condition)) => Statement::conditional(&condition.text, bodies.remove(0), last),
            (Op::Loop(label, _), _) => {
                let has_exit = inst.any(&mut |inner| inner.op == Op::Break(label) || inner.op == Op::Return);
                // WGSL refuses a loop that visibly never ends.
                let exit =
                    (!has_exit && counting.is_none()).then(|| Statement::line("if false { break; }".into()));
                Statement::block(counting.unwrap_or("loop".into()), exit.into_iter().chain(last).collect())
            }
            (_, selector) => {
                let selector = selector.unwrap_or(Expr::literal(0, Scalar::U32));
                let case = |(block, body): (&Block, Vec<Statement>)| {
                    let each =
                        block.cases.iter().map(|&case| Expr::literal(case.into(), selector.scalar).text);
                    let cases = each.collect::<Vec<_>>().join(", ");
                    (!cases.is_empty()).then(|| Statement::block(format!("case {cases}"), body))
                };
                let cases = inst
                    .blocks
                    .iter()
                    .zip(bodies)
                    .filter_map(case)
                    .chain([Statement::block("default", last)]);
                Statement::block(format!("switch {selector}"), cases.collect())
            }
        };
        self.values.statements = before;
        self.values.statements.push(statement);
    }

    fn other(&mut self, inst: &Inst) {
        match inst.op {
            Op::Get(var) => {
                let declared = self.vars[var].clone().expect("a variable is declared before it is read");
                self.values.alias(inst.results[0], var, declared);
            }
            Op::Set(var) => {
                let value = self.take_as(inst.args[0], Scalar::of(&self.function.vars[var]));
                self.values.materialise(|deferred| deferred.reads.vars.contains(&var));
                let line = match self.vars[var].clone() {
                    Some(declared) => format!("{declared} = {value};"),
                    None => format!("var {} = {value};", self.declare(var)),
                };
                self.values.line(line);
            }
            Op::Call(callee) => self.call(inst, callee),
            Op::Lanes(op) => self.lanes(inst, op),
            _ => self.effect(inst),
        }
    }

    /// The result gets a `let`, so that the call stays where all the lanes are.
    fn lanes(&mut self, inst: &Inst, op: Lanes) {
        let operands: Vec<Expr> = inst.args.iter().map(|&arg| self.take_as(arg, Scalar::U32)).collect();
        let result = match op {
            Lanes::Any => Expr::call("subgroupAny", &operands, Scalar::BOOL),
            Lanes::Shuffle => Expr::call("subgroupShuffle", &operands, Scalar::U32),
            Lanes::Ballot => {
                Expr::atom(format!("subgroupBallot({})[{}]", operands[0], operands[1]), Scalar::U32)
            }
        };
        self.values.bind(inst.results[0], result);
    }

    fn effect(&mut self, inst: &Inst) {
        let operands: Vec<Expr> = inst.args.iter().map(|&arg| self.values.take(arg)).collect();
        self.values.materialise(|deferred| deferred.reads.memory);
        match inst.op {
            Op::Zero(_) if self.survey.needless_clears.contains(&self.position) => {}
            Op::Zero(id) => {
                self.values.line(format!("{} = {}();", self.privates[&id], self.globals.array_type(id)))
            }
            Op::Vote => {
                let arguments = [operands[0].clone(), self.query(Query::LocalIndex)];
                self.values.bind(inst.results[0], Expr::call(VOTE, &arguments, Scalar::BOOL));
            }
            // Local memory is ordered whatever the flags say, as it is by vendors' barriers.
            Op::Barrier { global, .. } => {
                self.values.statements.extend(global.then(|| Statement::line("storageBarrier();".into())));
                self.values.line("workgroupBarrier();".into());
            }
            _ => {}
        }
    }

    fn call(&mut self, inst: &Inst, id: FuncId) {
        let callee = &self.globals.legal.module.functions[id];
        let params = callee.body.params.iter().map(|&reg| Scalar::of(&callee.regs[reg]));
        let args: Vec<Expr> =
            inst.args.iter().zip(params).map(|(&arg, scalar)| self.take_as(arg, scalar)).collect();
        let scalar = |at: usize| Scalar::new(callee.returns.get(at).copied().unwrap_or(Type::Bool), false);
        let call = Expr::call(&self.globals.function(id).name, &args, scalar(0));
        if let &[reg] = &inst.results[..] {
            return self.values.define(reg, call, false, self.survey.is_assigned[reg]);
        }
        let whole = self.values.name("", &call.text);
        for (at, &reg) in inst.results.iter().enumerate() {
            self.values.fixed(reg, Expr::atom(format!("{whole}.r{at}"), scalar(at)));
        }
    }
}
