// What a sweep of single calls cannot show: constant arguments, which are folded; arguments that a
// driver could fuse into the function; and results that programs expect to be exact.
/*!
[config]
name: maths-in-context
dimensions: 1
global_size: 1 0 0

[test]
name: constant arguments at the limits
kernel_name: limits
arg_out: 0 buffer float[16] 3 inf inf 0 4 -inf nan inf 0 nan -inf inf nan nan inf 2

[test]
name: constant arguments elsewhere
kernel_name: ordinary
arg_out: 0 buffer float[8] \
    0.8414709848 0.3778201094 2.718281828 2.302585093 1.414213562 0.4636476090 1.772453851 0.004677734981 \
    tolerance 4 ulp

[test]
name: arctangents just past 1, which hosts compare with NumPy's
kernel_name: arctangents
arg_in: 0 buffer float[2] 0x1.10e2d4p+0 -0x1.137d54p+0
arg_out: 1 buffer float[2] 0x1.a2771ap-1 -0x1.a4e3eep-1 tolerance 1 ulp

[test]
name: a product that rounds up to a whole number
kernel_name: product
arg_in: 0 buffer float[2] 0.7 10
arg_out: 1 buffer float[5] 0 7 0 7 0

[test]
name: whole results
kernel_name: whole
arg_in: 0 buffer float[4] 3 10 1000 -2
arg_out: 1 buffer float[8] 3 1000 1000 -8 10 362880 3 5

[test]
name: second results in local memory
kernel_name: shared_results
global_size: 2 0 0
local_size: 2 0 0
arg_in: 0 buffer float[4] 1.5 -2.25 12 0.75
arg_out: 1 buffer float[8] 0.5 0.75 1 -3 0 0.75 12 0
arg_out: 2 buffer int[4] 1 2 4 0
!*/
kernel void limits(global float *out) {
    vstore4((float4)(fmod(3.0f, INFINITY), lgamma(0.0f), tgamma(0.0f), pow(3.0f, -INFINITY)), 0, out);
    vstore4((float4)(fabs(copysign(-4.0f, NAN)), log(0.0f), log(-1.0f), exp(1e30f)), 1, out);
    vstore4((float4)(exp(-INFINITY), sin(INFINITY), atanh(-1.0f), tanpi(0.5f)), 2, out);
    vstore4((float4)(asin(2.0f), remainder(1.0f, 0.0f), hypot(NAN, INFINITY), fmin(NAN, 2.0f)), 3, out);
}

kernel void ordinary(global float *out) {
    vstore4((float4)(sin(1.0f), sin(0x1p120f), exp(1.0f), log(10.0f)), 0, out);
    vstore4((float4)(pow(2.0f, 0.5f), atan2(1.0f, 2.0f), tgamma(0.5f), erfc(2.0f)), 1, out);
}

kernel void arctangents(global const float *in, global float *out) {
    vstore2(atan(vload2(0, in)), 0, out);
}

kernel void product(global const float *in, global float *out) {
    out[0] = fract(in[0] * in[1], out + 1);
    out[2] = modf(in[0] * in[1], out + 3);
    out[4] = sinpi(in[0] * in[1]);
}

kernel void whole(global const float *in, global float *out) {
    float three = in[0], ten = in[1], thousand = in[2];
    vstore4((float4)(log10(thousand), exp10(three), pow(ten, three), pow(in[3], three)), 0, out);
    vstore4((float4)(cbrt(thousand), tgamma(ten), log2(ten + in[3]), hypot(three, three + 1)), 1, out);
}

kernel void shared_results(global const float2 *in, global float4 *parts, global int2 *exponents) {
    local float2 below[2];
    local int2 exponent[2];
    size_t id = get_local_id(0);
    parts[id].lo = fract(in[id], below + id);
    frexp(in[id], exponent + id);
    barrier(CLK_LOCAL_MEM_FENCE);
    parts[1 - id].hi = below[1 - id];
    exponents[1 - id] = exponent[1 - id];
}
