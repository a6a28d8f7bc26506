//! These passes replace what back ends lack, such as pointers and `printf`, with simpler instructions.

pub mod collectives;
pub(crate) mod contraction;
pub mod demote;
pub(crate) mod division;
pub mod emulation;
pub(crate) mod entry;
pub(crate) mod formats;
pub(crate) mod launch;
pub mod lockstep;
pub(crate) mod pointers;
pub mod predicate;
pub(crate) mod print;
pub mod variables;
