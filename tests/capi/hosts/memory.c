// Moves bytes with maps, host pointers, sub-buffers, rectangles and fills.
#include "host.h"

static cl_kernel twice;

static void double_ints(cl_mem buffer, size_t count) {
  SET(twice, 0, buffer);
  launch(queue, twice, count);
}

static void maps(void) {
  cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_ALLOC_HOST_PTR, 1024, NULL);
  cl_int *all = MAKE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, 1024, NO_EVENTS);
  EQUAL((size_t)all % 128, 0);
  for (int i = 0; i < 256; i++) all[i] = i;
  EQUAL(QUERY(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1);
  OK(clEnqueueUnmapMemObject(queue, buffer, all, NO_EVENTS));
  double_ints(buffer, 256);

  cl_event mapped;
  cl_int *part = MAKE(clEnqueueMapBuffer, queue, buffer, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 40, 8, 0, NULL, &mapped);
  OK(clWaitForEvents(1, &mapped));
  EQUAL(part[1], 22);
  part[0] = -1;
  OK(clEnqueueUnmapMemObject(queue, buffer, part, NO_EVENTS));
  EQUAL(int_at(buffer, 10), -1);
  EQUAL(int_at(buffer, 12), 24);
}

static void host_pointers(void) {
  static _Alignas(4096) cl_int host[2048];
  for (size_t i = 0; i < COUNT(host); i++) host[i] = i;
  cl_mem whole = MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, sizeof host, host);
  cl_mem half = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, (&(cl_buffer_region){4096, 4096}));
  CHECK(QUERY(void *, clGetMemObjectInfo, half, CL_MEM_HOST_PTR) == host + 1024);
  double_ints(half, 1024);
  cl_int *mapped = MAKE(clEnqueueMapBuffer, queue, half, CL_TRUE, CL_MAP_READ, 8, 4, NO_EVENTS);
  CHECK(mapped == host + 1026);
  EQUAL(*mapped, 2052);
  OK(clEnqueueUnmapMemObject(queue, half, mapped, NO_EVENTS));
  EQUAL(int_at(whole, 1023), 1023);
  EQUAL(int_at(whole, 1024), 2048);
}

static void rectangles_and_fills(void) {
  cl_mem grid = buffer_of(25, NULL);
  char text[26] = {0};
  OK(clEnqueueFillBuffer(queue, grid, ".", 1, 0, 25, NO_EVENTS));
  OK(clEnqueueWriteBufferRect(queue, grid, CL_FALSE, (size_t[]){1, 1, 0}, (size_t[]){1, 0, 0}, (size_t[]){2, 2, 1}, 5, 0,
                              3, 0, "-ab-cd", NO_EVENTS));
  OK(clEnqueueCopyBufferRect(queue, grid, grid, (size_t[]){2, 1, 0}, (size_t[]){4, 3, 0}, (size_t[]){1, 2, 1}, 5, 0, 5, 0,
                             NO_EVENTS));
  OK(clEnqueueCopyBuffer(queue, grid, grid, 6, 0, 1, NO_EVENTS));
  OK(clEnqueueReadBuffer(queue, grid, CL_TRUE, 0, 25, text, NO_EVENTS));
  CHECK(!strcmp(text, "a.....ab...cd......b....d"));
}

static char destroyed[4];

static void CL_CALLBACK note(cl_mem buffer, void *letter) {
  (void)buffer;
  strcat(destroyed, letter);
}

static void destructors(void) {
  cl_mem whole = buffer_of(256, NULL);
  cl_mem part = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, (&(cl_buffer_region){0, 4}));
  OK(clSetMemObjectDestructorCallback(whole, note, "a"));
  OK(clSetMemObjectDestructorCallback(whole, note, "b"));
  OK(clSetMemObjectDestructorCallback(part, note, "c"));
  OK(clReleaseMemObject(whole));
  CHECK(!strcmp(destroyed, ""));
  OK(clReleaseMemObject(part));
  CHECK(!strcmp(destroyed, "cba"));
}

int main(void) {
  set_up();
  twice = kernel_of("kernel void k(global int *a) { a[get_global_id(0)] *= 2; }");
  maps();
  host_pointers();
  rectangles_and_fills();
  destructors();
  return tear_down();
}
