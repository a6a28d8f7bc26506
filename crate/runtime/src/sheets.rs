//! The watchdog's counters on their way to the device and back.
//!
//! Watched dispatches share a *sheet*, a small buffer, until the host next waits for something. Each has a
//! word that counts its chunks. Launches of one kernel share the word that stops them, so that a row of
//! runaway launches costs the budget only once.

use crate::backend::Pending;
use crate::engine::{Engine, Job};
use crate::{Buffer, Code, Data, Error, Launch, Result, Sink};
use std::collections::VecDeque;
use std::rc::Rc;
use std::task::{Context, Poll, ready};
use webcl_passes::watchdog::{CUT_SHORT, Stop};

const WORDS: u32 = 1024;

#[derive(Default)]
pub(crate) struct Sheets {
    open: Option<Sheet>,
    returning: VecDeque<(Sheet, Pending<Vec<u8>>)>,
    /// How many have been read.
    reviewed: u64,
    spare: Vec<Buffer>,
}

struct Sheet {
    buffer: Buffer,
    used: u32,
    entries: Vec<Entry>,
}

struct Entry {
    job: Rc<Job>,
    launch: Launch,
    stop_at: u32,
    pool_at: u32,
    groups: u64,
    is_last: bool,
}

impl Sheets {
    /// Finds a slice its buffer, its `Meter::StopAt` and its `Meter::PoolAt`.
    pub fn enter(
        &mut self,
        engine: &Engine,
        job: &Rc<Job>,
        launch: &Launch,
        groups: u64,
        is_last: bool,
    ) -> Result<(Buffer, u32, u32)> {
        if self.open.as_ref().is_some_and(|sheet| sheet.used + 2 > WORDS) {
            self.collect(engine)?;
        }
        if self.open.is_none() {
            let buffer = match self.spare.pop() {
                Some(buffer) => {
                    engine.backend.write(&buffer, Data::Bytes(&[0; 4 * WORDS as usize])).map(|()| buffer)?
                }
                None => engine.allocate(4 * WORDS)?,
            };
            self.open = Some(Sheet { buffer, used: 0, entries: Vec::new() });
        }
        let Sheet { buffer, used, entries } = self.open.as_mut().expect("it was just opened");
        let mut next_word = || std::mem::replace(used, *used + 1);
        let namesake = entries.iter().rfind(|entry| Rc::ptr_eq(&entry.job.version, &job.version));
        let (stop_at, pool_at) = (namesake.map_or_else(&mut next_word, |entry| entry.stop_at), next_word());
        entries.push(Entry { job: job.clone(), launch: launch.clone(), stop_at, pool_at, groups, is_last });
        Ok((buffer.clone(), stop_at, pool_at))
    }

    /// Sends the open sheet on its way to the host. Gives a mark for [`Sheets::review`].
    pub fn collect(&mut self, engine: &Engine) -> Result<u64> {
        if let Some(sheet) = self.open.take() {
            let words =
                engine.backend.clone().read(&sheet.buffer.part(0, u64::from(4 * sheet.used))?, Sink::Result);
            self.returning.push_back((sheet, crate::backend::flatten(words)));
        }
        Ok(self.mark())
    }

    pub fn mark(&self) -> u64 {
        self.reviewed + self.returning.len() as u64
    }

    pub fn are_returning(&self) -> bool {
        !self.returning.is_empty()
    }

    /// Ready when the launches on the sheets before `mark` have their outcomes.
    pub fn review(&mut self, engine: &Engine, mark: u64, context: &mut Context) -> Poll<()> {
        while self.reviewed < mark {
            let words = ready!(self.returning[0].1.as_mut().poll(context));
            let (sheet, _) = self.returning.pop_front().expect("it was just polled");
            self.reviewed += 1;
            match words {
                Ok(bytes) => {
                    let word = |at: u32| u32::from_le_bytes(bytes.as_chunks().0[at as usize]);
                    sheet
                        .entries
                        .iter()
                        .for_each(|entry| entry.conclude(engine, word(entry.stop_at), word(entry.pool_at)));
                    self.spare.truncate(1);
                    self.spare.push(sheet.buffer);
                }
                Err(error) => {
                    sheet.entries.iter().for_each(|entry| engine.failures.add(&entry.launch, error.clone()))
                }
            }
        }
        Poll::Ready(())
    }
}

impl Entry {
    fn conclude(&self, engine: &Engine, stop: u32, pool: u32) {
        let (job, meters) = (&self.job, self.job.course.meters(self.groups));
        let Some(Stop { site, alone }) = Stop::decode(stop).filter(|_| pool & CUT_SHORT != 0) else {
            job.drawn.update(|drawn| drawn + f64::from(pool) * f64::from(meters.chunk));
            job.strain.update(|strain| strain.max(f64::from(pool) / f64::from(meters.pool_chunks)));
            if self.is_last && !self.launch.has_failed() {
                let items = job.grid.group_count() as f64 * f64::from(job.grid.items());
                job.habits.borrow_mut().note_drawn(
                    &job.kernel,
                    self.launch.0.ticket,
                    job.drawn.get() / items,
                );
            }
            return;
        };
        job.habits.borrow_mut().note_stop();
        let place = job.kernel.program().sources().locate(job.version.watched[site]);
        let (name, budget) = (job.kernel.name(), job.course.budget);
        let who = if alone { "a work-item" } else { "its work-items" };
        let message = format!(
            "`{name}` was stopped in the loop at {place}: {who} used up the budget of {budget} s. \
             If the loop does end, raise the `budget` option"
        );
        engine.failures.add(&self.launch, Error::new(Code::BudgetExceeded, message));
    }
}
