// WGSL promises a switch only 1,023 cases.
/*!
[config]
name: long-switch
clc_version_min: 12
dimensions: 1

[test]
name: 1,100 blocks, and one block with 1,100 cases
kernel_name: choose
global_size: 8 0 0
arg_in: 0 buffer int[8] 999 1000 1077 2099 2100 3000 4099 4100
arg_out: 0 buffer int[8] -1 3000 3231 6297 -1 7 7 -1
!*/

#define TEN(F, n) F(n##0) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8) F(n##9)
#define HUNDRED(F, n) TEN(F, n##0) TEN(F, n##1) TEN(F, n##2) TEN(F, n##3) TEN(F, n##4) \
    TEN(F, n##5) TEN(F, n##6) TEN(F, n##7) TEN(F, n##8) TEN(F, n##9)
#define THOUSAND(F, n) HUNDRED(F, n##0) HUNDRED(F, n##1) HUNDRED(F, n##2) HUNDRED(F, n##3) HUNDRED(F, n##4) \
    HUNDRED(F, n##5) HUNDRED(F, n##6) HUNDRED(F, n##7) HUNDRED(F, n##8) HUNDRED(F, n##9)

#define TRIPLE(n) case n: result = 3 * n; break;
#define LABEL(n) case n:

kernel void choose(global int *values)
{
    int result = -1;
    switch (values[get_global_id(0)]) {
        THOUSAND(TRIPLE, 1) HUNDRED(TRIPLE, 20)
        THOUSAND(LABEL, 3) HUNDRED(LABEL, 40) result = 7;
    }
    values[get_global_id(0)] = result;
}
