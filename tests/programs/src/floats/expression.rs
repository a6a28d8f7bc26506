//! Random float expressions, with their OpenCL C and their value under IEEE 754.

use super::values::{Precision, awkward};
use fastrand::Rng;
use std::fmt::{self, Display, Formatter};
use std::rc::Rc;

/// The kernel's float variables. The first four differ between work-items, and the last two are arguments.
pub const VARIABLES: [&str; 6] = ["a", "b", "c", "d", "u", "v"];

/// Functions whose last bits are up to the device.
const APPROXIMATE: [&str; 9] =
    ["sin", "exp", "log", "rsqrt", "cbrt", "atan", "native_sqrt", "native_recip", "native_exp2"];

/// What one work-item computes with.
pub struct Inputs {
    pub precision: Precision,
    pub variables: [f64; 6],
    /// The kernel's `int` argument `n`.
    pub count: i32,
    pub id: u32,
}

type Operand = Rc<Expression>;

pub enum Expression {
    Variable(usize),
    Constant(f64),
    /// The `int` argument, converted.
    Count,
    /// An operator or function of one operand.
    Unary(&'static str, Operand),
    Binary(char, Operand, Operand),
    Fma([Operand; 3]),
    /// A truth value as a number.
    Truth(Test),
    Choose(Test, Operand, Operand),
    /// A loop that applies an operator to its running value and a step, a constant number of times or else
    /// `n` times.
    Repeat {
        operator: char,
        start: Operand,
        step: Operand,
        times: Option<i32>,
    },
    /// One element of a private array that is zero but for one other, both chosen by the work-item's id.
    Element(Operand),
}

pub struct Test {
    operator: &'static str,
    is_negated: bool,
    left: Operand,
    right: Operand,
}

/// Makes expressions in which subexpressions recur, since most algebraic identities need that.
pub struct Generator<'a> {
    rng: &'a mut Rng,
    precision: Precision,
    approximates: bool,
    made: Vec<Operand>,
}

impl Generator<'_> {
    /// With `approximates`, the expression may call functions that `evaluate` has no value for.
    pub fn expression(rng: &mut Rng, precision: Precision, approximates: bool) -> Operand {
        let depth = rng.u32(2..5);
        Generator { rng, precision, approximates, made: Vec::new() }.operand(depth)
    }

    fn operand(&mut self, depth: u32) -> Operand {
        if !self.made.is_empty() && self.rng.u32(..4) == 0 {
            return self.made[self.rng.usize(..self.made.len())].clone();
        }
        let expression = Rc::new(if depth == 0 { self.leaf() } else { self.operation(depth) });
        self.made.push(expression.clone());
        expression
    }

    fn child(&mut self, depth: u32) -> Operand {
        let depth = if self.rng.bool() { depth - 1 } else { self.rng.u32(..depth) };
        self.operand(depth)
    }

    fn leaf(&mut self) -> Expression {
        match self.rng.u32(..10) {
            0..3 => Expression::Constant(awkward(self.rng, self.precision)),
            3 => Expression::Count,
            _ => Expression::Variable(self.rng.usize(..VARIABLES.len())),
        }
    }

    fn operation(&mut self, depth: u32) -> Expression {
        let operator = self.pick(&['+', '+', '-', '-', '*', '*', '*', '/']);
        match self.rng.u32(..32) {
            0..3 if self.approximates => Expression::Unary(self.pick(&APPROXIMATE), self.child(depth)),
            3..8 => {
                let functions =
                    ["fabs", "sqrt", "floor", "ceil", "trunc", "rint", "reload", "isnan", "isinf", "sign"];
                let others = ["-", "-", "-", "(int)", "(float)"];
                let name = if self.rng.bool() { self.pick(&functions) } else { self.pick(&others) };
                Expression::Unary(name, self.child(depth))
            }
            8 => Expression::Fma([(); 3].map(|()| self.child(depth))),
            9 => Expression::Truth(self.test(depth)),
            10 => Expression::Choose(self.test(depth), self.child(depth), self.child(depth)),
            11 => {
                let test = self.test(depth);
                let mut arms = [test.left.clone(), test.right.clone()];
                self.rng.shuffle(&mut arms);
                let [yes, no] = arms;
                Expression::Choose(test, yes, no)
            }
            12 => {
                let times = self.rng.bool().then(|| self.rng.i32(2..12));
                Expression::Repeat { operator, start: self.child(depth), step: self.child(depth), times }
            }
            13 => Expression::Element(self.child(depth)),
            _ => Expression::Binary(operator, self.child(depth), self.child(depth)),
        }
    }

    fn test(&mut self, depth: u32) -> Test {
        Test {
            operator: self.pick(&["<", "<=", ">", ">=", "==", "!="]),
            is_negated: self.rng.u32(..3) == 0,
            left: self.child(depth),
            right: self.child(depth),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }
}

