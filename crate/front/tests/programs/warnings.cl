// Valid programs that are probably wrong.
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma OPENCL EXTENSION cl_made_up : enable // warning: extension
struct Row { int cells[4]; int after; };
constant int extra[1] = {1, 2, 3}; // warning: invalid-initializer
constant char cut[2] = "abc", exact[3] = "abc"; // warning: invalid-initializer
void __attribute__((shiny)) sync(void) { barrier(CLK_LOCAL_MEM_FENCE); } // warning: invalid-attribute
int id(void) { return get_global_id(0); }

kernel void values(global uchar *bytes, global struct Row *rows, global const int *fixed, global void *raw)
{
    int a[4], grid[2][2], *end = &a[4];
    float4 v = *(global float4 *)bytes; // warning: cast-alignment
    v += *(global float4 *)raw + *(global char *)rows;
    a[4] = 1; // warning: index-out-of-range
    a[0] = *(a - 1); // warning: index-out-of-range
    a[1] = rows[9].cells[4]; // warning: index-out-of-range
    a[2] = grid[2][0]; // warning: index-out-of-range
    a[3] = v[4]; // warning: index-out-of-range
    if (sizeof a[9] > 4) a[9] = 1 / 0;
    a[0] /= 0; // warning: division-by-zero
    global int *loose = fixed; // warning: incompatible-pointer
    loose = bytes; // warning: incompatible-pointer
    v.x = 1e39f; // warning: invalid-literal
    printf("%d", v.x); // warning: invalid-format
    printf("none", 1); // warning: invalid-format
}

kernel void barriers(int n)
{
    int i = get_local_id(0);
    if (i < 4) barrier(CLK_LOCAL_MEM_FENCE); // warning: divergent-barrier
    if (id()) {} else sync(); // warning: divergent-barrier
    for (int k = i; k < n; k += 8) sync(); // warning: divergent-barrier
    if (get_group_id(0) < n) sync();
    for (i = 0; i < n; i++) sync();
    if (id() >= n) return;
    sync(); // warning: divergent-barrier
}
