//! What the tests of both devices share.

use std::rc::Rc;
use webcl_runtime::{
    Arg, Buffer, Code, Device, Endpoint, Event, Executable, HostBytes, HostEndpoint, Kernel, Options, Queue,
    Range, Result,
};

pub struct Host {
    pub device: Device,
    pub queue: Queue,
}

/// A read that does not block.
pub struct Reading {
    event: Event,
    bytes: Rc<HostBytes>,
}

impl Host {
    pub fn on(device: Device) -> Host {
        Host { queue: Queue::on(&device), device }
    }

    pub fn copy(
        &self,
        from: &Buffer,
        from_offset: u64,
        to: &Buffer,
        to_offset: u64,
        size: u64,
    ) -> Result<Event> {
        self.queue.enqueue_copy(
            Endpoint::Buffer(from, from_offset),
            Endpoint::Buffer(to, to_offset),
            [size, 1, 1],
            &[],
        )
    }

    pub fn start_read(&self, buffer: &Buffer, offset: u64, size: u64) -> Reading {
        let bytes = HostBytes::zeros(size).unwrap();
        let to = HostEndpoint::packed(bytes.clone());
        let event = self.queue.enqueue_read(Endpoint::Buffer(buffer, offset), to, [size, 1, 1], false, &[]);
        Reading { event: event.unwrap(), bytes }
    }

    pub fn finish_read(&self, reading: Reading) -> Result<Vec<u8>> {
        self.device.platform().wait(&reading.event).map(|()| reading.bytes.0.take())
    }

    pub fn buffer(&self, words: impl IntoIterator<Item = u32>) -> Buffer {
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        self.queue.context().create_buffer_from(&bytes).unwrap()
    }

    pub fn zeros(&self, words: u64) -> Buffer {
        self.queue.context().create_buffer(4 * words).unwrap()
    }

    pub fn try_bytes(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        self.queue.read(buffer)
    }

    pub fn words(&self, buffer: &Buffer) -> Vec<u32> {
        self.try_bytes(buffer).unwrap().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    pub fn try_launch(&self, kernel: &Kernel, args: &[Arg], range: Range) -> Result<Event> {
        let mut kernel = kernel.clone();
        args.iter().enumerate().try_for_each(|(index, &arg)| kernel.set_arg(index, arg))?;
        self.queue.launch(&kernel, &range)
    }

    pub fn launch(&self, kernel: &Kernel, args: &[Arg], range: Range) -> Event {
        self.try_launch(kernel, args, range).unwrap_or_else(|error| panic!("{error}"))
    }
}

/// The kernel called `k`.
pub fn kernel(source: &str) -> Kernel {
    kernel_with(source, &Options::default())
}

pub fn kernel_with(source: &str, options: &Options) -> Kernel {
    let program = Executable::build("test.cl", source.as_bytes(), options, &|_| None);
    Kernel::new(&program.unwrap_or_else(|failure| panic!("{failure}")), "k").unwrap()
}

pub fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}
