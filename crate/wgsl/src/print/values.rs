//! Decides which values get a `let`. One that is used once is held back, to be written where it is
//! used, and so is the reading of a variable. If what it reads is about to change, it gets its `let`
//! after all.

use super::expr::Expr;
use super::names::Names;
use super::statement::Statement;
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use webcl_ir::{Function, Reg, Value, Var};

/// A longer expression gets a line of its own.
const MAX_HELD_LENGTH: usize = 72;

/// What an expression reads that can change.
#[derive(Clone, Default)]
pub struct Reads {
    pub vars: SmallVec<[Var; 2]>,
    pub memory: bool,
}

pub struct Held {
    reg: Reg,
    pub reads: Reads,
    /// It is just a variable, and costs nothing to repeat.
    pub is_alias: bool,
}

pub struct Values<'a> {
    function: &'a Function,
    pub names: Names,
    /// The statements of the block that is being written.
    pub statements: Vec<Statement>,
    expressions: SecondaryMap<Reg, Option<Expr>>,
    uses_left: SecondaryMap<Reg, u32>,
    held: Vec<Held>,
    /// What the operands taken since the last definition read.
    reads: Reads,
}

impl<'a> Values<'a> {
    pub fn new(function: &'a Function, names: Names, uses: SecondaryMap<Reg, u32>) -> Values<'a> {
        let (statements, held, expressions) = (Vec::new(), Vec::new(), SecondaryMap::new());
        Values { function, names, statements, expressions, uses_left: uses, held, reads: Reads::default() }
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

    /// Whether the value is just a variable.
    pub fn is_alias(&self, value: Value) -> bool {
        self.held.iter().any(|held| held.is_alias && Value::Reg(held.reg) == value)
    }

    /// Uses a value once.
    pub fn take(&mut self, value: Value) -> Expr {
        let Some(reg) = value.reg() else { return Expr::constant(value).expect("no addresses are left") };
        self.uses_left[reg] -= 1;
        if let Some(at) = self.held.iter().rposition(|held| held.reg == reg) {
            self.reads.vars.extend(self.held[at].reads.vars.iter().copied());
            self.reads.memory |= self.held[at].reads.memory;
            if self.uses_left[reg] == 0 {
                self.held.remove(at);
            }
        }
        self.expressions[reg].clone().expect("a register is defined before it is used")
    }

    /// An expression that never changes and costs nothing to repeat.
    pub fn fixed(&mut self, reg: Reg, expr: Expr) {
        self.expressions[reg] = Some(expr);
    }

    pub fn alias(&mut self, reg: Reg, var: Var, expr: Expr) {
        if self.is_used(reg) {
            self.held.push(Held {
                reg,
                reads: Reads { vars: [var][..].into(), memory: false },
                is_alias: true,
            });
            self.fixed(reg, expr);
        }
    }

    /// An expression over the operands just taken, and over memory if it `loads`. Its name is worth a
    /// line, unless it `is_assigned` to a variable.
    pub fn define(&mut self, reg: Reg, expr: Expr, loads: bool, is_assigned: bool) {
        let is_named = self.function.regs[reg].name.is_some() && !is_assigned;
        if self.uses_left[reg] != 1 || is_named || expr.text.len() > MAX_HELD_LENGTH {
            return self.bind(reg, expr);
        }
        let reads = Reads { memory: self.reads.memory || loads, ..std::mem::take(&mut self.reads) };
        self.held.push(Held { reg, reads, is_alias: false });
        self.fixed(reg, expr);
    }

    /// Writes a `let`.
    pub fn bind(&mut self, reg: Reg, expr: Expr) {
        let slot = &self.function.regs[reg];
        let expr = if slot.name.is_some() && slot.signed { expr.signed(true) } else { expr };
        let name = self.name(slot.name.as_deref().unwrap_or(""), &expr.text);
        self.fixed(reg, Expr::atom(name, expr.scalar));
    }

    /// Writes a `let` of any type, and gives its name.
    pub fn name(&mut self, wish: &str, text: &str) -> String {
        let name = self.names.claim(wish);
        self.line(format!("let {name} = {text};"));
        name
    }

    /// Gives a `let` to each value held back that `must`.
    pub fn release(&mut self, must: impl Fn(&Held) -> bool) {
        for held in self.held.extract_if(.., |held| must(held)).collect::<Vec<_>>() {
            let expr = self.expressions[held.reg].take().expect("a held value has an expression");
            self.bind(held.reg, expr);
        }
    }
}
