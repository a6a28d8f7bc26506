//! `webcl run`.

mod argument;
mod disk;
mod format;

use crate::console::{self, Failure, Outcome};
use crate::devices::DeviceArgs;
use crate::source::{BuildArgs, Source};
use argument::Given;
use disk::Disk;
use indicatif::{ProgressBar, ProgressStyle};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use webcl_data::array::{Array, Memory};
use webcl_data::file::{self, Format, PictureHints};
use webcl_data::image::ImageHints;
use webcl_data::number::{Element, Sizes};
use webcl_data::usage::{self, PixelType};
use webcl_ir::{Argument, ArgumentKind, ImageAccess, Module, Space, Type};
use webcl_runtime::{Arg, Buffer, Event, Executable, GpuOptions, Image, Kernel, Queue, Range};

/// Results that nobody asked for by name are cut off after this many numbers.
const PREVIEW_VALUES: usize = 256;

/// A launch gets a progress bar once it has taken this long.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

const VALUES_HELP: &str = "\
Values:
  scalar, vector   a=2.5  colour=1,0,0,1
  buffer           x=1,2,3  x=zeros:1024  x=range:640x480  x=in.npy  x=in.csv  x=in.png  x=in.bin  x=null
  struct           p=1,2,3  p=params.json  p=params.bin
  image            src=in.jpg  src=in.npy  dst=zeros:640x480
  __local pointer  tile=256 (elements)
  sampler          s=linear,repeat,normalized
A type before a value says how to store it, as in pixels=uchar4:in.png or dst=float4:zeros:640x480.
FILE#NAME takes one array or column of a file, and bytes:FILE takes any file's bytes as they are.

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
    /// Save a buffer or image afterwards, in the format that the file's name says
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
    /// This describes the buffer's contents, and has no bytes of its own.
    memory: Memory,
}

