//! Compiles what a launch needs, on the calling thread or on the compiler's.

use super::arguments::BoundKernel;
use super::launcher::Launcher;
use super::thread::{self, CompilerThread};
use super::variants::{Need, PreparedVariant, TunedCode};
use crate::backend::generator::{Generated, Generator};
use crate::backend::interface::Candidate;
use crate::report::error::{Code, Error, Result};
use std::pin::pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};
use webcl_compiler::Executable;
use webcl_ir::{Diagnostic, Input};
use webcl_passes::probe::{Analysis, Probe};
use webcl_passes::watchdog::{Mode, Watch};
use webcl_passes::{Tuning, Variant, emulation, verify_in_debug};

type Thread<'a> = Option<&'a dyn CompilerThread>;
type InputValues = Rc<Vec<(Input, u32)>>;

fn prepare(
    (generator, executable, kernel, variant): &(Generator, Executable, usize, Variant),
) -> Result<PreparedVariant, Diagnostic> {
    let module = executable.module();
    let settings = generator.settings(variant);
    let prepared = webcl_passes::prepare(module, &module.kernels[*kernel], settings, &mut verify_in_debug)?;
    Ok(PreparedVariant::new(*generator, prepared))
}

fn analyse((candidate, probe, values): &(Rc<Candidate>, Rc<Probe>, InputValues)) -> Analysis {
    let value = |wanted| values.iter().find(|(input, _)| *input == wanted).map(|&(_, value)| value);
    probe.run(&candidate.prepared, &value)
}

fn generate(
    (generator, candidate, tuning, watch): &(Generator, Rc<Candidate>, Tuning, Watch),
) -> Result<Generated, Diagnostic> {
    generator.generate(&candidate.prepared, tuning, *watch)
}

fn refusal(executable: &Executable, fault: &Diagnostic) -> Error {
    Error::new(Code::InvalidProgramExecutable, executable.sources().report(fault).rendered.trim_end())
}

impl Launcher {
    /// Compiles on the calling thread. Code is loaded on its first use.
    pub(super) fn supply_now(&self, kernel: &BoundKernel, need: Need) -> Result<()> {
        match pin!(self.supply(kernel, need, None)).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => unreachable!("without a thread there is nothing to wait for"),
        }
    }

    /// Code from a thread is of use to launches only once it is loaded, and so is the code that resumes it. So a
    /// launch that finds it has nothing left to compile.
    pub(super) async fn supply(&self, kernel: &BoundKernel, need: Need, thread: Thread<'_>) -> Result<()> {
        let executable = &kernel.executable;
        let generator = self.backend.generator();
        match need {
            Need::Variant(variant) => {
                let args = (generator, executable.clone(), kernel.index, variant.clone());
                let made = thread::run(thread, prepare, args).await;
                let made = made.map_err(|fault| refusal(executable, &fault))?;
                let floats = made.prepared().capabilities.floats;
                executable.add_reports(emulation::note(executable.module(), floats).as_slice());
                self.variants.borrow_mut().insert(kernel.id(), variant, made);
            }
            Need::Analysis(variant, values) => {
                let values = Rc::new(values);
                let args = (variant.candidate.clone(), variant.probe.clone(), values.clone());
                variant.add_analysis(&values, thread::run(thread, analyse, args).await);
            }
            Need::Code(variant, tuning, watch) => {
                let mut made = Vec::new();
                let mut next = Some((tuning, watch));
                while let Some((tuning, watch)) = next {
                    let args = (generator, variant.candidate.clone(), tuning.clone(), watch);
                    let generated = thread::run(thread, generate, args).await;
                    let generated = generated.map_err(|fault| refusal(executable, &fault))?;
                    executable.add_reports(generated.warnings());
                    let code = TunedCode {
                        tuning,
                        watch,
                        watched: generated.watched().clone(),
                        spill_bytes: generated.spill_bytes(),
                        code: self.backend.adopt(generated, variant.prepared()),
                    };
                    if thread.is_some() {
                        self.backend.clone().load_in_background(code.code.clone()).await?;
                    }
                    let can_suspend = watch.mode == Mode::Start && !code.watched.sites.is_empty();
                    next = (thread.is_some() && can_suspend).then(|| code.resumption());
                    made.push(code);
                }
                made.into_iter().for_each(|code| variant.add_code(code));
            }
        }
        Ok(())
    }

    /// Finds or compiles the code that resumes the groups which `start` has suspended.
    pub(super) fn resumption(
        &self,
        kernel: &BoundKernel,
        variant: &Rc<PreparedVariant>,
        start: &TunedCode,
    ) -> Result<Rc<TunedCode>> {
        let (tuning, watch) = start.resumption();
        loop {
            match variant.code(Some(&tuning.proved), watch, tuning.sliced, tuning.may_jam) {
                Ok(code) => return Ok(code),
                Err(need) => self.supply_now(kernel, need)?,
            }
        }
    }
}
