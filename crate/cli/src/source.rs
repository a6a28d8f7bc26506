//! Reading and building the programs named on the command line.

use crate::console::{Failure, Outcome};
use std::io::Read;
use std::path::Path;
use webcl_runtime::{BuildFailure, Device, EXTENSIONS, Executable, INT64_ATOMICS, Options};

#[derive(clap::Args)]
#[command(next_help_heading = "Build options")]
pub struct BuildArgs {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// Look here for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<String>,
    /// Accept only WebCL 1.0, rather than all of OpenCL C
    #[arg(long)]
    strict: bool,
    /// Options as clBuildProgram takes them, such as "-Werror -cl-fast-relaxed-math"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    options: Vec<String>,
    /// Report accesses that are out of range or misaligned, as -cl-sanitize does
    #[arg(long)]
    sanitize: bool,
    /// Enable an extension, as a host would. Without --strict, all that the device has are enabled
    #[arg(long = "extension", value_name = "NAME", value_parser = [&["cl_khr_fp16", "cl_khr_fp64"], INT64_ATOMICS].concat())]
    extensions: Vec<String>,
}

impl BuildArgs {
    /// Gives the options for a build with no device, which has the extensions that every device has.
    pub fn options(&self) -> Outcome<Options> {
        self.options_with(EXTENSIONS)
    }

    /// Gives the options for a device. No macro is defined for an extension that it lacks.
    pub fn options_for(&self, device: &Device) -> Outcome<Options> {
        let supported = device.extensions();
        let mut options = self.options_with(&supported)?;
        options.extensions.retain(|name| supported.contains(&name.as_str()));
        Ok(options)
    }

    /// WebCL has the host enable each extension, where OpenCL defines the macro of each `supported` one.
    fn options_with(&self, supported: &[&str]) -> Outcome<Options> {
        let mut extensions = self.extensions.clone();
        if !self.strict {
            extensions.extend(supported.iter().map(|&name| name.into()));
        }
        let mut options = Options {
            strict: self.strict,
            sanitize: self.sanitize,
            include_dirs: self.include_dirs.clone(),
            extensions,
            ..Options::default()
        };
        let defines = self.defines.iter().map(|text| format!(r#"-D "{}""#, text.replace('"', r#"\""#)));
        for text in defines.chain(self.options.clone()) {
            options.parse(&text).map_err(Failure::WrongCall)?;
        }
        Ok(options)
    }
}

pub struct Source {
    pub name: String,
    pub text: Vec<u8>,
}

impl Source {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Outcome<Source> {
        let (name, text) = if path == "-" {
            let mut text = vec![];
            ("<stdin>".into(), std::io::stdin().read_to_end(&mut text).map(|_| text))
        } else {
            (path.display().to_string(), std::fs::read(path))
        };
        Ok(Source { name, text: text.map_err(|error| Failure::unreadable(path, error))? })
    }

    pub fn build(&self, options: &Options) -> Result<Executable, BuildFailure> {
        Executable::build(&self.name, &self.text, options, &include)
    }
}

/// Reads an included file. It must be a plain file, since a device or a pipe might never end.
pub fn include(path: &str) -> Option<Vec<u8>> {
    Path::new(path).is_file().then(|| std::fs::read(path).ok())?
}
