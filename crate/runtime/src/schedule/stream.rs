//! Large transfers, in pieces. They reuse a little staging memory, and the host copies one piece while the device
//! moves the next.

use crate::backend::dispatch::Allocation;
use crate::backend::host::HostRegion;
use crate::backend::interface::{Backend, Pending};
use crate::backend::rect::Rect;
use crate::report::error::Result;
use std::collections::VecDeque;

/// Smaller transfers go whole.
pub const LEAST_BYTES: u64 = 32 << 20;
/// With a readback's own words, a piece fits in the largest temporary that is kept.
const READ_PIECE: u64 = (8 << 20) - 4096;
const READS_UNDER_WAY: usize = 3;
/// Dawn reuses a staging ring of 4 MB. For what does not fit there it allocates, which is much slower.
const WRITE_PIECE: u64 = (2 << 20) - 4096;
const WRITES_UNDER_WAY: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Read,
    Write,
    /// This is a write that covers the whole allocation.
    Replace,
}

/// The device is idle when this returns.
pub async fn transfer(
    backend: &dyn Backend,
    direction: Direction,
    allocation: &Allocation,
    rect: Rect,
    host: &HostRegion,
) -> Result<()> {
    let (piece_bytes, most_under_way) = if direction == Direction::Read {
        (READ_PIECE, READS_UNDER_WAY)
    } else {
        (WRITE_PIECE, WRITES_UNDER_WAY)
    };
    let mut under_way = VecDeque::<Pending<()>>::new();
    let sending = async {
        if direction == Direction::Replace {
            backend.discard(allocation)?;
        }
        for [piece, host_piece] in rect.pieces(host.rect, piece_bytes) {
            if under_way.len() == most_under_way
                && let Some(oldest) = under_way.pop_front()
            {
                oldest.await?;
            }
            let host_piece = HostRegion { memory: host.memory.clone(), rect: host_piece };
            under_way.push_back(if direction == Direction::Read {
                backend.read(allocation, piece, host_piece)?
            } else {
                host_piece.view(&mut |data, from| backend.write(data, from, allocation, piece))?;
                backend.keep_pace()?
            });
        }
        Ok(())
    };
    let mut outcome = sending.await;
    let finishing = backend.finish();
    for piece in under_way {
        outcome = outcome.and(piece.await);
    }
    outcome.and(finishing.await)
}
