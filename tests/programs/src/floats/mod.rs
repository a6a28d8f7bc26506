//! Checks generated float expressions bit for bit: against IEEE 754 as the host computes it, and between
//! the general and the specialised variant of a kernel.

mod expression;
mod values;

use anyhow::Result;
use expression::{Expression, Generator, Inputs, VARIABLES};
use fastrand::Rng;
use std::rc::Rc;
use values::{Precision, awkward};
use webcl_bench::Ours;
use webcl_reference::{Arg, Element, Job, Launch, Loaded, Memory};

pub const EXPRESSIONS_PER_KERNEL: usize = 20;
const WORK_ITEMS: usize = 256;
/// How many of the variables differ between work-items.
const VARYING: usize = 4;

/// What a kernel's results are compared with.
#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    /// IEEE's result for the order written, with contraction off.
    AsWritten,
    /// The specialised variant's result, with contraction on and with approximate functions.
    Specialised,
}

/// One kernel that evaluates several expressions, and its inputs.
pub struct Kernel {
    pub job: Job,
    expressions: Vec<Rc<Expression>>,
    inputs: Vec<Inputs>,
}

impl Kernel {
    /// Every fifth seed that is checked as written has doubles, and every other one that is specialised has
    /// relaxed maths.
    pub fn generate(seed: u64, check: Check) -> Kernel {
        let rng = &mut Rng::with_seed(seed);
        let is_specialised = check == Check::Specialised;
        let precision = if seed % 5 == 4 && !is_specialised { Precision::Double } else { Precision::Float };
        let expressions: Vec<_> = (0..EXPRESSIONS_PER_KERNEL)
            .map(|_| Generator::expression(rng, precision, is_specialised))
            .collect();
        let count = rng.i32(0..14);
        let arguments = [(); VARIABLES.len()].map(|()| awkward(rng, precision));
        let each_item = (0..WORK_ITEMS as u32).map(|id| {
            let mut variables = arguments;
            variables[..VARYING].fill_with(|| awkward(rng, precision));
            Inputs { precision, variables, count, id }
        });
        let inputs: Vec<_> = each_item.collect();
        let options = if is_specialised && seed % 2 == 1 { "-cl-unsafe-math-optimizations" } else { "" };
        let job = Job {
            file: format!("floats_{seed}.cl"),
            source: source(&expressions, precision, check),
            options: options.into(),
            memories: memories(&inputs),
            launches: vec![launch(&inputs[0])],
        };
        Kernel { job, expressions, inputs }
    }

    /// Returns each work-item's value of each expression.
    pub fn run(&self, mut loaded: impl Loaded) -> Result<Vec<f64>> {
        Ok(self.inputs[0].precision.decode(&loaded.results(&self.job)?[0]))
    }

    /// Describes the first wrong result of each expression that has one. The expected results are IEEE's
    /// unless `general` gives those of the general variant.
    pub fn faults(&self, results: &[f64], general: Option<&[f64]>) -> Vec<String> {
        let fault = |index: usize, inputs: &Inputs| {
            let expression = &self.expressions[index];
            let at = inputs.id as usize * EXPRESSIONS_PER_KERNEL + index;
            let expected =
                general.map_or_else(|| expression.evaluate(inputs), |general| Some(general[at]))?;
            let got = results[at];
            let is_right = got.to_bits() == expected.to_bits() || (got.is_nan() && expected.is_nan());
            let Inputs { variables, count, .. } = inputs;
            (!is_right).then(|| {
                format!("{expression} gives {got:?}, not {expected:?}, for {variables:?} and n = {count}")
            })
        };
        let first_fault = |index| self.inputs.iter().find_map(|inputs| fault(index, inputs));
        (0..EXPRESSIONS_PER_KERNEL).filter_map(first_fault).collect()
    }
}

/// Returns the faults of one seed's kernel on a device. If `eager` is the same device set to specialise at
/// once, they are the results that specialising changes.
pub fn faults(seed: u64, ours: &Ours, eager: Option<&Ours>) -> Result<Vec<String>> {
    let kernel = Kernel::generate(seed, if eager.is_some() { Check::Specialised } else { Check::AsWritten });
    let results = kernel.run(ours.load(&kernel.job)?)?;
    Ok(match eager {
        Some(eager) => kernel.faults(&kernel.run(eager.load(&kernel.job)?)?, Some(&results)),
        None => kernel.faults(&results, None),
    })
}

fn source(expressions: &[Rc<Expression>], precision: Precision, check: Check) -> String {
    let pragma = if check == Check::AsWritten { "#pragma OPENCL FP_CONTRACT OFF" } else { "" };
    let definitions = match precision {
        Precision::Float => "#define T float\n#define LITERAL(x) (x##f)",
        Precision::Double => "#define T double\n#define LITERAL(x) (x)",
    };
    let prelude = include_str!("prelude.h");
    let each = expressions
        .iter()
        .enumerate()
        .map(|(index, expression)| format!("    out[{index}] = {expression};\n"));
    let stores: String = each.collect();
    format!(
        "{pragma}\n{definitions}\n{prelude}
kernel void floats(global T *out, global const T *in, global T *scratch, T u, T v, int n) {{
    in += get_global_id(0) * {VARYING};
    out += get_global_id(0) * {EXPRESSIONS_PER_KERNEL};
    T a = in[0], b = in[1], c = in[2], d = in[3];
{stores}}}
"
    )
}

/// Returns the kernel's `out`, `in` and `scratch`.
fn memories(inputs: &[Inputs]) -> Vec<Memory> {
    let precision = inputs[0].precision;
    let element = precision.element();
    let buffer = |bytes, output| Memory { element, bytes, image: None, output };
    let zeros = |per_item| vec![0; WORK_ITEMS * per_item * element.size()];
    let varying = inputs.iter().flat_map(|item| &item.variables[..VARYING]);
    vec![
        buffer(zeros(EXPRESSIONS_PER_KERNEL), true),
        buffer(varying.flat_map(|&value| precision.encode(value)).collect(), false),
        buffer(zeros(1), false),
    ]
}

fn launch(Inputs { precision, variables, count, .. }: &Inputs) -> Launch {
    let buffers = (0..3).map(|memory| Arg::Memory { memory });
    let scalar = |&value| Arg::Value { value: precision.encode(value), element: precision.element() };
    let count = Arg::Value { value: count.to_le_bytes().into(), element: Element::Int };
    Launch {
        kernel: "floats".into(),
        global: vec![WORK_ITEMS as u32],
        local: Some(vec![64]),
        args: buffers.chain(variables[VARYING..].iter().map(scalar)).chain([count]).collect(),
    }
}
