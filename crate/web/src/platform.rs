//! The platform, with the calls on its devices and events. Devices go by the order in which they were added.

use crate::event::Events;
use crate::thread::CompilerWorker;
use crate::{Exception, Result, answer, hooks, promise, to_js};
use js_sys::{Function, Object, Promise};
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use wasm_bindgen::prelude::*;
use webcl_runtime::{
    self as runtime, AsyncPipelines, CpuOptions, Device, Error, Event, GpuOptions, blocking_reader,
};

struct Alarm;

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        _ = hooks()[1].call0(&JsValue::NULL);
    }
}

#[wasm_bindgen]
pub enum NextPoll {
    Idle,
    WhenWoken,
    Soon,
}

#[wasm_bindgen]
pub enum Obstacle {
    None,
    UserEvent,
    Device,
}

#[wasm_bindgen]
#[derive(Clone)]
pub struct Platform {
    own: runtime::Platform,
    devices: Rc<RefCell<Vec<Device>>>,
    pub(crate) events: Rc<Events>,
}

impl Platform {
    pub(crate) fn device(&self, id: u32) -> Device {
        self.devices.borrow()[id as usize].clone()
    }

    pub(crate) fn devices(&self, ids: &[u32]) -> Vec<Device> {
        ids.iter().map(|&id| self.device(id)).collect()
    }

    fn add(&self, device: Device) -> u32 {
        self.devices.borrow_mut().push(device);
        self.devices.borrow().len() as u32 - 1
    }

    /// A user event that has completed stands for any event that is no longer known.
    fn event(&self, id: u32) -> Result<Event, Error> {
        if let Some(event) = self.events.get(id) {
            return Ok(event);
        }
        let completed = runtime::Context::new(&[self.device(0)])?.create_user_event();
        self.own.set_user_event_status(&completed, 0).map(|()| completed)
    }
}

#[wasm_bindgen]
impl Platform {
    #[wasm_bindgen(constructor)]
    pub fn new(compiler: Option<CompilerWorker>) -> Platform {
        let own = runtime::Platform::new(compiler.map(|compiler| Rc::new(compiler) as _));
        Platform { own, devices: Rc::default(), events: Rc::default() }
    }

    /// `workers` are those of `pkg/src/browser/workers.ts`.
    pub fn add_cpu(&self, workers: Option<Object>) -> Result<u32> {
        Ok(self.add(self.own.add_cpu(CpuOptions { workers, ..CpuOptions::default() })?))
    }

    /// Looks at `navigator.gpu` before it returns, so the caller may put its own there for this call.
    /// `read(device, buffer, size)` gives the first bytes of a `GPUBuffer` at once.
    #[wasm_bindgen(unchecked_return_type = "Promise<number>")]
    pub fn add_gpu(&self, read: Option<Function>, pipelines: Option<AsyncPipelines>) -> Promise {
        let platform = self.clone();
        let mut opening = Box::pin(async move {
            let device = platform
                .own
                .add_gpu(GpuOptions { reader: read.map(blocking_reader), pipelines, ..GpuOptions::default() })
                .await;
            Ok(platform.add(device.map_err(Exception::from)?).into())
        });
        match opening.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(Ok(id)) => Promise::resolve::<JsValue>(&id),
            Poll::Ready(Err(error)) => Promise::reject(&error),
            Poll::Pending => promise(opening),
        }
    }

    pub fn query(&self, name: f64) -> Result<JsValue> {
        answer(self.own.query(name as u32))
    }

    pub fn devices_of_type(&self, types: f64) -> Result<Vec<u32>> {
        let id =
            |device: &Device| self.devices.borrow().iter().position(|own| own == device).unwrap_or(0) as u32;
        Ok(self.own.devices_of_type(types as u64)?.iter().map(id).collect())
    }

    pub fn query_device(&self, device: u32, name: f64) -> Result<JsValue> {
        answer(self.device(device).query(name as u32))
    }

    pub fn is_software(&self, device: u32) -> bool {
        self.device(device).info().kind == runtime::DeviceKind::Software
    }

    pub fn make_default(&self, device: u32) {
        self.device(device).make_default();
    }

    pub fn share(&self, device: u32) {
        self.device(device).share();
    }

    pub fn set_budget(&self, device: u32, seconds: f64) -> Result<()> {
        Ok(self.device(device).set_budget(seconds)?)
    }

    pub fn set_extension(&self, device: u32, name: &str, is_listed: bool) {
        self.device(device).set_extension(name, is_listed);
    }

    pub fn can_block(&self, device: u32) -> bool {
        self.device(device).can_block()
    }

    pub fn gpu_device(&self, device: u32) -> JsValue {
        self.device(device)
            .wgpu()
            .and_then(|(device, _)| device.as_webgpu())
            .map_or(JsValue::NULL, Into::into)
    }

    /// Gives what kernels have printed since the last call.
    pub fn take_output(&self) -> Option<String> {
        let mut outputs = self.devices.borrow().iter().map(Device::take_output).collect::<Vec<_>>();
        outputs.retain(|printed| !printed.is_empty());
        (!outputs.is_empty()).then(|| String::from_utf8_lossy(&outputs.concat()).into())
    }

    pub fn poll(&self) -> NextPoll {
        match self.own.poll(&Waker::from(Arc::new(Alarm))) {
            runtime::NextPoll::Idle => NextPoll::Idle,
            runtime::NextPoll::WhenWoken => NextPoll::WhenWoken,
            runtime::NextPoll::Soon => NextPoll::Soon,
        }
    }

    pub fn block(&self, events: &[u32]) -> Obstacle {
        match self.own.block(&self.events.list(events)) {
            Ok(()) => Obstacle::None,
            Err(runtime::Obstacle::UserEvent) => Obstacle::UserEvent,
            Err(runtime::Obstacle::Device) => Obstacle::Device,
        }
    }

    pub fn cancel(&self, event: u32) {
        self.events.get(event).iter().for_each(|event| self.own.cancel(event));
    }

    /// A status that is not a number counts as positive.
    pub fn set_status(&self, event: u32, status: f64) -> Result<()> {
        Ok(self
            .own
            .set_user_event_status(&self.event(event)?, if status <= 0.0 { status as i32 } else { 1 })?)
    }

    /// Throws the event's failure.
    pub fn check(&self, event: u32) -> Result<()> {
        Ok(self.events.get(event).map_or(Ok(()), |event| event.check())?)
    }

    pub fn status(&self, event: u32) -> i32 {
        self.events.get(event).map_or(0, |event| event.execution_status())
    }

    pub fn progress(&self, event: u32) -> f64 {
        self.events.get(event).map_or(1.0, |event| event.progress())
    }

    pub fn awaits_read(&self, event: u32) -> bool {
        self.events.get(event).is_some_and(|event| event.awaits_read())
    }

    pub fn findings(&self, event: u32) -> JsValue {
        to_js(&self.events.get(event).map(|event| event.findings()).unwrap_or_default())
    }

    pub fn query_profiling(&self, event: u32, name: f64) -> Result<JsValue> {
        answer(self.event(event)?.query_profiling(name as u32))
    }
}