/// A file that `--out` asks for.
struct Output<'a> {
    name: &'a str,
    format: Format,
    path: &'a str,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let device = self.device.open(GpuOptions::default(), f64::INFINITY)?;
        let options = self.build.options_for(&device)?;
        let program = Source::read(&self.file)?.build(&options).map_err(|failure| {
            console::diagnostics(&failure.reports);
            Failure::Reported
        })?;
        let mut kernel = self.choose_kernel(&program)?;
        let parameters = kernel.signature().args.clone();
        let outputs = self.outputs()?;
        let given = self.read_arguments(program.module(), kernel.signature(), &outputs)?;

        self.device.announce(&device);
        let queue = Queue::on(&device);
        let mut resident = vec![];
        for (index, (parameter, given)) in parameters.iter().zip(given).enumerate() {
            let placed = set_argument(&queue, &mut kernel, index, given)?;
            resident.extend(placed.map(|(buffer, memory)| Resident { parameter, buffer, memory }));
        }
        let range = Range {
            global: &self.global.0,
            local: self.local.as_ref().map(|sizes| &*sizes.0),
            offset: self.offset.as_ref().map(|sizes| &*sizes.0),
        };
        let launched = queue.launch(&kernel, &range);
        console::diagnostics(&program.reports());
        let launch = launched?;
        let finished = finish(&queue, &launch);
        let findings: Vec<_> = launch.findings().into_iter().map(|finding| finding.report).collect();
        console::diagnostics(&findings);
        if finished.is_err() {
            console::write(&device.take_output())?;
        }
        finished?;
        // Files are saved first, so that a closed standard output does not lose them.
        let saved: Vec<_> = outputs.iter().map(|output| self.save(&queue, &resident, output)).collect();
        console::write(&device.take_output())?;
        saved.into_iter().collect::<Outcome>()?;
        resident.iter().try_for_each(|resident| self.show(&queue, resident))?;
        if findings.is_empty() { Ok(()) } else { Err(Failure::Reported) }
    }

    fn choose_kernel(&self, program: &Executable) -> Outcome<Kernel> {
        if let Some(name) = &self.kernel {
            return Ok(Kernel::new(program, name)?);
        }
        let kernels: Vec<_> = Kernel::all(program).collect();
        match &kernels[..] {
            [only] => Ok(only.clone()),
            [] => Err(Failure::Failed(format!("{} has no kernels", self.file.display()))),
            _ => {
                let names: Vec<_> = kernels.iter().map(Kernel::name).collect();
                Err(Failure::WrongCall(format!("choose a kernel with --kernel: {}", names.join(", "))))
            }
        }
    }

    /// Checks the names of the output files before any time is spent on the launch.
    fn outputs(&self) -> Outcome<Vec<Output<'_>>> {
        let mut outputs: Vec<Output> = vec![];
        for (name, target) in &self.out {
            let wrong_call = |cause| Failure::WrongCall(format!("cannot write {target}: {cause}"));
            let (format, path) = Format::of_output(target).map_err(wrong_call)?;
            let is_stream = Path::new(path).metadata().is_ok_and(|existing| !existing.is_file());
            if !is_stream && outputs.iter().any(|other| is_same_path(other.path, path) && other.name != name)
            {
                return Err(wrong_call("another argument is saved there too".into()));
            }
            outputs.push(Output { name, format, path });
        }
        Ok(outputs)
    }

    /// Gives the names of the arguments that are saved or printed.
    fn results(&self) -> impl Iterator<Item = &String> {
        self.out.iter().map(|(name, _)| name).chain(&self.print)
    }

    fn read_arguments(
        &self,
        module: &Module,
        kernel: &webcl_ir::Kernel,
        outputs: &[Output],
    ) -> Outcome<Vec<Given>> {
        let names: Vec<_> = kernel.args.iter().map(|parameter| &*parameter.name).collect();
        let mut named = self.args.iter().map(|(name, _)| name).chain(self.results());
        if let Some(name) = named.find(|name| !names.contains(&name.as_str())) {
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(Failure::WrongCall(format!("the kernel has no argument `{name}`; it takes {names}")));
        }
        // The images that the kernel writes are read last, because their types depend on the inputs.
        let mut parameters: Vec<_> = kernel.args.iter().enumerate().collect();
        parameters.sort_by_key(|(_, parameter)| is_written_image(parameter));
        let mut widest_input = Element::UCHAR;
        let mut given = std::collections::BTreeMap::new();
        for (index, parameter) in parameters {
            let pixel_type = usage::pixel_type(module, kernel, index);
            let holds_pixels = |output: &Output| {
                output.name == parameter.name && matches!(output.format, Format::Picture(_) | Format::Raw)
            };
            let default_channel = match pixel_type {
                Some(PixelType::Signed | PixelType::Unsigned) if !outputs.iter().any(holds_pixels) => {
                    Element::scalar(Type::I32, false)
                }
                _ => widest_input,
            };
            let value = self
                .read_argument(parameter, &ImageHints { pixel_type, default_channel })
                .map_err(|cause| Failure::WrongCall(format!("argument `{}`: {cause}", parameter.name)))?;
            if let Given::Memory(memory) = &value
                && let Some(channel) = memory.channel()
                && channel.size() > widest_input.size()
                && !is_written_image(parameter)
            {
                widest_input = channel;
            }
            given.insert(index, value);
        }
        Ok(given.into_values().collect())
    }

    fn read_argument(&self, parameter: &Argument, hints: &ImageHints) -> Result<Given, String> {
        let is_result = self.results().any(|name| *name == parameter.name);
        let values: Vec<_> = self.args.iter().filter(|(name, _)| *name == parameter.name).collect();
        let text = match (&values[..], &parameter.kind, &self.local) {
            ([(_, value)], ..) => value.clone(),
            ([], ArgumentKind::Pointer { space: Space::Local, .. }, Some(Sizes(local))) => {
                local.iter().fold(1u64, |items, &size| items.saturating_mul(size)).to_string()
            }
            ([], ..) if is_result && is_writable(parameter) => {
                let sizes: Vec<_> = self.global.0.iter().map(u64::to_string).collect();
                format!("zeros:{}", sizes.join("x"))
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
        let given = argument::read(parameter, &text, hints)?;
        if is_result && !matches!(given, Given::Memory(_)) {
            return Err("only a buffer or image can be saved or printed".into());
        }
        Ok(given)
    }

    fn save(&self, queue: &Queue, residents: &[Resident], output: &Output) -> Outcome {
        let is_deep = residents.iter().any(|resident| resident.memory.is_deep_picture);
        let hints = PictureHints { global: &self.global.0, is_deep };
        for resident in residents.iter().filter(|resident| resident.parameter.name == output.name) {
            file::encode(output.format, output.path, &resident.read(queue)?, &hints, &Disk)
                .and_then(|bytes| std::fs::write(output.path, bytes).map_err(|error| error.to_string()))
                .map_err(|cause| Failure::unwritable(Path::new(output.path), cause))?;
        }
        Ok(())
    }

    fn show(&self, queue: &Queue, resident: &Resident) -> Outcome {
        let name = &resident.parameter.name;
        let most = match self.results().next() {
            None if is_writable(resident.parameter) => PREVIEW_VALUES,
            _ if self.print.contains(name) => usize::MAX,
            _ => return Ok(()),
        };
        console::line(format_args!("{name} ={}", resident.read(queue)?.array.show(most)))
    }
}

impl Resident<'_> {
    fn read(&self, queue: &Queue) -> Outcome<Memory> {
        let bytes = queue.read(&self.buffer)?;
        Ok(Memory { array: Array { bytes, ..self.memory.array.clone() }, ..self.memory })
    }
}

