//! The devices that share memory, programs and events.

use super::device::Device;
use super::platform::Platform;
use crate::report::error::{Result, fail};
use crate::report::sequence::next_sequence;
use crate::schedule::event::{CommandType, Event};
use std::rc::Rc;

/// Clones are handles to one context.
#[derive(Clone)]
pub struct Context {
    pub(super) id: u64,
    /// There is at least one device, and none comes twice. New memory is allocated on the first.
    devices: Rc<[Device]>,
}

impl Context {
    pub fn new(devices: &[Device]) -> Result<Context> {
        let Some(first) = devices.first() else { fail!(InvalidValue, "the list of devices is empty") };
        if devices.iter().any(|device| device.platform() != first.platform()) {
            fail!(InvalidDevice, "the devices of a context must be of one platform");
        }
        let distinct = devices.iter().enumerate().filter(|&(at, device)| !devices[..at].contains(device));
        let devices: Vec<_> = distinct.map(|(_, device)| device.clone()).collect();
        Ok(Context { id: next_sequence(), devices: devices.into() })
    }

    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    pub fn platform(&self) -> &Platform {
        self.devices[0].platform()
    }

    /// Gives an event that the host ends, with [`Platform::set_user_event_status`].
    pub fn create_user_event(&self) -> Event {
        Event::new(self.id, CommandType::User, None, None)
    }

    /// Gives a device's position among the context's.
    pub fn position(&self, device: &Device) -> Result<usize> {
        match self.devices.iter().position(|own| own == device) {
            Some(position) => Ok(position),
            None => fail!(InvalidDevice, "that is not one of the context's devices"),
        }
    }

    /// Checks that an object, which messages call `what`, was made with this context.
    pub(super) fn check_owns(&self, owner: u64, what: &str) -> Result<()> {
        if owner != self.id {
            fail!(InvalidContext, "the {what} belongs to another context");
        }
        Ok(())
    }
}
