// Shares a buffer and a texture with Emscripten's WebGL, and reaches the WebGPU buffer of a memory object.
#include "host.h"
#include <CL/cl_gl.h>
#include <GLES3/gl3.h>
#include <emscripten.h>
#include <emscripten/html5.h>

void glGetBufferSubData(GLenum target, GLintptr offset, GLsizeiptr size, void *data);

static void change(cl_mem shared, const char *source, size_t items) {
  cl_kernel kernel = kernel_of(source);
  SET(kernel, 0, shared);
  OK(clEnqueueAcquireGLObjects(queue, 1, &shared, NO_EVENTS));
  launch(queue, kernel, items);
  OK(clEnqueueReleaseGLObjects(queue, 1, &shared, NO_EVENTS));
  OK(clFinish(queue));
}

static void vertex_buffer(void) {
  GLuint name;
  cl_int values[] = {1, 2, 3};
  glGenBuffers(1, &name);
  glBindBuffer(GL_ARRAY_BUFFER, name);
  glBufferData(GL_ARRAY_BUFFER, sizeof values, NULL, GL_DYNAMIC_DRAW);
  cl_mem shared = MAKE(clCreateFromGLBuffer, context, CL_MEM_READ_WRITE, name);
  glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof values, values);
  change(shared, "kernel void k(global int *values) { values[get_global_id(0)] *= 7; }", COUNT(values));
  glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof values, values);
  for (int i = 0; i < 3; i++) EQUAL(values[i], 7 * (i + 1));

  cl_uint type, own;
  OK(clGetGLObjectInfo(shared, &type, &own));
  EQUAL(type, CL_GL_OBJECT_BUFFER);
  EQUAL(own, name);
  REFUSED(CL_INVALID_GL_OBJECT, clCreateFromGLBuffer, context, CL_MEM_READ_WRITE, 999);
  EQUAL(clEnqueueAcquireGLObjects(queue, 1, (cl_mem[]){buffer_of(4, NULL)}, NO_EVENTS), CL_INVALID_GL_OBJECT);
}

static void texture(void) {
  GLuint name, framebuffer;
  GLubyte pixels[2][3][4] = {[1][2] = {9, 9, 9, 9}};
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_2D, name);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 3, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  cl_mem shared = MAKE(clCreateFromGLTexture, context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, name);
  EQUAL(QUERY(size_t, clGetImageInfo, shared, CL_IMAGE_WIDTH), 3);
  EQUAL(QUERY(GLenum, clGetGLTextureInfo, shared, CL_GL_TEXTURE_TARGET), GL_TEXTURE_2D);
  change(shared, "kernel void k(write_only image2d_t out) { int x = get_global_id(0);"
                 "  write_imagef(out, (int2)(x, 0), (float4)(x / 255.0f, 0, 1, 1)); }", 3);
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, name, 0);
  glReadPixels(0, 0, 3, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  for (int x = 0; x < 3; x++) CHECK(!memcmp(pixels[0][x], (GLubyte[]){x, 0, 255, 255}, 4));
  EQUAL(pixels[1][2][0], 9);
}

static void webgpu_buffer(void) {
  cl_mem buffer = buffer_of(8, (cl_int[]){1, 2});
  OK(clFinish(queue));
  EM_ASM({
    const binding = Module.webcl.gpuBuffer($0);
    Module.webcl.gpuDevice.queue.writeBuffer(binding.buffer, binding.offset + 4, Int32Array.of(binding.size));
  }, buffer);
  EQUAL(int_at(buffer, 0), 1);
  EQUAL(int_at(buffer, 1), 8);
}

int main(void) {
  EmscriptenWebGLContextAttributes attributes;
  emscripten_webgl_init_context_attributes(&attributes);
  attributes.majorVersion = 2;
  EMSCRIPTEN_WEBGL_CONTEXT_HANDLE webgl = emscripten_webgl_create_context("canvas", &attributes);
  emscripten_webgl_make_context_current(webgl);

  set_up();
  CHECK(strstr(TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), "cl_khr_gl_sharing"));
  REFUSED(CL_INVALID_CONTEXT, clCreateFromGLBuffer, context, CL_MEM_READ_WRITE, 1);
  cl_context_properties properties[] = {CL_GL_CONTEXT_KHR, webgl, 0};
  clGetGLContextInfoKHR_fn ask = clGetExtensionFunctionAddressForPlatform(platform, "clGetGLContextInfoKHR");
  CHECK(QUERY(cl_device_id, ask, properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR) == device);
  context = MAKE(clCreateContext, properties, 1, &device, NULL, NULL);
  queue = MAKE(clCreateCommandQueue, context, device, 0);

  vertex_buffer();
  texture();
  if (QUERY(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU) webgpu_buffer();
  return tear_down();
}
