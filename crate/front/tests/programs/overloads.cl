// Which built-in a call gets, shown by its result's type.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define IS(value, type) _Static_assert(_Generic((value), type: 1, default: 0), #value)

kernel void calls(global uint *words, global float *floats, char c, int i, uint u, long l, float f, float4 v)
{
    IS(max(c, c), char); IS(max(c, i), int); IS(max(i, u), uint); IS(min(l, u), long); IS(max(i, f), float);
    IS(min(get_global_id(0), i), uint); IS(clamp(c, 0, 9), int); IS(clamp(f, 0, 1), float); IS(abs(c), uchar);
    IS(sqrt(i), float); IS(sqrt(l), float); IS(pow(f, 2), float); IS(fmax(f, 0.5), double); IS(native_sin(0.5), float);
    IS(fmax(v, f), float4); IS(fmax(v, 0), float4); IS(pow(v, 2.0f), float4); IS(mix(v, v, 0.5), float4);
    IS(step(f, v), float4); IS(ldexp(v, i), float4); IS(ilogb(v), int4); IS(dot(v, v), float);
    IS(isnan(f), int); IS(isnan(0.5), int); IS(isnan((double2)(1)), long2); IS(select(v, v, v > f), float4);
    IS(convert_uchar4_sat(v), uchar4); IS(convert_float(f > 0), float); IS(vload3(0, floats), float3);
    IS(atomic_add(words, i), uint); IS(fract(v, &v), float4); IS(upsample(c, (uchar)c), short);
    IS(__builtin_fabsf(f), float);
    vstore4(v, 0, (global float4 *)(global void *)floats); // warning: incompatible-pointer
    v = fract(v, floats); // warning: incompatible-pointer
    v = vload4(0, &v); // error: no-matching-overload
    v = sin(v, v); // error: wrong-arguments
    v = fmax(v, v.xy); // error: no-matching-overload
    v = convert_float4(f); // error: no-matching-overload
    f = dot(words, v); // error: no-matching-overload
    atomic_add(&i, 1); // error: no-matching-overload
    f = __sqrt(f); // error: undeclared-name
}
