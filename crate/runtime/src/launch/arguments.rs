//! A kernel with the arguments of one launch.

use crate::backend::dispatch::{Argument, DeviceRange, Grid, KernelCall};
use crate::backend::interface::Backend;
use crate::memory::storage::MemoryRange;
use crate::report::error::Result;
use crate::report::sequence::next_sequence;
use smallvec::SmallVec;
use std::rc::Rc;
use webcl_compiler::Executable;
use webcl_ir::{ArgumentKind, ImageAccess, Space};

#[derive(Clone)]
pub struct Arguments {
    pub values: Vec<Argument<MemoryRange>>,
    /// Two launches on a device that have the same version have the same kernel and arguments.
    pub version: u64,
    /// This is like `version`, but stays the same when only a value changes.
    pub binding_version: u64,
}

impl Arguments {
    pub fn unset(count: usize) -> Arguments {
        let version = next_sequence();
        Arguments { values: vec![Argument::Unset; count], version, binding_version: version }
    }

    pub fn set(&mut self, index: usize, argument: Argument<MemoryRange>) {
        self.version = next_sequence();
        if !matches!(argument, Argument::Value(_)) {
            self.binding_version = self.version;
        }
        self.values[index] = argument;
    }

    pub fn total_bytes(&self) -> u64 {
        self.memories().map(|(_, memory)| u64::from(memory.size)).sum()
    }

    /// Gives each buffer and image, with its argument's index.
    pub fn memories(&self) -> impl Iterator<Item = (usize, &MemoryRange)> {
        self.values.iter().enumerate().filter_map(|(index, argument)| Some((index, argument.memory()?)))
    }

    /// Adds up the sizes of the `__local` arguments.
    pub fn local_bytes(&self) -> u64 {
        self.values
            .iter()
            .map(|value| if let Argument::Local(bytes) = value { u64::from(*bytes) } else { 0 })
            .sum()
    }
}

/// The arguments, with each memory object's replica on one device.
pub type DeviceArguments = SmallVec<[Argument<DeviceRange>; 4]>;

/// The arguments are shared with the host's kernel, which copies them before it changes one.
#[derive(Clone)]
pub struct BoundKernel {
    pub executable: Executable,
    pub index: usize,
    pub arguments: Rc<Arguments>,
}

impl BoundKernel {
    pub fn signature(&self) -> &webcl_ir::Kernel {
        &self.executable.module().kernels[self.index]
    }

    /// Tells whether the signature lets the kernel change an argument's memory. The program's variables come after
    /// the arguments that the signature has.
    pub fn may_write(&self, arg: usize) -> bool {
        self.signature().args.get(arg).is_none_or(|parameter| {
            matches!(
                parameter.kind,
                ArgumentKind::Pointer { space: Space::Global, is_const: false, .. }
                    | ArgumentKind::Image { access: ImageAccess::WriteOnly | ImageAccess::ReadWrite, .. }
            )
        })
    }

    pub fn arguments_on(&self, backend: &Rc<dyn Backend>) -> Result<DeviceArguments> {
        let mut arguments = DeviceArguments::with_capacity(self.arguments.values.len());
        for argument in &self.arguments.values {
            arguments.push(match argument {
                Argument::Unset => Argument::Unset,
                Argument::Value(bytes) => Argument::Value(SmallVec::from_slice(bytes)),
                Argument::Buffer(memory) => Argument::Buffer(memory.on(backend)?),
                Argument::Null => Argument::Null,
                Argument::Image(memory, fields) => Argument::Image(memory.on(backend)?, *fields),
                Argument::Local(bytes) => Argument::Local(*bytes),
            });
        }
        Ok(arguments)
    }

    pub fn call<'a>(&'a self, args: &'a DeviceArguments, grid: &'a Grid) -> KernelCall<'a> {
        KernelCall { signature: self.signature(), sources: self.executable.sources(), args, grid }
    }
}
