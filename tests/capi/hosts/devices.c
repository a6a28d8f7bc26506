// Prints the type of each device, the default one first, and passes a buffer from each to the next.
#include "host.h"

int main(void) {
  cl_device_id devices[2];
  cl_uint count;
  EQUAL(clGetPlatformIDs(1, &platform, &count), CL_SUCCESS);
  EQUAL(count, 1);
  CHECK(!strcmp(TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME), "webcl-wgpu"));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
  context = MAKE(clCreateContext, NULL, count, devices, NULL, NULL);
  cl_kernel kernel = kernel_of("kernel void k(global int *value) { *value += 1; }");
  cl_mem value = buffer_of(4, &(cl_int){0});
  SET(kernel, 0, value);
  for (cl_uint i = 0; i < count; i++) {
    puts(QUERY(cl_ulong, clGetDeviceInfo, devices[i], CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU ? "gpu" : "cpu");
    CHECK(*TEXT(clGetDeviceInfo, devices[i], CL_DEVICE_NAME));
    CHECK(QUERY(cl_uint, clGetDeviceInfo, devices[i], CL_DEVICE_MAX_COMPUTE_UNITS) >= 2);
    cl_ulong largest = QUERY(cl_ulong, clGetDeviceInfo, devices[i], CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    CHECK(largest >= 1 << 30 || 4 * largest >= QUERY(cl_ulong, clGetDeviceInfo, devices[i], CL_DEVICE_GLOBAL_MEM_SIZE));
    queue = MAKE(clCreateCommandQueue, context, devices[i], 0);
    launch(queue, kernel, 1);
    EQUAL(int_at(value, 0), i + 1);
  }
  return tear_down();
}
