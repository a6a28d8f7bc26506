//! Blocks, branches, loops and jumps.
//!
//! A barrier may stand only where the whole group is `together`. That lasts into a branch or loop whose
//! condition is the same for the group, and no jump out of such a construct is made by part of a group.

use super::Generator;
use super::places::{Site, Variable};
use super::types::{Int, Pointer, Type};

#[derive(Clone, Default)]
pub struct Context {
    /// How many blocks enclose this point.
    pub depth: u32,
    pub together: bool,
    pub in_kernel: bool,
    result: Option<Type>,
    may_return: bool,
    may_break: bool,
    may_continue: bool,
    /// The other jumps that can be made from here.
    gotos: Vec<String>,
}

impl Context {
    pub fn function(result: Option<Type>, together: bool) -> Context {
        Context { together, result, may_return: true, ..Context::default() }
    }

    pub fn kernel(together: bool) -> Context {
        Context { together, in_kernel: true, may_return: true, ..Context::default() }
    }

    /// Returns the context inside a construct that work-items may go through differently.
    fn apart(&self) -> Context {
        if self.together { Context { in_kernel: self.in_kernel, ..Context::default() } } else { self.clone() }
    }

    fn in_loop(self) -> Context {
        Context { may_break: true, may_continue: true, ..self }
    }

    fn with_goto(mut self, jump: String) -> Context {
        self.gotos.push(jump);
        self
    }
}

