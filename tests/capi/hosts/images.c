// Makes, fills, samples and maps images, with the pitches and coordinates of the C API.
#include "host.h"

static const cl_image_format FLOATS = {CL_R, CL_FLOAT};
static const cl_image_format INTS = {CL_RGBA, CL_SIGNED_INT32};

static void sampling(void) {
  float pixels[2][3] = {{0, 10, -1}, {20, 30, -1}};
  cl_mem image = MAKE(clCreateImage2D, context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &FLOATS, 2, 2, 12, pixels);
  cl_sampler sampler = MAKE(clCreateSampler, context, CL_TRUE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR);
  cl_mem out = buffer_of(4, NULL);
  cl_kernel kernel = kernel_of(
      "kernel void k(read_only image2d_t image, sampler_t sampler, global int *out) {"
      "  *out = round(read_imagef(image, sampler, (float2)(0.5f)).x);"
      "}");
  SET(kernel, 0, image);
  SET(kernel, 1, sampler);
  SET(kernel, 2, out);
  launch(queue, kernel, 1);
  EQUAL(int_at(out, 0), 15);
}

// The index of a 1D array is the second coordinate.
static void one_dimensional_arrays(void) {
  cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE1D_ARRAY, .image_width = 2, .image_array_size = 3};
  cl_mem image = MAKE(clCreateImage, context, 0, &INTS, &shape, NULL);
  EQUAL(QUERY(size_t, clGetImageInfo, image, CL_IMAGE_ARRAY_SIZE), 3);
  OK(clEnqueueFillImage(queue, image, (cl_int[]){1, 1, 1, 1}, (size_t[]){0, 0, 0}, (size_t[]){2, 3, 1}, NO_EVENTS));
  OK(clEnqueueFillImage(queue, image, (cl_int[]){-5, 6, 7, 8}, (size_t[]){1, 2, 0}, (size_t[]){1, 1, 1}, NO_EVENTS));
  cl_int column[3][4];
  OK(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[]){1, 0, 0}, (size_t[]){1, 3, 1}, 0, 0, column, NO_EVENTS));
  EQUAL(column[1][0], 1);
  EQUAL(column[2][0], -5);
  EQUAL(column[2][3], 8);
}

static void mapping_a_host_pointer(void) {
  static float voxels[2][3][4];
  voxels[1][1][0] = 7;
  cl_mem image = MAKE(clCreateImage3D, context, CL_MEM_USE_HOST_PTR, &FLOATS, 2, 2, 2, 16, 48, voxels);
  size_t one[] = {1, 1, 1};
  OK(clEnqueueCopyImage(queue, image, image, (size_t[]){0, 1, 1}, one, one, NO_EVENTS));
  size_t row_pitch, slice_pitch;
  float *last = MAKE(clEnqueueMapImage, queue, image, CL_TRUE, CL_MAP_READ, one, one, &row_pitch, &slice_pitch, NO_EVENTS);
  CHECK(last == &voxels[1][1][1]);
  EQUAL(*last, 7);
  EQUAL(row_pitch, 16);
  EQUAL(slice_pitch, 48);
  OK(clEnqueueUnmapMemObject(queue, image, last, NO_EVENTS));
}

int main(void) {
  set_up();
  sampling();
  one_dimensional_arrays();
  mapping_a_host_pointer();
  return tear_down();
}
