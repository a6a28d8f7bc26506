// A hundred returns or continues in a row must not become a hundred levels of nesting, which drivers get wrong.
/*!
[config]
name: many-early-exits
clc_version_min: 12
kernel_name: test

[test]
name: first, late and none
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer int2[4] 211 333 124 618 194 207 -1 -3
arg_in: 1 buffer int[4] 100 195 199 300
arg_in: 2 int 3
!*/

#define TEN(m, n) m(n##0) m(n##1) m(n##2) m(n##3) m(n##4) m(n##5) m(n##6) m(n##7) m(n##8) m(n##9)
#define HUNDRED(m) TEN(m, 10) TEN(m, 11) TEN(m, 12) TEN(m, 13) TEN(m, 14) \
                   TEN(m, 15) TEN(m, 16) TEN(m, 17) TEN(m, 18) TEN(m, 19)
#define RETURN(n) if (x == n) return n * n % 251;
#define CONTINUE(n) if (x + i == n) { out[id].y += n + 10; continue; }

int look_up(int x)
{
    HUNDRED(RETURN)
    return -1;
}

kernel void test(global int2 *out, global const int *in, int rounds)
{
    int id = get_global_id(0), x = in[id];
    out[id] = (int2)(look_up(x), 0);
    for (int i = 0; i < rounds; i++) {
        HUNDRED(CONTINUE)
        out[id].y -= 1;
    }
}
