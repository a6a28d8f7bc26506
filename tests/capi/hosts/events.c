// Orders commands with events, and learns of their ends with no blocking call.
#include "host.h"
#include <semaphore.h>

static cl_kernel append;
static cl_mem digits;

static cl_event append_digit(cl_command_queue on, cl_int digit, cl_event after) {
  cl_event event;
  SET(append, 1, digit);
  OK(clEnqueueNDRangeKernel(on, append, 1, NULL, (size_t[]){1}, NULL, after != NULL, after ? &after : NULL, &event));
  return event;
}

static void out_of_order(void) {
  cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
  cl_command_queue loose = MAKE(clCreateCommandQueueWithProperties, context, device, properties);
  cl_event gate = MAKE(clCreateUserEvent, context);
  cl_event held = append_digit(loose, 2, gate);
  cl_event free = append_digit(loose, 1, NULL);
  OK(clWaitForEvents(1, &free));
  CHECK(status_of(held) > CL_RUNNING);
  OK(clEnqueueBarrierWithWaitList(loose, NO_EVENTS));
  append_digit(loose, 3, NULL);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clFinish(loose));
  EQUAL(int_at(digits, 0), 123);
}

static sem_t called;

// A callback may call the driver.
static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate) {
  EQUAL(status, CL_COMPLETE);
  EQUAL(status_of(event), CL_COMPLETE);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *data) {
  (void)event, (void)data;
  EQUAL(status, CL_COMPLETE);
  sem_post(&called);
}

static void work_goes_on_after_a_flush(void) {
  // This is long enough to be sent to the device in several parts.
  cl_kernel slow = kernel_of("kernel void k(global uint *x, int n) { for (int i = 0; i < n; i++) *x = *x * 3 + 1; }");
  cl_uint expected = 0;
  cl_uint actual = 0;
  cl_mem value = buffer_of(4, &expected);
  cl_int rounds = 2000000;
  for (int i = 0; i < rounds; i++) expected = expected * 3 + 1;
  SET(slow, 0, value);
  SET(slow, 1, rounds);

  cl_event gate = MAKE(clCreateUserEvent, context);
  cl_event ran, read;
  sem_init(&called, 0, 0);
  OK(clEnqueueTask(queue, slow, 0, NULL, &ran));
  OK(clEnqueueReadBuffer(queue, value, CL_FALSE, 0, 4, &actual, 1, &gate, &read));
  OK(clSetEventCallback(ran, CL_COMPLETE, open_gate, gate));
  OK(clSetEventCallback(read, CL_COMPLETE, post, NULL));
  OK(clReleaseEvent(ran));
  OK(clReleaseEvent(read));
  OK(clFlush(queue));
  sem_wait(&called);
  EQUAL(actual, expected);
}

static void profiling(void) {
  cl_command_queue timed = MAKE(clCreateCommandQueue, context, device, CL_QUEUE_PROFILING_ENABLE);
  cl_event event = append_digit(timed, 0, NULL);
  OK(clFinish(timed));
  cl_ulong last = 1;
  for (cl_uint query = CL_PROFILING_COMMAND_QUEUED; query <= CL_PROFILING_COMMAND_END; query++) {
    cl_ulong time = QUERY(cl_ulong, clGetEventProfilingInfo, event, query);
    CHECK(time >= last);
    last = time;
  }
}

int main(void) {
  set_up();
  append = kernel_of("kernel void k(global int *digits, int digit) { *digits = *digits * 10 + digit; }");
  digits = buffer_of(4, &(cl_int){0});
  SET(append, 0, digits);
  out_of_order();
  work_goes_on_after_a_flush();
  profiling();
  return tear_down();
}
