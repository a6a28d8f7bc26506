// Grows the heap while transfers are under way, and learns of their end by asking in a loop.
// An argument is the exit status.
#include "host.h"

enum { ITEMS = 1 << 16 };

static void CL_CALLBACK count_call(cl_event event, cl_int status, void *calls) {
  (void)event;
  EQUAL(status, CL_COMPLETE);
  ++*(volatile int *)calls;
}

int main(int count, char **arguments) {
  set_up();
  cl_int *values = malloc(4 * ITEMS);
  for (int i = 0; i < ITEMS; i++) values[i] = i;
  cl_kernel twice = kernel_of("kernel void k(global int *values) { values[get_global_id(0)] *= 2; }");
  cl_mem buffer = buffer_of(4 * ITEMS, NULL);
  cl_event gate = MAKE(clCreateUserEvent, context);
  cl_event read, mapped;
  volatile int calls = 0;
  SET(twice, 0, buffer);
  OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4 * ITEMS, values, 1, &gate, NULL));
  launch(queue, twice, ITEMS);
  OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4 * ITEMS, values, 0, NULL, &read));
  OK(clSetEventCallback(read, CL_COMPLETE, count_call, (void *)&calls));
  cl_int *map = MAKE(clEnqueueMapBuffer, queue, buffer, CL_FALSE, CL_MAP_READ, 0, 4 * ITEMS, 0, NULL, &mapped);

  CHECK(malloc(64 << 20));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(malloc(128 << 20));
  OK(clFlush(queue));
  while (status_of(mapped) != CL_COMPLETE || calls == 0) {}
  for (int i = 0; i < ITEMS; i++) EQUAL(values[i], 2 * i), EQUAL(map[i], 2 * i);
  EQUAL(calls, 1);
  tear_down();
  return count > 1 ? atoi(arguments[1]) : 0;
}
