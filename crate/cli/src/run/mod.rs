//! `webcl run`.

mod argument;
mod array;
mod npy;
mod picture;

use crate::console::{self, Failure, Outcome};
use crate::devices::DeviceArgs;
use crate::number::Sizes;
use crate::source::{BuildArgs, Source};
use argument::{Contents, Given};
use indicatif::{ProgressBar, ProgressStyle};
use pollster::block_on;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use webcl_ir::{Argument, ArgumentKind, ImageAccess, Space};
use webcl_runtime::{Arg, Buffer, Device, GpuOptions, Image, Kernel, Launch, Program, Range};

/// Results that nobody asked for by name are cut off after this many numbers.
const PREVIEW_VALUES: usize = 256;

const PATIENCE: Duration = Duration::from_millis(500);

const VALUES_HELP: &str = "\
Values:
  scalar, vector   a=2.5  colour=1,0,0,1
  buffer           x=1,2,3  x=zeros:1024  x=range:640x480  x=in.npy  x=in.png  x=in.bin  x=null
  image            src=in.png  src=in.npy  dst=zeros:640x480
  __local pointer  tile=256 (elements)
  sampler          s=linear,repeat,normalized
A type before a value says how to store it, as in pixels=uchar4:in.png or dst=float4:zeros:640x480.

Example:
  webcl run saxpy.cl --global 1024 a=2 x=x.npy y=zeros:1024 --out y=y.npy";

#[derive(clap::Args)]
#[command(after_help = VALUES_HELP)]
pub struct Run {
    /// An OpenCL C file, or - for standard input
    file: PathBuf,
    /// The kernel's arguments, by name
    #[arg(value_name = "NAME=VALUE", value_parser = assignment)]
    args: Vec<(String, String)>,
    /// The kernel to launch, if the file has several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The number of work-items
    #[arg(long, value_name = "X[,Y[,Z]]")]
    global: Sizes,
    /// The work-group size [default: one that suits the device]
    #[arg(long, value_name = "X[,Y[,Z]]")]
    local: Option<Sizes>,
    /// The first global id
    #[arg(long, value_name = "X[,Y[,Z]]")]
    offset: Option<Sizes>,
    /// Save a buffer or image afterwards: as .npy, as .png, or else as raw bytes
    #[arg(short, long, value_name = "NAME=FILE", value_parser = assignment)]
    out: Vec<(String, String)>,
    /// Print all of a buffer or image afterwards
    #[arg(short, long, value_name = "NAME")]
    print: Vec<String>,
    #[command(flatten)]
    build: BuildArgs,
    #[command(flatten)]
    device: DeviceArgs,
}

fn assignment(text: &str) -> Result<(String, String), String> {
    match text.split_once('=') {
        Some((name, value)) if !value.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected the name of one of the kernel's arguments, `=` and a value".into()),
    }
}

