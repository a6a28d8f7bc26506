// options: --strict
#pragma OPENCL EXTENSION cl_khr_fp16 : enable // error: extension
#define TWICE(x) x##x
#define LONG(x) TWICE(x)
struct Pair { int a, b; };
struct Open { int count, items[]; }; // error: variable-length-array
static int hidden(void) { return 0; } // error: not-in-webcl
const sampler_t unbounded = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST; // error: not-in-webcl
kernel void empty(void) {} // error: not-in-webcl
kernel void by_value(struct Pair pair) {} // error: not-in-webcl
kernel void main(global int *g) {} // error: not-in-webcl
kernel void volume(image3d_t image) {} // error: not-in-webcl
kernel void line(image1d_t image) {} // error: not-in-webcl

kernel void test(global struct Pair *pairs, global int *g, local int *l, image2d_t image, char4 c)
{
    int a[2], LONG(LONG(LONG(LONG(LONG(eight_ch))))); // error: not-in-webcl
    float x = sin(0.5f) + convert_long(g[0]);
    double wide; // error: extension
    goto on; on: // error: not-in-webcl
    empty(); // error: not-in-webcl
    event_t done = async_work_group_copy(l, g, 1, 0); // error: not-in-webcl
    wait_group_events(1, &done); // error: not-in-webcl
    printf("hello"); // error: not-in-webcl
    a[0] = popcount(a[1]); // error: not-in-webcl
    read_imagef(image, (int2)(0)); // error: not-in-webcl
    a[2] = 0; // error: index-out-of-range
    a[0] = x ? 1 : 2; // error: not-in-webcl
    a[0] = x != 0 ? 1 : 2;
    x++; // error: invalid-operands
    c + 1; // error: invalid-operands
}
