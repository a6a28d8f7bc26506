//! Work described so that any implementation can run it.

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// A program, its memory, and the launches that run on that memory in order.
#[derive(Clone, Debug)]
pub struct Job {
    /// Diagnostics call the source by this name.
    pub file: String,
    pub source: String,
    /// The options are as `clBuildProgram` takes them.
    pub options: String,
    pub memories: Vec<Memory>,
    pub launches: Vec<Launch>,
}

impl Job {
    /// Gives the indices of the memories that hold results.
    pub fn outputs(&self) -> impl Iterator<Item = usize> {
        (0..self.memories.len()).filter(|&index| self.memories[index].output)
    }
}

/// A buffer or an image.
#[derive(Clone, Debug)]
pub struct Memory {
    pub element: Element,
    /// The memory holds these bytes before the first launch.
    pub bytes: Vec<u8>,
    pub image: Option<Image>,
    pub output: bool,
}

impl Memory {
    pub fn is_zero(&self) -> bool {
        const ZEROS: &[u8] = &[0; 4096];
        self.bytes.chunks(ZEROS.len()).all(|chunk| ZEROS.starts_with(chunk))
    }
}

/// A 2D image with packed rows. The order and type are the values of OpenCL's `CL_` constants.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub channel_order: u32,
    pub channel_type: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Launch {
    pub kernel: String,
    pub global: Vec<u32>,
    pub local: Option<Vec<u32>>,
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Arg {
    /// `memory` is an index into the job's memories.
    Memory { memory: usize },
    /// `local` is a size in bytes.
    Local { local: u32 },
    Value {
        value: Vec<u8>,
        #[serde(rename = "type")]
        element: Element,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Element {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Float,
    Double,
}

impl Element {
    pub fn size(self) -> usize {
        match self {
            Element::Char | Element::Uchar => 1,
            Element::Short | Element::Ushort => 2,
            Element::Int | Element::Uint | Element::Float => 4,
            Element::Long | Element::Ulong | Element::Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Element::Float | Element::Double)
    }
}

/// A job that is built and in a device's memory.
pub trait Loaded {
    /// Enqueues all the launches `times` over, then waits for them.
    fn run(&mut self, times: u32) -> Result<()>;

    fn read(&mut self, memory: usize) -> Result<Vec<u8>>;

    /// Runs once, and reads each of the job's outputs.
    fn results(&mut self, job: &Job) -> Result<Vec<Vec<u8>>> {
        self.run(1)?;
        job.outputs().map(|memory| self.read(memory)).collect()
    }
}
