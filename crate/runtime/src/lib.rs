//! Runs OpenCL C kernels on wgpu.
