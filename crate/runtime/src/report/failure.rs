//! The one form in which an error travels after its call has returned.
//!
//! A command that fails makes a [`Failure`]. Its event, its queue and the memory that it left wrong all hold
//! that same object, so once any of them has *reported* it to the host, none of the others does so again.

use super::error::Error;
use super::sequence::next_sequence;
use std::cell::OnceCell;
use std::rc::Rc;

/// A full set keeps its oldest failures, which most likely caused the rest, and its newest.
const MAX_FAILURES: usize = 64;

#[derive(Debug)]
pub struct Failure {
    pub error: Error,
    /// The host itself kept the command from starting, so it knows that memory is as it was.
    pub is_deliberate: bool,
    /// This holds the sequence number of the moment when the host was first told.
    reported_at: OnceCell<u64>,
}

impl Failure {
    pub fn new(error: Error, is_deliberate: bool) -> Rc<Failure> {
        Rc::new(Failure { error, is_deliberate, reported_at: OnceCell::new() })
    }

    fn was_unknown_at(&self, sequence: u64) -> bool {
        self.reported_at.get().is_none_or(|&reported| reported > sequence)
    }
}

/// A bounded set of failures, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Failures(Vec<Rc<Failure>>);

impl Failures {
    pub fn first(&self) -> Option<&Rc<Failure>> {
        self.0.first()
    }

    pub fn add(&mut self, failure: &Rc<Failure>) {
        if !self.0.iter().any(|own| Rc::ptr_eq(own, failure)) {
            self.0.truncate(MAX_FAILURES - 1);
            self.0.push(failure.clone());
        }
    }

    pub fn add_all(&mut self, others: &Failures) {
        others.0.iter().for_each(|failure| self.add(failure));
    }

    /// Forgets the failures that the host had been told of before this sequence number.
    pub fn keep_unknown_at(&mut self, sequence: u64) {
        self.0.retain(|failure| failure.was_unknown_at(sequence));
    }

    /// Marks them all as reported, and fails with the oldest.
    pub fn report(&self) -> Result<(), Error> {
        for failure in &self.0 {
            failure.reported_at.get_or_init(next_sequence);
        }
        self.first().map_or(Ok(()), |failure| Err(failure.error.clone()))
    }
}
