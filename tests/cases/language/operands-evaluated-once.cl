// Each operand is evaluated once, a struct argument is a copy, and a compound assignment converts both ways.
/*!
[config]
name: operands-evaluated-once
clc_version_min: 12
kernel_name: test
dimensions: 1
global_size: 1 0 0

[test]
name: values
arg_out: 0 buffer int[16] 312 2 0 3 4 -1 25 9 12 4 2 303 3 3 2 7
arg_in: 1 int 3
!*/

typedef struct { int a, rest[70]; } Big;

int next(int *counter) { return ++*counter; }
Big changed(Big big, int at) { big.rest[at] += big.a; big.a = 0; return big; }

kernel void test(global int *out, int three)
{
    int n = 0, cells[4] = {1, 2, 3, 4}, *p = cells;
    cells[next(&n)] += 10;
    *p++ *= three;
    out[0] = cells[0] * 100 + cells[1];
    out[1] = next(&n) ?: 99;
    int4 v = (int4)(next(&n));
    v[next(&n) - 2]++;
    v.wx -= v.zy;
    vstore4(v, 0, out + 2);
    out[6] = ({ int t = next(&n); t * t; });
    out[7] = n + sizeof(next(&n));

    uchar byte = 250;
    bool flag = false;
    out[8] = (byte += 10) + (flag += 2) + (n *= 1.5f);
    out[9] = byte--;
    out[10] = (flag++, flag) + (byte >>= 1);

    Big big = {three}, other = changed(big, 69);
    out[11] = big.a * 100 + big.rest[69] * 10 + other.rest[69];
    out[12] = (three > 2 ? changed(changed(big, 1), 1) : other).rest[1];
    out[13] = (other = big).a + other.rest[69];
    out[14] = &cells[three] - p;
    out[15] = n;
}
