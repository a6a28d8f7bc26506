//! Samplers.

use super::context::Context;
use crate::boundary::error::{Result, fail};
use crate::boundary::handle::{Handle, Kind, Ref};
use crate::boundary::info::Info;
use crate::boundary::pointer::{In, Out, Properties};
use crate::driver::call::{create, status};
use opencl_sys::*;

pub struct Sampler {
    pub own: webcl_runtime::Sampler,
    context: Ref<Context>,
    properties: Vec<u64>,
}

impl Kind for Sampler {
    const NAME: &str = "sampler";
    const INVALID: cl_int = CL_INVALID_SAMPLER;
}

pub extern "system" fn create_sampler(
    context: Handle<Context>,
    normalized: cl_bool,
    addressing: u32,
    filter: u32,
    code: Out<cl_int>,
) -> Handle<Sampler> {
    create(code, |call| new(call.get(context)?, [normalized, addressing, filter], Vec::new()))
}

pub extern "system" fn create_sampler_with_properties(
    context: Handle<Context>,
    properties: In<u64>,
    code: Out<cl_int>,
) -> Handle<Sampler> {
    create(code, |call| {
        let context = call.get(context)?;
        let properties = Properties::read(properties);
        let names =
            [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE].map(u64::from);
        if !properties.has_only(&names) {
            fail!(CL_INVALID_VALUE, "a sampler's property is unknown or repeated");
        }
        let defaults = [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST];
        let given = |at: usize| properties.get(names[at]).map(|value| value.try_into().unwrap_or(u32::MAX));
        let modes = [0, 1, 2].map(|at| given(at).unwrap_or(defaults[at]));
        new(context, modes, properties.words)
    })
}

fn new(
    context: Ref<Context>,
    [normalized, addressing, filter]: [u32; 3],
    properties: Vec<u64>,
) -> Result<Sampler> {
    if normalized > CL_TRUE {
        fail!(CL_INVALID_VALUE, "whether coordinates are normalized must be CL_TRUE or CL_FALSE");
    }
    let own = webcl_runtime::Sampler::from_numbers(normalized == CL_TRUE, addressing, filter)?;
    Ok(Sampler { own, context, properties })
}

pub extern "system" fn get_sampler_info(
    sampler: Handle<Sampler>,
    query: u32,
    room: usize,
    value: Out<u8>,
    size: Out<usize>,
) -> cl_int {
    status(|call| {
        let sampler = call.get(sampler)?;
        let info = match query {
            CL_SAMPLER_REFERENCE_COUNT => Info::of(sampler.reference_count()),
            CL_SAMPLER_CONTEXT => Info::of(sampler.context.handle()),
            CL_SAMPLER_PROPERTIES => Info::list(&sampler.properties),
            _ => sampler.own.query(query)?.into(),
        };
        info.send(room, value, size)
    })
}
