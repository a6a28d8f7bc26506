//! `webcl translate`.

use crate::console::{self, Failure, Outcome};
use crate::source::{self, BuildArgs, Source};
use std::path::PathBuf;
use webcl_data::number::Sizes;
use webcl_ir::Severity;
use webcl_runtime::{Access, ChannelOrder, ChannelType, Selection, TranslatedKernel};

#[derive(clap::Args)]
pub struct Translate {
    /// An OpenCL C file, or - for standard input
    file: PathBuf,
    /// Translate only this kernel
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// The work-group size [default: the kernel's reqd_work_group_size, or 64]
    #[arg(long, value_name = "X[,Y[,Z]]")]
    local: Option<Sizes>,
    /// The size of a __local argument [default: one element for each work-item]
    #[arg(long = "local-arg", value_name = "NAME=BYTES", value_parser = local_arg)]
    local_args: Vec<(String, u32)>,
    /// The format of an image, such as src=RGBA,UNORM_INT8 [default: any, which the host names at each launch]
    #[arg(long = "image-format", value_name = "NAME=ORDER,TYPE", value_parser = image_format)]
    image_formats: Vec<(String, (u32, u32))>,
    /// Pack buffers together where a kernel would have more storage bindings than this [default: 8]
    #[arg(long, value_name = "COUNT")]
    max_storage_buffers: Option<u32>,
    /// Allow any global size and offset. The last groups are then smaller
    #[arg(long)]
    uneven: bool,
    /// Print each kernel's arguments, WGSL and layout, and the diagnostics, as JSON
    #[arg(long)]
    json: bool,
    /// Say what becomes of each access's guard, instead of printing WGSL
    #[arg(long)]
    report: bool,
    #[command(flatten)]
    build: BuildArgs,
}

fn local_arg(text: &str) -> Result<(String, u32), String> {
    let parsed = text.split_once('=').and_then(|(name, bytes)| Some((name.into(), bytes.parse().ok()?)));
    parsed.ok_or("expected a name and a number of bytes, such as tile=1024".into())
}

fn image_format(text: &str) -> Result<(String, (u32, u32)), String> {
    let parsed = text.split_once('=').and_then(|(name, format)| {
        let (order, channel) = format.split_once(',')?;
        Some((name.into(), (ChannelOrder::from_name(order)? as u32, ChannelType::from_name(channel)? as u32)))
    });
    parsed.ok_or("expected a name, a channel order and a channel type, such as src=RGBA,UNORM_INT8".into())
}

impl Translate {
    pub fn execute(self) -> Outcome {
        let options = self.build.options()?;
        let Source { name, text } = Source::read(&self.file)?;
        let selection = Selection {
            kernel: self.kernel,
            local_size: self.local.map(|sizes| sizes.0),
            local_args: self.local_args,
            image_formats: self.image_formats,
            max_storage_buffers: self.max_storage_buffers,
            uneven: self.uneven,
            report: self.report,
        };
        let translation = webcl_runtime::translate(&name, &text, &options, &source::include, &selection)
            .map_err(webcl_runtime::Error::from)?;
        let failed = translation.diagnostics.iter().any(|report| report.severity == Severity::Error);
        if self.json {
            console::json(&translation)?;
        } else {
            console::diagnostics(&translation.diagnostics);
            let show = |kernel: &TranslatedKernel| match &kernel.accesses {
                Some(accesses) => report(&kernel.name, accesses),
                None => kernel.wgsl.clone(),
            };
            let shaders: Vec<_> = translation.kernels.iter().map(show).collect();
            console::write(shaders.join("\n").as_bytes())?;
            if shaders.is_empty() && !failed {
                console::note(format_args!("warning: {name} has no kernels"));
            }
        }
        if failed { Err(Failure::Reported) } else { Ok(()) }
    }
}

fn report(kernel: &str, accesses: &[Access]) -> String {
    let count = |guard| accesses.iter().filter(|access| access.guard == guard).count();
    let proved = count("proved");
    let launch = count("launch");
    let remains = count("remains");
    let mut text = format!("{kernel}: {proved} proved, {launch} checked at launch, {remains} guarded\n");
    for Access { location: place, access, objects, guard, reason } in accesses {
        let of = if objects.is_empty() { String::new() } else { format!(" of {}", objects.join(" or ")) };
        text += &format!("  {place}: {guard:<7} {access}{of}: {reason}\n");
    }
    text
}
