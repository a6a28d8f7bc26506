//! What the tests of both devices share.

use pollster::block_on;
use webcl_runtime::{Arg, Buffer, Code, Device, Kernel, Launch, Options, Program, Range, Result};

pub struct Host {
    pub device: Device,
}

impl Host {
    pub fn buffer(&self, words: impl IntoIterator<Item = u32>) -> Buffer {
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        self.device.create_buffer_from(&bytes).unwrap()
    }

    pub fn zeros(&self, words: u64) -> Buffer {
        self.device.create_buffer(4 * words).unwrap()
    }

    pub fn try_bytes(&self, buffer: &Buffer) -> Result<Vec<u8>> {
        block_on(self.device.read(buffer, 0, buffer.size()))
    }

    pub fn words(&self, buffer: &Buffer) -> Vec<u32> {
        self.try_bytes(buffer).unwrap().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
    }

    pub fn try_launch(&self, kernel: &Kernel, args: &[Arg], range: Range) -> Result<Launch> {
        let mut kernel = kernel.clone();
        args.iter().enumerate().try_for_each(|(index, &arg)| kernel.set_arg(index, arg))?;
        self.device.launch(&kernel, &range)
    }

    pub fn launch(&self, kernel: &Kernel, args: &[Arg], range: Range) -> Launch {
        self.try_launch(kernel, args, range).unwrap_or_else(|error| panic!("{error}"))
    }
}

/// The kernel called `k`.
pub fn kernel(source: &str) -> Kernel {
    kernel_with(source, &Options::default())
}

pub fn kernel_with(source: &str, options: &Options) -> Kernel {
    let program = Program::build("test.cl", source.as_bytes(), options, &|_| None);
    program.unwrap_or_else(|failure| panic!("{failure}")).kernel("k").unwrap()
}

pub fn code<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}