/// A buffer or image argument on the device.
struct Resident<'a> {
    parameter: &'a Argument,
    buffer: Buffer,
    contents: Contents,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let options = self.build.options()?;
        let program = Source::read(&self.file)?.build(&options).map_err(|failure| {
            console::diagnostics(&failure.reports);
            Failure::Reported
        })?;
        let mut kernel = self.choose_kernel(&program)?;
        let parameters = kernel.signature().args.clone();
        let given = self.read_arguments(&parameters)?;

        let device = self.device.open(GpuOptions::default())?;
        self.device.announce(&device);
        let mut resident = vec![];
        for (index, (parameter, given)) in parameters.iter().zip(given).enumerate() {
            let placed = set_argument(&device, &mut kernel, index, given)?;
            resident.extend(placed.map(|(buffer, contents)| Resident { parameter, buffer, contents }));
        }
        let range = Range {
            global: &self.global.0,
            local: self.local.as_ref().map(|sizes| &*sizes.0),
            offset: self.offset.as_ref().map(|sizes| &*sizes.0),
        };
        let launched = device.launch(&kernel, &range);
        console::diagnostics(&program.reports());
        let launch = launched?;
        let finished = finish(&device, &launch);
        let findings: Vec<_> = launch.findings().into_iter().map(|finding| finding.report).collect();
        console::diagnostics(&findings);
        if finished.is_err() {
            console::write(&device.take_output())?;
        }
        finished?;
        // Files first: they must not be lost because standard output is closed.
        let saved: Vec<_> = resident.iter().map(|resident| self.save(&device, resident)).collect();
        console::write(&device.take_output())?;
        saved.into_iter().collect::<Outcome>()?;
        resident.iter().try_for_each(|resident| self.show(&device, resident))?;
        if findings.is_empty() { Ok(()) } else { Err(Failure::Reported) }
    }

    fn choose_kernel(&self, program: &Program) -> Outcome<Kernel> {
        if let Some(name) = &self.kernel {
            return Ok(program.kernel(name)?);
        }
        let kernels: Vec<_> = program.kernels().collect();
        match &kernels[..] {
            [only] => Ok(only.clone()),
            [] => Err(Failure::Failed(format!("{} has no kernels", self.file.display()))),
            _ => {
                let names: Vec<_> = kernels.iter().map(Kernel::name).collect();
                Err(Failure::WrongCall(format!("choose a kernel with --kernel: {}", names.join(", "))))
            }
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &String> {
        self.out.iter().map(|(name, _)| name).chain(&self.print)
    }

    fn read_arguments(&self, parameters: &[Argument]) -> Outcome<Vec<Given>> {
        let names: Vec<_> = parameters.iter().map(|parameter| &*parameter.name).collect();
        let mut named = self.args.iter().map(|(name, _)| name).chain(self.outputs());
        if let Some(name) = named.find(|name| !names.contains(&name.as_str())) {
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Failure::WrongCall(format!("the kernel has no argument `{name}`; it takes {names}")));
        }
        let read = |parameter: &Argument| {
            self.read_argument(parameter)
                .map_err(|cause| Failure::WrongCall(format!("argument `{}`: {cause}", parameter.name)))
        };
        parameters.iter().map(read).collect()
    }

    fn read_argument(&self, parameter: &Argument) -> Result<Given, String> {
        let is_output = self.outputs().any(|name| *name == parameter.name);
        let values: Vec<_> = self.args.iter().filter(|(name, _)| *name == parameter.name).collect();
        let given = match (&values[..], &parameter.kind, &self.local) {
            ([(_, value)], ..) => argument::read(parameter, value)?,
            ([], ArgumentKind::Pointer { space: Space::Local, .. }, Some(Sizes(local))) => {
                let items = local.iter().fold(1u64, |items, &size| items.saturating_mul(size));
                argument::read(parameter, &items.to_string())?
            }
            ([], ..) if is_output && is_writable(parameter) => {
                let sizes: Vec<_> = self.global.0.iter().map(u64::to_string).collect();
                argument::read(parameter, &format!("zeros:{}", sizes.join("x")))?
            }
            ([], ..) => {
                return Err(format!(
                    "needs a value, such as {}={}",
                    parameter.name,
                    argument::example(parameter)
                ));
            }
            _ => return Err("is given more than once".into()),
        };
        if is_output && !matches!(given, Given::Memory { .. }) {
            return Err("only a buffer or image can be saved or printed".into());
        }
        Ok(given)
    }

    fn save(&self, device: &Device, resident: &Resident) -> Outcome {
        for (_, path) in self.out.iter().filter(|(name, _)| *name == resident.parameter.name) {
            let (path, memory, contents) = (Path::new(path), resident.read(device)?, &resident.contents);
            let encoded = match argument::extension(path).as_str() {
                "npy" => npy::encode(&contents.array(memory)),
                "png" => picture::encode(&contents.array(memory), contents.element.lanes(), &self.global.0),
                _ => Ok(memory),
            };
            let encoded = encoded.map_err(|cause| Failure::unwritable(path, cause))?;
            std::fs::write(path, encoded).map_err(|error| Failure::unwritable(path, error))?;
        }
        Ok(())
    }

    fn show(&self, device: &Device, resident: &Resident) -> Outcome {
        let name = &resident.parameter.name;
        let most = match self.outputs().next() {
            None if is_writable(resident.parameter) => PREVIEW_VALUES,
            _ if self.print.contains(name) => usize::MAX,
            _ => return Ok(()),
        };
        console::line(format_args!("{name} ={}", resident.contents.array(resident.read(device)?).show(most)))
    }
}

impl Resident<'_> {
    fn read(&self, device: &Device) -> Outcome<Vec<u8>> {
        Ok(block_on(device.read(&self.buffer, 0, self.buffer.size()))?)
    }
}

/// Waits for a launch, with a progress bar on a terminal if it is long.
fn finish(device: &Device, launch: &Launch) -> Outcome {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left").expect("it is valid");
    let (bar, start) = (ProgressBar::new(STEPS).with_style(style), Instant::now());
    while device.is_busy() {
        block_on(device.step());
        if start.elapsed() > PATIENCE {
            bar.set_position((launch.progress() * STEPS as f64) as u64);
        }
    }
    bar.finish_and_clear();
    Ok(block_on(device.finish())?)
}

fn is_writable(parameter: &Argument) -> bool {
    matches!(
        parameter.kind,
        ArgumentKind::Pointer { space: Space::Global, is_const: false, .. }
            | ArgumentKind::Image { access: ImageAccess::WriteOnly, .. }
    )
}

fn set_argument(
    device: &Device,
    kernel: &mut Kernel,
    index: usize,
    given: Given,
) -> Outcome<Option<(Buffer, Contents)>> {
    match given {
        Given::Value(bytes) => kernel.set_arg(index, Arg::Value(&bytes))?,
        Given::Plain(arg) => kernel.set_arg(index, arg)?,
        Given::Memory { bytes, contents, image } => {
            let buffer = device.create_buffer_from(&bytes)?;
            match image {
                Some(descriptor) => kernel.set_arg(index, Arg::Image(&Image::over(&buffer, descriptor)?))?,
                None => kernel.set_arg(index, Arg::Buffer(&buffer))?,
            }
            return Ok(Some((buffer, contents)));
        }
    }
    Ok(None)
}
