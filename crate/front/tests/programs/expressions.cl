// Operands of the wrong type.
struct Pair { int a; const int b; };
struct Unknown;
struct Pair pair(void);
void nothing(void);

kernel void vectors(global float4 *out, float4 f, float2 g, int4 i, uint4 u, char4 c, int n, float x)
{
    f + g; // error: invalid-operands
    i + u; // error: invalid-operands
    i * x; // error: invalid-operands
    c + n; // error: invalid-operands
    c + 300; // error: invalid-operands
    f % f; // error: invalid-operands
    ~f; // error: invalid-operands
    f++; // error: invalid-operands
    n << i; // error: invalid-operands
    f ? i : i; // error: invalid-operands
    c ? f : f; // error: invalid-operands
    if (i) n = 0; // error: invalid-operands
    f = i; // error: invalid-conversion
    f = (float4)i; // error: invalid-conversion
    x = f; // error: invalid-conversion
    n += i; // error: invalid-conversion
    f = (float4)(1, 2, 3); // error: invalid-vector-literal
    f = (float4)(g, g, x); // error: invalid-vector-literal
    f = (float4)(i.xy, g); // error: invalid-conversion
    g.z; // error: invalid-swizzle
    f.xs0; // error: invalid-swizzle
    f.xyzwx; // error: invalid-swizzle
    f.xx = g; // error: invalid-swizzle
    &out->y; // error: invalid-swizzle
    (f + f).x = 1; // error: not-assignable
    as_float4(g); // error: invalid-reinterpretation
}

kernel void scalars(global int *p, global struct Unknown *unknown, int n, float x)
{
    struct Pair s = {1, 2};
    int array[2];
    x % 2; // error: invalid-operands
    p + p; // error: invalid-operands
    p * 2; // error: invalid-operands
    p[x]; // error: invalid-operands
    n[1]; // error: invalid-operands
    *n; // error: invalid-operands
    n(1); // error: invalid-operands
    s + 1; // error: invalid-operands
    n ? s : 1; // error: invalid-operands
    n = nothing(); // error: invalid-conversion
    x = (float)p; // error: invalid-conversion
    n = s; // error: invalid-conversion
    s.c; // error: unknown-member
    n.x; // error: unknown-member
    s = s; // error: not-assignable
    s.b = 1; // error: not-assignable
    array = array; // error: not-assignable
    pair().a = 1; // error: not-assignable
    n++ = 1; // error: not-assignable
    (n, x) = 1; // error: not-assignable
    (int)n = 1; // error: not-assignable
    &1; // error: no-address
    unknown + 1; // error: incomplete-type
    nothing(1); // error: wrong-arguments
    n = 09; // error: invalid-literal
    n = 1x; // error: invalid-literal
    x = 1f; // error: invalid-literal
    n = 99999999999999999999; // error: invalid-literal
    n = '\x100'; // error: invalid-literal
}

struct Pair pair(void) { return (struct Pair){1, 2}; }
void nothing(void) {}
