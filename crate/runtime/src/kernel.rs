//! A kernel and the arguments set for its next launch.

use crate::error::fail;
use crate::image::type_name;
use crate::launch::ticket;
use crate::{ArgInfo, Buffer, Image, Program, Result, Sampler};
use smallvec::SmallVec;
use std::collections::BTreeSet;
use webcl_ir::order::gather;
use webcl_ir::{Argument, ArgumentKind, ImageAccess, Space};
use webcl_passes::{Passed, View, usage};

/// What a host can give for a parameter.
#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    /// The little-endian bytes of a scalar, vector or struct. Three lanes may come without their padding.
    Value(&'a [u8]),
    Buffer(&'a Buffer),
    /// A null global or constant pointer.
    Null,
    Image(&'a Image),
    Sampler(Sampler),
    /// The number of bytes for a `__local` pointer.
    Local(u64),
}

/// An argument that suits its parameter.
#[derive(Clone, Debug)]
pub(crate) enum Bound {
    Unset,
    /// Also a sampler's flags.
    Value(SmallVec<[u8; 16]>),
    Buffer(Buffer),
    Null,
    Image(Image),
    Local(u32),
}

impl Bound {
    /// Four bytes of a value, which is padded with zeros.
    pub fn word(&self, word: u32) -> Option<u32> {
        let Bound::Value(bytes) = self else { return None };
        Some(bytes.iter().skip(4 * word as usize).take(4).rfold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    pub fn buffer(&self) -> Option<&Buffer> {
        match self {
            Bound::Buffer(buffer) => Some(buffer),
            Bound::Image(image) => Some(image.pixels()),
            _ => None,
        }
    }
}

/// A launch uses the arguments as they were at the call. A clone has its own arguments.
#[derive(Clone)]
pub struct Kernel {
    program: Program,
    pub(crate) index: usize,
    pub(crate) args: Vec<Bound>,
    /// Kernels with the same stamp have the same code and arguments.
    pub(crate) stamp: u64,
    /// Likewise, but for the arguments that are values.
    pub(crate) outline: u64,
}

impl Kernel {
    pub(crate) fn new(program: Program, index: usize) -> Kernel {
        let args = vec![Bound::Unset; program.module().kernels[index].args.len()];
        Kernel { program, index, args, stamp: ticket(), outline: ticket() }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn signature(&self) -> &webcl_ir::Kernel {
        &self.program.module().kernels[self.index]
    }

    pub fn name(&self) -> &str {
        &self.signature().name
    }

    pub fn arg_info(&self) -> Vec<ArgInfo> {
        self.signature().args.iter().map(ArgInfo::from).collect()
    }

    /// The bytes of local memory that a group has with the present arguments, and those of the private
    /// variables that the source declares.
    pub fn memory_use(&self) -> [u64; 2] {
        let module = self.program.module();
        let functions = usage::callees_first(module, self.signature().function).into_iter();
        let objects: BTreeSet<_> = gather(functions.flat_map(|id| usage::objects(&module.functions[id])));
        let [local, private] = [Space::Local, Space::Private].map(|space| {
            let all = objects.iter().map(|&id| &module.objects[id]);
            all.filter(|object| object.space == space).map(|object| u64::from(object.size)).sum::<u64>()
        });
        let given =
            self.args.iter().map(|arg| if let Bound::Local(bytes) = arg { u64::from(*bytes) } else { 0 });
        [local + given.sum::<u64>(), private]
    }

    /// Checks `arg` against the signature. After an error the old argument stays.
    pub fn set_arg(&mut self, index: usize, arg: Arg) -> Result<()> {
        let Some(parameter) = self.signature().args.get(index) else {
            let (name, count) = (self.name(), self.args.len());
            fail!(InvalidArgIndex, "`{name}` has no argument {index}: it takes {count}, counted from 0");
        };
        self.args[index] = bind(parameter, arg).map_err(|mut error| {
            error.message = format!("{} {}", self.describe_arg(index), error.message);
            error
        })?;
        self.stamp = ticket();
        if !matches!(self.args[index], Bound::Value(_)) {
            self.outline = self.stamp;
        }
        Ok(())
    }

    /// The buffers and images that the signature lets a launch change.
    pub(crate) fn outputs(&self) -> impl Iterator<Item = &Buffer> {
        let is_input = |parameter: &Argument| {
            matches!(
                parameter.kind,
                ArgumentKind::Pointer { space: Space::Constant, .. }
                    | ArgumentKind::Pointer { is_const: true, .. }
                    | ArgumentKind::Image { access: ImageAccess::ReadOnly, .. }
            )
        };
        let outputs =
            self.args.iter().zip(&self.signature().args).filter(move |(_, parameter)| !is_input(parameter));
        outputs.filter_map(|(arg, _)| arg.buffer())
    }

    /// How the arguments reach the kernel, given where the bytes of each buffer and image are.
    pub(crate) fn passed(&self, view: impl Fn(usize) -> View) -> Vec<Passed> {
        let space = |arg: usize| match self.signature().args[arg].kind {
            ArgumentKind::Pointer { space, .. } => Some(space),
            _ => None,
        };
        let passed = |(arg, bound): (usize, &Bound)| match bound {
            Bound::Unset | Bound::Value(_) => Passed::Value,
            Bound::Null => Passed::Null,
            Bound::Local(bytes) => Passed::Local { bytes: *bytes },
            Bound::Image(image) => {
                let format = image.descriptor().format;
                Passed::Image { view: view(arg), format: Some((format.order as u32, format.channel as u32)) }
            }
            Bound::Buffer(buffer) => (0..arg)
                .find(|&earlier| self.args[earlier].buffer() == Some(buffer) && space(earlier) == space(arg))
                .map_or_else(|| Passed::Buffer(view(arg)), |earlier| Passed::Same { arg: earlier as u32 }),
        };
        self.args.iter().enumerate().map(passed).collect()
    }

    pub(crate) fn describe_arg(&self, index: usize) -> String {
        format!("argument {index} (`{}`) of `{}`", self.signature().args[index].name, self.name())
    }
}

/// An error's message goes on from the name of the argument.
fn bind(parameter: &Argument, arg: Arg) -> Result<Bound> {
    let ty = &parameter.type_name;
    let value = |bytes: &[u8], size: u32, unpadded: u32| {
        if bytes.len() != size as usize && bytes.len() != unpadded as usize {
            fail!(InvalidArgSize, "has type {ty} and takes {size} bytes, not {}", bytes.len());
        }
        Ok(Bound::Value(SmallVec::from_slice(bytes)))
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
            Arg::Local(bytes) => Ok(Bound::Local(bytes.try_into().unwrap_or(u32::MAX))),
            _ => fail!(InvalidArgValue, "is a __local pointer and takes a size in bytes"),
        },
        (ArgumentKind::Pointer { .. }, Arg::Buffer(buffer)) => Ok(Bound::Buffer(buffer.clone())),
        (ArgumentKind::Pointer { .. }, Arg::Null) => Ok(Bound::Null),
        (ArgumentKind::Pointer { .. }, _) => fail!(InvalidArgValue, "is a pointer and takes a buffer"),
        (&ArgumentKind::Image { kind, .. }, Arg::Image(image)) if image.descriptor().kind == kind => {
            Ok(Bound::Image(image.clone()))
        }
        (&ArgumentKind::Image { kind, .. }, _) => fail!(InvalidArgValue, "takes an {}", type_name(kind)),
        (ArgumentKind::Sampler, Arg::Sampler(sampler)) => value(&sampler.flags().to_le_bytes(), 4, 4),
        (ArgumentKind::Sampler, _) => fail!(InvalidArgValue, "takes a sampler"),
    }
}
