//! Maps. Kernels' memory cannot be mapped on either device, so the host works on a copy.

use super::queue::Queue;
use super::transfer::{Endpoint, HostEndpoint};
use crate::backend::host::HostRegion;
use crate::memory::storage::Region;
use crate::report::error::Result;
use crate::schedule::command::Action;
use crate::schedule::event::{CommandType, Event};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapMode {
    Read,
    Write,
    /// The host will set every byte, so nothing is read first.
    WriteInvalidate,
}

/// Mapped bytes, from the map's completion until they are given to [`Queue::enqueue_unmap`].
pub struct Mapping {
    region: Region,
    host: HostRegion,
    mode: MapMode,
}

impl Queue {
    /// Maps bytes into `host`, which is either fresh memory or the memory that the object was made over.
    pub fn enqueue_map(
        &self,
        endpoint: Endpoint,
        host: HostEndpoint,
        size: [u64; 3],
        mode: MapMode,
        wait_list: &[Event],
    ) -> Result<(Mapping, Event)> {
        let command_type =
            endpoint.choose([CommandType::MapBuffer, CommandType::MapBuffer, CommandType::MapImage]);
        let region = self.region(endpoint, size, "buffer")?;
        let host = host.region(region.rect.size)?;
        let event = match mode {
            MapMode::WriteInvalidate => self.enqueue(command_type, Action::None, wait_list),
            _ => self.read_region(command_type, region.clone(), host.clone(), false, wait_list),
        };
        Ok((Mapping { region, host, mode }, event?))
    }

    /// Writes the bytes back, unless they were mapped only for reading.
    pub fn enqueue_unmap(&self, mapping: &Mapping, wait_list: &[Event]) -> Result<Event> {
        let Mapping { region, host, mode } = mapping;
        self.context().check_owns(region.storage.context, "mapping")?;
        match mode {
            MapMode::Read => self.enqueue(CommandType::UnmapMemObject, Action::None, wait_list),
            _ => {
                self.write_region(CommandType::UnmapMemObject, host.clone(), region.clone(), false, wait_list)
            }
        }
    }
}
