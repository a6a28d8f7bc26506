//! Chooses a kernel's launches. Objects are sized to end at the furthest access, or just short of
//! it, which is where a wrong proof shows.

use crate::generate::{self, MAX_SIZE, pick, wild};
use crate::kernel::{Kernel, Kind, Object, SCALARS, Space};
use crate::model::{self, Outcome};
use fastrand::Rng;
use std::ops::Range;

/// Each buffer has this many bytes of a memory to itself, with its canaries.
pub const BYTES_PER_BUFFER: u32 = 1024;
/// A kernel is launched with this many sets of scalars, each on two sets of sizes.
const DRAWS: usize = 3;

/// Where a buffer or image is.
#[derive(Clone, Debug)]
pub struct View {
    pub memory: usize,
    pub origin: u32,
    pub size: u32,
}

impl View {
    pub fn bytes(&self) -> Range<usize> {
        self.origin as usize..(self.origin + self.size) as usize
    }
}

#[derive(Clone)]
pub struct Launch {
    pub local: [u32; 2],
    pub groups: [u32; 2],
    pub offset: [u32; 2],
    pub scalars: [i64; SCALARS.len()],
    /// Only this work-item acts. If it is absent, all do.
    pub actor: Option<u32>,
    pub image_size: [u32; 2],
    /// Each object has an entry, which is present for a buffer or image.
    pub views: Vec<Option<View>>,
    /// Whatever no view covers is a canary.
    pub memories: Vec<Vec<u8>>,
}

/// Gives a seed's kernel, and at least one launch with its outcome.
pub fn choose(seed: u64) -> (Kernel, Vec<(Launch, Outcome)>) {
    let rng = &mut Rng::with_seed(seed);
    loop {
        let mut kernel = generate::kernel(rng);
        let local = local_size(rng);
        let has_offset = rng.u8(..5) == 0;
        let largest = lay_out_buffers(rng, &kernel, local);
        let draws = (0..4 * DRAWS).filter_map(|_| {
            let launch = draw(rng, &kernel, &largest, has_offset);
            model::run(&kernel, &launch).map(|outcome| (launch, outcome.reach))
        });
        let draws: Vec<_> = draws.take(DRAWS).collect();
        for (index, object) in kernel.objects.iter_mut().enumerate().filter(|(_, object)| !object.is_buffer())
        {
            let reach = draws.iter().map(|(_, reach)| reach[index]).max().unwrap_or(0);
            object.size = if rng.u8(..3) == 0 { reach.max(1) } else { short_of(rng, reach) };
        }
        let mut launches = Vec::new();
        for ((launch, reach), is_short) in draws.iter().flat_map(|draw| [(draw, false), (draw, true)]) {
            let launch = fit(rng, &kernel, launch, reach, is_short);
            let outcome = model::run(&kernel, &launch)
                .filter(|outcome| kernel.forges_pointers || !outcome.is_unspecified);
            launches.extend(outcome.map(|outcome| (launch, outcome)));
        }
        if launches.iter().any(|(_, outcome)| outcome.accesses != [0, 0]) {
            return (kernel, launches);
        }
    }
}

fn local_size(rng: &mut Rng) -> [u32; 2] {
    if rng.u8(..50) == 0 { [260, 1] } else { [pick(rng, &[1, 2, 3, 4, 4, 8]), pick(rng, &[1, 1, 2])] }
}

fn short_of(rng: &mut Rng, reach: u32) -> u32 {
    let short = reach.saturating_sub(pick(rng, &[1, 1, 4, 4, 16]));
    if short == 0 || rng.u8(..8) == 0 { rng.u32(1..=64) } else { short }
}

/// Makes a launch with the largest buffers, in memories of their own or all in one, where two may overlap.
fn lay_out_buffers(rng: &mut Rng, kernel: &Kernel, local: [u32; 2]) -> Launch {
    let is_shared = rng.bool();
    let overlaps = kernel.has_one_actor && rng.bool();
    let start = pick(rng, &[0, 256, 256]);
    let mut views = Vec::new();
    let mut memories = Vec::<Vec<u8>>::new();
    let mut last = None::<View>;
    for object in &kernel.objects {
        let can_overlap = object.kind == Kind::Argument && object.space == Space::Global;
        views.push(object.is_buffer().then(|| {
            if let Some(last) = last.take().filter(|_| overlaps && can_overlap) {
                return View { origin: last.origin + pick(rng, &[0, 128]), ..last };
            }
            if memories.is_empty() || !is_shared {
                memories.push(Vec::new());
            }
            let memory = memories.len() - 1;
            let view = View { memory, origin: memories[memory].len() as u32 + start, size: MAX_SIZE };
            memories[memory].extend((0..BYTES_PER_BUFFER / 4).flat_map(|_| word(rng).to_le_bytes()));
            last = can_overlap.then(|| view.clone());
            view
        }));
    }
    let scalars = [0; SCALARS.len()];
    Launch {
        local,
        groups: [1, 1],
        offset: [0, 0],
        scalars,
        actor: None,
        image_size: [1, 1],
        views,
        memories,
    }
}

/// Gives data that also serves as an index or as a pointer.
fn word(rng: &mut Rng) -> u32 {
    match rng.u8(..4) {
        0 => rng.u32(..),
        1 => wild(rng) as u32,
        _ => rng.u32(1..12),
    }
}

fn draw(rng: &mut Rng, kernel: &Kernel, largest: &Launch, has_offset: bool) -> Launch {
    let is_wild = rng.u8(..3) == 0;
    let offset = |rng: &mut Rng| if is_wild { (wild(rng) as u32).min(u32::MAX - 800) } else { rng.u32(1..5) };
    let mut launch = Launch {
        groups: [rng.u32(1..=3), pick(rng, &[1, 1, 2])],
        offset: if has_offset { [offset(rng), rng.u32(..2)] } else { [0, 0] },
        scalars: SCALARS.map(|ty| ty.wrap(if is_wild && rng.bool() { wild(rng) } else { rng.i64(-1..10) })),
        image_size: [rng.u32(1..=8), rng.u32(1..=8)],
        ..largest.clone()
    };
    for (view, _) in
        launch.views.iter_mut().zip(&kernel.objects).filter(|(_, object)| object.kind == Kind::Image)
    {
        view.iter_mut().for_each(|view| view.size = 4 * launch.image_size[0] * launch.image_size[1]);
    }
    launch
}

fn fit(rng: &mut Rng, kernel: &Kernel, launch: &Launch, reach: &[u32], is_short: bool) -> Launch {
    let mut launch = launch.clone();
    for ((view, Object { kind, .. }), &reach) in launch.views.iter_mut().zip(&kernel.objects).zip(reach) {
        if let (Some(view), Kind::Argument) = (view, kind) {
            view.size = if is_short { short_of(rng, reach) } else { reach.max(1) };
        }
    }
    let items: u32 = launch.local.iter().chain(&launch.groups).product();
    let any = rng.u32(..items);
    launch.actor = kernel.has_one_actor.then(|| pick(rng, &[0, any, items - 1, items - 1]));
    launch
}
