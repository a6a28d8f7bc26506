// Launches kernels with each kind of argument and of range.
#include "host.h"

typedef struct {
  cl_char tag;
  cl_long scale;
  cl_float4 bias;
} Params;

static void arguments(void) {
  cl_kernel kernel = kernel_of(
      "typedef struct { char tag; long scale; float4 bias; } Params;"
      "kernel void k(global int *out, global int *none, local int *shared, constant int *table, Params p, int3 v) {"
      "  int i = get_local_id(0);"
      "  shared[i] = table[i];"
      "  barrier(CLK_LOCAL_MEM_FENCE);"
      "  out[i] = shared[3 - i] * (p.scale >> 32) + p.tag + (int)p.bias.w + v.z + (none ? 0 : 10000);"
      "}");
  cl_mem out = buffer_of(16, NULL);
  cl_mem table = buffer_of(16, (cl_int[]){1, 2, 3, 4});
  Params params = {5, 10LL << 32, {{0, 0, 0, 100}}};
  cl_int3 vector = {{0, 0, 1000}};
  SET(kernel, 0, out);
  OK(clSetKernelArg(kernel, 1, sizeof(cl_mem), NULL));
  OK(clSetKernelArg(kernel, 2, 16, NULL));
  SET(kernel, 3, table);
  SET(kernel, 4, params);
  SET(kernel, 5, vector);
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){4}, (size_t[]){4}, NO_EVENTS));
  // A launch keeps the arguments that it was given.
  vector.s[2] = 0;
  SET(kernel, 5, vector);
  OK(clReleaseKernel(kernel));
  OK(clReleaseMemObject(table));
  for (int i = 0; i < 4; i++) EQUAL(int_at(out, i), (4 - i) * 10 + 11105);
}

static void ranges(void) {
  cl_kernel kernel = kernel_of(
      "kernel void k(global int *sum) {"
      "  atomic_add(sum, get_global_id(0) + 100 * get_global_id(1) + 10000 * get_global_id(2) + get_work_dim());"
      "}");
  cl_mem sum = buffer_of(4, &(cl_int){0});
  SET(kernel, 0, sum);
  OK(clEnqueueNDRangeKernel(queue, kernel, 3, (size_t[]){1, 2, 3}, (size_t[]){2, 2, 1}, NULL, NO_EVENTS));
  EQUAL(int_at(sum, 0), 6 + 1000 + 120000 + 12);

  cl_event task;
  OK(clEnqueueTask(queue, kernel, 0, NULL, &task));
  launch(queue, kernel, 0);
  EQUAL(int_at(sum, 0), 121019);
  EQUAL(status_of(task), CL_COMPLETE);
}

static void signatures(void) {
  cl_program program = program_of(
      "kernel __attribute__((reqd_work_group_size(2, 1, 1)))"
      "void k(global const unsigned int *restrict in, write_only image2d_t out) {}");
  OK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
  cl_kernel kernel;
  OK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
  CHECK(!strcmp(TEXT(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_NAME), "in"));
  CHECK(!strcmp(TEXT(clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_NAME), "uint*"));
  EQUAL(QUERY(cl_ulong, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
        CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  EQUAL(QUERY(cl_uint, clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_WRITE_ONLY);
  size_t required[3];
  OK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL));
  EQUAL(required[0], 2);
  CHECK(QUERY(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM) == program);
}

// Programs take `size_t` and `cl_ulong` for each other, although the two differ in wasm.
static void sizes(void) {
  size_t local_bytes = 0;
  cl_ulong items = -1;
  OK(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL));
  OK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof items, &items, NULL));
  EQUAL(local_bytes, QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE));
  EQUAL(items, QUERY(size_t, clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

int main(void) {
  set_up();
  arguments();
  ranges();
  signatures();
  sizes();
  return tear_down();
}
