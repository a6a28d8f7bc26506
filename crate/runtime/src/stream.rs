//! Large transfers, in pieces. They reuse a little staging memory, and the host copies one piece while the device
//! moves the next. Later commands are held back meanwhile.

use crate::backend::Pending;
use crate::data::reserve;
use crate::engine::Engine;
use crate::error::fail;
use crate::{Buffer, Data, Result, Sink};
use std::collections::VecDeque;
use std::rc::Rc;

/// With a readback's own words, it fits in the largest temporary that is kept.
const READ_PIECE: u32 = (8 << 20) - 4096;
const READS_UNDER_WAY: usize = 3;
/// Dawn reuses a staging ring of 4 MB. For what does not fit there it allocates, which is much slower.
const WRITE_PIECE: u32 = (2 << 20) - 4096;
const WRITES_UNDER_WAY: usize = 4;
/// Smaller transfers go whole.
pub(crate) const LEAST_BYTES: u32 = 32 << 20;

fn pieces(whole: &Buffer, most: u32) -> impl Iterator<Item = (Buffer, std::ops::Range<usize>)> {
    (0..whole.size).step_by(most as usize).map(move |start| {
        let size = most.min(whole.size - start);
        (
            Buffer { origin: whole.origin + start, size, ..whole.clone() },
            start as usize..(start + size) as usize,
        )
    })
}

pub(crate) async fn read(engine: Rc<Engine>, from: Buffer, into: Sink) -> Result<Vec<u8>> {
    let mut bytes = if matches!(into, Sink::Result) { reserve(from.size as usize)? } else { Vec::new() };
    let (mut rest, mut under_way) = (pieces(&from, READ_PIECE), VecDeque::new());
    loop {
        for (piece, range) in rest.by_ref().take(READS_UNDER_WAY - under_way.len()) {
            under_way.push_back(engine.read(Some((piece, into.part(range)?)))?);
        }
        let Some(oldest) = under_way.pop_front() else { return Ok(bytes) };
        bytes.extend(oldest.await?);
    }
}

pub(crate) async fn write(engine: Rc<Engine>, to: Buffer, data: Data<'static>) -> Result<()> {
    let mut under_way = VecDeque::<Pending<Vec<u8>>>::new();
    engine.backend.renew(&to)?;
    for (piece, range) in pieces(&to, WRITE_PIECE) {
        if under_way.len() == WRITES_UNDER_WAY
            && let Some(oldest) = under_way.pop_front()
        {
            oldest.await?;
        }
        if data.size() < range.end {
            fail!(InvalidValue, "the array was detached or shrunk before the write had ended");
        }
        engine.backend.write(&piece, data.part(range))?;
        under_way.push_back(engine.read(None)?);
    }
    for piece in under_way {
        piece.await?;
    }
    Ok(())
}
