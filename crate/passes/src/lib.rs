//! Safety and optimisation passes over the webcl-wgpu IR.

mod variant;

pub use variant::{MAX_GROUPS, Passed, Safety, Variant, View};
