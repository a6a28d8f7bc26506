// Gray and Scott's reaction and diffusion, in which spots grow and divide. Natively it prints the last frame as text,
// and in a page it draws every frame. The argument is the number of frames. docs/emscripten.md builds it both ways.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#ifdef __EMSCRIPTEN__
#include <emscripten.h>
#endif

constexpr size_t SIDE = 256;
constexpr size_t CELLS = SIDE * SIDE;
constexpr int STEPS_PER_FRAME = 32;

// A cell holds the amounts of two substances. The second feeds on the first, and the edges wrap round.
static const char *SOURCE = R"(
kernel void react(global const float2 *before, global float2 *after) {
  int side = get_global_size(0);
  int x = get_global_id(0);
  int y = get_global_id(1);
  float2 own = before[y * side + x];
  float2 around = before[y * side + (x + 1) % side] + before[y * side + (x + side - 1) % side]
                + before[(y + 1) % side * side + x] + before[(y + side - 1) % side * side + x];
  float eaten = own.x * own.y * own.y;
  float2 change = (float2)(0.035f * (1 - own.x) - eaten, eaten - 0.097f * own.y);
  after[y * side + x] = own + (float2)(0.16f, 0.08f) * (around - 4 * own) + change;
}

kernel void colour(global const float2 *cells, global uchar4 *pixels) {
  float amount = 3 * cells[get_global_id(0)].y;
  pixels[get_global_id(0)] = convert_uchar4_sat(mix((float4)(12, 20, 48, 255), (float4)(255, 200, 90, 255), amount));
}
)";

static void check(cl_int code, const char *call) {
  if (code == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with code %d\n", call, code);
  std::exit(1);
}

#define CALL(function, ...) check(function(__VA_ARGS__), #function)
#define CREATE(function, ...) \
  [&] { \
    cl_int code; \
    auto made = function(__VA_ARGS__, &code); \
    check(code, #function); \
    return made; \
  }()

static void launch(cl_command_queue queue, cl_kernel kernel, cl_mem from, cl_mem to, std::vector<size_t> size) {
  CALL(clSetKernelArg, kernel, 0, sizeof from, &from);
  CALL(clSetKernelArg, kernel, 1, sizeof to, &to);
  CALL(clEnqueueNDRangeKernel, queue, kernel, size.size(), nullptr, size.data(), nullptr, 0, nullptr, nullptr);
}

static void show(const std::vector<cl_uchar4> &pixels, bool is_last) {
#ifdef __EMSCRIPTEN__
  EM_ASM({ Module.draw(HEAPU8.slice($0, $0 + 4 * $1 * $1), $1); }, pixels.data(), SIDE);
#endif
  if (!is_last) return;
  for (size_t y = 0; y < SIDE; y += 8) {
    for (size_t x = 0; x < SIDE; x += 4) std::putchar(" .o#"[pixels[y * SIDE + x].s[0] / 64]);
    std::putchar('\n');
  }
}

int main(int count, char **arguments) {
  int frames = count > 1 ? std::atoi(arguments[1]) : 600;

  cl_platform_id platform;
  cl_device_id device;
  CALL(clGetPlatformIDs, 1, &platform, nullptr);
  CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, nullptr);
  cl_context context = CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_command_queue queue = CREATE(clCreateCommandQueue, context, device, 0);
  cl_program program = CREATE(clCreateProgramWithSource, context, 1, &SOURCE, nullptr);
  CALL(clBuildProgram, program, 0, nullptr, nullptr, nullptr, nullptr);
  cl_kernel react = CREATE(clCreateKernel, program, "react");
  cl_kernel colour = CREATE(clCreateKernel, program, "colour");

  std::vector<cl_float2> start(CELLS, {{1, 0}});
  for (size_t y = 112; y < 144; y++) {
    for (size_t x = 120; x < 120 + (y - 104) / 2; x++) start[y * SIDE + x] = {{0.5f, 0.25f}};
  }
  size_t bytes = CELLS * sizeof(cl_float2);
  cl_mem cells = CREATE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, bytes, start.data());
  cl_mem next = CREATE(clCreateBuffer, context, CL_MEM_READ_WRITE, bytes, nullptr);
  cl_mem picture = CREATE(clCreateBuffer, context, CL_MEM_WRITE_ONLY, 4 * CELLS, nullptr);

  std::vector<cl_uchar4> pixels(CELLS);
  for (int frame = 1; frame <= frames; frame++) {
    for (int step = 0; step < STEPS_PER_FRAME; step++) {
      launch(queue, react, cells, next, {SIDE, SIDE});
      std::swap(cells, next);
    }
    launch(queue, colour, cells, picture, {CELLS});
    // The page paints while this call waits.
    CALL(clEnqueueReadBuffer, queue, picture, CL_TRUE, 0, 4 * CELLS, pixels.data(), 0, nullptr, nullptr);
    show(pixels, frame == frames);
  }
}
