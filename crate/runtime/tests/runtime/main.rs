//! The runtime's public API on a real adapter, kept to WebGPU's default limits.

mod failures;
mod launches;
mod printing;
mod sanitizer;
mod transfers;
mod tuning;
mod watchdog;

use pollster::block_on;
use std::cell::Cell;
use std::rc::Rc;
use webcl_runtime::{Arg, Buffer, Code, Device, GpuOptions, Kernel, Launch, Options, Program, Range, Result};

struct Host {
    device: Device,
    shaders: Rc<Cell<u32>>,
}

impl Host {
    fn new() -> Host {
        let shaders = Rc::new(Cell::new(0));
        let count = shaders.clone();
        let on_shader = Some(Rc::new(move |_: &_| count.set(count.get() + 1)) as _);
        let device =
            block_on(Device::open(GpuOptions { portable: true, on_shader, ..GpuOptions::default() }));
        Host { device: device.expect("the tests need a GPU adapter"), shaders }
    }

    fn buffer(&self, words: impl IntoIterator<Item = u32>) -> Buffer {
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        self.device.create_buffer_from(&bytes).unwrap()
    }

    fn zeros(&self, words: u64) -> Buffer {
        self.device.create_buffer(4 * words).unwrap()
    }

    fn try_bytes(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        block_on(self.device.read(buffer, 0, buffer.size()))
    }

    fn words(&self, buffer: &Buffer) -> Vec<u32> {
        self.try_bytes(buffer).unwrap().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    fn try_launch(&self, kernel: &Kernel, args: &[Arg], range: Range) -> Result<Launch> {
        let mut kernel = kernel.clone();
        args.iter().enumerate().try_for_each(|(index, &arg)| kernel.set_arg(index, arg))?;
        self.device.launch(&kernel, &range)
    }

    fn launch(&self, kernel: &Kernel, args: &[Arg], range: Range) -> Launch {
        self.try_launch(kernel, args, range).unwrap_or_else(|error| panic!("{error}"))
    }
}

/// The kernel called `k`.
fn kernel(source: &str) -> Kernel {
    kernel_with(source, &Options::default())
}

fn kernel_with(source: &str, options: &Options) -> Kernel {
    let program = Program::build("test.cl", source.as_bytes(), options, &|_| None);
    program.unwrap_or_else(|failure| panic!("{failure}")).kernel("k").unwrap()
}

fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}