impl Generator<'_> {
    /// Runs `make` one level deeper, and forgets the variables that it declared.
    pub fn within(&mut self, context: Context, make: impl FnOnce(&mut Self) -> String) -> String {
        let inner = Context { depth: self.context.depth + 1, ..context };
        let outer = std::mem::replace(&mut self.context, inner);
        let variables = self.scope.len();
        let text = make(self);
        self.scope.truncate(variables);
        self.context = outer;
        text
    }

    /// Puts braces around what `make` gives, and ends by observing the variables that it declared.
    pub fn block(&mut self, context: Context, make: impl FnOnce(&mut Self) -> String) -> String {
        self.within(context, |this| format!("{{\n{}}}\n", this.observed(make)))
    }

    fn observed(&mut self, make: impl FnOnce(&mut Self) -> String) -> String {
        let first = self.scope.len();
        let mut text = make(self);
        for index in first..self.scope.len() {
            let name = self.scope[index].name.clone();
            let ty = self.scope[index].site.ty.clone();
            text += &self.optional(|this| this.observe(&name, &ty));
        }
        text
    }

    /// Up to `most` statements, with declarations among them.
    pub fn sequence(&mut self, most: u32) -> String {
        self.observed(|this| {
            let mut text = String::new();
            for _ in 0..most - this.below(most / 2 + 1) {
                if this.one_in(this.context.depth + 1) {
                    text += &this.variable();
                }
                text += &this.optional(Self::statement);
            }
            text
        })
    }

    fn body(&mut self, context: Context) -> String {
        self.within(context, |this| format!("{{\n{}}}\n", this.sequence(2)))
    }

    fn statement(&mut self) -> String {
        let together = self.context.together;
        let depth = self.context.depth;
        let nests = depth < 2 + self.scale && self.below(depth + 2) < 2;
        let special = match self.below(12) {
            0..=3 if nests && together => Some(self.uniform_construct()),
            0 | 1 if nests => Some(self.branch()),
            2..=4 if nests => Some(self.counted_loop()),
            5 if nests => Some(self.switch()),
            6 | 7 if nests => Some(self.labelled()),
            8 if nests => Some(self.pointer_construct()),
            _ if nests => self.call(),
            0..=3 if together => Some(self.exchange()),
            4 | 5 if depth > 1 || self.one_in(2) => self.jump(),
            _ => None,
        };
        special.unwrap_or_else(|| self.simple_statement())
    }

    pub fn leave_function(&mut self) -> String {
        match self.context.result.clone() {
            Some(ty) => format!("return {};\n", self.value(&ty, 0)),
            None if self.context.in_kernel => "out[id] = total;\nreturn;\n".to_owned(),
            None => "return;\n".to_owned(),
        }
    }

    fn jump(&mut self) -> Option<String> {
        let mut jumps = self.context.gotos.clone();
        jumps.extend(self.context.may_break.then(|| "break;\n".to_owned()));
        jumps.extend(self.context.may_continue.then(|| "continue;\n".to_owned()));
        let returns = self.context.may_return && (jumps.is_empty() || self.one_in(4));
        let jump =
            if returns { self.leave_function() } else { (!jumps.is_empty()).then(|| self.pick(&jumps))? };
        // Leaving the kernel is rare, or little of it would run.
        let odds = if returns && self.context.in_kernel { 7 } else { 2 };
        let condition = match self.context.together {
            true => format!("{} == 0", self.uniform_value(odds)),
            false if odds > 2 => format!("{} % {odds} == 1", self.expression(Int::UINT, 1)),
            false => self.condition(1),
        };
        Some(format!("if ({condition}) {{\n{jump}}}\n"))
    }

    /// Returns a value below `limit` that is the same for the whole group, though known only at run time.
    fn uniform_value(&mut self, limit: u32) -> String {
        let counters = self.scope.iter().map(|variable| &variable.name).filter(|name| name.starts_with('w'));
        let counters: String = counters.map(|name| format!(" + {name}")).collect();
        format!("((u >> {}){counters}) % {limit}", 1 + self.below(24))
    }

    fn uniform_construct(&mut self) -> String {
        let context = self.context.clone();
        if self.one_in(2) {
            let otherwise =
                if self.one_in(2) { format!("else {}", self.body(context.clone())) } else { String::new() };
            return format!("if ({}) {}{otherwise}", self.uniform_value(3), self.body(context));
        }
        let counter = self.name("w");
        let limit = self.uniform_value(4);
        self.add_counter(&counter, Int::UINT);
        let text = format!(
            "for (uint {counter} = 0; {counter} < {limit}; {counter}++) {}",
            self.body(context.in_loop())
        );
        self.scope.pop();
        text
    }

    fn branch(&mut self) -> String {
        let context = self.context.apart();
        let mut text = format!("if ({}) {}", self.condition(2), self.body(context.clone()));
        if self.one_in(4) {
            text += &format!("else if ({}) {}", self.condition(1), self.body(context.clone()));
        }
        if self.one_in(2) {
            text += &format!("else {}", self.body(context));
        }
        text
    }

    fn counted_loop(&mut self) -> String {
        let i = self.name("i");
        let int = self.scalar_type();
        // The limit is read anew on each pass, and the body may change it.
        let most = self.pick(&[3, 4, 5, 5, if self.context.depth == 1 { 40 } else { 6 }]);
        let limit = self.index(most, 1);
        let start = self.below(3);
        self.add_counter(&i, int);
        let body = self.body(self.context.apart().in_loop());
        let text = match self.below(7) {
            0 => format!("{{\n{int} {i} = 0;\nwhile ({i}++ < {limit} && {}) {body}}}\n", self.condition(1)),
            1 => format!("{{\n{int} {i} = 0;\ndo {body}while (++{i} < {limit});\n}}\n"),
            2 => format!("for ({int} {i} = {limit}; {i} > 0; {i}--) {body}"),
            3 => format!("for ({int} {i} = {limit}; {i} != 0; {i} >>= 1) {body}"),
            4 => format!("for ({int} {i} = {start}; {i} <= {limit}; {i} += {}) {body}", 1 + self.below(3)),
            5 => format!("for ({int} {i} = 0;; {i}++) {{\nif ({i} >= {limit}) break;\n{body}}}\n"),
            _ => format!("for ({int} {i} = 0; {i} < {limit}; {i}++) {body}"),
        };
        self.scope.pop();
        text
    }

    fn switch(&mut self) -> String {
        let int = self.scalar_type();
        let mut labels: Vec<_> =
            (-2..4).map(|value| format!("case {value}:")).chain(["default:".to_owned()]).collect();
        self.random.shuffle(&mut labels);
        let mut text = format!("switch ({} % 4) {{\n", self.expression(int, 1));
        for label in &labels[..2 + self.below(1 + self.scale) as usize] {
            let body = self.optional(|this| match this.one_in(5) {
                true => String::new(),
                false => this.body(Context { may_break: true, ..this.context.apart() }),
            });
            text += &format!("{label};\n{body}{}", self.pick(&["break;\n", ""]));
        }
        text + "}\n"
    }

    /// Returns a label and jumps to it. None of them passes a declaration that is in scope where it lands.
    fn labelled(&mut self) -> String {
        let label = self.name("label");
        let count = self.name("n");
        let context = self.context.apart();
        let goto = format!("goto {label};\n");
        let maybe = format!("if ({}) {goto}", self.condition(1));
        let again = format!("if ({count}++ < 2) {goto}");
        match self.below(5) {
            0 => format!(
                "{{\nint {count} = 0;\n{label}:\n{}{again}}}\n",
                self.body(context.with_goto(again.clone()))
            ),
            1 => {
                let [first, second] = [(); 2].map(|()| self.body(context.clone().in_loop()));
                format!(
                    "{{\nint {count} = 0;\n{maybe}while ({count}++ < 2) {{\n{first}{label}:\n{second}}}\n}}\n"
                )
            }
            2 => {
                let first = self.body(context.clone().with_goto(goto));
                let second = self.body(context);
                format!("{maybe}if ({}) {first}else {{\n{label}:\n{second}}}\n", self.condition(1))
            }
            _ => format!("{maybe}{}{label}:;\n", self.body(context.with_goto(goto))),
        }
    }

    /// Walks a pointer along an array, or tests one that may be null.
    fn pointer_construct(&mut self) -> String {
        let pointer = self.available_pointer();
        let life = self.context.depth;
        let name = self.name("q");
        let start = self.pointer(&pointer, life, 1);
        let ty = Type::Pointer(Pointer { reach: 1, ..pointer.clone() });
        let declared = ty.declare(&name);
        let condition = self.condition(1);
        let context = self.context.apart();
        let end = ty.declare(&format!("{name}_end"));
        self.scope.push(Variable { name: name.clone(), site: Site::value(ty, life) });
        let text = if self.one_in(2) {
            format!("{{\n{declared} = {condition} ? {start} : 0;\nif ({name}) {}}}\n", self.body(context))
        } else {
            let test = self.pick(&["<", "!="]);
            let length = pointer.reach.min(5);
            let body = self.body(context.in_loop());
            format!(
                "{{\n{declared} = {start};\nfor ({end} = {name} + {length}; {name} {test} {name}_end; {name}++) {body}}}\n"
            )
        };
        self.scope.pop();
        text
    }
}
