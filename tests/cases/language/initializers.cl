// Initialisers follow C99: braces may be left out, later designators win, and the rest is zero on every trip.
/*!
[config]
name: initializers
clc_version_min: 12
kernel_name: test
dimensions: 1
global_size: 1 0 0

[test]
name: values
arg_out: 0 buffer int[16] 2946 550 1856 3258 2943 0 3 9 0 1 2 0 1 2 101 108
arg_in: 1 int 3
!*/

typedef struct { int a; short b[2]; union { int whole; uchar parts[4]; }; } Inner;
typedef struct { char tag[2], after; Inner inner[2]; int2 pair; } Outer;
typedef struct Link { constant struct Link *next; constant char *name; } Link;

constant Link tail = {0, "tail"}, head = {.name = "head" + 1, .next = &tail};

int digest(const Outer *o)
{
    int sum = o->tag[0] + 2 * o->tag[1] + 3 * o->after + 5 * o->pair.x + 7 * o->pair.y;
    for (int k = 0; k < 2; k++)
        sum = sum * 3 + o->inner[k].a + 11 * o->inner[k].b[0] + 13 * o->inner[k].b[1] + o->inner[k].whole;
    return sum;
}

kernel void test(global int *out, int three)
{
    Inner one = {three, {4}, {.parts = {1, 2}}};
    Outer elided = {"ab", 1, 2, three, 4, 5, 6}, named = {.inner[1].b = {7, 8}, 9, .pair = three, .tag[1] = 2};
    Outer mixed = {.inner = {one, [1].a = 5}, (int2)(1, 2)}, exact = {"xy"};
    int sparse[] = {[4] = 1, 2, [1 ... 2] = three, [2] = 9};
    out[0] = digest(&elided);
    out[1] = digest(&named);
    out[2] = digest(&mixed);
    out[3] = digest(&exact);
    out[4] = digest(&elided) - ((Outer){.after = three}).after;
    for (int k = 0; k < 6; k++) out[5 + k] = sparse[k];
    for (int k = 0; k < three; k++) {
        int fresh[3] = {k};
        out[11 + k] = fresh[0] + fresh[1] + fresh[2];
        fresh[k] = 50;
    }
    out[14] = head.name[three - 3];
    out[15] = head.next->name[three];
}
