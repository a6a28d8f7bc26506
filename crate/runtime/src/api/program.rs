//! A program's source, and its last build for each device of its context.

use super::context::Context;
use super::device::Device;
use super::kernel::{Kernel, Origin};
use crate::launch::thread;
use crate::report::error::{Code, Error, Result, fail};
use std::cell::RefCell;
use std::rc::Rc;
use webcl_compiler::{BuildFailure, Executable};
use webcl_front::{Includes, Options, Report};
use webcl_passes::emulation;

pub struct Program {
    pub(super) context: Context,
    file_name: String,
    pub(super) source: Vec<u8>,
    /// There is an entry for each of the context's devices, in their order.
    builds: Vec<Option<Rc<Build>>>,
    /// Each of the program's kernels holds a clone.
    kernel_count: Rc<()>,
    /// These were made ahead of the next build.
    ready: Rc<RefCell<Vec<(Options, Outcome)>>>,
}

type Outcome = Result<Executable, BuildFailure>;
/// Each file that a program may include has its path and its bytes.
type Files = Vec<(String, Vec<u8>)>;
/// A source has its name, its bytes and its files.
type Unit = Rc<(String, Vec<u8>, Files)>;

fn build_unit((unit, options): &(Unit, Options)) -> Outcome {
    let (name, source, files) = &**unit;
    let includes =
        |wanted: &str| files.iter().find(|(path, _)| path == wanted).map(|(_, bytes)| bytes.clone());
    Executable::build(name, source, options, &includes)
}

/// Devices that were built together and list the same extensions share a build.
pub struct Build {
    pub options: String,
    pub outcome: Result<Executable, BuildFailure>,
    /// An object or a library is not linked, and has no kernels to run.
    is_linked: bool,
}

impl Build {
    pub fn new(options: &str, outcome: Result<Executable, BuildFailure>, is_linked: bool) -> Rc<Build> {
        Rc::new(Build { options: options.into(), outcome, is_linked })
    }

    /// Gives the build log as data. Launches may add to it.
    pub fn reports(&self) -> Vec<Report> {
        self.outcome.as_ref().map_or_else(|failure| failure.reports.clone(), Executable::reports)
    }

    pub fn log(&self) -> String {
        self.reports().iter().map(|report| &*report.rendered).collect()
    }
}

impl Program {
    /// Diagnostics call the source `file_name`.
    pub fn new(context: &Context, file_name: String, source: Vec<u8>) -> Result<Program> {
        if source.is_empty() {
            fail!(InvalidValue, "the program's source is empty");
        }
        Ok(Program { file_name, source, ..Program::without_source(context) })
    }

    /// Gives a program whose builds all come through [`Program::record_build`].
    pub fn without_source(context: &Context) -> Program {
        let builds = vec![None; context.devices().len()];
        Program {
            context: context.clone(),
            file_name: String::new(),
            source: Vec::new(),
            builds,
            kernel_count: Rc::default(),
            ready: Rc::default(),
        }
    }

    /// Fails while the program has kernels, as OpenCL's build does. [`Program::build`] itself leaves them their code.
    pub fn check_has_no_kernels(&self) -> Result<()> {
        if Rc::strong_count(&self.kernel_count) > 1 {
            fail!(InvalidOperation, "release the program's kernels before building it again");
        }
        Ok(())
    }

    /// Builds for some devices, each with the macros of the extensions that it lists. An invalid program replaces
    /// their last builds and fails with its log; any other error changes nothing.
    pub fn build(
        &mut self,
        devices: &[Device],
        options: &str,
        strict: bool,
        includes: Includes,
    ) -> Result<()> {
        let mut ready = self.ready.take();
        let mut builds: Vec<(Options, Rc<Build>)> = Vec::new();
        let mut outcome = Ok(());
        for (device, parsed) in devices.iter().zip(self.options_for(devices, options, strict)?) {
            let build = match builds.iter().find(|(earlier, _)| *earlier == parsed) {
                Some((_, shared)) => shared.clone(),
                None => {
                    let built = match ready.iter().position(|(built_with, _)| *built_with == parsed) {
                        Some(index) => ready.swap_remove(index).1,
                        None => Executable::build(&self.file_name, &self.source, &parsed, includes),
                    };
                    Build::new(options, built, true)
                }
            };
            outcome = outcome.and(self.record_build(device, build.clone()));
            builds.push((parsed, build));
        }
        outcome
    }

