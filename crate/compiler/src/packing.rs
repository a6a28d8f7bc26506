//! Keeps a translated shader to a number of storage bindings, by giving several buffers one binding.

use webcl_ir::{ArgumentKind, Diagnostic, Kernel, Space};
use webcl_passes::{Passed, Variant, View};
use webcl_wgsl::{BindingType, Content, Layout};

/// Changes `variant`, from which `layout` was made, so that its shader has at most `limit` storage bindings. Returns
/// false if it has that already.
///
/// Once buffers share a binding the compiler knows less, and may keep one that it had dropped. The caller must
/// therefore ask again with the new layout.
pub fn pack(kernel: &Kernel, layout: &Layout, limit: u32, variant: &mut Variant) -> Result<bool, Diagnostic> {
    let count = layout.bindings.iter().filter(|binding| binding.ty != BindingType::Uniform).count();
    let Some(excess @ 1..) = count.checked_sub(limit as usize) else { return Ok(false) };

    let mut candidates = Vec::new();
    for rank in 0..RANKS {
        for binding in &layout.bindings {
            if let Content::Buffer { args, written } = &binding.content
                && let Some(first) = kernel.args.get(args[0] as usize)
                && rank == rank_of(&first.kind, args.len() > 1, !written.is_empty())
            {
                candidates.push(args);
            }
        }
    }
    let Some(chosen) = candidates.get(..=excess) else {
        let least = count - candidates.len().saturating_sub(1);
        let message = format!("`{}` needs {least} storage bindings, but may have only {limit}", kernel.name);
        return Err(Diagnostic::error("binding-limit", kernel.span, message));
    };
    // This number is above those of the arguments and of the program's variables.
    let memory = kernel.args.len() as u32 + 1;
    for &arg in chosen.iter().copied().flatten() {
        if let Passed::Buffer(view) | Passed::Image { view, .. } = &mut variant.args[arg as usize] {
            *view = View { memory, offset: true, ..*view };
        }
    }
    Ok(true)
}

const RANKS: u32 = 5;

/// A host copies a packed buffer in, and also out if it is written. Sizes are not known yet, so this guesses from the
/// signature what that costs. The lowest ranks are packed first.
fn rank_of(kind: &ArgumentKind, is_packed: bool, is_written: bool) -> u32 {
    match kind {
        _ if is_packed => 0,
        ArgumentKind::Pointer { space: Space::Constant, .. } => 1,
        ArgumentKind::Pointer { .. } if !is_written => 2,
        ArgumentKind::Pointer { .. } => 3,
        _ => 4,
    }
}

/// Tells whether the host must give this argument in the packed binding.
pub fn is_packed(variant: &Variant, arg: u32) -> bool {
    matches!(
        variant.args.get(arg as usize),
        Some(Passed::Buffer(view) | Passed::Image { view, .. }) if view.offset
    )
}
