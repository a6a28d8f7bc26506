// Private arrays that a GPU keeps in a buffer start as zero, and reach neither each other nor another work-item's.
/*!
[config]
name: large-private-arrays-stay-apart
kernel_name: test

[test]
name: two groups
dimensions: 1
global_size: 4 0 0
local_size: 2 0 0
arg_in: 0 int 6000
arg_out: 1 buffer int[4] 1 2 3 4

[test]
name: again, over what the first launch left
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
arg_in: 0 int 6000
arg_out: 1 buffer int[4] 1 2 3 4
!*/

struct triple { int a, b, c; };

int bump(int n, int by)
{
    uchar bytes[70001];
    bytes[n + 64001] = 50;
    return bytes[n + 64000]++ + bytes[n + 64001] + by;
}

kernel void test(int n, global int *out)
{
    int id = get_global_id(0);
    if (n > 0) goto past;
    struct triple rows[6000];
past:
    rows[n - 1].c += id + 1;
    rows[n].a = 100;
    rows[5999 - n].c = 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = bump(n, bump(n, rows[n - 1].c + rows[n].a + rows[n - 6000].a));
}
