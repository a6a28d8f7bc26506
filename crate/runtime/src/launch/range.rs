//! The work-items of a launch: checking them, and grouping them when the host does not.

use super::arguments::BoundKernel;
use crate::backend::dispatch::Grid;
use crate::report::error::{Result, fail};
use webcl_compiler::check_local_size;

const MAX_GROUP_COUNT: u64 = 1 << 36;
/// A local size that the host leaves open has at most so many work-items, and suits subgroups of this width.
const ITEMS: u32 = 256;
const SUBGROUP: u32 = 32;
const SHORTEST_ROW: u32 = 16;

/// An ND-range as the host gives it, with one number in each list for each of one to three dimensions.
#[derive(Clone, Copy, Debug)]
pub struct Range<'a> {
    pub global: &'a [u64],
    /// The default is the kernel's `reqd_work_group_size` or a size that suits the device.
    pub local: Option<&'a [u64]>,
    pub offset: Option<&'a [u64]>,
}

impl<'a> Range<'a> {
    pub fn new(global: &'a [u64]) -> Range<'a> {
        Range { global, local: None, offset: None }
    }

    pub fn local(self, local: &'a [u64]) -> Range<'a> {
        Range { local: Some(local), ..self }
    }

    pub fn offset(self, offset: &'a [u64]) -> Range<'a> {
        Range { offset: Some(offset), ..self }
    }

    /// Under `strict`, a kernel's required local size must be repeated in the range.
    pub(crate) fn check(&self, bound: &BoundKernel) -> Result<Grid> {
        const MAX: u64 = u32::MAX as u64;
        let kernel = bound.signature();
        let dimensions = self.global.len();
        if !(1..=3).contains(&dimensions) {
            fail!(InvalidWorkDimension, "a launch has 1, 2 or 3 dimensions, not {dimensions}");
        }
        if let Some(size) = self.global.iter().find(|size| !(1..=MAX).contains(size)) {
            fail!(InvalidGlobalWorkSize, "a global size must be from 1 to {MAX}, not {size}");
        }
        let offset = self.offset.unwrap_or(&[0; 3][..dimensions]);
        if offset.len() != dimensions {
            fail!(InvalidGlobalOffset, "the offset {offset:?} must have {dimensions} dimensions");
        }
        if offset.iter().zip(self.global).any(|(offset, size)| offset.saturating_add(*size) > MAX) {
            fail!(InvalidGlobalOffset, "the offset {offset:?} plus the global size exceeds {MAX}");
        }
        let global = padded(self.global, 1);
        let local = match (self.local, kernel.required_local_size) {
            (Some(local), _) if local.len() != dimensions => {
                fail!(InvalidWorkGroupSize, "the local size {local:?} must have {dimensions} dimensions")
            }
            (Some(local), _) => check_local_size(kernel, local)?,
            (None, Some(required)) if bound.executable.is_strict() => {
                fail!(InvalidWorkGroupSize, "`{}` must be given the local size {required:?}", kernel.name)
            }
            (None, Some(required)) => check_local_size(kernel, &required.map(u64::from))?,
            (None, None) => choose_local_size(global),
        };
        let groups = [0, 1, 2].map(|i| global[i].div_ceil(local[i]));
        let can_regroup = self.local.is_none()
            && kernel.required_local_size.is_none()
            && !bound.executable.uses_groups(bound.index);
        let offset = padded(offset, 0);
        let grid = Grid { dimensions: dimensions as u32, global, local, groups, offset, can_regroup };
        if grid.is_uneven() && !kernel.allows_uneven_groups {
            fail!(
                InvalidWorkGroupSize,
                "the local size {local:?} does not divide the global size {global:?}"
            );
        }
        if groups.iter().fold(1u64, |count, &groups| count.saturating_mul(groups.into())) > MAX_GROUP_COUNT {
            fail!(OutOfResources, "{groups:?} work-groups are too many for one launch");
        }
        // A size with no good divisor, such as a prime, would leave most of each subgroup idle.
        let has_short_rows = local[0] < SHORTEST_ROW && global[0] >= ITEMS;
        Ok(if has_short_rows { grid.regrouped() } else { grid })
    }
}

fn padded(sizes: &[u64], unused: u32) -> [u32; 3] {
    [0, 1, 2].map(|i| sizes.get(i).map_or(unused, |&size| size as u32))
}

/// Aims for 256 work-items, which every adapter runs directly, in rows that fill subgroups.
///
/// Each local size needs its own code. Powers of two are few, so they let launches of different sizes share that.
fn choose_local_size(global: [u32; 3]) -> [u32; 3] {
    let power = |size: u32, most: u32| 1 << size.trailing_zeros().min(most.ilog2());
    let powers = arrange(global, power);
    if powers[0] >= SHORTEST_ROW && powers.iter().product::<u32>() >= ITEMS / 2 {
        return powers;
    }
    arrange(global, |size, most| match power(size, most) {
        power if power >= most.min(SUBGROUP) => power,
        _ => (1..=most).rfind(|&divisor| size.is_multiple_of(divisor)).unwrap_or(1),
    })
}

/// Shares a group's work-items among the dimensions. `divisor` gives a divisor of a size, up to a limit.
fn arrange(global: [u32; 3], divisor: impl Fn(u32, u32) -> u32) -> [u32; 3] {
    const MAX_DEPTH: u32 = 64;
    let row = divisor(global[0], SUBGROUP);
    let y = divisor(global[1], ITEMS / row);
    let z = divisor(global[2], MAX_DEPTH.min(ITEMS / (row * y)));
    [divisor(global[0], ITEMS / (y * z)), y, z]
}

#[cfg(test)]
mod tests {
    use super::choose_local_size;

    #[test]
    fn chosen_local_sizes_fill_a_group() {
        assert_eq!(choose_local_size([1 << 20, 1, 1]), [256, 1, 1]);
        assert_eq!(choose_local_size([1000, 1, 1]), [250, 1, 1]);
        assert_eq!(choose_local_size([1920, 1080, 1]), [32, 8, 1]);
        assert_eq!(choose_local_size([1009, 512, 1]), [1, 256, 1]);
        assert_eq!(choose_local_size([1, 1, 4096]), [1, 1, 64]);
        assert_eq!(choose_local_size([3, 5, 7]), [3, 5, 7]);
    }

    #[test]
    fn pictures_padded_to_16_pixels_share_two_local_sizes() {
        for global in (1..500).map(|n| [16 * n, 16 * (n % 37 + 1), 1]) {
            assert!([[32, 8, 1], [16, 16, 1]].contains(&choose_local_size(global)), "{global:?}");
        }
    }

    #[test]
    fn chosen_local_sizes_divide_the_range() {
        for global in (1..3000).map(|n| [n, n % 97 + 1, n % 12 + 1]) {
            let local = choose_local_size(global);
            assert!((0..3).all(|i| global[i] % local[i] == 0), "{local:?} for {global:?}");
            assert!(local.iter().product::<u32>() <= 256, "{local:?} for {global:?}");
        }
    }
}
