//! The webcl command.
