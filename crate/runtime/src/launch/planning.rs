//! Makes a job of a launch from what has been compiled so far, or says what is missing.

use super::arguments::BoundKernel;
use super::job::Job;
use super::launcher::{Attempt, Launcher};
use super::profile;
use super::spill;
use super::variants::{Need, PreparedVariant, is_tiny};
use crate::backend::dispatch::{Grid, KernelCall};
use crate::report::error::{Code, Error, Result, fail};
use crate::watchdog::plan::DispatchPlan;
use crate::watchdog::state::Room;
use std::rc::Rc;
use webcl_passes::watchdog::{Mode, Watch};
use webcl_passes::{MAX_GROUPS, Passed, Prepared, Variant};

/// A launch's buffers may add up to this, if its pointers become integers.
const MAX_ADDRESSED_BYTES: u64 = 0xe000_0000;

/// This says how closely the code is fitted to the launch.
#[derive(Clone, Copy, PartialEq)]
pub enum Fit {
    /// The code is exact, and has the kernel's steady scalars compiled in.
    Specialised,
    /// The code lacks the guards, the slicing and the watching that this launch does not need.
    Exact,
    /// The code was compiled for another launch, and is right for this one too.
    Adequate,
    /// The code serves any global size, offset and values, and buffers that start and end anywhere.
    General,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub kernel: &'a BoundKernel,
    pub grid: &'a Grid,
    pub attempt: Attempt,
    /// An earlier launch may turn out to be suspended.
    pub is_gated: bool,
    pub fit: Fit,
    /// More launches with these very sizes and arguments are likely, so even a brief one is analysed.
    pub expects_repeats: bool,
}

/// Why a request gave no job.
pub enum Stop {
    Failed(Error),
    Needs(Need),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

impl From<Need> for Stop {
    fn from(need: Need) -> Stop {
        Stop::Needs(need)
    }
}

impl Launcher {
    pub(super) fn plan(
        &self,
        Request { kernel, grid, attempt, is_gated, fit, expects_repeats }: Request,
    ) -> Result<Job, Stop> {
        let is_general = fit == Fit::General;
        let mut grid = if is_general { grid.regrouped() } else { *grid };
        // The later rounds of a long launch go on counting the same groups.
        grid.can_regroup = false;
        let grid = &grid;
        let profile = self.profile(kernel);
        let args = kernel.arguments_on(&self.backend)?;
        let call = kernel.call(&args, grid);
        let needs_gate = is_gated || is_general && !self.backend.is_synchronous();
        // A launch that has no binding left for the gate would have to wait, which a shared device cannot afford.
        let spares_binding = needs_gate && self.is_shared.get();
        let variant = self.choose_variant(kernel, call, &profile.borrow().known, fit, spares_binding)?;
        check_addresses(kernel, variant.prepared())?;

        let pace = profile.borrow().pace;
        let skips_brief = !expects_repeats && !self.backend.is_synchronous();
        let gpu_speed = skips_brief.then(|| pace.likely_speed(&self.pace));
        let own_analysis = match fit {
            Fit::General => None,
            Fit::Adequate if variant.has_proved_code() => Some(variant.analysis(call)?),
            _ => variant.worthwhile_analysis(call, self.eager, gpu_speed)?,
        };
        let analysis = own_analysis.as_ref().unwrap_or(&variant.general);
        let work = variant.work(analysis);
        let proved = own_analysis.as_ref().and_then(|own| variant.proof(own, grid, self.eager));
        let mut plan = DispatchPlan::new(&self.pace, &pace, grid, work);
        if !variant.prepared().safety.watchdog {
            plan = DispatchPlan::UNLIMITED;
        }

        let every_loop = self.suspends_always.get() && work.has_loops;
        let mode = if plan.is_watched || every_loop || is_general && !work.is_light() {
            Mode::Start
        } else if needs_gate && self.backend.can_gate(&variant.candidate) {
            Mode::Gated
        } else {
            Mode::Off
        };
        let most_printing =
            variant.print_bound.map_or(u64::MAX, |bound| bound.most_groups(grid.items_per_group()));
        let sliced = mode == Mode::Start
            || attempt == Attempt::Continued
            || plan.width.min(most_printing) < grid.group_count();
        let watch = Watch { mode, every_loop };
        let may_jam =
            mode != Mode::Start && !is_general && variant.gains_from_jamming(grid, &work, self.eager);
        let find_code = |sliced| {
            let adequate =
                (fit == Fit::Adequate).then(|| variant.adequate_code(&analysis.proved, watch, sliced));
            adequate.flatten().map_or_else(|| variant.code(proved.as_deref(), watch, sliced, may_jam), Ok)
        };
        let mut code = find_code(sliced)?;
        let most_spilling = spill::most_groups(code.spill_bytes);
        if most_spilling < grid.group_count() {
            code = find_code(true)?;
        }
        if code.watch.mode == Mode::Start {
            let room = Room::new(kernel.arguments.total_bytes(), self.max_buffer_bytes);
            plan.fit(&self.pace, &pace, grid, &code.watched, room);
            // The race check follows one group at a time.
            if self.backend.is_synchronous() && !variant.prepared().sites.is_empty() {
                plan.width = 1;
            }
        }
        plan.width = plan.width.min(most_printing).min(most_spilling);
        let spill =
            self.spill.reserve(&*self.backend, code.spill_bytes, plan.width.min(grid.group_count()))?;
        let is_tiny = is_tiny(work.likely, grid, false)
            && mode == Mode::Off
            && fit != Fit::Adequate
            && !sliced
            && spill.is_none()
            && !variant.prepared().variant.sliced
            && variant.print_bound.is_none();
        Ok(Job {
            kernel: kernel.clone(),
            args,
            grid: *grid,
            variant,
            code,
            work,
            plan,
            spill,
            profile,
            is_tiny,
            is_analysed: own_analysis.is_some(),
            is_whole: Default::default(),
        })
    }

