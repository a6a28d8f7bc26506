//! A kernel and the arguments set for its next launch.

use super::buffer::Buffer;
use super::context::Context;
use super::device::Device;
use super::image::Image;
use super::sampler::Sampler;
use crate::backend::dispatch::Argument;
use crate::launch::arguments::{Arguments, BoundKernel};
use crate::memory::format::type_name;
use crate::memory::storage::MemoryRange;
use crate::report::error::{Result, fail};
use smallvec::SmallVec;
use std::rc::Rc;
use webcl_compiler::{ArgInfo, Executable};
use webcl_ir::{ArgumentKind, Space};
use webcl_passes::variables;

/// What a host can give for a parameter.
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    /// These are the little-endian bytes of a scalar, vector or struct. Three components need no padding.
    Value(&'a [u8]),
    Buffer(&'a Buffer),
    /// This is a null global or constant pointer.
    Null,
    Image(&'a Image),
    Sampler(Sampler),
    /// This is the number of bytes for a `__local` pointer.
    Local(u64),
}

/// A launch uses the arguments as they were at the call. A clone has its own arguments.
#[derive(Clone)]
pub struct Kernel {
    pub(super) bound: BoundKernel,
    /// A kernel that was made straight from an executable has no origin, and runs in any context.
    pub(super) origin: Option<Rc<Origin>>,
}

/// What a kernel keeps of the program that it was made from.
pub(super) struct Origin {
    pub context: Context,
    /// This has the executable and the kernel's index in it, for each of the context's devices that has a build.
    pub code: Vec<Option<(Executable, usize)>>,
    pub _counted: Rc<()>,
}

impl Kernel {
    /// Gives the kernel called `name`, with no arguments set.
    pub fn new(executable: &Executable, name: &str) -> Result<Kernel> {
        Ok(Kernel::at(executable, executable.kernel_index(name)?))
    }

    /// Gives every kernel, in the order of the source, with no arguments set.
    pub fn all(executable: &Executable) -> impl Iterator<Item = Kernel> {
        (0..executable.module().kernels.len()).map(|index| Kernel::at(executable, index))
    }

    fn at(executable: &Executable, index: usize) -> Kernel {
        let arguments = Rc::new(Arguments::unset(executable.module().kernels[index].args.len()));
        Kernel { bound: BoundKernel { executable: executable.clone(), index, arguments }, origin: None }
    }

    pub fn executable(&self) -> &Executable {
        &self.bound.executable
    }

    pub fn signature(&self) -> &webcl_ir::Kernel {
        self.bound.signature()
    }

    pub fn name(&self) -> &str {
        &self.signature().name
    }

    pub fn arg_info(&self) -> Vec<ArgInfo> {
        self.signature().args.iter().map(ArgInfo::from).collect()
    }

    pub(super) fn has_parameters_of(&self, other: &webcl_ir::Kernel) -> bool {
        self.arg_info().into_iter().eq(other.args.iter().map(ArgInfo::from))
    }

    pub fn parameter(&self, index: usize) -> Result<&webcl_ir::Argument> {
        let Some(parameter) = self.signature().args.get(index) else {
            let count = self.signature().args.len();
            fail!(
                InvalidArgIndex,
                "`{}` has no argument {index}: it takes {count}, counted from 0",
                self.name()
            );
        };
        Ok(parameter)
    }

    /// Checks `arg` against the signature. After an error the old argument stays.
    pub fn set_arg(&mut self, index: usize, arg: Arg) -> Result<()> {
        let argument = bind(self.parameter(index)?, arg).map_err(|mut error| {
            error.message = format!("{} {}", self.describe_arg(index), error.message);
            error
        })?;
        if let (Some(origin), Some(memory)) = (&self.origin, argument.memory()) {
            origin.context.check_owns(memory.storage.context, "memory object")?;
        }
        Rc::make_mut(&mut self.bound.arguments).set(index, argument);
        Ok(())
    }

    /// Lets go of an argument, and of its memory.
    pub fn unset_arg(&mut self, index: usize) {
        Rc::make_mut(&mut self.bound.arguments).set(index, Argument::Unset);
    }

    /// Gives the kernel with its present arguments, if a device of this context can launch it.
    pub(super) fn bound_for(&self, context: &Context, device: &Device) -> Result<BoundKernel> {
        let mut bound = self.bound.clone();
        if let Some(origin) = &self.origin {
            context.check_owns(origin.context.id, "kernel")?;
            let Some(code) = &origin.code[context.position(device)?] else {
                fail!(InvalidProgramExecutable, "the program was not built for the queue's device");
            };
            (bound.executable, bound.index) = code.clone();
        }
        for (index, argument) in bound.arguments.values.iter().enumerate() {
            if let Argument::Unset = argument {
                fail!(InvalidKernelArgs, "{} is not set", self.describe_arg(index));
            }
            argument
                .memory()
                .map_or(Ok(()), |memory| context.check_owns(memory.storage.context, "memory object"))?;
        }
        let local_bytes = bound.arguments.local_bytes();
        let most = device.info().max_local_bytes;
        if local_bytes > most.into() {
            fail!(OutOfResources, "the __local arguments need {local_bytes} bytes; the device has {most}");
        }
        if let Some(variables) = program_variables(&bound.executable, context, device)? {
            Rc::make_mut(&mut bound.arguments).push(Argument::Buffer(variables));
        }
        Ok(bound)
    }

    fn describe_arg(&self, index: usize) -> String {
        format!("argument {index} (`{}`) of `{}`", self.signature().args[index].name, self.name())
    }
}

/// Gives the memory of a program's global variables, if it has any. Each device has its own, from its first launch on.
fn program_variables(
    executable: &Executable,
    context: &Context,
    device: &Device,
) -> Result<Option<MemoryRange>> {
    let Some(stores) = executable.variable_stores() else { return Ok(None) };
    let key = (context.id, context.position(device)?);
    if let Some((_, store)) = stores.borrow().iter().find(|(own, _)| *own == key) {
        return Ok(store.downcast_ref().cloned());
    }
    let range = context.create_buffer_from(&variables::initial_bytes(executable.module()))?.range;
    stores.borrow_mut().push((key, Box::new(range.clone())));
    Ok(Some(range))
}

/// An error's message goes on from the name of the argument.
fn bind(parameter: &webcl_ir::Argument, arg: Arg) -> Result<Argument<MemoryRange>> {
    let ty = &parameter.type_name;
    let value = |bytes: &[u8], size: u32, unpadded: u32| {
        if bytes.len() != size as usize && bytes.len() != unpadded as usize {
            fail!(InvalidArgSize, "has type {ty} and takes {size} bytes, not {}", bytes.len());
        }
        Ok(Argument::Value(SmallVec::from_slice(bytes)))
    };
    match (&parameter.kind, arg) {
        (ArgumentKind::Value(number), Arg::Value(bytes)) => {
            value(bytes, number.size(), number.ty.bytes() * number.components)
        }
        (&ArgumentKind::Record { size, .. }, Arg::Value(bytes)) => value(bytes, size, size),
        (ArgumentKind::Value(_) | ArgumentKind::Record { .. }, _) => {
            fail!(InvalidArgValue, "takes a value of type {ty}")
        }
        (ArgumentKind::Pointer { space: Space::Local, .. }, arg) => match arg {
            Arg::Local(0) => fail!(InvalidArgSize, "needs at least one byte of local memory"),
            Arg::Local(bytes) => Ok(Argument::Local(bytes.try_into().unwrap_or(u32::MAX))),
            _ => fail!(InvalidArgValue, "is a __local pointer and takes a size in bytes"),
        },
        (ArgumentKind::Pointer { .. }, Arg::Buffer(buffer)) => Ok(Argument::Buffer(buffer.range.clone())),
        (ArgumentKind::Pointer { .. }, Arg::Null) => Ok(Argument::Null),
        (ArgumentKind::Pointer { .. }, _) => fail!(InvalidArgValue, "is a pointer and takes a buffer"),
        (&ArgumentKind::Image { kind, .. }, Arg::Image(image)) if image.descriptor().kind == kind => {
            Ok(Argument::Image(image.pixels().range.clone(), image.descriptor().fields()))
        }
        (&ArgumentKind::Image { kind, .. }, _) => fail!(InvalidArgValue, "takes an {}", type_name(kind)),
        (ArgumentKind::Sampler, Arg::Sampler(sampler)) => value(&sampler.flags().to_le_bytes(), 4, 4),
        (ArgumentKind::Sampler, _) => fail!(InvalidArgValue, "takes a sampler"),
    }
}
