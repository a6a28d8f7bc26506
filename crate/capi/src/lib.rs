//! OpenCL's C API.
