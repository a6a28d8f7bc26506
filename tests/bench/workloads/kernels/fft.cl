// One radix-4 pass of a Stockham FFT: joins four transforms of `length` points into one.
float2 turn(float2 z, float angle)
{
    float c, s = sincos(angle, &c);
    return (float2)(z.x * c - z.y * s, z.x * s + z.y * c);
}

void dft4(float2 *v)
{
    float2 a = v[0] + v[2], b = v[0] - v[2], c = v[1] + v[3], d = v[1] - v[3];
    d = (float2)(d.y, -d.x);
    v[0] = a + c;
    v[1] = b + d;
    v[2] = a - c;
    v[3] = b - d;
}

__kernel void fft(__global const float2 *in, __global float2 *out, int length)
{
    int i = get_global_id(0), quarter = get_global_size(0);
    int k = i & (length - 1);
    float angle = -0.5f * M_PI_F * k / length;

    float2 v[4];
    v[0] = in[i];
    for (int r = 1; r < 4; r++) v[r] = turn(in[i + r * quarter], r * angle);
    dft4(v);

    out += 4 * (i - k) + k;
    for (int r = 0; r < 4; r++) out[r * length] = v[r];
}
