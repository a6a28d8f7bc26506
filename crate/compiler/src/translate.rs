//! OpenCL C to standard WGSL, for hosts that launch kernels themselves.

use crate::executable::{BuildFailure, Executable};
use crate::packing;
use crate::selection::{Selection, SelectionError};
use crate::signature::{ArgInfo, scalar_name};
use serde::Serialize;
use std::mem::take;
use webcl_front::{Includes, Location, Options, Report};
use webcl_ir::{Diagnostic, Format, FormatArgument, Kernel, Module};
use webcl_passes::report::{self, Guard};
use webcl_passes::{Safety, Variant, variables};
use webcl_wgsl::{Binding, Content, Layout, PrintfFormat, PrintfOperand, Target};

/// WebGPU promises a shader so many storage bindings.
const DEFAULT_STORAGE_BUFFERS: u32 = 8;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Translation {
    /// The list leaves out any kernel for which `diagnostics` has an error.
    pub kernels: Vec<TranslatedKernel>,
    pub diagnostics: Vec<Report>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TranslatedKernel {
    pub name: String,
    pub args: Vec<ArgInfo>,
    pub wgsl: String,
    pub layout: Layout,
    /// These and `lines` are present if a report was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub accesses: Option<Vec<Access>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "typescript", ts(optional))]
    pub lines: Option<Vec<Line>>,
}

/// One access to memory in the source, and what becomes of its guard.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Access {
    #[serde(flatten)]
    pub location: Location,
    /// An atomic counts as a write.
    #[cfg_attr(feature = "typescript", ts(type = r#""read" | "write""#))]
    pub access: &'static str,
    /// These are the names of what it may reach.
    pub objects: Vec<String>,
    /// The guard is proved needless, dropped at each launch whose sizes allow, or kept.
    #[cfg_attr(feature = "typescript", ts(type = r#""proved" | "launch" | "remains""#))]
    pub guard: &'static str,
    pub reason: &'static str,
}

/// The source of one line of WGSL.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// Lines count from 1.
    pub wgsl_line: u32,
    #[serde(flatten)]
    pub location: Location,
}

/// Faults in the source are diagnostics. An error means that `selection` does not suit the program.
pub fn translate(
    name: &str,
    source: &[u8],
    options: &Options,
    includes: Includes,
    selection: &Selection,
) -> Result<Translation, SelectionError> {
    Translation::of(Executable::build(name, source, options, includes), selection)
}

impl Translation {
    /// A program that did not build has only its diagnostics.
    pub fn of(
        built: Result<Executable, BuildFailure>,
        selection: &Selection,
    ) -> Result<Translation, SelectionError> {
        match built {
            Ok(executable) => executable.translate(selection),
            Err(failure) => Ok(Translation { kernels: Vec::new(), diagnostics: failure.reports }),
        }
    }
}

impl Executable {
    /// Translates the selected kernels. Their warnings are added to the executable's reports.
    pub fn translate(&self, selection: &Selection) -> Result<Translation, SelectionError> {
        let all = &self.module().kernels[..];
        let chosen = match &selection.kernel {
            Some(name) => std::slice::from_ref(&all[self.kernel_index(name)?]),
            None => all,
        };
        let mut kernels = Vec::new();
        let mut errors = Vec::new();
        for (kernel, variant) in chosen.iter().zip(selection.variants(chosen)?) {
            match translate_kernel(self, kernel, variant, selection) {
                Ok(translated) => kernels.push(translated),
                Err(error) => errors.push(self.sources().report(&error)),
            }
        }
        Ok(Translation { kernels, diagnostics: [self.reports(), errors].concat() })
    }
}

fn translate_kernel(
    program: &Executable,
    signature: &Kernel,
    mut variant: Variant,
    selection: &Selection,
) -> Result<TranslatedKernel, Diagnostic> {
    // The layout tells the host how much to ask its adapter for.
    let target = Target { max_workgroup_bytes: 64 << 10, ..Target::WEBGPU };
    let limit = selection.max_storage_buffers.unwrap_or(DEFAULT_STORAGE_BUFFERS);
    let mut shader = loop {
        let shader = webcl_wgsl::generate(program.module(), signature, &variant, &target, Safety::FULL)?;
        if !packing::pack(signature, &shader.layout, limit, &mut variant)? {
            break shader;
        }
    };
    complete(&mut shader.layout, program.module(), signature, &variant);
    program.add_reports(&shader.warnings);
    let locate = |span| program.sources().locate(span);
    let access = |outcome: report::Outcome| Access {
        location: locate(outcome.span),
        access: if outcome.write { "write" } else { "read" },
        objects: outcome.objects,
        guard: match outcome.guard {
            Guard::Proved => "proved",
            Guard::AtLaunch => "launch",
            Guard::Remains => "remains",
        },
        reason: outcome.reason,
    };
    let report = selection.report;
    let outcomes = report
        .then(|| report::accesses(program.module(), signature, target.settings(&variant, Safety::FULL)));
    let lines = shader.lines.iter().map(|&(line, span)| Line { wgsl_line: line + 1, location: locate(span) });
    Ok(TranslatedKernel {
        name: signature.name.clone(),
        args: signature.args.iter().map(ArgInfo::from).collect(),
        accesses: outcomes.transpose()?.map(|outcomes| outcomes.into_iter().map(access).collect()),
        lines: report.then(|| lines.collect()),
        wgsl: shader.wgsl,
        layout: shader.layout,
    })
}

/// Adds what only a host other than the runtime needs to know.
fn complete(layout: &mut Layout, module: &Module, kernel: &Kernel, variant: &Variant) {
    let mut needs_version_2 = variant.uneven;
    for Binding { content, .. } in &mut layout.bindings {
        match content {
            Content::Buffer { args, .. } if args[..] == [kernel.args.len() as u32] => {
                let bytes = variables::initial_bytes(module);
                let mut words: Vec<u32> =
                    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
                while words.pop_if(|word| *word == 0).is_some() {}
                *content = Content::Variables { size: bytes.len() as u32, words };
            }
            Content::Buffer { args, written } if packing::is_packed(variant, args[0]) => {
                *content = Content::Packed { args: take(args), written: take(written) };
                needs_version_2 = true;
            }
            Content::Printf => layout.formats = Some(module.formats.iter().map(printf_format).collect()),
            _ => {}
        }
    }
    if needs_version_2 {
        layout.version = 2;
    }
}

fn printf_format(format: &Format) -> PrintfFormat {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let operands = format.args.iter().map(|arg| match arg {
        FormatArgument::Text(bytes) => PrintfOperand::Text { text: text(bytes) },
        FormatArgument::String => PrintfOperand::String,
        FormatArgument::Number(number) => {
            PrintfOperand::Number { scalar: scalar_name(*number), lanes: number.components }
        }
    });
    PrintfFormat { text: text(&format.text), operands: operands.collect() }
}
