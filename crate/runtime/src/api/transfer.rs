//! Reads, writes, copies and fills, of buffers, rectangles and images alike.

use super::buffer::Buffer;
use super::image::Image;
use super::platform::cannot_block;
use super::queue::Queue;
use crate::backend::host::{HostBytes, HostMemory, HostRegion};
use crate::memory::layout::RectLayout;
use crate::memory::storage::Region;
use crate::report::error::{Result, fail};
use crate::schedule::command::{Action, Dependency};
use crate::schedule::event::{CommandType, Event};
use std::rc::Rc;

/// Where a transfer starts in a memory object. The transfer's size counts pixels if an image takes part, and
/// otherwise bytes, rows and slices.
#[derive(Clone, Copy)]
pub enum Endpoint<'a> {
    /// The bytes are packed, from this offset on.
    Buffer(&'a Buffer, u64),
    Rect(&'a Buffer, RectLayout),
    /// The origin counts pixels. Its last element is also the index in an array of images.
    Image(&'a Image, [u64; 3]),
}

/// Where a read or write starts in the host's memory.
pub struct HostEndpoint {
    pub memory: Rc<dyn HostMemory>,
    pub layout: RectLayout,
}

impl HostEndpoint {
    pub fn packed(memory: Rc<dyn HostMemory>) -> HostEndpoint {
        HostEndpoint { memory, layout: RectLayout::default() }
    }

    pub(super) fn region(self, size: [u64; 3]) -> Result<HostRegion> {
        Ok(HostRegion { rect: self.layout.rect(size, "array", self.memory.size())?, memory: self.memory })
    }
}

impl Endpoint<'_> {
    /// Picks the one of three command types that suits this kind of endpoint.
    pub(super) fn choose(self, [buffer, rect, image]: [CommandType; 3]) -> CommandType {
        match self {
            Endpoint::Buffer(..) => buffer,
            Endpoint::Rect(..) => rect,
            Endpoint::Image(..) => image,
        }
    }
}

impl Queue {
    /// Checks an endpoint, which messages call `what`, and gives the bytes that a transfer of this size covers.
    pub(super) fn region(&self, endpoint: Endpoint, size: [u64; 3], what: &str) -> Result<Region> {
        let buffer = match endpoint {
            Endpoint::Buffer(buffer, _) | Endpoint::Rect(buffer, _) => buffer,
            Endpoint::Image(image, _) => image.pixels(),
        };
        self.context().check_owns(buffer.range.storage.context, "memory object")?;
        match endpoint {
            Endpoint::Buffer(buffer, offset) => buffer.region(RectLayout::at(offset), size, what),
            Endpoint::Rect(buffer, layout) => buffer.region(layout, size, what),
            Endpoint::Image(image, origin) => image.region(origin, size),
        }
    }

    /// Blocks until it has all the bytes of a buffer, as the commands before this call leave them.
    pub fn read(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        let bytes = HostBytes::zeros(buffer.size())?;
        let to = HostEndpoint::packed(bytes.clone());
        self.enqueue_read(Endpoint::Buffer(buffer, 0), to, [buffer.size(), 1, 1], true, &[])?;
        Ok(bytes.0.take())
    }

    /// Enqueues a write of a copy of `bytes`, with an empty wait list.
    pub fn write(&self, buffer: &Buffer, offset: u64, bytes: &[u8]) -> Result<Event> {
        let from = HostEndpoint::packed(HostBytes::copy_of(bytes)?);
        self.enqueue_write(from, Endpoint::Buffer(buffer, offset), [bytes.len() as u64, 1, 1], false, &[])
    }

    /// A `blocking` read has ended when this returns, and reports its failure. It is refused if it cannot block.
    pub fn enqueue_read(
        &self,
        from: Endpoint,
        to: HostEndpoint,
        size: [u64; 3],
        blocking: bool,
        wait_list: &[Event],
    ) -> Result<Event> {
        let command_type =
            from.choose([CommandType::ReadBuffer, CommandType::ReadBufferRect, CommandType::ReadImage]);
        let from = self.region(from, size, "buffer")?;
        let to = to.region(from.rect.size)?;
        self.read_region(command_type, from, to, blocking, wait_list)
    }

    pub(super) fn read_region(
        &self,
        command_type: CommandType,
        from: Region,
        to: HostRegion,
        blocking: bool,
        wait_list: &[Event],
    ) -> Result<Event> {
        let platform = self.context().platform();
        let command = self.command(command_type, Action::Read { from, to: to.clone() }, wait_list, false)?;
        if blocking {
            let needed = platform.with_scheduler(|scheduler| scheduler.devices_needed(&[], Some(&command)));
            needed.map_err(|obstacle| cannot_block("a read", obstacle))?;
        }
        // A backend that knows that the read will block prepares no other way back for it.
        self.device().backend().set_blocking(blocking);
        let submitted = self.submit(command, false);
        self.device().backend().set_blocking(false);
        let event = submitted?;
        if blocking {
            platform.wait(&event)?;
        } else if !event.is_complete() {
            let chain = if self.properties & Queue::OUT_OF_ORDER == 0 { self.id } else { event.sequence };
            platform.with_scheduler(|scheduler| scheduler.pending_reads.add(&to, chain, &event));
        }
        Ok(event)
    }

    /// A write from memory that earlier reads have yet to fill comes after them. A `blocking` write has taken its
    /// data when this returns, so it is refused if it cannot block for those reads.
    pub fn enqueue_write(
        &self,
        from: HostEndpoint,
        to: Endpoint,
        size: [u64; 3],
        blocking: bool,
        wait_list: &[Event],
    ) -> Result<Event> {
        let command_type =
            to.choose([CommandType::WriteBuffer, CommandType::WriteBufferRect, CommandType::WriteImage]);
        let to = self.region(to, size, "buffer")?;
        self.write_region(command_type, from.region(to.rect.size)?, to, blocking, wait_list)
    }

    pub(super) fn write_region(
        &self,
        command_type: CommandType,
        from: HostRegion,
        to: Region,
        blocking: bool,
        wait_list: &[Event],
    ) -> Result<Event> {
        let platform = self.context().platform();
        let reads = platform.with_scheduler(|scheduler| scheduler.pending_reads.filling(&from));
        if blocking && !reads.is_empty() {
            let what = "a write from an array that an earlier read has yet to fill";
            platform.block(&reads).map_err(|obstacle| cannot_block(what, obstacle))?;
        }
        let mut command =
            self.command(command_type, Action::Write { from, to, is_lent: !blocking }, wait_list, false)?;
        for read in reads {
            command.dependencies.push((read, Dependency::Data));
        }
        self.submit(command, false)
    }

    pub fn enqueue_copy(
        &self,
        from: Endpoint,
        to: Endpoint,
        size: [u64; 3],
        wait_list: &[Event],
    ) -> Result<Event> {
        let command_type = match (from, to) {
            (Endpoint::Image(source, from), Endpoint::Image(target, to)) => {
                if source.descriptor().format != target.descriptor().format {
                    fail!(ImageFormatMismatch, "a copy needs two images of the same format");
                }
                // WebCL's suite expects this error even where the region is also out of bounds.
                if std::ptr::eq(source, target)
                    && (0..3).all(|axis| from[axis].abs_diff(to[axis]) < size[axis])
                {
                    fail!(MemCopyOverlap, "a copy cannot overlap its own source");
                }
                CommandType::CopyImage
            }
            (Endpoint::Image(..), _) => CommandType::CopyImageToBuffer,
            (_, Endpoint::Image(..)) => CommandType::CopyBufferToImage,
            (Endpoint::Buffer(..), Endpoint::Buffer(..)) => CommandType::CopyBuffer,
            _ => CommandType::CopyBufferRect,
        };
        let size_beside = |own: Endpoint, other: Endpoint| match (own, other) {
            (Endpoint::Buffer(..) | Endpoint::Rect(..), Endpoint::Image(image, _)) => {
                image.descriptor().in_bytes(size)
            }
            _ => size,
        };
        let source = self.region(from, size_beside(from, to), "source")?;
        let target = self.region(to, size_beside(to, from), "destination")?;
        if Rc::ptr_eq(&source.storage, &target.storage) && source.rect.overlaps(target.rect) {
            fail!(MemCopyOverlap, "a copy cannot overlap its own source");
        }
        self.enqueue(command_type, Action::Copy { from: source, to: target }, wait_list)
    }

    /// Repeats a pattern over `size` bytes from `offset` on.
    pub fn enqueue_fill_buffer(
        &self,
        buffer: &Buffer,
        pattern: &[u8],
        offset: u64,
        size: u64,
        wait_list: &[Event],
    ) -> Result<Event> {
        let to = self.region(Endpoint::Buffer(buffer, offset), [size, 1, 1], "buffer")?;
        let length = pattern.len() as u64;
        if !length.is_power_of_two() || length > 128 {
            fail!(InvalidValue, "a pattern has 1, 2, 4, 8, 16, 32, 64 or 128 bytes, not {length}");
        }
        if !(offset | size).is_multiple_of(length) {
            fail!(InvalidValue, "the offset and the size must be multiples of the pattern's {length} bytes");
        }
        self.enqueue(CommandType::FillBuffer, Action::Fill { pattern: pattern.to_vec(), to }, wait_list)
    }

    /// Sets a box of pixels to a colour of red, green, blue and alpha, converted as a kernel's write would.
    pub fn enqueue_fill_image(
        &self,
        image: &Image,
        color: [f64; 4],
        origin: [u64; 3],
        size: [u64; 3],
        wait_list: &[Event],
    ) -> Result<Event> {
        let to = self.region(Endpoint::Image(image, origin), size, "image")?;
        let pattern = image.descriptor().format.encode(color);
        self.enqueue(CommandType::FillImage, Action::Fill { pattern, to }, wait_list)
    }
}
