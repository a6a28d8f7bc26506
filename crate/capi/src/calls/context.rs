//! Contexts.

use super::platform::devices_of_type;
use crate::boundary::caller::Function;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Kind, Listener, Notify, Ref};
use crate::boundary::info::{Info, unknown_query};
use crate::boundary::pointer::{In, Out, Properties, UserData};
use crate::driver::call::{Call, create, status};
use crate::driver::state::{Callback, Deferred};
use opencl_sys::*;
use std::cell::RefCell;
use webcl_runtime::{Device, Platform};

pub struct Context {
    pub own: webcl_runtime::Context,
    /// These are in the order of the runtime's.
    pub devices: Vec<Ref<Device>>,
    pub properties: Properties<isize>,
    listener: Option<Listener>,
    destructors: Destructors,
}

impl Kind for Context {
    const NAME: &str = "context";
    const INVALID: cl_int = CL_INVALID_CONTEXT;

    fn listener(&self) -> Option<Listener> {
        self.listener
    }
}

/// The host's callbacks for the end of an object. They run when this is dropped, newest first.
pub struct Destructors {
    callbacks: RefCell<Vec<Callback>>,
    deferred: Deferred,
}

impl Destructors {
    pub fn new(call: &Call) -> Destructors {
        Destructors { callbacks: RefCell::default(), deferred: call.deferred.clone() }
    }

    pub fn add<T: 'static>(
        &self,
        object: Handle<T>,
        callback: Option<Function<(Handle<T>, UserData)>>,
        data: UserData,
    ) -> Result<()> {
        let Some(callback) = callback else { fail!(CL_INVALID_VALUE, "the callback cannot be null") };
        self.callbacks.borrow_mut().push(Box::new(move || callback.call(object, data)));
        Ok(())
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        self.callbacks.take().into_iter().rev().for_each(|callback| self.deferred.push(callback));
    }
}

pub extern "system" fn create_context(
    properties: In<isize>,
    count: u32,
    devices: In<Handle<Device>>,
    notify: Option<Notify>,
    data: UserData,
    code: Out<cl_int>,
) -> Handle<Context> {
    create(code, |call| {
        new(call, properties, notify, data, |call| call.get_all(devices.list(count, "devices")?))
    })
}

pub extern "system" fn create_context_from_type(
    properties: In<isize>,
    types: u64,
    notify: Option<Notify>,
    data: UserData,
    code: Out<cl_int>,
) -> Handle<Context> {
    create(code, |call| new(call, properties, notify, data, |call| devices_of_type(call, types)))
}

fn new(
    call: &Call,
    properties: In<isize>,
    notify: Option<Notify>,
    data: UserData,
    devices: impl FnOnce(&Call) -> Result<Vec<Ref<Device>>>,
) -> Result<Context> {
    let properties = Properties::read(properties);
    let known = [CL_CONTEXT_PLATFORM, CL_CONTEXT_INTEROP_USER_SYNC];
    #[cfg(target_arch = "wasm32")]
    let known = [&known, super::gl::checked_properties(&properties)?].concat();
    if !properties.has_only(&known) {
        fail!(CL_INVALID_PROPERTY, "a context's property is unknown or repeated");
    }
    if let Some(platform) = properties.get(CL_CONTEXT_PLATFORM) {
        call.get(Handle::<Platform>::from_address(platform as usize))?;
    }
    if properties.get(CL_CONTEXT_INTEROP_USER_SYNC).is_some_and(|value| !matches!(value, 0 | 1)) {
        fail!(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC must be CL_TRUE or CL_FALSE");
    }
    data.check_has(notify)?;
    let given = devices(call)?;
    let own = webcl_runtime::Context::new(&unwrap_devices(&given))?;
    let handle_of = |own: &Device| given.iter().find(|device| ****device == *own).cloned();
    Ok(Context {
        devices: own.devices().iter().filter_map(handle_of).collect(),
        own,
        properties,
        listener: notify.map(|notify| (notify, data)),
        destructors: Destructors::new(call),
    })
}

/// Gives the runtime's own devices.
pub fn unwrap_devices(devices: &[Ref<Device>]) -> Vec<Device> {
    devices.iter().map(|device| Device::clone(device)).collect()
}

pub fn device_list(devices: &[Ref<Device>]) -> Info {
    Info::list(&devices.iter().map(|device| device.handle()).collect::<Vec<_>>())
}

pub extern "system" fn get_context_info(
    context: Handle<Context>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let context = call.get(context)?;
        let info = match query {
            CL_CONTEXT_REFERENCE_COUNT => Info::of(context.reference_count()),
            CL_CONTEXT_NUM_DEVICES => Info::of(context.devices.len() as u32),
            CL_CONTEXT_DEVICES => device_list(&context.devices),
            CL_CONTEXT_PROPERTIES => Info::list(&context.properties.words),
            _ => unknown_query(query)?,
        };
        info.send(room, value, size)
    })
}

pub extern "system" fn set_context_destructor_callback(
    context: Handle<Context>,
    callback: Option<Function<(Handle<Context>, UserData)>>,
    data: UserData,
) -> cl_int {
    status(|call| call.get(context)?.destructors.add(context, callback, data))
}
