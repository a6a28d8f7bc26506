// Uses the driver before and after `main`, as the constructors and destructors of C++'s static objects do.
// With an argument, an exit handler also waits for a callback by means of its own.
#include "host.h"
#include <stdatomic.h>
#include <unistd.h>

static cl_kernel kernel;
static cl_mem count;
static atomic_int has_called;

static void count_to(int expected) {
  launch(queue, kernel, 1);
  // A call that comes so late would let the event loop run, if it could.
  usleep(50000);
  EQUAL(int_at(count, 0), expected);
}

static void CL_CALLBACK note_call(cl_event event, cl_int status, void *data) {
  (void)event, (void)status, (void)data;
  has_called = 1;
}

static void await_call(void) {
  while (!has_called) usleep(1000);
}

static void after_main(void) {
  count_to(3);
  tear_down();
}

__attribute__((constructor)) static void before_main(void) {
  set_up();
  kernel = kernel_of("kernel void k(global int *count) { ++*count; }");
  count = buffer_of(4, &(cl_int){0});
  SET(kernel, 0, count);
  count_to(1);
}

int main(int argument_count, char **arguments) {
  (void)arguments;
  count_to(2);
  atexit(after_main);
  if (argument_count > 1) {
    cl_event marker;
    atexit(await_call);
    OK(clEnqueueCopyBuffer(queue, count, buffer_of(4, NULL), 0, 0, 4, 0, NULL, &marker));
    OK(clSetEventCallback(marker, CL_COMPLETE, note_call, NULL));
    OK(clFlush(queue));
  }
}
