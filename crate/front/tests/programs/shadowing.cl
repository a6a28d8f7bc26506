// A program's own names hide the built-ins, and the built-ins never see them.
typedef struct { float x, y, z; } float3;
typedef char uint;
int fabs(int a, int b) { return a + b; }
#define floor broken

kernel void own(global float *out)
{
    float3 point = {1, 2, 3};
    int min = fabs(1, 2), size_t = sizeof(uint);
    out[0] = round(out[min]) + hypot(point.x, point.z) + length((float4)(size_t));
}
