//! A program's source, and its last build for each device of its context.

use super::context::Context;
use super::device::Device;
use super::kernel::{Kernel, Origin};
use crate::report::error::{Code, Error, Result, fail};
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
}

/// Devices that were built together and list the same extensions share a build.
pub struct Build {
    pub options: String,
    extensions: Vec<String>,
    pub outcome: Result<Executable, BuildFailure>,
}

impl Build {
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
        let builds = vec![None; context.devices().len()];
        Ok(Program { context: context.clone(), file_name, source, builds, kernel_count: Rc::default() })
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
        if devices.is_empty() {
            fail!(InvalidValue, "the list of devices is empty");
        }
        devices.iter().try_for_each(|device| self.context.position(device).map(drop))?;
        let mut parsed = Options { strict, ..Options::default() };
        parsed.parse(options).map_err(|message| Error::new(Code::InvalidBuildOptions, message))?;
        let mut builds: Vec<Rc<Build>> = Vec::new();
        for device in devices {
            parsed.extensions = device.extensions().into_iter().map(String::from).collect();
            let build = builds
                .iter()
                .find(|build| build.extensions == parsed.extensions)
                .cloned()
                .unwrap_or_else(|| {
                    let outcome = Executable::build(&self.file_name, &self.source, &parsed, includes);
                    Rc::new(Build { options: options.into(), extensions: parsed.extensions.clone(), outcome })
                });
            if let (Ok(executable), Some(target)) = (&build.outcome, device.wgsl_target()) {
                executable.add_reports(emulation::note(executable.module(), target.floats).as_slice());
            }
            self.builds[self.context.position(device)?] = Some(build.clone());
            builds.push(build);
        }
        match builds.iter().find(|build| build.outcome.is_err()) {
            Some(failed) => Err(Error::new(Code::BuildProgramFailure, failed.log().trim_end())),
            None => Ok(()),
        }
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
        self.builds.iter().map(|build| build.as_ref()?.outcome.as_ref().ok())
    }

    fn any_executable(&self) -> Result<&Executable> {
        match self.executables().flatten().next() {
            Some(executable) => Ok(executable),
            None if self.builds.iter().all(Option::is_none) => {
                fail!(InvalidProgramExecutable, "build the program first")
            }
            None => fail!(InvalidProgramExecutable, "the program's build failed; its log says why"),
        }
    }
}
