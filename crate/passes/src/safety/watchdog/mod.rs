//! Bounds the time that one dispatch takes, by suspending work-groups that run long.
//!
//! A shader has no clock, so loops count their work. A work-item holds one *chunk* of fuel in a register, and
//! each iteration takes what it costs. Only when the fuel is used up does the work-item touch memory, to draw
//! another chunk. If it or the whole dispatch has drawn too many, it saves its state and returns. A second
//! shader restores that state and goes on, in as many further dispatches as it takes.
//!
//! - `tariff` decides which loops are watched, and what an iteration costs.
//! - `meter` emits the counting.
//! - `points` numbers the places where work-items can be suspended, and finds what is live there.
//! - `state` saves and restores values.
//! - `suspend` rewrites the control flow.
//!
//! A back end runs this pass once its barriers are in uniform control flow, and they remain so afterwards.

mod meter;
mod points;
mod state;
mod suspend;
mod tariff;

pub use meter::{MAX_GROUPS, STATUS_WORDS, Status};
pub use state::{HEADER_WORDS, group_count, group_index, is_own_access};

use crate::lower::predicate::{self, gather_returns};
use crate::optimise::ssa;
use crate::{Capabilities, tidy};
use points::Analysis;
use tariff::Tariff;
use webcl_ir::{Function, Module, Op, Span};

/// In one dispatch, a work-item does fewer units than this, and so fewer iterations of any loop.
pub const MAX_ITEM_UNITS: u32 = u32::MAX;

/// The mode says which part a shader plays in suspending a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The dispatch is known to end in time.
    Off,
    /// The dispatch is known to end in time, and does nothing if an earlier one was suspended. The host can
    /// therefore send it before it knows that, and send it again if need be.
    Gated,
    /// The dispatch is gated too, and its groups may be suspended.
    Start,
    /// The dispatch continues the groups that the last one suspended, and may suspend them again.
    Resume,
    /// The host sets nothing, and cannot resume. A work-item is stopped after 2^29 units, which is about a
    /// second on a GPU.
    #[default]
    Fixed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Watch {
    pub mode: Mode,
    /// Even short loops are watched, so that tests can suspend a kernel at every chance.
    pub every_loop: bool,
}
webcl_ir::codec!(plain Watch);

/// The host needs to know this of a shader. `Start` and `Resume` shaders of one kernel agree on it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Watched {
    /// These are the outermost watched loops, which [`Status::site`] refers to.
    pub sites: Vec<Span>,
    /// A suspended group takes this many words of the state buffer, after [`HEADER_WORDS`].
    pub group_words: u32,
    /// A work-item may do this many units of work beyond its fuel.
    pub unmetered: f64,
}
webcl_ir::codec!(struct Watched { sites, group_words, unmetered });

/// `size` is the range of the local ids. Every work-item in that range must run the entry point.
pub fn run(
    module: &mut Module,
    entry: &mut Function,
    capabilities: &Capabilities,
    size: [u32; 3],
    watch: Watch,
) -> Watched {
    let has_loops = entry.body.any(&mut |inst| matches!(inst.op, Op::Loop(..)));
    let tariff = match watch.mode {
        Mode::Start | Mode::Resume | Mode::Fixed if has_loops => {
            Tariff::of(module, entry, capabilities, size, watch.every_loop)
        }
        _ => Tariff::default(),
    };
    if tariff.loops.is_empty() && matches!(watch.mode, Mode::Off | Mode::Fixed) {
        return Watched::default();
    }
    gather_returns(entry);
    let analysis = Analysis::of(module, entry, capabilities, &tariff);
    let watched = suspend::run(module, entry, tariff, analysis, size.iter().product(), watch.mode);
    ssa::run(entry);
    tidy(module, entry);
    // The new constructs are uniform where they must be, but they may nest too deeply.
    predicate::run(module, entry, capabilities, true);
    watched
}