/// Waits for a launch, with a progress bar on a terminal if it is long.
fn finish(queue: &Queue, launch: &Event) -> Outcome {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left").expect("it is valid");
    let bar = ProgressBar::new(STEPS).with_style(style);
    let start = Instant::now();
    while !launch.is_complete() && queue.context().platform().block_briefly(launch).is_ok() {
        if start.elapsed() > PROGRESS_DELAY {
            bar.set_position((launch.progress() * STEPS as f64) as u64);
        }
    }
    bar.finish_and_clear();
    Ok(queue.finish()?)
}

fn is_same_path(first: &str, second: &str) -> bool {
    std::path::absolute(first).ok() == std::path::absolute(second).ok()
}

fn is_written_image(parameter: &Argument) -> bool {
    matches!(parameter.kind, ArgumentKind::Image { access: ImageAccess::WriteOnly, .. })
}

fn is_writable(parameter: &Argument) -> bool {
    matches!(parameter.kind, ArgumentKind::Image { access, .. } if access != ImageAccess::ReadOnly)
        || matches!(parameter.kind, ArgumentKind::Pointer { space: Space::Global, is_const: false, .. })
}

fn set_argument(
    queue: &Queue,
    kernel: &mut Kernel,
    index: usize,
    given: Given,
) -> Outcome<Option<(Buffer, Memory)>> {
    match given {
        Given::Value(bytes) => kernel.set_arg(index, Arg::Value(&bytes))?,
        Given::Plain(arg) => kernel.set_arg(index, arg)?,
        Given::Memory(mut memory) => {
            let buffer = queue.context().create_buffer_from(&std::mem::take(&mut memory.array.bytes))?;
            match memory.image.map(|image| format::descriptor(image, memory.is_normalised)) {
                Some(descriptor) => kernel.set_arg(index, Arg::Image(&Image::over(&buffer, descriptor)?))?,
                None => kernel.set_arg(index, Arg::Buffer(&buffer))?,
            }
            return Ok(Some((buffer, memory)));
        }
    }
    Ok(None)
}
