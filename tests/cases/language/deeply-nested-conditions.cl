// Seventy nested conditions, and a chain of two hundred, are deeper than WGSL allows.
/*!
[config]
name: deeply-nested-conditions
clc_version_min: 12
kernel_name: test

[test]
name: leaving at several depths
dimensions: 1
global_size: 8 0 0
local_size: 4 0 0
arg_out: 0 buffer int[8] 0 1003 147090 208093 20096 243207 131210 7210
arg_in: 1 buffer int[8] 0 1 30 31 32 69 70 200
!*/

#define TEN(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7) m(n##8) m(n##9)
#define SEVENTY(m) TEN(m, ) TEN(m, 1) TEN(m, 2) TEN(m, 3) TEN(m, 4) TEN(m, 5) TEN(m, 6)
#define HUNDRED(m, n) TEN(m, n##0) TEN(m, n##1) TEN(m, n##2) TEN(m, n##3) TEN(m, n##4) \
                      TEN(m, n##5) TEN(m, n##6) TEN(m, n##7) TEN(m, n##8) TEN(m, n##9)
#define OPEN(n) if (x > n) { *cell += 1;
#define CLOSE(n) *cell += 2; }
#define CASE(n) if (x == n) *cell += 1000 * (n * n % 251); else

kernel void test(global int *out, global const int *in)
{
    global int *cell = out + get_global_id(0);
    int x = in[get_global_id(0)];
    *cell = 0;
    SEVENTY(OPEN) SEVENTY(CLOSE)
    SEVENTY(CASE) TEN(CASE, 7) TEN(CASE, 8) TEN(CASE, 9) HUNDRED(CASE, 1) *cell += 7000;
}
