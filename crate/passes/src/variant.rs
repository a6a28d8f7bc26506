//! Describes what a kernel is compiled for, beyond its source.

use webcl_ir::{ArgumentKind, Kernel, Space};

/// Holds the facts about a launch that are compiled in. Buffer sizes are not among them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub local_size: [u32; 3],
    /// There is one entry for each of the kernel's arguments, and perhaps a last one for the program's
    /// [variables](crate::variables).
    pub args: Vec<Passed>,
    /// The launch has a global offset, or more than [`MAX_GROUPS`] groups in some dimension.
    pub sliced: bool,
    /// The local size does not divide the global size. Such a variant is also `sliced`.
    pub uneven: bool,
}
webcl_ir::codec!(struct Variant { local_size, args, sliced, uneven });

/// A dispatch has at most this many groups in each dimension, on every device. The runtime splits larger
/// launches, and `ranges` relies on that.
pub const MAX_GROUPS: u32 = 65_535;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passed {
    /// The argument is a scalar, vector, struct or sampler that is read at run time.
    Value,
    /// The argument is an `int`, `uint` or sampler whose value is compiled in.
    Known(u32),
    /// The argument is a null pointer.
    Null,
    Buffer(View),
    /// `format` is OpenCL's channel order and channel type; without it they are read at run time.
    Image {
        view: View,
        format: Option<(u32, u32)>,
    },
    Local {
        bytes: u32,
    },
    /// The argument is the same buffer as this earlier one, so pointers into the two can compare equal.
    Same {
        arg: u32,
    },
}

/// Says where a buffer's bytes are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// Arguments with the same number share one binding, and may overlap.
    pub memory: u32,
    /// The bytes may start past the start of the binding, at a multiple of 16.
    pub offset: bool,
    /// The binding may end after any word, since the buffer is the host's own. Others end at a multiple of 16.
    pub is_unpadded: bool,
}

impl View {
    /// Returns the view of a buffer that starts its binding.
    pub fn of(memory: u32) -> View {
        View { memory, offset: false, is_unpadded: false }
    }
}

impl Variant {
    /// Returns the number of work-items in a group.
    pub fn items(&self) -> u32 {
        self.local_size.iter().fold(1, |product, &size| product.saturating_mul(size))
    }

    /// Returns the variant for one dispatch on separate buffers, with one element of each `__local`
    /// argument for each work-item.
    pub fn plain(kernel: &Kernel, local_size: [u32; 3]) -> Variant {
        let items = local_size.iter().fold(1u32, |product, &size| product.saturating_mul(size));
        let args = kernel.args.iter().zip(0..).map(|(arg, memory)| {
            let view = View::of(memory);
            match arg.kind {
                ArgumentKind::Pointer { space: Space::Local, element_size, .. } => {
                    Passed::Local { bytes: element_size.max(1).saturating_mul(items) }
                }
                ArgumentKind::Pointer { .. } => Passed::Buffer(view),
                ArgumentKind::Image { .. } => Passed::Image { view, format: None },
                _ => Passed::Value,
            }
        });
        Variant { local_size, args: args.collect(), sliced: false, uneven: false }
    }
}

/// Says which safety passes run. Only tests and the benchmark turn one off, to show what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Safety {
    pub guards: bool,
    pub zero_init: bool,
    /// Guards that are proved needless are removed.
    pub remove_guards: bool,
    pub watchdog: bool,
}

impl Default for Safety {
    fn default() -> Safety {
        Safety::FULL
    }
}

impl Safety {
    pub const FULL: Safety = Safety { guards: true, zero_init: true, remove_guards: true, watchdog: true };
    pub const NONE: Safety = Safety { guards: false, zero_init: false, watchdog: false, ..Safety::FULL };
}

webcl_ir::codec!(plain Passed, Safety);
