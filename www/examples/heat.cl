// Heat creeps into a cold rod from its ends. Two steps
// run the same kernel with the buffers swapped, for many
// rounds. Try more rounds, or other ends.

typedef struct {
    float rate;
    float2 ends;
} Bar;

kernel void diffuse(global const float *from,
                    global float *to, Bar bar)
{
    int i = get_global_id(0), last = get_global_size(0) - 1;
    float left = i > 0 ? from[i - 1] : bar.ends.x;
    float right = i < last ? from[i + 1] : bar.ends.y;
    to[i] = from[i] + bar.rate * (left - 2.0f * from[i] + right);
}
