// Under -cl-fast-relaxed-math the functions that become the device's own still compute the right thing.
/*!
[config]
name: maths-relaxed
build_options: -cl-fast-relaxed-math
kernel_name: relaxed
dimensions: 1
global_size: 1 0 0

[test]
name: at 0.5 and -3
arg_in: 0 buffer float[2] 0.5 -3
arg_out: 1 buffer float[20] \
    0.479426 0.877583 0.546302 0.479426 0.877583 1.648721 1.414214 3.162278 -0.693147 -1 \
    -0.301030 -27 -0.037037 8 3.041381 -1 -3 0.5 0.5 -0.995055 \
    tolerance 0.002
!*/
kernel void relaxed(global const float *in, global float *out) {
    float x = in[0], y = in[1], whole;
    vstore3((float3)(sin(x), cos(x), tan(x)), 0, out);
    out[3] = sincos(x, out + 4);
    vstore3((float3)(exp(x), exp2(x), exp10(x)), 0, out + 5);
    vstore3((float3)(log(x), log2(x), log10(x)), 0, out + 8);
    vstore3((float3)(pow(y, -y), pown(y, (int)y), powr(x, y)), 0, out + 11);
    vstore3((float3)(hypot(x, y), fma(x, y, x), fmin(x, y)), 0, out + 14);
    vstore3((float3)(fmax(x, y), fract(x + y, &whole), tanh(y)), 0, out + 17);
}
