//! Builds, compiles and links programs. Each has ended, and has called its callback, when its call returns.

use super::binary::{Binary, BinaryKind, SourceUnit};
use super::context::Context;
use super::program::Program;
use crate::boundary::caller::Function;
use crate::boundary::error::{Error, Result, fail};
use crate::boundary::handle::{Handle, Ref};
use crate::boundary::pointer::{In, Out, UserData};
use crate::driver::call::{Call, status};
use crate::driver::system::read_file;
use opencl_sys::*;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_char;
use std::rc::Rc;
use webcl_runtime::{Code, Device, Executable, Includes, Options, Unit};

type Notify = Option<Function<(Handle<Program>, UserData)>>;

/// Diagnostics give a program's own source this name.
const FILE_NAME: &str = "program.cl";
const MAX_UNITS: usize = 4096;

/// A unit that may be compiled for the first time. It then gets its headers from `search`, and keeps them.
struct Input<'a> {
    source: &'a [u8],
    options: &'a str,
    headers: RefCell<BTreeMap<String, Vec<u8>>>,
    search: Includes<'a>,
}

impl<'a> Input<'a> {
    fn first(source: &'a [u8], options: &'a str, search: Includes<'a>) -> Input<'a> {
        Input { source, options, headers: RefCell::default(), search }
    }

    /// A unit that has been compiled before reads no file.
    fn again(unit: &'a SourceUnit) -> Input<'a> {
        Input {
            source: &unit.source,
            options: &unit.options,
            headers: unit.headers.clone().into(),
            search: &|_| None,
        }
    }

    fn include(&self, path: &str) -> Option<Vec<u8>> {
        let mut headers = self.headers.borrow_mut();
        if !headers.contains_key(path) {
            headers.insert(path.into(), (self.search)(path)?);
        }
        headers.get(path).cloned()
    }

    fn into_unit(self) -> SourceUnit {
        SourceUnit { source: self.source.into(), options: self.options.into(), headers: self.headers.take() }
    }
}

/// Makes a program's binary for one device, and records the build under `options`.
fn make(
    call: &Call,
    program: &Program,
    device: &Ref<Device>,
    options: &str,
    kind: BinaryKind,
    inputs: Vec<Input>,
) -> Result<()> {
    if inputs.len() > MAX_UNITS {
        fail!(CL_OUT_OF_RESOURCES, "a program has at most {MAX_UNITS} units, not {}", inputs.len());
    }
    let sanitize = call.settings.as_ref().is_some_and(|settings| settings.sanitizes);
    let base = Options { sanitize, device_version: Some(300), ..device.build_options(false) };
    let mut parsed = vec![base; inputs.len()];
    for (parsed, input) in parsed.iter_mut().zip(&inputs) {
        parsed.parse(input.options).map_err(|message| Error { code: CL_INVALID_BUILD_OPTIONS, message })?;
        // Hosts show a log that is not empty to their users, and a build that other drivers accept must not fail.
        parsed.no_lints = !parsed.sanitize || parsed.warnings_are_errors;
    }
    program.is_sanitized.update(|was| was || parsed.iter().any(|options| options.sanitize));
    let outcome = {
        let includes: Vec<_> = inputs.iter().map(|input| |path: &str| input.include(path)).collect();
        let unit = |at: usize| Unit {
            name: FILE_NAME,
            source: inputs[at].source,
            options: &parsed[at],
            includes: &includes[at],
        };
        Executable::link(&(0..inputs.len()).map(unit).collect::<Vec<_>>(), kind == BinaryKind::Executable)
    };
    let units = inputs.into_iter().map(Input::into_unit).collect();
    if outcome.is_ok() || program.source.is_some() {
        program.binaries.borrow_mut()[program.position(device)?] =
            outcome.is_ok().then(|| Rc::new(Binary { kind, units }));
    }
    let build = webcl_runtime::Build::new(options, outcome, kind == BinaryKind::Executable);
    Ok(program.own.borrow_mut().record_build(device, build)?)
}

/// Gives the devices in a call's list, or all of `own` if it has none.
fn chosen(
    call: &Call,
    own: &[Ref<Device>],
    count: u32,
    list: In<Handle<Device>>,
) -> Result<Vec<Ref<Device>>> {
    let given = call.get_all(list.list(count, "devices")?)?;
    if !given.iter().all(|device| own.iter().any(|own| Rc::ptr_eq(own, device))) {
        fail!(CL_INVALID_DEVICE, "a device in the list is not one that the program can be built for");
    }
    Ok(if given.is_empty() { own.to_vec() } else { given })
}

/// Runs `step` for each device, and then the callback, unless the call was refused. An invalid program gives `failure`.
fn for_each_device(
    call: &Call,
    program: &Ref<Program>,
    devices: &[Ref<Device>],
    (notify, data): (Notify, UserData),
    failure: cl_int,
    step: impl Fn(&Ref<Device>) -> Result<()>,
) -> Result<()> {
    let mut outcome = Ok(());
    for device in devices {
        match step(device) {
            Err(error) if error.code == Code::BuildProgramFailure.number() => {
                outcome = Err(Error { code: failure, ..error })
            }
            other => other?,
        }
    }
    if let Some(notify) = notify {
        let handle = program.handle();
        call.deferred.push(move || notify.call(handle, data));
    }
    outcome
}

/// Refuses options that no build would take, with the code of the call that was given them.
fn check_options(options: &str, code: cl_int) -> Result<()> {
    Options::default().parse(options).map_err(|message| Error { code, message })
}

pub extern "system" fn build_program(
    program: Handle<Program>,
    count: u32,
    devices: In<Handle<Device>>,
    options: In<c_char>,
    notify: Notify,
    data: UserData,
) -> cl_int {
    status(|call| {
        let program = call.get(program)?;
        data.check_has(notify)?;
        let devices = chosen(call, &program.devices, count, devices)?;
        let given = options.to_text();
        let options = given.clone().unwrap_or_default();
        program.own.borrow().check_has_no_kernels()?;
        check_options(&options, CL_INVALID_BUILD_OPTIONS)?;
        let withholds =
            program.source.is_some() && given.is_some_and(|text| !text.contains("-cl-kernel-arg-info"));
        program.has_argument_info.set(!withholds);
        for_each_device(call, &program, &devices, (notify, data), CL_BUILD_PROGRAM_FAILURE, |device| {
            let binary = program.binary(device)?;
            let inputs = match (&program.source, &binary) {
                (Some(source), _) => vec![Input::first(source, &options, &read_file)],
                (None, Some(binary)) => binary.units.iter().map(Input::again).collect(),
                (None, None) => fail!(CL_INVALID_OPERATION, "the program has neither source nor a binary"),
            };
            make(call, &program, device, &options, BinaryKind::Executable, inputs)
        })
    })
}

pub extern "system" fn compile_program(
    program: Handle<Program>,
    count: u32,
    devices: In<Handle<Device>>,
    options: In<c_char>,
    header_count: u32,
    headers: In<Handle<Program>>,
    header_names: In<In<c_char>>,
    notify: Notify,
    data: UserData,
) -> cl_int {
    status(|call| {
        let program = call.get(program)?;
        data.check_has(notify)?;
        let devices = chosen(call, &program.devices, count, devices)?;
        let names = header_names.list(header_count, "header names")?;
        let names: Vec<_> = names.into_iter().map(|name| name.to_text().unwrap_or_default()).collect();
        let headers = call.get_all(headers.list(header_count, "headers")?)?;
        let Some(source) =
            program.source.as_ref().filter(|_| headers.iter().all(|header| header.source.is_some()))
        else {
            fail!(CL_INVALID_OPERATION, "the program, or one of its headers, has no source");
        };
        let options = options.to_text().unwrap_or_default();
        program.own.borrow().check_has_no_kernels()?;
        check_options(&options, CL_INVALID_COMPILER_OPTIONS)?;
        let search = |path: &str| match names.iter().position(|name| name.trim_start_matches("./") == path) {
            Some(at) => headers[at].source.clone(),
            None => read_file(path),
        };
        for_each_device(call, &program, &devices, (notify, data), CL_COMPILE_PROGRAM_FAILURE, |device| {
            make(
                call,
                &program,
                device,
                &options,
                BinaryKind::Object,
                vec![Input::first(source, &options, &search)],
            )
        })
    })
}

/// Gives the kind of binary that a link's options ask for. The others only permit optimisations.
fn link_kind(options: &str) -> Result<BinaryKind> {
    let (own, others): (Vec<_>, Vec<_>) = options
        .split_whitespace()
        .partition(|&word| matches!(word, "-create-library" | "-enable-link-options"));
    check_options(&others.join(" "), CL_INVALID_LINKER_OPTIONS)?;
    match own.contains(&"-create-library") {
        true => Ok(BinaryKind::Library),
        false if own.is_empty() => Ok(BinaryKind::Executable),
        false => fail!(CL_INVALID_LINKER_OPTIONS, "`-enable-link-options` needs `-create-library`"),
    }
}

/// Gives the objects and libraries that `programs` have for a device, which is all of them or none.
fn link_inputs(programs: &[Ref<Program>], device: &Ref<Device>) -> Result<Vec<Rc<Binary>>> {
    let binaries = programs.iter().filter_map(|program| program.binary(device).ok()?);
    let linkable: Vec<_> = binaries.filter(|binary| binary.kind != BinaryKind::Executable).collect();
    if !linkable.is_empty() && linkable.len() < programs.len() {
        fail!(CL_INVALID_OPERATION, "only some of the programs have been compiled for a device");
    }
    Ok(linkable)
}

/// A link that fails still gives a program, whose log says why.
pub extern "system" fn link_program(
    context: Handle<Context>,
    count: u32,
    devices: In<Handle<Device>>,
    options: In<c_char>,
    program_count: u32,
    programs: In<Handle<Program>>,
    notify: Notify,
    data: UserData,
    code: Out<cl_int>,
) -> Handle<Program> {
    let mut handle = Handle::default();
    code.set(status(|call| {
        let context = call.get(context)?;
        data.check_has(notify)?;
        let devices = chosen(call, &context.devices, count, devices)?;
        let programs = call.get_all(programs.list(program_count, "programs")?)?;
        if programs.is_empty() {
            fail!(CL_INVALID_VALUE, "the list of programs is empty");
        }
        let options = options.to_text().unwrap_or_default();
        let kind = link_kind(&options)?;
        let mut linked_for = Vec::new();
        for device in &devices {
            linked_for.extend((!link_inputs(&programs, device)?.is_empty()).then(|| device.clone()));
        }
        if linked_for.is_empty() {
            fail!(CL_INVALID_OPERATION, "the programs have not been compiled for any of the devices");
        }
        let program = call.registry.add(Program::new(context, devices, None));
        handle = program.retain();
        for_each_device(call, &program, &linked_for, (notify, data), CL_LINK_PROGRAM_FAILURE, |device| {
            let binaries = link_inputs(&programs, device)?;
            let inputs = binaries.iter().flat_map(|binary| &binary.units).map(Input::again).collect();
            make(call, &program, device, &options, kind, inputs)
        })
    }));
    handle
}
