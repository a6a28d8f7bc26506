//! Decides which values get a `let`. A value with one use is *deferred*: its expression is written where it
//! is used. So is the reading of a variable. If what a deferred value reads is about to change, it gets its
//! `let` after all.

use super::expr::Expr;
use super::names::Names;
use super::statement::Statement;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use webcl_ir::{Function, Reg, Value, Var};

/// A longer expression gets a line of its own.
const MAX_DEFERRED_LENGTH: usize = 72;

/// An expression reads these things that can change.
#[derive(Clone, Default)]
pub struct Reads {
    pub vars: SmallVec<[Var; 2]>,
    pub memory: bool,
}

pub struct Deferred {
    reg: Reg,
    pub reads: Reads,
    /// The value is just a variable, and costs nothing to repeat.
    pub is_alias: bool,
}

pub struct Values<'a> {
    function: &'a Function,
    pub names: Names,
    /// These statements belong to the block that is being written.
    pub statements: Vec<Statement>,
    expressions: SecondaryMap<Reg, Option<Expr>>,
    uses_left: SecondaryMap<Reg, u32>,
    deferred: Vec<Deferred>,
    /// This collects the reads of the operands that the present instruction has taken.
    reads: Reads,
}

impl<'a> Values<'a> {
    pub fn new(function: &'a Function, names: Names, uses: SecondaryMap<Reg, u32>) -> Values<'a> {
        let statements = Vec::new();
        let deferred = Vec::new();
        let expressions = SecondaryMap::new();
        Values {
            function,
            names,
            statements,
            expressions,
            uses_left: uses,
            deferred,
            reads: Reads::default(),
        }
    }

    pub fn line(&mut self, line: String) {
        self.statements.push(Statement::line(line));
    }

    /// Starts on a new instruction.
    pub fn begin(&mut self) {
        self.reads = Reads::default();
    }

    pub fn is_used(&self, reg: Reg) -> bool {
        self.uses_left[reg] > 0
    }

    /// Returns whether the value is just a variable.
    pub fn is_alias(&self, value: Value) -> bool {
        self.deferred.iter().any(|deferred| deferred.is_alias && Value::Reg(deferred.reg) == value)
    }

    /// Uses a value once.
    pub fn take(&mut self, value: Value) -> Expr {
        let Some(reg) = value.reg() else { return Expr::constant(value).expect("no addresses are left") };
        self.uses_left[reg] -= 1;
        if let Some(at) = self.deferred.iter().rposition(|deferred| deferred.reg == reg) {
            self.reads.vars.extend(self.deferred[at].reads.vars.iter().copied());
            self.reads.memory |= self.deferred[at].reads.memory;
            if self.uses_left[reg] == 0 {
                self.deferred.remove(at);
            }
        }
        self.expressions[reg].clone().expect("a register is defined before it is used")
    }

    /// Defines a register as an expression that never changes and costs nothing to repeat.
    pub fn fixed(&mut self, reg: Reg, expr: Expr) {
        self.expressions[reg] = Some(expr);
    }

    pub fn alias(&mut self, reg: Reg, var: Var, expr: Expr) {
        if self.is_used(reg) {
            self.deferred.push(Deferred {
                reg,
                reads: Reads { vars: [var][..].into(), memory: false },
                is_alias: true,
            });
            self.fixed(reg, expr);
        }
    }

    /// Defines a register as an expression over the operands just taken, and over memory if it `loads`. A
    /// named register gets a `let`, unless it `is_assigned` to a variable.
    pub fn define(&mut self, reg: Reg, expr: Expr, loads: bool, is_assigned: bool) {
        let is_named = self.function.regs[reg].name.is_some() && !is_assigned;
        if self.uses_left[reg] != 1 || is_named || expr.text.len() > MAX_DEFERRED_LENGTH {
            return self.bind(reg, expr);
        }
        let reads = Reads { memory: self.reads.memory || loads, ..std::mem::take(&mut self.reads) };
        self.deferred.push(Deferred { reg, reads, is_alias: false });
        self.fixed(reg, expr);
    }

    /// Writes a `let`.
    pub fn bind(&mut self, reg: Reg, expr: Expr) {
        let info = &self.function.regs[reg];
        let expr = if info.name.is_some() && info.signed { expr.signed(true) } else { expr };
        let name = self.name(info.name.as_deref().unwrap_or(""), &expr.text);
        self.fixed(reg, Expr::atom(name, expr.scalar));
    }

    /// Writes a `let` of any type, and gives its name.
    pub fn name(&mut self, hint: &str, text: &str) -> String {
        let name = self.names.unique(hint);
        self.line(format!("let {name} = {text};"));
        name
    }

    /// Writes a `let` for each deferred value that `must` picks.
    pub fn materialise(&mut self, must: impl Fn(&Deferred) -> bool) {
        for deferred in self.deferred.extract_if(.., |deferred| must(deferred)).collect::<Vec<_>>() {
            let expr = self.expressions[deferred.reg].take().expect("a deferred value has an expression");
            self.bind(deferred.reg, expr);
        }
    }
}
