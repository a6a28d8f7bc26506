// Build and run this in its own folder, where it saves each buffer's bytes:
//
//     cc host.c -lOpenCL -o host && webcl exec -- ./host
//
// Without `webcl exec` it runs on the system's own driver, which has no guards and does not clear local memory.

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_int status;

void need(int holds, const char *what, const char *name)
{
    if (holds) return;
    fprintf(stderr, "cannot %s %s\n", what, name);
    exit(1);
}

void check(cl_int code, const char *call)
{
    if (code == CL_SUCCESS) return;
    fprintf(stderr, "%s failed with %d\n", call, code);
    exit(1);
}

// Gives the first bytes of a file, or zeros if there is no path. One more zero follows them.
void *load(const char *path, size_t size)
{
    void *bytes = calloc(size + 1, 1);
    need(bytes != NULL, "allocate", "memory");
    if (!path) return bytes;
    FILE *file = fopen(path, "rb");
    need(file && fread(bytes, 1, size, file) == size, "read", path);
    fclose(file);
    return bytes;
}

// Opens the first platform's default device, and builds the source for it.
void build(const char *path, const char *options)
{
    cl_platform_id platform;
    cl_device_id device;
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "clGetDeviceIDs");
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");

    FILE *file = fopen(path, "rb");
    need(file && fseek(file, 0, SEEK_END) == 0, "read", path);
    char *source = load(path, ftell(file));
    fclose(file);
    program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    free(source);
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) == CL_SUCCESS) return;

    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *messages = load(NULL, size);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, messages, NULL);
    fprintf(stderr, "%s\n", messages);
    need(0, "build", path);
}

cl_kernel create_kernel(const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    return kernel;
}

cl_mem create_buffer(const char *path, size_t size)
{
    void *bytes = load(path, size);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, bytes, &status);
    check(status, "clCreateBuffer");
    free(bytes);
    return buffer;
}

// The depth is that of a volume, or the length of an array.
cl_mem create_image(const char *path, size_t size, cl_mem_object_type type, cl_channel_order order,
                    cl_channel_type channel, size_t width, size_t height, size_t depth)
{
    cl_image_format format = {order, channel};
    cl_image_desc descriptor = {.image_type = type, .image_width = width, .image_height = height,
                                .image_depth = depth, .image_array_size = depth};
    void *bytes = NULL;
    if (type == CL_MEM_OBJECT_IMAGE1D_BUFFER) descriptor.buffer = create_buffer(path, size);
    else bytes = load(path, size);
    cl_mem_flags flags = bytes ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem image = clCreateImage(context, flags, &format, &descriptor, bytes, &status);
    check(status, "clCreateImage");
    free(bytes);
    return image;
}

cl_sampler create_sampler(cl_bool is_normalized, cl_addressing_mode addressing, cl_filter_mode filter)
{
    cl_sampler sampler = clCreateSampler(context, is_normalized, addressing, filter, &status);
    check(status, "clCreateSampler");
    return sampler;
}

void set_arg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    check(clSetKernelArg(kernel, index, size, value), "clSetKernelArg");
}

void launch(cl_kernel kernel, cl_uint dimensions, const size_t *global_size, const size_t *local_size)
{
    status = clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global_size, local_size, 0, NULL, NULL);
    check(status, "clEnqueueNDRangeKernel");
}

// An image has a region, and a buffer has none.
void save(const char *path, cl_mem memory, size_t size, const size_t *region)
{
    const size_t origin[3] = {0};
    void *bytes = load(NULL, size);
    if (region) status = clEnqueueReadImage(queue, memory, CL_TRUE, origin, region, 0, 0, bytes, 0, NULL, NULL);
    else status = clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, bytes, 0, NULL, NULL);
    check(status, "reading a result");
    FILE *file = fopen(path, "wb");
    need(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "write", path);
    free(bytes);
    printf("Saved %s\n", path);
}
