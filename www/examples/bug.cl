// A moving average with two bugs. Neither can do harm, since a stray
// read gives zero, but the ends of the result are wrong. The sanitizer
// marks the lines, and says who went how far outside what.

kernel void smooth(global const float *signal, global float *out)
{
    int i = get_global_id(0);
    float weights[3] = { 0.25f, 0.5f, 0.25f };
    float sum = 0.0f;
    for (int k = 0; k <= 3; k++) {
        float weight = weights[k];
        sum += weight * signal[i + k - 1];
    }
    out[i] = sum;
}
