// Builds programs from files, from separate objects and from binaries. It runs in a folder that it may write to.
#include "host.h"
#include <sys/stat.h>

static int result_of(cl_program program) {
  cl_kernel kernel = MAKE(clCreateKernel, program, "k");
  cl_mem out = buffer_of(4, NULL);
  SET(kernel, 0, out);
  launch(queue, kernel, 1);
  OK(clReleaseKernel(kernel));
  return int_at(out, 0);
}

static cl_program copy_through_binary(cl_program program) {
  size_t size = QUERY(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  const unsigned char *bytes = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
  return MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, NULL);
}

static void included_files(void) {
  mkdir("headers", 0777);
  FILE *header = fopen("headers/base.h", "wb");
  fputs("\xef\xbb\xbf#define BASE \\\r\n 40\r\n", header);
  fclose(header);
  cl_program program = program_of("#include \"base.h\"\nkernel void k(global int *out) { *out = BASE + EXTRA; }");
  OK(clBuildProgram(program, 0, NULL, "-I headers -D EXTRA=2", NULL, NULL));
  EQUAL(result_of(program), 42);

  // A binary needs neither the files nor the options again.
  remove("headers/base.h");
  cl_program copy = copy_through_binary(program);
  OK(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
  EQUAL(result_of(copy), 42);
}

static cl_program object_of(const char *source) {
  cl_program header = program_of("int ones(void); int tens(void);");
  cl_program program = program_of(source);
  OK(clCompileProgram(program, 0, NULL, NULL, 1, &header, (const char *[]){"lib/digits.h"}, NULL, NULL));
  return program;
}

static void linking(void) {
  cl_program parts[] = {
      object_of("static int own(void) { return 1; } int ones(void) { return own(); }"),
      object_of("static int own(void) { return 20; } int tens(void) { return own(); }"),
  };
  cl_program library = MAKE(clLinkProgram, context, 0, NULL, "-create-library", 2, parts, NULL, NULL);
  EQUAL(QUERY(cl_uint, clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
  cl_program user = object_of("#include \"lib/digits.h\"\nkernel void k(global int *out) { *out = ones() + tens(); }");
  cl_program inputs[] = {user, copy_through_binary(library)};
  EQUAL(result_of(MAKE(clLinkProgram, context, 0, NULL, NULL, 2, inputs, NULL, NULL)), 21);
}

static void CL_CALLBACK note_status(cl_program program, void *status) {
  *(cl_int *)status = QUERY(cl_int, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS);
}

static void invalid_source(void) {
  cl_program program = program_of("kernel void k(global int *out) {\n  *out = missing;\n}");
  cl_int status = CL_BUILD_NONE;
  EQUAL(clBuildProgram(program, 0, NULL, NULL, note_status, &status), CL_BUILD_PROGRAM_FAILURE);
  EQUAL(status, CL_BUILD_ERROR);
  CHECK(strstr(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG), ":2:10"));
}

// Other compilers find nothing to say about this cast, nor about a barrier that only looks divergent.
static void warnings_as_errors(void) {
  cl_program program = program_of(
      "kernel void k(global char *out) {\n"
      "  if (get_local_id(0) < 4096) barrier(CLK_GLOBAL_MEM_FENCE);\n"
      "  *(global int *)out = 5;\n"
      "}");
  OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  CHECK(!strstr(TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG), "warning"));
  OK(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL));
  EQUAL(result_of(program), 5);
  program = program_of("kernel void k(global int *out) { *out /= 0; }");
  EQUAL(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
}

int main(void) {
  set_up();
  included_files();
  linking();
  invalid_source();
  warnings_as_errors();
  return tear_down();
}
