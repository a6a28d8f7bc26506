// Common float code that writes its literals with no suffix. None of it may compute in double.
float scale(float x) { return x * 0.5 + 1.0; }
float unit(uchar c, int i) { return c / 255.0 + i / 255.0; }
float centre(int x, int w) { return (x + 0.5) / w - 0.5; }
float offset(int x, int w, int h) { return (x - w / 2.0) / h + (2.0 * x - w); }
float angle(int i, int n) { return 2.0 * M_PI * i / n; }
float wave(int x, int y) { return sin(x * 0.1 + y * 0.2) * exp(-x / 10.0) + pow(2.0, y); }
float gauss(float x, float s) { return exp(-x * x / (2.0 * s * s)) / (s * sqrt(2.0 * M_PI)); }
float random(uint seed, ulong state) { return seed / 4294967296.0 * 2.0 - 1.0 + scale(state / 1.8446744e19); }
float luma(uchar4 p) { return 0.299 * p.x + 0.587 * p.y + 0.114 * p.z; }
float physics(float m, float r) { return 6.674e-11 * 5.972e24 * m / (r * r) - m; }
float chosen(float x, int i) { return x > 0.0 ? x * 0.1 : i > 2 ? i * 0.3 : -DBL_MAX; }
float limited(float x) { return clamp(x * 1.5, 0.0, 1.0) + fmax(x, 0.1) + mix(x, 1.0, 0.3) + floor(x + 0.5); }
float4 vectors(float4 v, int i, int4 mask) { return v * 0.5 + (float4)(i / 3.0) * (i * 0.1) + (mask ? 0.1 : 0.2); }
float native(int i) { return native_sin(i * 0.1) + convert_float(i / 7.0) + select(0.1, 0.2, i); }
float extensions(float x) { return ({ x * 0.1; }) + (x * 0.1 ?: 0.3) + (x++, x * 0.7); }
uchar quantised(float x) { return (uchar)(x * 255.0 + 0.5) + convert_uchar_sat(x * 255.0) + (int)round(x / 0.3); }
uchar mean(uchar a, uchar b) { return (a + b) / 2.0 + 0.5; }
int halved(int n, uint size) { return (int)(n * 0.5) + (int)(0.25 * n) + (uint)(size / 3.0); }
int constants(void) { return (int)pow(2.0, 10) + (int)(log(1000.0) / log(10.0)) + 1e3; }
int bits(float x) { return as_int(1.0) + as_int(x * 0.5) + isnan(x * 0.5); }

int compared(float x, float y, int i, uint seed, long l) {
    return (x < 0.1) + (x == 0.1) + (x < 1e300) + (x > 1e-50) + (x * 0.1 >= y) + (fabs(x - 1.0) < 1e-6) + (y < i / 2.0)
        + (i < 1e6) + (i != 0.0) + !(x * 0.5) + (seed / 4294967296.0 < 0.25) + (l > 1e18) + (x < HUGE_VAL);
}

void updated(global float *out, global float4 *vector, global int *count, float x, int i) {
    *out += i * 0.1;
    *out *= 0.9;
    *vector /= i + 0.5;
    *count += x * 0.5;
    for (float t = 0.0; t < 1.0; t += 0.01) out[1] -= t;
}
