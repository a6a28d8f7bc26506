//! One slice of a launch, and the values that its code is given.

use smallvec::SmallVec;
use std::any::Any;
use std::rc::Rc;
use webcl_front::Sources;
use webcl_ir::{ArgumentKind, ImageField, Input, Meter, Object, Storage};
use webcl_passes::{MAX_GROUPS, Passed, Prepared, View};

/// Device memory, in a form that only the backend that allocated it knows. The last clone frees it.
pub type Allocation = Rc<dyn Any>;

/// Some bytes of an allocation, which a kernel cannot leave.
#[derive(Clone, Debug)]
pub struct DeviceRange {
    pub allocation: Allocation,
    pub origin: u32,
    pub size: u32,
}

impl DeviceRange {
    pub fn shares_allocation(&self, other: &DeviceRange) -> bool {
        Rc::ptr_eq(&self.allocation, &other.allocation)
    }
}

/// Ranges are equal if they are the very same bytes.
impl PartialEq for DeviceRange {
    fn eq(&self, other: &DeviceRange) -> bool {
        self.shares_allocation(other) && self.origin == other.origin && self.size == other.size
    }
}

/// What a kernel can ask about an image. The format is in OpenCL's numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageFields {
    pub size: [u32; 3],
    pub channel_order: u32,
    pub channel_type: u32,
}

/// A kernel argument that suits its parameter. `M` stands for the bytes of a buffer or an image.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument<M> {
    Unset,
    /// A sampler's flags count as a value too.
    Value(SmallVec<[u8; 16]>),
    Buffer(M),
    Null,
    Image(M, ImageFields),
    Local(u32),
}

impl<M> Argument<M> {
    /// Gives four bytes of a value, which is padded with zeros.
    pub fn word(&self, word: u32) -> Option<u32> {
        let Argument::Value(bytes) = self else { return None };
        let rest = bytes.get(4 * word as usize..).unwrap_or_default();
        let padded = || rest.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
        Some(rest.first_chunk().map_or_else(padded, |&whole| u32::from_le_bytes(whole)))
    }

    pub fn memory(&self) -> Option<&M> {
        match self {
            Argument::Buffer(memory) | Argument::Image(memory, _) => Some(memory),
            _ => None,
        }
    }
}

/// A valid ND-range. Unused dimensions have one group of one work-item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub dimensions: u32,
    pub global: [u32; 3],
    pub local: [u32; 3],
    pub groups: [u32; 3],
    pub offset: [u32; 3],
    /// The host has left the local size open, and the kernel cannot tell which it has.
    pub can_regroup: bool,
}

/// A box of work-groups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    pub first: [u32; 3],
    pub groups: [u32; 3],
}

impl Slice {
    pub fn group_count(&self) -> u64 {
        self.groups.iter().map(|&groups| u64::from(groups)).product()
    }
}

impl Grid {
    /// Gives the same work-items in groups whose size depends on nothing but the number of dimensions, so that one
    /// variant serves every global size. The last groups may be smaller.
    pub fn regrouped(&self) -> Grid {
        if !self.can_regroup {
            return *self;
        }
        let local = [[256, 1, 1], [32, 8, 1], [8, 8, 4]][self.dimensions as usize - 1];
        let groups = [0, 1, 2].map(|axis| self.global[axis].div_ceil(local[axis]));
        Grid { local, groups, can_regroup: false, ..*self }
    }

    /// Tells whether the last groups are smaller than the others.
    pub fn is_uneven(&self) -> bool {
        self.global.iter().zip(self.local).any(|(size, local)| !size.is_multiple_of(local))
    }

    pub fn items_per_group(&self) -> u32 {
        self.local.iter().product()
    }

    pub fn group_count(&self) -> u64 {
        Slice { first: [0; 3], groups: self.groups }.group_count()
    }

    pub fn item_count(&self) -> f64 {
        self.group_count() as f64 * f64::from(self.items_per_group())
    }

    /// Gives the largest box of at most `width` groups that one dispatch can run, and whose groups follow on
    /// from the first `done`, counted along x first.
    pub fn slice(&self, done: u64, width: u64) -> Slice {
        let mut slice = Slice { first: [0; 3], groups: [1; 3] };
        let mut rest = done;
        let mut room = width.max(1);
        for (axis, all) in self.groups.map(u64::from).into_iter().enumerate() {
            let first = rest % all;
            let groups = room.min(all - first).min(MAX_GROUPS.into());
            slice.first[axis] = first as u32;
            slice.groups[axis] = groups as u32;
            rest /= all;
            room = if groups == all { room / all } else { 1 };
        }
        slice
    }
}

/// A launch as one device sees it. Every argument is set, and its memory is on that device.
#[derive(Clone, Copy)]
pub struct KernelCall<'a> {
    pub signature: &'a webcl_ir::Kernel,
    pub sources: &'a Sources,
    pub args: &'a [Argument<DeviceRange>],
    pub grid: &'a Grid,
}

