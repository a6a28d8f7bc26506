// Times 10,000 tiny launches on the default device of each platform, in turns, and prints the medians.
#include "../../capi/hosts/host.h"
#include <time.h>

enum { LAUNCHES = 10000, ROUNDS = 9, MAX_PLATFORMS = 8, WAYS = 2 };

static const char *const WAY_NAMES[WAYS] = {"the same arguments", "a new scalar each"};

typedef struct {
  char name[200];
  cl_command_queue queue;
  cl_kernel kernel;
  cl_mem sums;
  double milliseconds[WAYS][ROUNDS];
} Column;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static double measure(Column *column, int sets_scalar) {
  queue = column->queue;
  cl_int step = 1;
  cl_int before = int_at(column->sums, 63);
  SET(column->kernel, 1, step);
  double start = now();
  for (int i = 0; i < LAUNCHES; i++) {
    step = i % 3 + 1;
    if (sets_scalar) SET(column->kernel, 1, step);
    launch(queue, column->kernel, 64);
  }
  OK(clFinish(queue));
  double time = now() - start;
  EQUAL(int_at(column->sums, 63) - before, sets_scalar ? 2 * LAUNCHES - 1 : LAUNCHES);
  return time;
}

static int by_value(const void *a, const void *b) {
  return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(void) {
  static Column columns[MAX_PLATFORMS];
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint count;
  OK(clGetPlatformIDs(MAX_PLATFORMS, platforms, &count));
  CHECK(count <= MAX_PLATFORMS);
  for (cl_uint i = 0; i < count; i++) {
    set_up_on(platforms[i]);
    Column *column = &columns[i];
    int length = sprintf(column->name, "%.60s, ", TEXT(clGetPlatformInfo, platform, CL_PLATFORM_NAME));
    sprintf(column->name + length, "%.60s", TEXT(clGetDeviceInfo, device, CL_DEVICE_NAME));
    column->queue = queue;
    column->kernel = kernel_of("kernel void k(global int *sums, int step) { sums[get_global_id(0)] += step; }");
    column->sums = buffer_of(256, (cl_int[64]){0});
    SET(column->kernel, 0, column->sums);
  }
  for (int way = 0; way < WAYS; way++) {
    for (int round = 0; round < ROUNDS; round++) {
      for (cl_uint i = 0; i < count; i++) columns[i].milliseconds[way][round] = measure(&columns[i], way);
    }
    printf("%d launches with %s\n", LAUNCHES, WAY_NAMES[way]);
    for (cl_uint i = 0; i < count; i++) {
      qsort(columns[i].milliseconds[way], ROUNDS, sizeof(double), by_value);
      printf("%9.1f ms  %s\n", columns[i].milliseconds[way][ROUNDS / 2], columns[i].name);
    }
  }
}
