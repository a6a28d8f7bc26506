// Calls the driver from many threads at once, some with small stacks, while another blocks on a user event.
#include "host.h"
#include <pthread.h>

enum { THREADS = 8, ROUNDS = 100 };

static cl_mem blocked_on;
static cl_event gate;

static void *wait_for_gate(void *result) {
  cl_command_queue own = MAKE(clCreateCommandQueue, context, device, 0);
  OK(clEnqueueReadBuffer(own, blocked_on, CL_TRUE, 0, 4, result, 1, &gate, NULL));
  return NULL;
}

static void *count(void *argument) {
  cl_int step = (size_t)argument;
  cl_command_queue on = step % 2 ? queue : MAKE(clCreateCommandQueue, context, device, 0);
  char source[400] = "kernel void k(global int *sum, int step) { *sum += ";
  for (int depth = 0; depth < 100; depth++) strcat(source, "(");
  strcat(source, "step");
  for (int depth = 0; depth < 100; depth++) strcat(source, ")");
  cl_kernel add = kernel_of(strcat(source, "; }"));
  SET(add, 1, step);
  for (cl_int round = 0; round < ROUNDS; round++) {
    cl_mem sum = buffer_of(4, &round);
    cl_int result;
    SET(add, 0, sum);
    launch(on, add, 1);
    OK(clEnqueueReadBuffer(on, sum, CL_TRUE, 0, 4, &result, NO_EVENTS));
    EQUAL(result, round + step);
    OK(clReleaseMemObject(sum));
  }
  return NULL;
}

int main(void) {
  set_up();
  blocked_on = buffer_of(4, &(cl_int){77});
  gate = MAKE(clCreateUserEvent, context);
  cl_int result = 0;
  pthread_t waiter, workers[THREADS];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  if (getenv("SMALL_STACKS")) pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_create(&waiter, NULL, wait_for_gate, &result);
  for (size_t i = 0; i < THREADS; i++) pthread_create(&workers[i], &attributes, count, (void *)i);
  for (size_t i = 0; i < THREADS; i++) pthread_join(workers[i], NULL);
  EQUAL(result, 0);
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  pthread_join(waiter, NULL);
  EQUAL(result, 77);
  return tear_down();
}
