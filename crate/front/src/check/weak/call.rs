//! Checks calls of overloaded functions that have a weak double among their arguments.

use crate::check::{Checker, Overload};
use crate::tree::{Bounds, ExprId, Weak};
use crate::types::{Scalar, Type};
use webcl_ir::Span;

/// The last bit of an argument can make a large difference to the floating-point result of these built-ins.
const DISCONTINUOUS: &str =
    "bitselect ceil floor fmod frexp logb nextafter remainder remquo rint round sign step trunc";

impl Checker<'_> {
    /// Calls the overload that C would, one that takes floats, or both as the two forms of a weak double.
    pub(in crate::check) fn call_with_weak_arguments(
        &mut self,
        name: &str,
        overloads: &[Overload],
        args: &[ExprId],
        span: Span,
    ) -> ExprId {
        let floats: Vec<_> = args.iter().map(|&arg| self.float_form(arg)).collect();
        let Some(in_float) = self.best_overload(overloads, &floats) else {
            return self.no_overload(name, overloads, args, span);
        };
        let is_float_code = args.iter().any(|&arg| {
            self[arg].ty.is_vector() || matches!(self[arg].ty.as_scalar(), Some(Scalar::Half | Scalar::Float))
        });
        let in_double =
            self.best_overload(overloads, args).filter(|found| found.callee() != in_float.callee());
        let Some(in_double) = in_double.filter(|_| !is_float_code) else {
            return self.call_overload(name, in_float, args, span);
        };

        let parameters = self.callees[in_double.callee().0].parameters.clone();
        let doubles: Vec<_> = args.iter().zip(parameters).map(|(&arg, ty)| self.coerce(arg, ty)).collect();
        if let Some(value) = self.fold_call(name, &doubles) {
            return self.float(value, Scalar::Double, span);
        }
        let operands: Vec<_> = doubles.iter().filter_map(|&arg| self.weak(arg)).collect();
        let mut weak = Weak::derived(args[0], &operands, Bounds::UNKNOWN);
        let result = self.callees[in_double.callee().0].result;
        let is_continuous = match result.as_scalar() {
            Some(Scalar::Double) => !DISCONTINUOUS.split(' ').any(|listed| listed == name),
            _ => name == "convert_float" || name == "vstore_half",
        };
        let is_exact = operands.iter().all(|operand| operand.bounds.is_exact_in_float());
        let float_suffices = is_exact || weak.float_suffices() || is_continuous && !weak.is_out_of_range;
        if result.kind != Type::DOUBLE.kind {
            return self.call_overload(name, if float_suffices { in_float } else { in_double }, args, span);
        }

        let call = self.call_overload(name, in_double, &doubles, span);
        weak.float = if float_suffices {
            self.call_overload(name, in_float, args, span)
        } else {
            self.rounded_to_float(call)
        };
        // A difference such as `i / 3.0 - floor(i / 3.0)` is meant to cancel.
        weak.is_wide |= !float_suffices;
        self.set_weak(call, weak)
    }

    /// Evaluates one of the common maths functions on constant doubles.
    fn fold_call(&self, name: &str, args: &[ExprId]) -> Option<f64> {
        let values: Vec<f64> = args.iter().map(|&arg| self.float_value(arg)).collect::<Option<_>>()?;
        let result = match (name, &values[..]) {
            ("fabs", &[x]) => x.abs(),
            ("floor", &[x]) => libm::floor(x),
            ("ceil", &[x]) => libm::ceil(x),
            ("sqrt", &[x]) => libm::sqrt(x),
            ("exp", &[x]) => libm::exp(x),
            ("log", &[x]) => libm::log(x),
            ("log2", &[x]) => libm::log2(x),
            ("log10", &[x]) => libm::log10(x),
            ("sin", &[x]) => libm::sin(x),
            ("cos", &[x]) => libm::cos(x),
            ("tan", &[x]) => libm::tan(x),
            ("acos", &[x]) => libm::acos(x),
            ("atan", &[x]) => libm::atan(x),
            ("pow", &[x, y]) => libm::pow(x, y),
            _ => return None,
        };
        // The bits of a NaN depend on the host.
        (!result.is_nan()).then_some(result)
    }
}
