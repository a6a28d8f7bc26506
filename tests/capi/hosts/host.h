// What the hosts share. Each prints "ok" and returns 0, or names the first check that failed.
#pragma once
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) check_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define EQUAL(actual, expected) check_equal((actual), (expected), #actual, __FILE__, __LINE__)
#define OK(call) EQUAL(call, CL_SUCCESS)
// These take a call whose last argument, the error code, is left out.
#define TRY(function, ...) function(__VA_ARGS__, &last_code)
#define MAKE(function, ...) check_made(TRY(function, __VA_ARGS__), #function, __FILE__, __LINE__)
#define REFUSED(expected, function, ...) (CHECK(!TRY(function, __VA_ARGS__)), EQUAL(last_code, expected))
// This gives the answer to a query, and checks that it has the size of its type.
#define QUERY(type, function, ...) \
  ({ \
    type answer; \
    size_t answer_size; \
    OK(function(__VA_ARGS__, sizeof answer, &answer, &answer_size)); \
    EQUAL(answer_size, sizeof answer); \
    answer; \
  })
// This gives the answer to a query, which lasts until the thread's next such query.
#define TEXT(function, ...) (OK(function(__VA_ARGS__, sizeof last_text, last_text, NULL)), last_text)
#define SET(kernel, index, value) OK(clSetKernelArg(kernel, index, sizeof(value), &(value)))
#define NO_EVENTS 0, NULL, NULL

static _Thread_local cl_int last_code;
static _Thread_local char last_text[8192];

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void check_equal(long long actual, long long expected, const char *text, const char *file, int line) {
  if (actual == expected) return;
  fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, text, actual, expected);
  _Exit(1);
}

static inline void *check_made(void *made, const char *text, const char *file, int line) {
  check_equal(last_code, CL_SUCCESS, text, file, line);
  check_equal(made != NULL, 1, text, file, line);
  return made;
}

static inline void set_up_on(cl_platform_id chosen) {
  platform = chosen;
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
  context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
  queue = MAKE(clCreateCommandQueue, context, device, 0);
}

static inline void set_up(void) {
  OK(clGetPlatformIDs(1, &platform, NULL));
  set_up_on(platform);
}

static inline int tear_down(void) {
  OK(clReleaseCommandQueue(queue));
  OK(clReleaseContext(context));
  puts("ok");
  return 0;
}

static inline cl_program program_of(const char *source) {
  return MAKE(clCreateProgramWithSource, context, 1, &source, NULL);
}

// Gives the kernel called `k`, which keeps its program alive.
static inline cl_kernel kernel_of(const char *source) {
  cl_program program = program_of(source);
  cl_int code = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
  if (code) fputs(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG), stderr);
  OK(code);
  cl_kernel kernel = MAKE(clCreateKernel, program, "k");
  OK(clReleaseProgram(program));
  return kernel;
}

static inline cl_mem buffer_of(size_t size, void *bytes) {
  return MAKE(clCreateBuffer, context, bytes ? CL_MEM_COPY_HOST_PTR : 0, size, bytes);
}

static inline void launch(cl_command_queue on, cl_kernel kernel, size_t items) {
  OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, NO_EVENTS));
}

static inline cl_int int_at(cl_mem buffer, size_t index) {
  cl_int value;
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, NO_EVENTS));
  return value;
}

static inline cl_int status_of(cl_event event) {
  return QUERY(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}
