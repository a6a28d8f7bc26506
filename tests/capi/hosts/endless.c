// Launches a kernel that never ends. The argument says what happens next.
#include "host.h"
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static void *finish(void *unused) {
  clFinish(queue);
  return unused;
}

static void *keep_calling(void *unused) {
  for (;;) OK(clReleaseKernel(kernel_of("kernel void k(void) {}")));
  return unused;
}

static void CL_CALLBACK leave(cl_event event, cl_int status, void *data) {
  (void)event, (void)status, (void)data;
  puts("ok");
  exit(0);
}

// This runs after the driver's own exit handler, as a static object's destructor does.
static void release(void) {
  tear_down();
}

// This stands for a handler that a software GPU registers late, and that frees what its threads work with.
static void expect_idle(void) {
  clock_t before = clock();
  usleep(400000);
  CHECK(clock() - before < CLOCKS_PER_SEC / 20);
}

int main(int count, char **arguments) {
  const char *next = arguments[count - 1];
  if (!strcmp(next, "release")) atexit(release);
  set_up();
  cl_kernel kernel = kernel_of("kernel void k(volatile global int *flag) { while (*flag == 0) flag[1]++; }");
  cl_mem flag = buffer_of(8, NULL);
  cl_event event;
  SET(kernel, 0, flag);
  OK(clEnqueueTask(queue, kernel, 0, NULL, &event));
  OK(clFlush(queue));

  if (!strcmp(next, "finish")) {
    EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
    EQUAL(status_of(event), CL_OUT_OF_RESOURCES);
    EQUAL(int_at(buffer_of(4, &(cl_int){5}), 0), 5);
  } else if (!strcmp(next, "threads")) {
    pthread_t thread;
    pthread_create(&thread, NULL, finish, NULL);
    pthread_create(&thread, NULL, keep_calling, NULL);
    usleep(200000);
  } else if (!strcmp(next, "callback")) {
    OK(clSetEventCallback(event, CL_SUBMITTED, leave, NULL));
    clFinish(queue);
  } else if (!strcmp(next, "idle")) {
    usleep(100000);
    atexit(expect_idle);
  } else if (!strcmp(next, "release")) {
    usleep(100000);
    return 0;
  }
  puts("ok");
}
