// Prints from a kernel, between two lines of the host's.
#include "host.h"

int main(void) {
  set_up();
  cl_kernel kernel = kernel_of("kernel void k(void) { printf(\"kernel %d %v2hlf %s\\n\", 7, (float2)(1, 2), \"%d\"); }");
  puts("before");
  launch(queue, kernel, 1);
  OK(clFinish(queue));
  return tear_down();
}
