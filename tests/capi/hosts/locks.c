// Holds the mutex that a callback takes, while it sets the callback and while it waits for the event.
#include "host.h"
#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int calls;

static void CL_CALLBACK count_call(cl_event event, cl_int status, void *data) {
  (void)event, (void)status, (void)data;
  pthread_mutex_lock(&mutex);
  calls++;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}

int main(void) {
  set_up();
  cl_kernel kernel = kernel_of("kernel void k(global int *count) { ++*count; }");
  cl_mem count = buffer_of(4, &(cl_int){0});
  SET(kernel, 0, count);
  for (int round = 0; round < 20; round++) {
    cl_event event;
    pthread_mutex_lock(&mutex);
    OK(clEnqueueTask(queue, kernel, 0, NULL, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, count_call, NULL));
    OK(round % 2 ? clFinish(queue) : clFlush(queue));
    while (calls == round) pthread_cond_wait(&changed, &mutex);
    pthread_mutex_unlock(&mutex);
  }
  EQUAL(int_at(count, 0), 20);
  return tear_down();
}
