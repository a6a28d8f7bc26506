// Gives wrong handles, sizes and flags. Each code is the one that OpenCL 3.0's specification gives.
#include "host.h"

static void handles(void) {
  cl_mem buffer = buffer_of(4, NULL);
  cl_kernel kernel = kernel_of("kernel void k(global int *out, sampler_t sampler) {}");
  EQUAL(clFinish((cl_command_queue)buffer), CL_INVALID_COMMAND_QUEUE);
  EQUAL(clRetainKernel((cl_kernel)queue), CL_INVALID_KERNEL);
  EQUAL(clEnqueueMarkerWithWaitList(queue, 1, (cl_event *)&buffer, NULL), CL_INVALID_EVENT_WAIT_LIST);
  EQUAL(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
  EQUAL(clSetKernelArg(kernel, 1, sizeof buffer, &buffer), CL_INVALID_SAMPLER);
  EQUAL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &(size_t){0x1234}), CL_INVALID_MEM_OBJECT);

  cl_context other = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
  cl_mem foreign = MAKE(clCreateBuffer, other, 0, 4, NULL);
  EQUAL(clEnqueueCopyBuffer(queue, foreign, buffer, 0, 0, 4, NO_EVENTS), CL_INVALID_CONTEXT);

  OK(clReleaseMemObject(buffer));
  buffer_of(4, NULL);
  EQUAL(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
  EQUAL(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), CL_INVALID_MEM_OBJECT);

  // One release too many cannot take away the reference that a memory object has.
  OK(clReleaseContext(other));
  EQUAL(clReleaseContext(other), CL_INVALID_CONTEXT);
  EQUAL(QUERY(cl_uint, clGetContextInfo, QUERY(cl_context, clGetMemObjectInfo, foreign, CL_MEM_CONTEXT), CL_CONTEXT_NUM_DEVICES), 1);
}

static void sizes(void) {
  const size_t huge = (size_t)-1;
  const size_t wraps = huge / 2 + 5;
  char bytes[16];
  cl_mem buffer = buffer_of(16, NULL);
  REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, 0, NULL);
  REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, wraps, bytes);
  REFUSED(CL_INVALID_VALUE, clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, (&(cl_buffer_region){0, wraps}));
  REFUSED(CL_INVALID_IMAGE_SIZE, clCreateImage2D, context, 0, (&(cl_image_format){CL_R, CL_FLOAT}), wraps, 1, 0, NULL);
  REFUSED(CL_INVALID_VALUE, clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, huge, 2, NO_EVENTS);
  EQUAL(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, 16, bytes, NO_EVENTS), CL_INVALID_VALUE);
  EQUAL(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, huge, 2, bytes, NO_EVENTS), CL_INVALID_VALUE);
  EQUAL(clEnqueueFillBuffer(queue, buffer, bytes, huge, 0, 16, NO_EVENTS), CL_INVALID_VALUE);
  EQUAL(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 4, 8, NO_EVENTS), CL_MEM_COPY_OVERLAP);
  size_t zero[] = {0, 0, 0};
  size_t region[] = {2, 2, 2};
  EQUAL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, region, 0, 0, huge, 0, bytes, NO_EVENTS), CL_INVALID_VALUE);
  EQUAL(clGetDeviceInfo(device, CL_DEVICE_TYPE, 4, bytes, NULL), CL_INVALID_VALUE);

  cl_kernel kernel = kernel_of("kernel void k(int3 value) {}");
  EQUAL(clEnqueueTask(queue, kernel, NO_EVENTS), CL_INVALID_KERNEL_ARGS);
  EQUAL(clSetKernelArg(kernel, 0, 12, bytes), CL_INVALID_ARG_SIZE);
  EQUAL(clSetKernelArg(kernel, 1, 16, bytes), CL_INVALID_ARG_INDEX);
  OK(clSetKernelArg(kernel, 0, 16, bytes));
  EQUAL(clEnqueueNDRangeKernel(queue, kernel, 4, NULL, region, NULL, NO_EVENTS), CL_INVALID_WORK_DIMENSION);
  EQUAL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){7}, region, NO_EVENTS), CL_INVALID_WORK_GROUP_SIZE);
  EQUAL(clEnqueueNDRangeKernel(queue, kernel, 1, &huge, region, NULL, NO_EVENTS), CL_INVALID_GLOBAL_OFFSET);
}