impl Expression {
    /// Returns the value, or `None` where OpenCL leaves it open: after a subnormal float or an integer
    /// overflow.
    pub fn evaluate(&self, inputs: &Inputs) -> Option<f64> {
        let precision = inputs.precision;
        match self {
            Expression::Variable(index) => Some(inputs.variables[*index]),
            Expression::Constant(value) => Some(*value),
            Expression::Count => Some(inputs.count.into()),
            Expression::Unary(name, x) => precision.round(apply(name, x.evaluate(inputs)?)?),
            Expression::Binary(operator, x, y) => {
                precision.round(combine(*operator, x.evaluate(inputs)?, y.evaluate(inputs)?))
            }
            Expression::Fma([x, y, z]) => {
                precision.fma(x.evaluate(inputs)?, y.evaluate(inputs)?, z.evaluate(inputs)?)
            }
            Expression::Truth(test) => Some(test.holds(inputs)?.into()),
            Expression::Choose(test, yes, no) => if test.holds(inputs)? { yes } else { no }.evaluate(inputs),
            Expression::Repeat { operator, start, step, times } => {
                let step = step.evaluate(inputs)?;
                let next = |value, _| precision.round(combine(*operator, value, step));
                (0..times.unwrap_or(inputs.count)).try_fold(start.evaluate(inputs)?, next)
            }
            Expression::Element(x) if inputs.id % 3 == inputs.id / 3 % 3 => x.evaluate(inputs),
            Expression::Element(_) => Some(0.0),
        }
    }
}

fn apply(name: &str, x: f64) -> Option<f64> {
    Some(match name {
        "-" => -x,
        "fabs" => x.abs(),
        "sqrt" => x.sqrt(),
        "floor" => x.floor(),
        "ceil" => x.ceil(),
        "trunc" => x.trunc(),
        "rint" => x.round_ties_even(),
        "reload" => x,
        "isnan" => x.is_nan().into(),
        "isinf" => x.is_infinite().into(),
        "sign" if x.is_nan() => 0.0,
        "sign" => {
            if x == 0.0 {
                x
            } else {
                x.signum()
            }
        }
        "(int)" if x.abs() < f64::from(i32::MAX) => (x as i32).into(),
        "(float)" => Precision::Float.round(x)?,
        _ => return None,
    })
}

/// A double has over twice a float's digits, so rounding this to a float gives the correctly rounded result.
fn combine(operator: char, x: f64, y: f64) -> f64 {
    match operator {
        '+' => x + y,
        '-' => x - y,
        '*' => x * y,
        _ => x / y,
    }
}

impl Test {
    fn holds(&self, inputs: &Inputs) -> Option<bool> {
        let x = self.left.evaluate(inputs)?;
        let y = self.right.evaluate(inputs)?;
        let holds = match self.operator {
            "<" => x < y,
            "<=" => x <= y,
            ">" => x > y,
            ">=" => x >= y,
            "==" => x == y,
            _ => x != y,
        };
        Some(holds != self.is_negated)
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Test { operator, is_negated, left, right } = self;
        write!(f, "{}({left} {operator} {right})", if *is_negated { "!" } else { "" })
    }
}

/// The type is `T`, and `prelude.h` defines the helpers.
impl Display for Expression {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Expression::Variable(index) => f.write_str(VARIABLES[*index]),
            Expression::Constant(value) if value.is_nan() => f.write_str("(T)NAN"),
            Expression::Constant(value) if value.is_infinite() => {
                write!(f, "({}(T)INFINITY)", if *value < 0.0 { "-" } else { "" })
            }
            Expression::Constant(value) => write!(f, "LITERAL({value:e})"),
            Expression::Count => f.write_str("(T)n"),
            Expression::Unary(name, x) => write!(f, "(T){name}({x})"),
            Expression::Binary(operator, x, y) => write!(f, "({x} {operator} {y})"),
            Expression::Fma([x, y, z]) => write!(f, "fma({x}, {y}, {z})"),
            Expression::Truth(test) => write!(f, "(T){test}"),
            Expression::Choose(test, yes, no) => write!(f, "({test} ? {yes} : {no})"),
            Expression::Repeat { operator, start, step, times } => {
                let name = ["add", "subtract", "multiply", "divide"]["+-*/".find(*operator).unwrap_or(0)];
                write!(f, "{name}_often({start}, {step}, {})", times.map_or("n".into(), |n| n.to_string()))
            }
            Expression::Element(x) => write!(f, "element({x})"),
        }
    }
}
