//! Programs, and their queries. `build` compiles and links them.

use super::binary::{Binary, BinaryKind};
use super::context::{Context, device_list};
use crate::boundary::error::{Error, Result, fail};
use crate::boundary::handle::{Handle, Kind, Listener, Ref};
use crate::boundary::host::HostPointer;
use crate::boundary::info::Info;
use crate::boundary::pointer::{In, Out};
use crate::driver::call::{create, status};
use opencl_sys::*;
use rustc_hash::FxHashSet;
use std::cell::{Cell, RefCell};
use std::ffi::c_char;
use std::rc::Rc;
use webcl_runtime::Device;

/// The code, file, line and column of one of the sanitizer's findings.
type Site = (&'static str, String, u32, u32);

pub struct Program {
    pub own: RefCell<webcl_runtime::Program>,
    pub context: Ref<Context>,
    /// These are some of the context's devices.
    pub devices: Vec<Ref<Device>>,
    /// A program that was linked, or made from binaries, has no source.
    pub source: Option<Vec<u8>>,
    /// There is an entry for each of `devices`.
    pub binaries: RefCell<Vec<Option<Rc<Binary>>>>,
    /// Only a program that was given options without `-cl-kernel-arg-info` withholds this, as on PoCL.
    pub has_argument_info: Cell<bool>,
    pub is_sanitized: Cell<bool>,
    /// The sanitizer reports each site once.
    pub reported: Rc<RefCell<FxHashSet<Site>>>,
}

impl Kind for Program {
    const NAME: &str = "program";
    const INVALID: cl_int = CL_INVALID_PROGRAM;

    fn listener(&self) -> Option<Listener> {
        self.context.listener()
    }
}

impl Program {
    pub fn new(context: Ref<Context>, devices: Vec<Ref<Device>>, source: Option<Vec<u8>>) -> Program {
        Program {
            own: webcl_runtime::Program::without_source(&context.own).into(),
            context,
            binaries: vec![None; devices.len()].into(),
            devices,
            source,
            has_argument_info: Cell::new(true),
            is_sanitized: Cell::new(false),
            reported: Rc::default(),
        }
    }

    pub fn position(&self, device: &Ref<Device>) -> Result<usize> {
        let position = self.devices.iter().position(|own| Rc::ptr_eq(own, device));
        let Some(position) = position else {
            fail!(CL_INVALID_DEVICE, "that is not one of the program's devices")
        };
        Ok(position)
    }

    pub fn binary(&self, device: &Ref<Device>) -> Result<Option<Rc<Binary>>> {
        Ok(self.binaries.borrow()[self.position(device)?].clone())
    }

    /// A device with no binary has no bytes.
    fn encoded_binaries(&self) -> Vec<Vec<u8>> {
        self.binaries
            .borrow()
            .iter()
            .map(|binary| binary.as_deref().map(Binary::encode).unwrap_or_default())
            .collect()
    }
}

pub extern "system" fn create_program_with_source(
    context: Handle<Context>,
    count: u32,
    strings: In<In<c_char>>,
    lengths: In<usize>,
    code: Out<cl_int>,
) -> Handle<Program> {
    create(code, |call| {
        let context = call.get(context)?;
        let strings = strings.list(count, "strings")?;
        if strings.is_empty() || strings.iter().any(|string| string.is_null()) {
            fail!(CL_INVALID_VALUE, "a program needs at least one string, and none can be null");
        }
        let mut source = Vec::new();
        for (index, string) in strings.into_iter().enumerate() {
            let mut part = match lengths.at(index) {
                None | Some(0) => string.to_bytes().unwrap_or_default(),
                Some(length) => string.cast().to_vec(length),
            };
            // Hosts often count the terminator in the length.
            part.truncate(part.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
            source.append(&mut part);
        }
        let devices = context.devices.clone();
        Ok(Program::new(context, devices, Some(source)))
    })
}

pub extern "system" fn create_program_with_binary(
    context: Handle<Context>,
    count: u32,
    devices: In<Handle<Device>>,
    lengths: In<usize>,
    binaries: In<HostPointer>,
    statuses: Out<cl_int>,
    code: Out<cl_int>,
) -> Handle<Program> {
    create(code, |call| {
        let context = call.get(context)?;
        let devices = call.get_all(devices.list(count, "devices")?)?;
        if devices.is_empty() {
            fail!(CL_INVALID_VALUE, "the list of devices is empty");
        }
        devices.iter().try_for_each(|device| context.own.position(device).map(drop))?;
        let given = lengths.list(count, "lengths")?.into_iter().zip(binaries.list(count, "binaries")?);
        let loaded: Vec<_> = given.map(|(length, start)| load(start, length)).collect();
        let codes =
            loaded.iter().map(|binary| binary.as_ref().map_or_else(|error| error.code, |_| CL_SUCCESS));
        statuses.set_all(&codes.collect::<Vec<_>>());
        let program = Program::new(context, devices, None);
        program.binaries.replace(loaded.into_iter().map(|binary| binary.map(Some)).collect::<Result<_>>()?);
        Ok(program)
    })
}

fn load(start: HostPointer, length: usize) -> Result<Rc<Binary>> {
    if start.is_null() || length == 0 {
        fail!(CL_INVALID_VALUE, "a binary is null or empty");
    }
    let decoded = Binary::decode(&start.bytes(length));
    decoded.map(Rc::new).map_err(|message| Error { code: CL_INVALID_BINARY, message })
}

pub extern "system" fn get_program_info(
    program: Handle<Program>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let program = call.get(program)?;
        let kernels = || program.own.borrow().kernels();
        let info = match query {
            CL_PROGRAM_REFERENCE_COUNT => Info::of(program.reference_count()),
            CL_PROGRAM_CONTEXT => Info::of(program.context.handle()),
            CL_PROGRAM_NUM_DEVICES => Info::of(program.devices.len() as u32),
            CL_PROGRAM_DEVICES => device_list(&program.devices),
            CL_PROGRAM_SOURCE => Info::text(program.source.as_deref().unwrap_or_default()),
            CL_PROGRAM_IL => Info::empty(),
            CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
                Info::flag(false)
            }
            CL_PROGRAM_NUM_KERNELS => Info::size(kernels()?.len()),
            CL_PROGRAM_KERNEL_NAMES => {
                Info::text(kernels()?.iter().map(|kernel| kernel.name()).collect::<Vec<_>>().join(";"))
            }
            CL_PROGRAM_BINARY_SIZES => {
                Info::list(&program.encoded_binaries().iter().map(Vec::len).collect::<Vec<_>>())
            }
            // The value is a list of places, which the caller has allocated, and stays as it is.
            CL_PROGRAM_BINARIES => {
                let count = program.devices.len();
                let mut places = value.as_input::<Out<u8>>().to_vec(count.min(room / size_of::<Out<u8>>()));
                if places.len() == count {
                    places
                        .iter()
                        .zip(program.encoded_binaries())
                        .for_each(|(place, bytes)| place.set_all(&bytes));
                }
                places.resize(count, Out::null());
                Info::list(&places)
            }
            _ => program.own.borrow().query(query)?.into(),
        };
        info.send(room, value, size)
    })
}

pub extern "system" fn get_program_build_info(
    program: Handle<Program>,
    device: Handle<Device>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let program = call.get(program)?;
        let device = call.get(device)?;
        let binary = program.binary(&device)?;
        let info = match query {
            CL_PROGRAM_BINARY_TYPE => Info::of(match binary.map(|binary| binary.kind) {
                None => CL_PROGRAM_BINARY_TYPE_NONE,
                Some(BinaryKind::Object) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                Some(BinaryKind::Library) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
                Some(BinaryKind::Executable) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            }),
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => {
                let own = program.own.borrow();
                let executable = own.last_build(&device)?.and_then(|build| build.outcome.as_ref().ok());
                Info::size(executable.map_or(0, |executable| executable.global_variable_bytes() as usize))
            }
            _ => program.own.borrow().query_build(&device, query)?.into(),
        };
        info.send(room, value, size)
    })
}
