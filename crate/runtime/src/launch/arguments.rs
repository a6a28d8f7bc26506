//! A kernel with the arguments of one launch.

use super::variants::{KernelId, PreparedVariant};
use crate::backend::dispatch::{Argument, DeviceRange, Grid, KernelCall};
use crate::backend::interface::Backend;
use crate::memory::storage::MemoryRange;
use crate::report::error::Result;
use crate::report::sequence::next_sequence;
use smallvec::SmallVec;
use std::cell::{RefCell, RefMut};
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
    resolved: RefCell<Option<Resolved>>,
}

/// What the last launch found out about the arguments on its device. It holds until more than a value changes.
#[derive(Clone)]
struct Resolved {
    backend: Rc<dyn Backend>,
    arguments: DeviceArguments,
    variant: Option<Rc<PreparedVariant>>,
}

impl Arguments {
    pub fn unset(count: usize) -> Arguments {
        let version = next_sequence();
        let values = vec![Argument::Unset; count];
        Arguments { values, version, binding_version: version, resolved: RefCell::default() }
    }

    /// Many hosts set every argument before each launch, and one that stays the same changes nothing.
    pub fn set(&mut self, index: usize, argument: Argument<MemoryRange>) {
        if self.values[index] == argument {
            return;
        }
        self.version = next_sequence();
        match (&argument, self.resolved.get_mut()) {
            (Argument::Value(_), None) => {}
            (Argument::Value(bytes), Some(resolved)) => {
                Rc::make_mut(&mut resolved.arguments)[index] = Argument::Value(SmallVec::from_slice(bytes));
            }
            (_, resolved) => {
                self.binding_version = self.version;
                *resolved = None;
            }
        }
        self.values[index] = argument;
    }

    /// Adds an argument that the signature lacks.
    pub fn push(&mut self, argument: Argument<MemoryRange>) {
        self.resolved.take();
        self.values.push(argument);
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
pub type DeviceArguments = Rc<Vec<Argument<DeviceRange>>>;

/// The arguments are shared with the host's kernel, which copies them before it changes one.
#[derive(Clone)]
pub struct BoundKernel {
    pub executable: Executable,
    pub index: usize,
    pub arguments: Rc<Arguments>,
}

impl BoundKernel {
    pub fn id(&self) -> KernelId {
        (self.executable.id(), self.index)
    }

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
        let mut resolved = self.arguments.resolved.borrow_mut();
        if let Some(resolved) = resolved.as_ref().filter(|resolved| resolved.backend.is(&**backend)) {
            return Ok(resolved.arguments.clone());
        }
        let mut arguments = Vec::with_capacity(self.arguments.values.len());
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
        let arguments = Rc::new(arguments);
        *resolved = Some(Resolved { backend: backend.clone(), arguments: arguments.clone(), variant: None });
        Ok(arguments)
    }

    /// Gives the variant that the last launch chose for these arguments, or where to keep one. It is that of the device
    /// which [`BoundKernel::arguments_on`] was last given, and panics if there is none.
    pub fn last_variant(&self) -> RefMut<'_, Option<Rc<PreparedVariant>>> {
        RefMut::map(self.arguments.resolved.borrow_mut(), |resolved| {
            &mut resolved.as_mut().expect("the arguments are on a device").variant
        })
    }

    pub fn call<'a>(&'a self, args: &'a DeviceArguments, grid: &'a Grid) -> KernelCall<'a> {
        KernelCall { signature: self.signature(), sources: self.executable.sources(), args, grid }
    }
}