    /// The `known` scalars are compiled into specialised code, if the launch's own all agree with them.
    fn choose_variant(
        &self,
        kernel: &BoundKernel,
        call: KernelCall,
        known: &[Option<u32>],
        fit: Fit,
        spares_binding: bool,
    ) -> Result<Rc<PreparedVariant>, Stop> {
        let Grid { local, groups, offset, .. } = *call.grid;
        let is_general = fit == Fit::General;
        let uneven = call.grid.is_uneven() || is_general && !kernel.executable.uses_groups(kernel.index);
        let sliced =
            is_general || uneven || offset != [0; 3] || groups.iter().any(|&groups| groups > MAX_GROUPS);
        let agrees = |(known, now): (&Option<u32>, Option<u32>)| known.is_none() || *known == now;
        let is_specialised = fit == Fit::Specialised
            && !known.is_empty()
            && known.iter().zip(profile::scalars(kernel)).all(agrees);
        let known = if is_specialised { known } else { &[] };
        let binds_as_usual = !is_general && !spares_binding;
        let mut last = kernel.last_variant();
        if let Some(last) = last.as_ref().filter(|_| binds_as_usual) {
            let variant = &last.prepared().variant;
            let has_same_values = variant.args.iter().enumerate().all(|(index, passed)| {
                let value = if let Passed::Known(value) = passed { Some(*value) } else { None };
                value == known.get(index).copied().flatten()
            });
            if has_same_values
                && (variant.local_size, variant.sliced, variant.uneven) == (local, sliced, uneven)
            {
                last.note_use();
                return Ok(last.clone());
            }
        }
        let mut found = None;
        let assigned = self.backend.assign_bindings(call, spares_binding, &mut |mut args| {
            // The backend's search ends at the first variant that is missing.
            let missing = || Error::new(Code::ImplementationFailure, "");
            if matches!(found, Some(Err(_))) {
                return Err(missing());
            }
            for passed in args.iter_mut().filter(|_| is_general && !self.backend.is_synchronous()) {
                if let Passed::Buffer(view) = passed {
                    view.offset = true;
                    view.is_unpadded = true;
                }
            }
            for (passed, known) in args.iter_mut().zip(known) {
                *passed = known.map_or(*passed, Passed::Known);
            }
            let variant = Variant { local_size: local, args, sliced, uneven };
            match found.insert(self.variants.borrow().get(kernel.id(), variant)) {
                Ok(variant) => Ok(variant.candidate.clone()),
                Err(_) => Err(missing()),
            }
        });
        let variant = found.expect("a backend tries at least one variant")?;
        assigned?;
        if binds_as_usual {
            *last = Some(variant.clone());
        }
        Ok(variant)
    }
}

fn check_addresses(kernel: &BoundKernel, prepared: &Prepared) -> Result<()> {
    let total = kernel.arguments.total_bytes();
    if prepared.uses_addresses && total > MAX_ADDRESSED_BYTES {
        let name = &kernel.signature().name;
        fail!(
            OutOfResources,
            "`{name}` turns pointers into integers, so its buffers can total {MAX_ADDRESSED_BYTES} bytes, not {total}"
        );
    }
    Ok(())
}
