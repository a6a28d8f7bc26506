//! The one list of the entry points. Each function has the C signature of its entry, in the transparent types of `boundary`.

use super::system::{function_address, table};
use crate::boundary::handle::Handle;
use crate::boundary::pointer::In;
use crate::calls::context::Context;
use crate::calls::event::Event;
#[cfg(target_arch = "wasm32")]
use crate::calls::gl;
use crate::calls::kernel::Kernel;
use crate::calls::memory::Memory;
use crate::calls::program::Program;
use crate::calls::queue::Queue;
use crate::calls::sampler::Sampler;
use crate::calls::{
    absent, arguments, build, context, device, event, image, kernel, launch, map, memory, order, platform,
    program, queue, references, sampler, sub_group, transfer,
};
use crate::driver::call::status;
use opencl_sys::*;
use std::ffi::c_char;
use webcl_runtime::{Device, Platform};

extern "system" fn function_address_for_platform(platform: Handle<Platform>, name: In<c_char>) -> *const () {
    if status(|call| call.get(platform).map(drop)) == CL_SUCCESS {
        function_address(name)
    } else {
        std::ptr::null()
    }
}

/// Gives the first function where there is WebGL to share with, and otherwise its stand-in.
macro_rules! sharing {
    ($function:expr, $stand_in:expr) => {
        cfg_select! {
            target_arch = "wasm32" => $function,
            _ => $stand_in,
        }
    };
}