    /// Does the work of a build on the compiler's thread. The next call of [`Program::build`] takes the result, and
    /// must be given the same `files` to include.
    pub fn prepare_build(
        &self,
        devices: &[Device],
        options: &str,
        strict: bool,
        files: Files,
    ) -> Result<impl Future<Output = ()> + use<>> {
        let mut all = self.options_for(devices, options, strict)?;
        all.dedup();
        let unit = Rc::new((self.file_name.clone(), self.source.clone(), files));
        let thread = self.context.platform().thread();
        let ready = self.ready.clone();
        Ok(async move {
            for options in all {
                let built = thread::run(thread.as_deref(), build_unit, (unit.clone(), options.clone())).await;
                ready.borrow_mut().push((options, built));
            }
        })
    }

    fn options_for(&self, devices: &[Device], options: &str, strict: bool) -> Result<Vec<Options>> {
        if devices.is_empty() {
            fail!(InvalidValue, "the list of devices is empty");
        }
        let mut all = Vec::new();
        for device in devices {
            self.context.position(device)?;
            let mut parsed = device.build_options(strict);
            parsed.parse(options).map_err(|message| Error::new(Code::InvalidBuildOptions, message))?;
            all.push(parsed);
        }
        Ok(all)
    }

    /// Replaces a device's last build, and fails with the log if the new one is of an invalid program.
    pub fn record_build(&mut self, device: &Device, build: Rc<Build>) -> Result<()> {
        let build = self.builds[self.context.position(device)?].insert(build);
        let Ok(executable) = &build.outcome else { fail!(BuildProgramFailure, "{}", build.log().trim_end()) };
        if let Some(target) = device.wgsl_target() {
            executable.add_reports(emulation::note(executable.module(), target.floats).as_slice());
        }
        Ok(())
    }

    pub fn last_build(&self, device: &Device) -> Result<Option<&Build>> {
        Ok(self.builds[self.context.position(device)?].as_deref())
    }

    /// Gives the kernel called `name`, with no arguments set.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let mut kernel = Kernel::new(self.any_executable()?, name)?;
        let mut code = Vec::new();
        for executable in self.executables() {
            let index = executable.map(|executable| executable.kernel_index(name).ok());
            code.push(match executable.zip(index) {
                None => None,
                Some((executable, Some(index)))
                    if kernel.has_parameters_of(&executable.module().kernels[index]) =>
                {
                    Some((executable.clone(), index))
                }
                Some(_) => {
                    fail!(InvalidKernelDefinition, "`{name}` is not the same on all of the program's devices")
                }
            });
        }
        kernel.origin = Some(Rc::new(Origin {
            context: self.context.clone(),
            code,
            _counted: self.kernel_count.clone(),
        }));
        Ok(kernel)
    }

    /// Gives, in the order of the source, the kernels that are the same on all the devices that have a build.
    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        let signatures = self.any_executable()?.module().kernels.iter();
        Ok(signatures.filter_map(|signature| self.kernel(&signature.name).ok()).collect())
    }

    fn executables(&self) -> impl Iterator<Item = Option<&Executable>> {
        self.builds.iter().map(|build| build.as_ref().filter(|build| build.is_linked)?.outcome.as_ref().ok())
    }

    fn any_executable(&self) -> Result<&Executable> {
        match self.executables().flatten().next() {
            Some(executable) => Ok(executable),
            None if self.builds.iter().flatten().all(|build| build.outcome.is_ok()) => {
                fail!(InvalidProgramExecutable, "build the program first")
            }
            None => fail!(InvalidProgramExecutable, "the program's build failed; its log says why"),
        }
    }
}