impl KernelCall<'_> {
    pub fn memory(&self, arg: u32) -> Option<&DeviceRange> {
        self.args[arg as usize].memory()
    }

    /// Gives the size in bytes that an object has in this launch.
    pub fn size_of(&self, object: &Object) -> u32 {
        match object.storage {
            Storage::Buffer { arg, .. } => self.memory(arg).map_or(0, |range| range.size),
            _ => object.size,
        }
    }

    /// Gives the inputs that are the same on every device and in every slice.
    pub fn input(&self, input: Input) -> Option<u32> {
        Some(match input {
            Input::Word { arg, word, .. } => self.args[arg as usize].word(word)?,
            Input::Size { arg } => self.memory(arg)?.size,
            Input::Image { arg, field } => {
                let Argument::Image(_, image) = &self.args[arg as usize] else { return None };
                match field {
                    ImageField::Width => image.size[0],
                    ImageField::Height => image.size[1],
                    ImageField::Depth => image.size[2],
                    ImageField::ChannelOrder => image.channel_order,
                    ImageField::ChannelType => image.channel_type,
                }
            }
            Input::GroupCount(dimension) => self.grid.groups[usize::from(dimension)],
            Input::GlobalOffset(dimension) => self.grid.offset[usize::from(dimension)],
            Input::GlobalSize(dimension) => self.grid.global[usize::from(dimension)],
            Input::WorkDim => self.grid.dimensions,
            _ => return None,
        })
    }

    /// Tells how the arguments reach the kernel, given where the bytes of each buffer and image are.
    pub fn passed(&self, view: &dyn Fn(usize) -> View) -> Vec<Passed> {
        let space = |arg: usize| match self.signature.args[arg].kind {
            ArgumentKind::Pointer { space, .. } => Some(space),
            _ => None,
        };
        let passed = |(arg, argument): (usize, &Argument<DeviceRange>)| match argument {
            Argument::Unset | Argument::Value(_) => Passed::Value,
            Argument::Null => Passed::Null,
            Argument::Local(bytes) => Passed::Local { bytes: *bytes },
            Argument::Image(_, image) => {
                Passed::Image { view: view(arg), format: Some((image.channel_order, image.channel_type)) }
            }
            Argument::Buffer(range) => (0..arg)
                .find(|&earlier| self.args[earlier].memory() == Some(range) && space(earlier) == space(arg))
                .map_or_else(|| Passed::Buffer(view(arg)), |earlier| Passed::Same { arg: earlier as u32 }),
        };
        self.args.iter().enumerate().map(passed).collect()
    }
}

/// The values of [`webcl_ir::Meter`] that say how much work a dispatch may do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meters {
    pub chunk: u32,
    pub item_chunks: u32,
    pub dispatch_chunks: u32,
    pub contention: u32,
}

/// The watchdog's code in a dispatch that can be suspended is given this.
pub struct Metering {
    pub status: DeviceRange,
    /// This index counts words of the status buffer.
    pub status_at: u32,
    pub serial: u32,
    pub meters: Meters,
    /// The dispatch continues the groups that the last one suspended.
    pub resumes: bool,
}

/// Each of the runtime's own buffers is present if the code uses it, and is a whole allocation.
pub struct Dispatch<'a> {
    pub call: KernelCall<'a>,
    pub slice: Slice,
    pub prepared: &'a Prepared,
    pub metering: Option<&'a Metering>,
    pub suspended: Option<&'a DeviceRange>,
    pub findings: Option<&'a DeviceRange>,
    pub printf: Option<&'a DeviceRange>,
    pub spill: Option<&'a DeviceRange>,
}

impl Dispatch<'_> {
    /// Gives zero for the inputs that only the backend knows.
    pub fn input(&self, input: Input) -> u32 {
        match (input, self.metering) {
            (Input::FirstGroup(dimension), _) => self.slice.first[usize::from(dimension)],
            (Input::DispatchWidth, _) => self.slice.groups[0],
            (Input::PrintSize, _) => self.printf.map_or(0, |buffer| buffer.size),
            (Input::Meter(meter), Some(Metering { status_at, serial, meters, .. })) => match meter {
                Meter::Chunk => meters.chunk,
                Meter::ItemChunks => meters.item_chunks,
                Meter::DispatchChunks => meters.dispatch_chunks,
                Meter::Contention => meters.contention,
                Meter::StatusAt => *status_at,
                Meter::Serial => *serial,
            },
            _ => self.call.input(input).unwrap_or(0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Grid;

    #[test]
    fn slices_cover_each_group_once_and_in_order() {
        let grid = Grid {
            dimensions: 3,
            global: [5, 3, 4],
            local: [1; 3],
            groups: [5, 3, 4],
            offset: [0; 3],
            can_regroup: false,
        };
        for widths in [[1, 1], [4, 4], [7, 2], [15, 31], [3, 100]] {
            let mut seen = Vec::new();
            for width in widths.into_iter().cycle() {
                if seen.len() >= 60 {
                    break;
                }
                let slice = grid.slice(seen.len() as u64, width);
                assert!(slice.group_count() <= width);
                let [xs, ys, zs] = [0, 1, 2].map(|d| slice.first[d]..slice.first[d] + slice.groups[d]);
                for z in zs {
                    seen.extend(ys.clone().flat_map(|y| xs.clone().map(move |x| x + 5 * y + 15 * z)));
                }
            }
            assert_eq!(seen, Vec::from_iter(0..60));
        }
    }
}
