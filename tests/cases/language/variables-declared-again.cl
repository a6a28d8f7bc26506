// A variable at program scope may be declared before and after its value, and may point to a literal.
/*!
[config]
name: variables-declared-again
kernel_name: test
build_options: -cl-std=CL3.0

[test]
name: values
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer int[3] 7 0 6
!*/

int valued, blank;
int early(void) { return valued; }
int valued = 7;
int valued, blank;
int *unnamed = (int[]){ 4, 5 };

kernel void test(global int *out) { vstore3((int3)(early(), blank, ++unnamed[1]), 0, out); }