static void flags(void) {
  char bytes[4];
  REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL);
  REFUSED(CL_INVALID_VALUE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, bytes);
  REFUSED(CL_INVALID_HOST_PTR, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4, NULL);
  REFUSED(CL_INVALID_VALUE, clCreateCommandQueue, context, device, 1 << 20);
  cl_mem hidden = MAKE(clCreateBuffer, context, CL_MEM_HOST_WRITE_ONLY, 4, NULL);
  EQUAL(clEnqueueReadBuffer(queue, hidden, CL_TRUE, 0, 4, bytes, NO_EVENTS), CL_INVALID_OPERATION);
  REFUSED(CL_INVALID_OPERATION, clEnqueueMapBuffer, queue, hidden, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS);
  EQUAL(clEnqueueUnmapMemObject(queue, hidden, bytes, NO_EVENTS), CL_INVALID_VALUE);
  EQUAL(clBuildProgram(program_of(""), 0, NULL, "-nonsense", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
}

static void absent_features(void) {
  EQUAL(QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES), 0);
  CHECK(!clSVMAlloc(context, CL_MEM_READ_WRITE, 4, 0));
  REFUSED(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, NULL);
  REFUSED(CL_INVALID_OPERATION, clCreateProgramWithIL, context, "x", 1);
}

static void timers(void) {
  cl_ulong before, after, host;
  EQUAL(clGetHostTimer(device, NULL), CL_INVALID_VALUE);
  EQUAL(clGetDeviceAndHostTimer(device, NULL, &host), CL_INVALID_VALUE);
  cl_command_queue timed = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
  cl_event event;
  OK(clGetHostTimer(device, &before));
  OK(clEnqueueWriteBuffer(timed, buffer_of(4, NULL), CL_TRUE, 0, 4, "abc", 0, NULL, &event));
  OK(clGetDeviceAndHostTimer(device, &after, &host));
  CHECK(before <= QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_QUEUED));
  CHECK(after >= QUERY(cl_ulong, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END));
}

// The CPU device has 4 GiB, so the buffers fit only if each release frees one.
static void released_arguments(void) {
  cl_program program = QUERY(cl_program, clGetKernelInfo, kernel_of("kernel void k(global int *out) { *out = 1; }"), CL_KERNEL_PROGRAM);
  int is_cpu = QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  for (int i = 0; i < 40; i++) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    cl_mem buffer = buffer_of(is_cpu ? 128 << 20 : 4, NULL);
    SET(kernel, 0, buffer);
    launch(queue, kernel, 1);
    OK(clReleaseMemObject(buffer));
    OK(clFinish(queue));
    EQUAL(clEnqueueTask(queue, kernel, NO_EVENTS), CL_INVALID_KERNEL_ARGS);
  }
}

static void failed_user_event(void) {
  cl_event gate = MAKE(clCreateUserEvent, context);
  cl_mem buffer = buffer_of(4, &(cl_int){1});
  cl_event filled;
  OK(clEnqueueFillBuffer(queue, buffer, &(cl_int){2}, 4, 0, 4, 1, &gate, &filled));
  OK(clSetUserEventStatus(gate, -1000));
  EQUAL(clWaitForEvents(1, &filled), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(status_of(filled) < 0);
  OK(clFinish(queue));
  EQUAL(int_at(buffer, 0), 1);
}

static void unlinked_programs(void) {
  cl_program object = program_of("void missing(void); kernel void k(void) { missing(); }");
  OK(clCompileProgram(object, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  REFUSED(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, object, "k");
  cl_program linked = TRY(clLinkProgram, context, 0, NULL, NULL, 1, &object, NULL, NULL);
  EQUAL(last_code, CL_LINK_PROGRAM_FAILURE);
  CHECK(strstr(TEXT(clGetProgramBuildInfo, linked, device, CL_PROGRAM_BUILD_LOG), "missing"));
}

static void damaged_binaries(void) {
  cl_program program = QUERY(cl_program, clGetKernelInfo, kernel_of("kernel void k(void) {}"), CL_KERNEL_PROGRAM);
  size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  unsigned char *bytes = malloc(size);
  const unsigned char **list = (const unsigned char **)&bytes;
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
  for (size_t at = 1; at < size; at++) {
    cl_int status;
    REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &at, list, NULL);
    bytes[at] ^= 4;
    REFUSED(CL_INVALID_BINARY, clCreateProgramWithBinary, context, 1, &device, &size, list, &status);
    EQUAL(status, CL_INVALID_BINARY);
    bytes[at] ^= 4;
  }
}

static void CL_CALLBACK keep_message(const char *message, const void *data, size_t size, void *kept) {
  (void)data, (void)size;
  strcpy(kept, message);
}

static void messages(void) {
  static char message[1000];
  cl_context told = MAKE(clCreateContext, NULL, 1, &device, keep_message, message);
  REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, told, 0, 0, NULL);
  CHECK(strstr(message, "bytes, not 0"));
}

int main(void) {
  set_up();
  handles();
  sizes();
  flags();
  absent_features();
  released_arguments();
  timers();
  failed_user_event();
  unlinked_programs();
  damaged_binaries();
  messages();
  return tear_down();
}
