//! OpenCL C to standard WGSL, for hosts that launch kernels themselves.

use crate::error::fail;
use crate::range::check_local_size;
use crate::{ArgInfo, Kernel, Program, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use webcl_front::{Includes, Location, Options, Report};
use webcl_ir::Diagnostic;
use webcl_passes::report::{self, Guard};
use webcl_passes::{Passed, Safety, Variant};
use webcl_wgsl::{Layout, Target};

/// For a kernel without `reqd_work_group_size`, if the caller names none.
pub const DEFAULT_LOCAL_SIZE: [u32; 3] = [64, 1, 1];

/// Which kernels to translate, and for what launch.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Selection {
    /// Every kernel if absent.
    pub kernel: Option<String>,
    /// One to three numbers.
    pub local_size: Option<Vec<u64>>,
    /// Bytes for `__local` arguments, by name. One left out gets an element for each work-item.
    pub local_args: BTreeMap<String, u32>,
    /// Also say what becomes of each guard, and where each line of WGSL comes from.
    pub report: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Translation {
    /// Leaves out any kernel for which `diagnostics` has an error.
    pub kernels: Vec<TranslatedKernel>,
    pub diagnostics: Vec<Report>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TranslatedKernel {
    pub name: String,
    pub args: Vec<ArgInfo>,
    pub wgsl: String,
    pub layout: Layout,
    /// With [`Selection::report`], as are `lines`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accesses: Option<Vec<Access>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<Vec<Line>>,
}

/// One access to memory in the source, and what becomes of its guard.
#[derive(Clone, Debug, Serialize)]
pub struct Access {
    #[serde(flatten)]
    pub place: Location,
    /// `read` or `write`.
    pub access: &'static str,
    /// The names of what it may reach.
    pub objects: Vec<String>,
    /// `proved`, `launch` or `remains`.
    pub guard: &'static str,
    pub reason: &'static str,
}

/// The source of one line of WGSL.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// Counted from 1.
    pub wgsl_line: u32,
    #[serde(flatten)]
    pub place: Location,
}

/// Faults in the source are diagnostics. An error means that `selection` does not suit the program.
pub fn translate(
    name: &str,
    source: &[u8],
    options: &Options,
    includes: Includes,
    selection: &Selection,
) -> Result<Translation> {
    let program = match Program::build(name, source, options, includes) {
        Ok(program) => program,
        Err(failure) => return Ok(Translation { kernels: vec![], diagnostics: failure.reports }),
    };
    let chosen = match &selection.kernel {
        Some(name) => vec![program.kernel(name)?],
        None => program.kernels().collect(),
    };
    let variants = variants(&chosen, selection)?;
    let (mut kernels, mut errors) = (vec![], vec![]);
    for (kernel, variant) in chosen.iter().zip(&variants) {
        match translate_kernel(kernel, variant, selection.report) {
            Ok(translated) => kernels.push(translated),
            Err(error) => errors.push(program.sources().report(&error)),
        }
    }
    Ok(Translation { kernels, diagnostics: [program.reports(), errors].concat() })
}

fn translate_kernel(
    kernel: &Kernel,
    variant: &Variant,
    report: bool,
) -> Result<TranslatedKernel, Diagnostic> {
    let (program, signature) = (kernel.program(), kernel.signature());
    // The layout tells the host how much to ask its adapter for.
    let target = Target { max_workgroup_bytes: 64 << 10, ..Target::WEBGPU };
    let shader = webcl_wgsl::generate(program.module(), signature, variant, &target, Safety::FULL)?;
    program.add_reports(&shader.warnings);
    let locate = |span| program.sources().locate(span);
    let access = |outcome: report::Outcome| Access {
        place: locate(outcome.span),
        access: if outcome.write { "write" } else { "read" },
        objects: outcome.objects,
        guard: match outcome.guard {
            Guard::Proved => "proved",
            Guard::AtLaunch => "launch",
            Guard::Remains => "remains",
        },
        reason: outcome.reason,
    };
    let outcomes =
        report.then(|| report::accesses(program.module(), signature, target.settings(variant, Safety::FULL)));
    let lines = shader.lines.iter().map(|&(line, span)| Line { wgsl_line: line + 1, place: locate(span) });
    Ok(TranslatedKernel {
        name: kernel.name().into(),
        args: kernel.arg_info(),
        accesses: outcomes.transpose()?.map(|outcomes| outcomes.into_iter().map(access).collect()),
        lines: report.then(|| lines.collect()),
        wgsl: shader.wgsl,
        layout: shader.layout,
    })
}

fn variants(kernels: &[Kernel], selection: &Selection) -> Result<Vec<Variant>> {
    let mut unused = selection.local_args.clone();
    let mut variants = vec![];
    for kernel in kernels.iter().map(Kernel::signature) {
        let local_size = match (&selection.local_size, kernel.required_local_size) {
            // Among several kernels, one that requires its own size keeps it.
            (Some(_), Some(required)) if kernels.len() > 1 => required,
            (Some(given), _) => check_local_size(kernel, given)?,
            (None, required) => required.unwrap_or(DEFAULT_LOCAL_SIZE),
        };
        let mut variant = Variant::plain(kernel, local_size);
        for (arg, passed) in kernel.args.iter().zip(&mut variant.args) {
            if let (Passed::Local { bytes }, Some(&given)) = (passed, selection.local_args.get(&arg.name)) {
                if given == 0 {
                    fail!(InvalidArgSize, "the __local argument `{}` needs at least one byte", arg.name);
                }
                *bytes = given;
                unused.remove(&arg.name);
            }
        }
        variants.push(variant);
    }
    if let Some(name) = unused.keys().next() {
        fail!(InvalidValue, "there is no __local argument called `{name}`");
    }
    Ok(variants)
}
