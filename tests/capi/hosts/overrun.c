// Launches, twice, a kernel that leaves a sub-buffer. An argument names a file: the program's binary is loaded from it.
#include "host.h"

int main(int count, char **arguments) {
  set_up();
  cl_program program = program_of("kernel void k(global int *out) {\n  out[get_global_id(0)] = 7;\n}");
  if (count > 1) {
    static unsigned char bytes[1000];
    size_t size = fread(bytes, 1, sizeof bytes, fopen(arguments[1], "rb"));
    program = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, (const unsigned char *[]){bytes}, NULL);
  }
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  cl_kernel kernel = MAKE(clCreateKernel, program, "k");
  cl_mem whole = buffer_of(256, NULL);
  cl_mem part = MAKE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, (&(cl_buffer_region){0, 8}));
  SET(kernel, 0, part);
  launch(queue, kernel, 64);
  launch(queue, kernel, 64);
  for (int i = 0; i < 64; i++) EQUAL(int_at(whole, i), i < 2 ? 7 : 0);
  return tear_down();
}