table! {
    clGetPlatformIDs: platform::get_platform_ids,
    clGetPlatformInfo: platform::get_platform_info,
    clGetDeviceIDs: platform::get_device_ids,
    clGetDeviceInfo: device::get_device_info,
    clCreateContext: context::create_context,
    clCreateContextFromType: context::create_context_from_type,
    clRetainContext: references::retain::<Context>,
    clReleaseContext: references::release::<Context>,
    clGetContextInfo: context::get_context_info,
    clCreateCommandQueue: queue::create_command_queue,
    clRetainCommandQueue: references::retain::<Queue>,
    clReleaseCommandQueue: queue::release_command_queue,
    clGetCommandQueueInfo: queue::get_command_queue_info,
    clCreateBuffer: memory::create_buffer,
    clCreateImage2D: image::create_image_2d,
    clCreateImage3D: image::create_image_3d,
    clRetainMemObject: references::retain::<Memory>,
    clReleaseMemObject: arguments::release_mem_object,
    clGetSupportedImageFormats: image::get_supported_image_formats,
    clGetMemObjectInfo: memory::get_mem_object_info,
    clGetImageInfo: image::get_image_info,
    clCreateSampler: sampler::create_sampler,
    clRetainSampler: references::retain::<Sampler>,
    clReleaseSampler: references::release::<Sampler>,
    clGetSamplerInfo: sampler::get_sampler_info,
    clCreateProgramWithSource: program::create_program_with_source,
    clCreateProgramWithBinary: program::create_program_with_binary,
    clRetainProgram: references::retain::<Program>,
    clReleaseProgram: references::release::<Program>,
    clBuildProgram: build::build_program,
    clUnloadCompiler: platform::unload_compiler,
    clGetProgramInfo: program::get_program_info,
    clGetProgramBuildInfo: program::get_program_build_info,
    clCreateKernel: kernel::create_kernel,
    clCreateKernelsInProgram: kernel::create_kernels_in_program,
    clRetainKernel: references::retain::<Kernel>,
    clReleaseKernel: references::release::<Kernel>,
    clSetKernelArg: arguments::set_kernel_arg,
    clGetKernelInfo: kernel::get_kernel_info,
    clGetKernelWorkGroupInfo: kernel::get_kernel_work_group_info,
    clWaitForEvents: event::wait_for_events,
    clGetEventInfo: event::get_event_info,
    clRetainEvent: references::retain::<Event>,
    clReleaseEvent: references::release::<Event>,
    clGetEventProfilingInfo: event::get_event_profiling_info,
    clFlush: queue::flush,
    clFinish: queue::finish,
    clEnqueueReadBuffer: transfer::enqueue_read_buffer,
    clEnqueueWriteBuffer: transfer::enqueue_write_buffer,
    clEnqueueCopyBuffer: transfer::enqueue_copy_buffer,
    clEnqueueReadImage: transfer::enqueue_read_image,
    clEnqueueWriteImage: transfer::enqueue_write_image,
    clEnqueueCopyImage: transfer::enqueue_copy_image,
    clEnqueueCopyImageToBuffer: transfer::enqueue_copy_image_to_buffer,
    clEnqueueCopyBufferToImage: transfer::enqueue_copy_buffer_to_image,
    clEnqueueMapBuffer: map::enqueue_map_buffer,
    clEnqueueMapImage: map::enqueue_map_image,
    clEnqueueUnmapMemObject: map::enqueue_unmap_mem_object,
    clEnqueueNDRangeKernel: launch::enqueue_nd_range_kernel,
    clEnqueueTask: launch::enqueue_task,
    clEnqueueMarker: order::enqueue_marker,
    clEnqueueWaitForEvents: order::enqueue_wait_for_events,
    clEnqueueBarrier: order::enqueue_barrier,
    clSetEventCallback: event::set_event_callback,
    clCreateSubBuffer: memory::create_sub_buffer,
    clSetMemObjectDestructorCallback: memory::set_mem_object_destructor_callback,
    clCreateUserEvent: event::create_user_event,
    clSetUserEventStatus: event::set_user_event_status,
    clEnqueueReadBufferRect: transfer::enqueue_read_buffer_rect,
    clEnqueueWriteBufferRect: transfer::enqueue_write_buffer_rect,
    clEnqueueCopyBufferRect: transfer::enqueue_copy_buffer_rect,
    clRetainDeviceEXT: references::retain_or_release_device,
    clReleaseDeviceEXT: references::retain_or_release_device,
    clRetainDevice: references::retain_or_release_device,
    clReleaseDevice: references::retain_or_release_device,
    clCreateImage: image::create_image,
    clCompileProgram: build::compile_program,
    clLinkProgram: build::link_program,
    clUnloadPlatformCompiler: platform::unload_platform_compiler,
    clGetKernelArgInfo: kernel::get_kernel_arg_info,
    clEnqueueFillBuffer: transfer::enqueue_fill_buffer,
    clEnqueueFillImage: transfer::enqueue_fill_image,
    clEnqueueMigrateMemObjects: order::enqueue_migrate_mem_objects,
    clEnqueueMarkerWithWaitList: order::enqueue_marker_with_wait_list,
    clEnqueueBarrierWithWaitList: order::enqueue_barrier_with_wait_list,
    clCreateCommandQueueWithProperties: queue::create_command_queue_with_properties,
    clCreateSamplerWithProperties: sampler::create_sampler_with_properties,
    clCloneKernel: kernel::clone_kernel,
    clGetKernelSubGroupInfo: sub_group::get_kernel_sub_group_info,
    clGetKernelSubGroupInfoKHR: sub_group::get_kernel_sub_group_info,
    clCreateBufferWithProperties: memory::create_buffer_with_properties,
    clCreateImageWithProperties: image::create_image_with_properties,
    clSetContextDestructorCallback: context::set_context_destructor_callback,
    clGetExtensionFunctionAddress: function_address,
    clGetExtensionFunctionAddressForPlatform: function_address_for_platform,

    clCreateFromGLBuffer: sharing!(gl::create_from_gl_buffer, absent::refuse_2::<CL_INVALID_CONTEXT>),
    clCreateFromGLRenderbuffer: sharing!(gl::create_from_gl_renderbuffer, absent::refuse_2::<CL_INVALID_CONTEXT>),
    clCreateFromGLTexture: sharing!(gl::create_from_gl_texture, absent::refuse_flags_and_3::<CL_INVALID_CONTEXT>),
    clCreateFromGLTexture2D: sharing!(gl::create_from_gl_texture, absent::refuse_flags_and_3::<CL_INVALID_CONTEXT>),
    clGetGLObjectInfo: sharing!(gl::get_gl_object_info, absent::refuse::<Memory, CL_INVALID_GL_OBJECT>),
    clGetGLTextureInfo: sharing!(gl::get_gl_texture_info, absent::refuse::<Memory, CL_INVALID_GL_OBJECT>),
    clEnqueueAcquireGLObjects: sharing!(gl::enqueue_acquire_gl_objects, absent::refuse::<Queue, CL_INVALID_CONTEXT>),
    clEnqueueReleaseGLObjects: sharing!(gl::enqueue_release_gl_objects, absent::refuse::<Queue, CL_INVALID_CONTEXT>),
    clGetGLContextInfoKHR: sharing!(gl::get_gl_context_info, absent::no_sharing),

    clSetCommandQueueProperty: absent::refuse::<Queue, CL_INVALID_OPERATION>,
    clEnqueueNativeKernel: absent::refuse::<Queue, CL_INVALID_OPERATION>,
    clCreateSubDevices: absent::refuse::<Device, CL_INVALID_VALUE>,
    clCreateSubDevicesEXT: absent::refuse::<Device, CL_INVALID_VALUE>,
    clCreateProgramWithBuiltInKernels: absent::refuse_3::<CL_INVALID_VALUE>,
    clCreateProgramWithIL: absent::refuse_2::<CL_INVALID_OPERATION>,
    clSetProgramSpecializationConstant: absent::refuse::<Program, CL_INVALID_OPERATION>,
    clSetProgramReleaseCallback: absent::refuse::<Program, CL_INVALID_OPERATION>,
    clCreatePipe: absent::refuse_flags_and_3::<CL_INVALID_OPERATION>,
    clGetPipeInfo: absent::refuse::<Memory, CL_INVALID_MEM_OBJECT>,
    clSVMAlloc: absent::null,
    clSVMFree: absent::null,
    clEnqueueSVMFree: absent::refuse::<Queue, CL_INVALID_OPERATION>,
    clEnqueueSVMMemcpy: absent::refuse::<Queue, CL_INVALID_OPERATION>,
    clEnqueueSVMMemFill: absent::refuse::<Queue, CL_INVALID_OPERATION>,
    clEnqueueSVMMap: absent::refuse::<Queue, CL_INVALID_OPERATION>,
    clEnqueueSVMUnmap: absent::refuse::<Queue, CL_INVALID_OPERATION>,
    clEnqueueSVMMigrateMem: absent::refuse::<Queue, CL_INVALID_OPERATION>,
    clSetKernelArgSVMPointer: absent::refuse::<Kernel, CL_INVALID_OPERATION>,
    clSetKernelExecInfo: absent::refuse::<Kernel, CL_INVALID_OPERATION>,
    clGetDeviceAndHostTimer: device::get_device_and_host_timer,
    clGetHostTimer: device::get_host_timer,
    clSetDefaultDeviceCommandQueue: absent::refuse::<Context, CL_INVALID_OPERATION>,
    clCreateFromGLTexture3D: absent::refuse_flags_and_3::<CL_INVALID_CONTEXT>,
    clCreateEventFromGLsyncKHR: absent::refuse_1::<CL_INVALID_CONTEXT>,
    clCreateFromEGLImageKHR: absent::refuse_egl_image::<CL_INVALID_CONTEXT>,
    clCreateEventFromEGLSyncKHR: absent::refuse_2::<CL_INVALID_CONTEXT>,
    clEnqueueAcquireEGLObjectsKHR: absent::refuse::<Queue, CL_INVALID_CONTEXT>,
    clEnqueueReleaseEGLObjectsKHR: absent::refuse::<Queue, CL_INVALID_CONTEXT>,
}
