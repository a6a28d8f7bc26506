//! The kernels and sizes that a caller asks for, and whether they suit a program.

use std::fmt;
use webcl_ir::{ArgumentKind, Kernel, Space};
use webcl_passes::{Passed, Variant};
use webcl_wgsl::MAX_LOCAL_ITEMS;

/// A kernel without `reqd_work_group_size` is translated for this size, if the caller names none.
pub const DEFAULT_LOCAL_SIZE: [u32; 3] = [64, 1, 1];

/// Which kernels to translate, and for what launch.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The default is every kernel.
    pub kernel: Option<String>,
    /// A local size has one to three numbers.
    pub local_size: Option<Vec<u64>>,
    /// This has the bytes for `__local` arguments, by name. One left out gets an element for each work-item.
    pub local_args: Vec<(String, u32)>,
    /// This has OpenCL's channel order and channel type for images, by name. One left out may have any format.
    pub image_formats: Vec<(String, (u32, u32))>,
    /// The default is what WebGPU promises.
    pub max_storage_buffers: Option<u32>,
    /// The local size need not divide the global size, and a launch may have an offset or several dispatches.
    pub uneven: bool,
    /// A report also says what becomes of each guard, and where each line of WGSL comes from.
    pub report: bool,
}

/// Each variant names what is wrong, and holds a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SelectionError {
    KernelName(String),
    WorkGroupSize(String),
    WorkItemSize(String),
    ArgSize(String),
    ArgName(String),
}

impl fmt::Display for SelectionError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use SelectionError::*;
        let (KernelName(message)
        | WorkGroupSize(message)
        | WorkItemSize(message)
        | ArgSize(message)
        | ArgName(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for SelectionError {}

/// Gives the local size with three dimensions, if the kernel can have it.
pub fn check_local_size(kernel: &Kernel, given: &[u64]) -> Result<[u32; 3], SelectionError> {
    use SelectionError::{WorkGroupSize, WorkItemSize};
    if !(1..=3).contains(&given.len()) || given.contains(&0) {
        return Err(WorkGroupSize(format!("a local size is one to three positive numbers, not {given:?}")));
    }
    if let Some(size) = given.iter().find(|&&size| size > MAX_LOCAL_ITEMS.into()) {
        return Err(WorkItemSize(format!("a local size can be at most {MAX_LOCAL_ITEMS}, not {size}")));
    }
    let local = [0, 1, 2].map(|axis| given.get(axis).map_or(1, |&size| size as u32));
    let items: u32 = local.iter().product();
    if items > MAX_LOCAL_ITEMS {
        return Err(WorkGroupSize(format!(
            "a work-group has at most {MAX_LOCAL_ITEMS} work-items, not {items}"
        )));
    }
    match kernel.required_local_size {
        Some(required) if required != local => Err(WorkGroupSize(format!(
            "`{}` requires the local size {required:?}, not {local:?}",
            kernel.name
        ))),
        _ => Ok(local),
    }
}

impl Selection {
    /// Gives the variant to translate for each of these kernels.
    pub(crate) fn variants(&self, kernels: &[Kernel]) -> Result<Vec<Variant>, SelectionError> {
        let has = |name: &str, suits: fn(&ArgumentKind) -> bool| {
            kernels.iter().flat_map(|kernel| &kernel.args).any(|arg| arg.name == name && suits(&arg.kind))
        };
        for (name, bytes) in &self.local_args {
            if !has(name, |kind| matches!(kind, ArgumentKind::Pointer { space: Space::Local, .. })) {
                return Err(SelectionError::ArgName(format!("there is no __local argument called `{name}`")));
            }
            if *bytes == 0 {
                let message = format!("the __local argument `{name}` needs at least one byte");
                return Err(SelectionError::ArgSize(message));
            }
        }
        for (name, _) in &self.image_formats {
            if !has(name, |kind| matches!(kind, ArgumentKind::Image { .. })) {
                return Err(SelectionError::ArgName(format!("there is no image argument called `{name}`")));
            }
        }

        let mut variants = Vec::new();
        for kernel in kernels {
            let local_size = match (&self.local_size, kernel.required_local_size) {
                // Among several kernels, one that requires its own size keeps it.
                (Some(_), Some(required)) if kernels.len() > 1 => required,
                (Some(given), _) => check_local_size(kernel, given)?,
                (None, required) => required.unwrap_or(DEFAULT_LOCAL_SIZE),
            };
            let mut variant =
                Variant { sliced: self.uneven, uneven: self.uneven, ..Variant::plain(kernel, local_size) };
            for (arg, passed) in kernel.args.iter().zip(&mut variant.args) {
                match passed {
                    Passed::Local { bytes } => {
                        *bytes = last_named(&self.local_args, &arg.name).unwrap_or(*bytes)
                    }
                    Passed::Image { format, .. } => *format = last_named(&self.image_formats, &arg.name),
                    _ => {}
                }
            }
            variants.push(variant);
        }
        Ok(variants)
    }
}

fn last_named<T: Copy>(list: &[(String, T)], name: &str) -> Option<T> {
    list.iter().rfind(|(own, _)| own == name).map(|&(_, value)| value)
}
