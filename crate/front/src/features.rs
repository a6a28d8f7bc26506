//! Lists the optional features of OpenCL C 3.0 that programs can use.

/// Each row has a feature's macro, and the extension that the device needs for it, if any.
const FEATURES: &[(&str, Option<&str>)] = &[
    ("__opencl_c_3d_image_writes", None),
    ("__opencl_c_atomic_scope_device", None),
    ("__opencl_c_ext_fp32_global_atomic_add", None),
    ("__opencl_c_ext_fp32_global_atomic_min_max", None),
    ("__opencl_c_ext_fp32_local_atomic_add", None),
    ("__opencl_c_ext_fp32_local_atomic_min_max", None),
    ("__opencl_c_ext_fp64_global_atomic_add", Some("cl_khr_int64_base_atomics")),
    ("__opencl_c_ext_fp64_global_atomic_min_max", Some("cl_khr_int64_base_atomics")),
    ("__opencl_c_ext_fp64_local_atomic_add", Some("cl_khr_int64_base_atomics")),
    ("__opencl_c_ext_fp64_local_atomic_min_max", Some("cl_khr_int64_base_atomics")),
    ("__opencl_c_fp16", Some("cl_khr_fp16")),
    ("__opencl_c_fp64", Some("cl_khr_fp64")),
    ("__opencl_c_generic_address_space", None),
    ("__opencl_c_images", None),
    ("__opencl_c_int64", None),
    ("__opencl_c_integer_dot_product_input_4x8bit", Some("cl_khr_integer_dot_product")),
    ("__opencl_c_integer_dot_product_input_4x8bit_packed", Some("cl_khr_integer_dot_product")),
    ("__opencl_c_program_scope_global_variables", None),
    ("__opencl_c_read_write_images", None),
    ("__opencl_c_subgroups", None),
    ("__opencl_c_work_group_collective_functions", None),
];

/// Returns the features of a device with these extensions. Under `-cl-std=CL2.0` and `CL3.0`, each is a macro.
pub fn features(extensions: &[impl AsRef<str>]) -> Vec<&'static str> {
    let is_listed = |name| extensions.iter().any(|extension| extension.as_ref() == name);
    FEATURES.iter().filter(|(_, needed)| needed.is_none_or(is_listed)).map(|&(name, _)| name).collect()
}

/// Each row has a feature that no device here has, and the types and functions that belong to it.
const ABSENT: [(&str, &str); 2] = [
    ("pipes", "pipe reserve_id_t read_pipe write_pipe"),
    (
        "device-side enqueue",
        "^ queue_t ndrange_t clk_event_t kernel_enqueue_flags_t enqueue_kernel enqueue_marker get_default_queue \
         ndrange_1D ndrange_2D ndrange_3D create_user_event get_kernel_work_group_size",
    ),
];

/// Returns why a name that is not declared cannot be used, if it belongs to a feature that is absent.
pub(crate) fn refusal(name: &str) -> Option<String> {
    let (feature, _) = ABSENT.iter().find(|(_, names)| names.split(' ').any(|own| own == name))?;
    Some(format!("`{name}` needs {feature}, an optional feature of OpenCL 3.0 that is not supported"))
}
