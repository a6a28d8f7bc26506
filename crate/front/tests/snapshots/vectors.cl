void swizzles(volatile global float8 *p, global float3 *q)
{
    p->s015 = q->zyx;
    q->hi = p->s67;
}

int2 masks(int2 a, uchar b) { return a > b ? a : 0; }

bool lazy(global int *p, int n) { return n > 0 && n < 9 && p[n]; }
