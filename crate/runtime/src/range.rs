//! The work-items of a launch: checking them, and grouping them when the host does not.

use crate::Result;
use crate::error::fail;
use webcl_ir::Kernel;
use webcl_passes::MAX_GROUPS;
use webcl_wgsl::MAX_LOCAL_ITEMS;

const MAX_GROUP_COUNT: u64 = 1 << 36;

/// An ND-range as the host gives it, with one number in each list for each of one to three dimensions.
#[derive(Clone, Copy, Debug)]
pub struct Range<'a> {
    pub global: &'a [u64],
    /// If absent, the kernel's `reqd_work_group_size` or a size that suits the device.
    pub local: Option<&'a [u64]>,
    pub offset: Option<&'a [u64]>,
}

/// A valid range. Unused dimensions have one group of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    pub dimensions: u32,
    pub local: [u32; 3],
    pub groups: [u32; 3],
    pub offset: [u32; 3],
}

/// A box of work-groups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slice {
    pub first: [u32; 3],
    pub groups: [u32; 3],
}

impl Slice {
    pub fn len(&self) -> u64 {
        self.groups.iter().map(|&groups| u64::from(groups)).product()
    }
}

impl Grid {
    /// In one group.
    pub fn items(&self) -> u32 {
        self.local.iter().product()
    }

    pub fn group_count(&self) -> u64 {
        Slice { first: [0; 3], groups: self.groups }.len()
    }

    /// The largest box of at most `width` groups that one dispatch can run, and whose groups follow on
    /// from the first `done`, counted along x first.
    pub fn slice(&self, done: u64, width: u64) -> Slice {
        let (mut slice, mut rest, mut room) = (Slice { first: [0; 3], groups: [1; 3] }, done, width.max(1));
        for (d, all) in self.groups.map(u64::from).into_iter().enumerate() {
            let first = rest % all;
            let groups = room.min(all - first).min(MAX_GROUPS.into());
            (slice.first[d], slice.groups[d]) = (first as u32, groups as u32);
            (rest, room) = (rest / all, if groups == all { room / all } else { 1 });
        }
        slice
    }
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
    pub(crate) fn check(&self, kernel: &Kernel, strict: bool) -> Result<Grid> {
        const MAX: u64 = u32::MAX as u64;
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
            (None, Some(required)) if strict => {
                fail!(InvalidWorkGroupSize, "`{}` must be given the local size {required:?}", kernel.name)
            }
            (None, Some(required)) => check_local_size(kernel, &required.map(u64::from))?,
            (None, None) => choose_local_size(global),
        };
        if (0..3).any(|i| !global[i].is_multiple_of(local[i])) {
            fail!(
                InvalidWorkGroupSize,
                "the local size {local:?} does not divide the global size {global:?}"
            );
        }
        let groups = [0, 1, 2].map(|i| global[i] / local[i]);
        if groups.iter().fold(1u64, |count, &groups| count.saturating_mul(groups.into())) > MAX_GROUP_COUNT {
            fail!(OutOfResources, "{groups:?} work-groups are too many for one launch");
        }
        Ok(Grid { dimensions: dimensions as u32, local, groups, offset: padded(offset, 0) })
    }
}

fn padded(sizes: &[u64], unused: u32) -> [u32; 3] {
    [0, 1, 2].map(|i| sizes.get(i).map_or(unused, |&size| size as u32))
}

pub(crate) fn check_local_size(kernel: &Kernel, given: &[u64]) -> Result<[u32; 3]> {
    if !(1..=3).contains(&given.len()) || given.contains(&0) {
        fail!(InvalidWorkGroupSize, "a local size is one to three positive numbers, not {given:?}");
    }
    if let Some(size) = given.iter().find(|&&size| size > MAX_LOCAL_ITEMS.into()) {
        fail!(InvalidWorkItemSize, "a local size can be at most {MAX_LOCAL_ITEMS}, not {size}");
    }
    let local = padded(given, 1);
    let items: u32 = local.iter().product();
    if items > MAX_LOCAL_ITEMS {
        fail!(InvalidWorkGroupSize, "a work-group has at most {MAX_LOCAL_ITEMS} work-items, not {items}");
    }
    match kernel.required_local_size {
        Some(required) if required != local => {
            fail!(
                InvalidWorkGroupSize,
                "`{}` requires the local size {required:?}, not {local:?}",
                kernel.name
            )
        }
        _ => Ok(local),
    }
}

/// Aims for 256 work-items, which every adapter runs directly, in rows of at least a subgroup's width.
fn choose_local_size(global: [u32; 3]) -> [u32; 3] {
    const ITEMS: u32 = 256;
    const SUBGROUP: u32 = 32;
    const MAX_DEPTH: u32 = 64;
    // A power of two fills subgroups, and lets launches of different sizes share a shader.
    let divisor = |size: u32, most: u32| {
        let power = 1 << size.trailing_zeros().min(most.ilog2());
        if power >= most.min(SUBGROUP) {
            return power;
        }
        (1..=most).rfind(|&divisor| size.is_multiple_of(divisor)).unwrap_or(1)
    };
    let row = divisor(global[0], SUBGROUP);
    let y = divisor(global[1], ITEMS / row);
    let z = divisor(global[2], MAX_DEPTH.min(ITEMS / (row * y)));
    [divisor(global[0], ITEMS / (y * z)), y, z]
}

#[cfg(test)]
mod tests {
    use super::{Grid, choose_local_size};

    #[test]
    fn slices_cover_each_group_once_and_in_order() {
        let grid = Grid { dimensions: 3, local: [1; 3], groups: [5, 3, 4], offset: [0; 3] };
        for widths in [[1, 1], [4, 4], [7, 2], [15, 31], [3, 100]] {
            let mut seen = Vec::new();
            for width in widths.into_iter().cycle() {
                if seen.len() >= 60 {
                    break;
                }
                let slice = grid.slice(seen.len() as u64, width);
                assert!(slice.len() <= width);
                let [xs, ys, zs] = [0, 1, 2].map(|d| slice.first[d]..slice.first[d] + slice.groups[d]);
                for z in zs {
                    seen.extend(ys.clone().flat_map(|y| xs.clone().map(move |x| x + 5 * y + 15 * z)));
                }
            }
            assert_eq!(seen, Vec::from_iter(0..60));
        }
    }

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
    fn chosen_local_sizes_divide_the_range() {
        for global in (1..3000).map(|n| [n, n % 97 + 1, n % 12 + 1]) {
            let local = choose_local_size(global);
            assert!((0..3).all(|i| global[i] % local[i] == 0), "{local:?} for {global:?}");
            assert!(local.iter().product::<u32>() <= 256, "{local:?} for {global:?}");
        }
    }
}
