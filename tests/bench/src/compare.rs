//! Whether an output agrees with the reference.
//!
//! Every element is judged, since a norm over millions would hide a wrong edge. Integers must be equal.
//! A float's error is relative to the expected value or, if larger, to the root mean square of all
//! expected values: a sum that cancels keeps the rounding errors of its terms. No NaN passes.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use webcl_reference::{Element, Job};

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Tolerance {
    /// A float may have this relative error.
    pub error: f64,
    /// A double may have this relative error.
    pub double_error: f64,
    /// An integer may be off by this much.
    pub steps: u64,
    /// This share of the elements may be wrong all the same.
    pub outliers: f64,
}

impl Default for Tolerance {
    /// Leaves room for fused multiply-adds in sums of some ten thousand terms.
    fn default() -> Tolerance {
        Tolerance { error: 1e-4, double_error: 1e-11, steps: 0, outliers: 0.0 }
    }
}

impl Tolerance {
    /// Compares all the outputs of a job. The error describes the first that disagrees.
    pub fn check(self, job: &Job, results: &[Vec<u8>], reference: &[Vec<u8>]) -> Result<()> {
        for ((memory, got), want) in job.outputs().zip(results).zip(reference) {
            if let Err(error) = self.check_output(job.memories[memory].element, got, want) {
                bail!("wrong result in buffer {memory}: {error}");
            }
        }
        Ok(())
    }

    fn check_output(self, element: Element, got: &[u8], want: &[u8]) -> Result<()> {
        ensure!(got.len() == want.len(), "{} bytes, expected {}", got.len(), want.len());
        let allowed = (self.outliers * (want.len() / element.size()) as f64) as usize;
        match element {
            Element::Float => {
                judge_floats(got, want, |bytes| f32::from_le_bytes(bytes).into(), self.error, allowed)
            }
            Element::Double => judge_floats(got, want, f64::from_le_bytes, self.double_error, allowed),
            _ if got == want => Ok(()),
            _ => {
                let close = |got: u64, want| got.abs_diff(want) <= self.steps;
                judge(integers(got, element).zip(integers(want, element)), close, allowed)
            }
        }
    }
}

fn judge_floats<const SIZE: usize>(
    got: &[u8],
    want: &[u8],
    decode: impl Fn([u8; SIZE]) -> f64,
    error: f64,
    allowed: usize,
) -> Result<()> {
    let got = got.as_chunks().0;
    let want = want.as_chunks().0;
    let pairs = || got.iter().zip(want).map(|(&got, &want)| (decode(got), decode(want)));
    if let Some(index) = pairs().position(|(a, b)| a.is_nan() || b.is_nan()) {
        bail!("element {index} is NaN, here or in the reference");
    }
    if got == want {
        return Ok(());
    }
    let finite = pairs().map(|(_, want)| want).filter(|value| value.is_finite());
    let (sum, count) = finite.fold((0.0, 0.0), |(sum, count), x| (sum + x * x, count + 1.0));
    let typical = (sum / f64::max(count, 1.0)).sqrt();
    let typical = if typical.is_finite() { typical } else { 0.0 };
    let close = |got: f64, want: f64| {
        got == want || want.is_finite() && (got - want).abs() <= error * want.abs().max(typical)
    };
    judge(pairs(), close, allowed)
}

fn integers(bytes: &[u8], element: Element) -> impl Iterator<Item = u64> {
    bytes
        .chunks(element.size())
        .map(|bytes| bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)))
}

fn judge<T: Copy + std::fmt::Debug>(
    pairs: impl Iterator<Item = (T, T)>,
    agree: impl Fn(T, T) -> bool,
    allowed: usize,
) -> Result<()> {
    let mut wrong = pairs.enumerate().filter(|&(_, (got, want))| !agree(got, want));
    let Some((index, (got, want))) = wrong.next() else { return Ok(()) };
    let count = 1 + wrong.count();
    ensure!(count <= allowed, "element {index} is {got:?}, expected {want:?} ({count} differ)");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(tolerance: Tolerance, got: &[f32], want: &[f32]) -> bool {
        let bytes = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
        tolerance.check_output(Element::Float, &bytes(got), &bytes(want)).is_ok()
    }

    #[test]
    fn rounding_passes_but_one_wrong_float_does_not() {
        let want = vec![1.0; 10_000];
        let mut got = vec![1.000_01; 10_000];
        assert!(agree(Tolerance::default(), &got, &want));
        got[9_999] = 1.001;
        assert!(!agree(Tolerance::default(), &got, &want));
    }

    #[test]
    fn a_double_with_only_the_precision_of_a_float_fails() {
        let check = |got: f64| {
            Tolerance::default().check_output(Element::Double, &got.to_le_bytes(), &0.1f64.to_le_bytes())
        };
        assert!(check(0.1f64.next_up()).is_ok());
        assert!(check(0.1f32.into()).is_err());
    }

    #[test]
    fn integers_may_be_off_by_the_allowed_steps_only() {
        let check =
            |got| Tolerance { steps: 1, ..Tolerance::default() }.check_output(Element::Uchar, got, &[0, 9]);
        assert!(check(&[1, 8]).is_ok());
        assert!(check(&[0, 11]).is_err());
        assert!(check(&[255, 9]).is_err());
    }

    #[test]
    fn nan_never_passes() {
        let lax = Tolerance { error: 1.0, outliers: 1.0, ..Tolerance::default() };
        assert!(!agree(lax, &[f32::NAN], &[1.0]));
        assert!(!agree(lax, &[1.0], &[f32::NAN]));
        assert!(!agree(lax, &[f32::NAN], &[f32::NAN]));
    }

    #[test]
    fn infinity_matches_only_itself_and_loosens_nothing() {
        let want = [f32::INFINITY, 1.0];
        assert!(agree(Tolerance::default(), &want, &want));
        assert!(!agree(Tolerance::default(), &[f32::MAX, 1.0], &want));
        assert!(!agree(Tolerance::default(), &[f32::INFINITY, 2.0], &want));
    }

    #[test]
    fn integers_are_exact_but_for_the_allowed_outliers() {
        let check = |outliers| {
            Tolerance { error: 1.0, outliers, ..Tolerance::default() }.check_output(
                Element::Ushort,
                &[1, 0, 2, 1],
                &[1, 0, 3, 1],
            )
        };
        assert_eq!(check(0.0).unwrap_err().to_string(), "element 1 is 258, expected 259 (1 differ)");
        assert!(check(0.5).is_ok());
    }
}
