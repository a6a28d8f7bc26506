//! Integer expressions with no side effects. Each has exactly the type asked for, and can be an operand.

use super::Generator;
use super::places::integer;
use super::types::{Int, Pointer, Space, Type};
use std::rc::Rc;

const COMPARISONS: [&str; 6] = ["<", "<=", "==", "!=", ">", ">="];

fn cast(int: Int, text: &str) -> String {
    if int.is_vector() { format!("convert_{int}({text})") } else { format!("(({int}){text})") }
}

/// Undoes the promotion of an operator's result.
fn narrow(int: Int, text: String) -> String {
    if int.is_vector() || int.bits >= 32 { text } else { cast(int, &text) }
}

fn number(int: Int, value: u64) -> String {
    let int = int.scalar();
    let value = value & (u64::MAX >> (64 - int.bits));
    let suffix = if int.bits == 64 { "L" } else { "" };
    match (int.bits >= 32, int.signed) {
        (true, false) => format!("{value}u{suffix}"),
        (true, true) if value >> (int.bits - 1) == 0 => format!("{value}{suffix}"),
        _ => cast(int, &format!("{value:#x}")),
    }
}

impl Generator<'_> {
    /// Returns a value near zero, near a power of two or near the end of a range.
    pub fn edge_value(&mut self, bits: u32) -> u64 {
        let power = self.below(bits);
        let centre = self.pick(&[0, 0, 1 << (bits - 1), 1 << (bits / 2), 1 << (bits / 2 - 1), 1u64 << power]);
        let near = centre.wrapping_add(self.random.u64(..3)).wrapping_sub(1);
        if self.one_in(4) { near.wrapping_neg() } else { near }
    }

    pub fn literal(&mut self, int: Int) -> String {
        if int.is_vector() {
            let lanes = if self.one_in(3) { 1 } else { int.lanes };
            let lanes: Vec<_> = (0..lanes).map(|_| self.literal(int.scalar())).collect();
            return format!("(({int})({}))", lanes.join(", "));
        }
        let value = match self.below(3) {
            0 => self.random.u64(..),
            1 => self.random.u64(..40),
            _ => self.edge_value(int.bits),
        };
        number(int, value)
    }

    pub fn expression(&mut self, int: Int, depth: u32) -> String {
        let text = self.node(
            |this| &mut this.expressions,
            |this| match if depth == 0 { 0 } else { this.below(20) } {
                0..=2 => this.leaf(int, depth),
                3..=6 => this.arithmetic(int, depth - 1),
                7..=10 => this.bitwise(int, depth - 1),
                11 => this.division(int, depth - 1),
                12..=14 => this.builtin(int, depth - 1),
                15 => this.conversion(int, depth - 1),
                16 => this.rearrangement(int, depth - 1),
                17 => this.choice(int, depth - 1),
                _ if int.is_vector() => this.vector_only(int, depth - 1),
                _ => this.scalar_only(int, depth - 1),
            },
        );
        text.unwrap_or_else(|| format!("(({int})({})x)", int.scalar()))
    }

    fn operands<const N: usize>(&mut self, int: Int, depth: u32) -> [String; N] {
        [(); N].map(|()| self.expression(int, depth))
    }

    /// Returns an expression that converts to `int` by assignment.
    pub fn convertible(&mut self, int: Int, depth: u32) -> String {
        let from = if !int.is_vector() && self.one_in(3) { self.scalar_type() } else { int };
        self.expression(from, depth)
    }

    /// Returns the right operand of an operator, which for a vector may be a scalar.
    pub fn right_operand(&mut self, int: Int, depth: u32) -> String {
        let int = if self.one_in(4) { int.scalar() } else { int };
        if self.one_in(4) { self.literal(int) } else { self.expression(int, depth) }
    }

    fn leaf(&mut self, int: Int, depth: u32) -> String {
        if self.one_in(7) {
            return self.literal(int);
        }
        let exact = self.one_in(2).then(|| self.find(depth, &|site| site.ty == Type::Int(int))).flatten();
        let (text, found) =
            integer(exact.or_else(|| self.find(depth, &|site| matches!(site.ty, Type::Int(_)))));
        let text = match (found.lanes, int.lanes) {
            (from, to) if from == to => text,
            (1, _) => return format!("(({int}){})", cast(int.scalar(), &text)),
            (from, to) => text + &self.swizzle(from, to, false),
        };
        if found.scalar() == int.scalar() { text } else { cast(int, &text) }
    }

    /// Selects `count` of a vector's lanes, such as `.s30`.
    pub fn swizzle(&mut self, lanes: u32, count: u32, distinct: bool) -> String {
        if lanes == 2 * count && self.one_in(2) {
            return self.pick(&[".lo", ".hi", ".even", ".odd"]).to_owned();
        }
        let (prefix, letters) = if lanes <= 4 && count <= 4 && self.one_in(2) {
            (".", "xyzw")
        } else {
            (".s", "0123456789abcdef")
        };
        let mut letters: Vec<_> = letters.chars().take(lanes as usize).collect();
        self.random.shuffle(&mut letters);
        let chosen =
            (0..count as usize).map(|index| if distinct { letters[index] } else { self.pick(&letters) });
        prefix.chars().chain(chosen).collect()
    }

    fn arithmetic(&mut self, int: Int, depth: u32) -> String {
        let operator = self.pick(&["+", "-", "*"]);
        let [a, b] = self.operands(int, depth);
        if int.never_overflows() {
            return narrow(
                int,
                if self.one_in(8) { format!("(-{a})") } else { format!("({a} {operator} {b})") },
            );
        }
        if int.signed && self.one_in(2) {
            let shift = if operator == "*" { int.bits / 2 } else { 1 };
            return format!("(({a} >> {shift}) {operator} ({b} >> {shift}))");
        }
        let wraps =
            if int.is_vector() { int.with_sign(false) } else { Int { bits: int.bits.max(32), ..Int::UINT } };
        cast(int, &format!("({} {operator} {})", cast(wraps, &a), cast(wraps, &b)))
    }

    /// OpenCL reduces the count of a shift, so any will do.
    fn bitwise(&mut self, int: Int, depth: u32) -> String {
        let a = self.expression(int, depth);
        narrow(
            int,
            match self.pick(&["~", "&", "|", "^", "^", "<<", "<<", ">>", ">>"]) {
                "~" => format!("(~{a})"),
                operator => format!("({a} {operator} {})", self.right_operand(int, depth)),
            },
        )
    }

    /// Neither 0 nor -1.
    pub fn divisor(&mut self, int: Int, depth: u32) -> String {
        if self.one_in(3) {
            let value = if self.one_in(2) { 1 << self.below(int.bits - 1) } else { self.random.u64(1..100) };
            return number(int, if self.one_in(4) { (value + 1).wrapping_neg() } else { value });
        }
        let [value, shift] = self.operands(int, depth);
        narrow(int, format!("((({value} >> {shift}) | {}) & {})", number(int, 2), number(int, !4)))
    }

    fn division(&mut self, int: Int, depth: u32) -> String {
        let text = format!(
            "({} {} {})",
            self.expression(int, depth),
            self.pick(&["/", "%"]),
            self.divisor(int, depth)
        );
        narrow(int, text)
    }

    fn builtin(&mut self, int: Int, depth: u32) -> String {
        let either = int.with_sign(self.one_in(2));
        let call = |this: &mut Self, name: &str, ty: Int, count: usize| {
            let args: Vec<_> = (0..count).map(|_| this.expression(ty, depth)).collect();
            format!("{name}({})", args.join(", "))
        };
        match self.below(12) {
            0 => cast(int, &call(self, "abs", either, 1)),
            1 => cast(int, &call(self, "abs_diff", either, 2)),
            2 => {
                let name = self.pick(&["clz", "popcount"]);
                call(self, name, int, 1)
            }
            3 => {
                let name =
                    self.pick(&["mad_sat", "bitselect", if int.signed { "mad_sat" } else { "mad_hi" }]);
                call(self, name, int, 3)
            }
            4 => {
                let [low, high] = [(); 2].map(|()| self.literal(int));
                format!("clamp({}, min({low}, {high}), max({low}, {high}))", self.expression(int, depth))
            }
            5 if int.bits > 8 => {
                let half = Int { bits: int.bits / 2, ..int };
                format!(
                    "upsample({}, {})",
                    self.expression(half, depth),
                    self.expression(half.with_sign(false), depth)
                )
            }
            6 if int.bits == 32 => {
                let [a, b, c] = self.operands(int, depth).map(|text| format!("({text} >> 17)"));
                if self.one_in(2) { format!("mul24({a}, {b})") } else { format!("mad24({a}, {b}, {c})") }
            }
            _ => {
                let name =
                    self.pick(&["add_sat", "sub_sat", "hadd", "rhadd", "max", "min", "mul_hi", "rotate"]);
                call(self, name, int, 2)
            }
        }
    }

    fn conversion(&mut self, int: Int, depth: u32) -> String {
        let from = self.scalar_type().with_lanes(int.lanes);
        let value = self.expression(from, depth);
        if self.one_in(2) { format!("convert_{int}_sat({value})") } else { cast(int, &value) }
    }

    /// Returns the same bits as another type, lanes of a vector, or a vector put together.
    fn rearrangement(&mut self, int: Int, depth: u32) -> String {
        let other = self.scalar_type();
        let lanes = int.bits * int.lanes / other.bits;
        if int.lanes != 3 && (1..=16).contains(&lanes) && self.one_in(2) {
            return format!("as_{int}({})", self.expression(other.with_lanes(lanes), depth));
        }
        if !int.is_vector() || self.one_in(2) {
            let lanes = self.vector_lanes();
            return self.expression(int.with_lanes(lanes), depth) + &self.swizzle(lanes, int.lanes, false);
        }
        let mut parts = Vec::new();
        let mut left = int.lanes;
        while left > 0 {
            let lanes = self.vector_lanes();
            let lanes = if lanes < int.lanes && lanes <= left { lanes } else { 1 };
            parts.push(self.expression(int.with_lanes(lanes), depth / 2));
            left -= lanes;
        }
        format!("(({int})({}))", parts.join(", "))
    }

    fn choice(&mut self, int: Int, depth: u32) -> String {
        let [a, b] = self.operands(int, depth);
        let mask = int.with_sign(self.one_in(2));
        match self.below(3) {
            0 => format!("select({a}, {b}, {})", self.expression(mask, depth)),
            1 if int.is_vector() => format!("({} ? {a} : {b})", self.expression(int.with_sign(true), depth)),
            _ => narrow(int, format!("({} ? {a} : {b})", self.condition(depth))),
        }
    }

    fn vector_only(&mut self, int: Int, depth: u32) -> String {
        let source = Pointer {
            space: self.pick(&Space::ALL),
            target: Rc::new(Type::Int(int.scalar())),
            reach: int.lanes,
        };
        if let Some(pointer) = self.try_pointer(&source, self.context.depth, depth) {
            return format!("vload{}(0, {pointer})", int.lanes);
        }
        if int.lanes != 3 && self.one_in(3) {
            let from = int.with_lanes(self.pick(&[2, 4, 8]));
            return format!(
                "shuffle({}, {})",
                self.expression(from, depth),
                self.expression(int.with_sign(false), depth)
            );
        }
        let compared = int.with_sign(self.one_in(2));
        let [a, b] = self.operands(compared, depth);
        let text = match self.below(6) {
            0 => format!("!{a}"),
            1 => format!("{a} {} {b}", self.pick(&["&&", "||"])),
            _ => format!("{a} {} {b}", self.pick(&COMPARISONS)),
        };
        format!("as_{int}({text})")
    }

    /// Mixes types, so that the usual arithmetic conversions decide the result.
    fn scalar_only(&mut self, int: Int, depth: u32) -> String {
        let left = self.scalar_type();
        let right = self.scalar_type();
        let text = match self.below(8) {
            0 | 1 => self.condition(depth),
            2 => format!("(bool){}", self.expression(left, depth)),
            3 => {
                let pointer = self.available_pointer();
                let base = self.pointer(&pointer, self.context.depth, 0);
                let [a, b] = [(); 2].map(|()| self.index(pointer.reach + 1, depth));
                format!("(int)(({base} + {a}) {} ({base} + {b}))", self.pick(&["-", "-", "<", ">="]))
            }
            4 => format!(
                "({} ? {} : {})",
                self.condition(depth),
                self.expression(left, depth),
                self.expression(right, depth)
            ),
            _ => {
                let widest = left.bits.max(right.bits);
                let unsigned = [left, right].iter().any(|int| int.bits == widest && !int.signed);
                let operator = match widest {
                    32.. if unsigned => self.pick(&["+", "-", "*"]),
                    32.. => self.pick(&["^", "|", ">>"]),
                    _ => self.pick(&["+", "-", "<<"]),
                };
                format!("({} {operator} {})", self.expression(left, depth), self.expression(right, depth))
            }
        };
        cast(int, &text)
    }

    /// Returns a scalar that is about as often zero as not.
    pub fn condition(&mut self, depth: u32) -> String {
        let left = self.scalar_type();
        let right = self.scalar_type();
        match self.below(10) {
            0 | 1 if depth > 0 => {
                format!(
                    "({} {} {})",
                    self.condition(depth - 1),
                    self.pick(&["&&", "||"]),
                    self.condition(depth - 1)
                )
            }
            2 if depth > 0 => format!("(!{})", self.condition(depth - 1)),
            3 => {
                let vector = left.with_sign(true).with_lanes(self.vector_lanes());
                format!("{}({})", self.pick(&["any", "all"]), self.expression(vector, depth))
            }
            4 => {
                let pointer = self.available_pointer();
                let [a, b] = [(); 2].map(|()| self.pointer(&pointer, self.context.depth, depth));
                format!("({a} {} {b})", self.pick(&["==", "!="]))
            }
            5 | 6 => {
                format!("({} & {})", self.expression(left, depth), 1u64 << self.below(left.bits.min(63)))
            }
            _ => format!(
                "({} {} {})",
                self.expression(left, depth),
                self.pick(&COMPARISONS),
                self.right_operand(right, depth)
            ),
        }
    }
}
