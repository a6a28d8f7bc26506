// What clang and vendors' compilers accept, and real kernels lean on.
typedef unsigned int uint;
typedef struct Node Node;
struct Node { constant Node *next; int value; };
extern constant Node first;
constant Node second = {&first, 2};
constant Node first = {.value = 1, .next = &second};
static constant char *constant names[] = {"zero", "one" + 1};
constant int *constant middle = &second.value;
const sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
;

static inline __attribute__((always_inline)) int twice(const int x) { return 2 * x; }
int later(int, float[4]);
int never_called(void);
int __attribute__((overloadable)) pick(int x) { return x; }
int __attribute__((overloadable)) pick(float2 x) { return x.y; }
void nothing() { return (void)0; }
int falls_off(int x) { if (x) return 1; }
Node node(int value) { return (Node){.value = value}; }

#define LARGER(a, b) ({ __typeof__(a) x = (a), y = (b); x > y ? x : y; })

kernel __attribute__((reqd_work_group_size(8, 1, 1), vec_type_hint(float4)))
void inner(global int *restrict out) { out[0] = 1; }

kernel void habits(global int *out, global float4 v[], constant Node *nodes, read_only image2d_t image)
{
    constant short table[] = {1, 2};
    local struct { int a; float b[2]; } shared;
    int i = get_global_id(0), uint2 = 3;
    float scratch[4] = {};
    float4 f = {1, v[0].xy, 4}, g = (float4){1, 2, 3, 4}, h = (float4)(float)i;
    inner(out);
    f[i] = g[i & 3] + (f + h)[i] + f.wzyx[i] + (float4)(1, 2, 3, 4).w + i[table];
    v[i].lo.y++;
    out[0] = LARGER(i, uint2) + (twice)(i) + later(i, scratch) + pick(i) + pick(f.xy) + names[i][0];
    out[1] = (i ? node(1) : nodes[0]).value + node(2).value + (int[]){1, 2}[i] + *middle;
    out[2] = __builtin_expect(i, 0) + (out + i > out) + (&out[i] - out) + !out + (out != NULL) + (i ?: 2);
    out[3] = __builtin_popcount(i) + __builtin_clz((ulong)i) + __builtin_abs(i) + (f.x ? 1 : 2);
    shared.b[1] = read_imagef(image, nearest, (int2)(i)).x;
    global void *raw = out;
    *(global char *)(raw + 1) = *(global char *)(size_t)raw;
    i ? nothing() : (void)i;
#pragma unroll
    for (int k = 0; k < 4; k++) scratch[k] = k;
#pragma unroll 2 * 2
    while (i--) continue;
    switch ((long)i) {
    case 1 ... 3: i++; __attribute__((fallthrough));
    case 1L << 40: break;
    }
    printf("%d %5.2v4hlf %s %lu%%\n", i, f, "text", (ulong)i);
}

int later(int i, float x[static 4]) { return x[i]; }
