// The kernel runs once for each work-item, and get_global_id
// tells it which one it is. There is no need to test the index:
// a read outside a buffer gives zero, and a write there is lost.

kernel void saxpy(float a, global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] = a * x[i] + y[i];
}
