// OpenCL 1.2, 6.5.
int counter = 0; // error: invalid-address-space
const int limit = 4; // error: invalid-address-space
global int everyone = 0; // error: invalid-address-space
constant int empty; // error: invalid-initializer
constant int table[2] = {1, 2};
constant int computed = get_global_id(0); // error: not-constant
struct Split { local int part; }; // error: invalid-address-space
global int result(void); // error: invalid-address-space
void parameter(local int x); // error: invalid-address-space
void takes(global int *p) {}
void newer(generic int *p); // error: invalid-address-space

void helper(void)
{
    local int tile[4]; // error: invalid-address-space
    constant int own = 1; // error: invalid-address-space
}

kernel void spaces(global int *g, local int *l, constant int *c, global const int *fixed)
{
    global int variable; // error: invalid-address-space
    local int started = 1; // error: invalid-address-space
    local global int *twice; // error: invalid-address-space
    constant int late = g[0]; // error: not-constant
    { local int nested; } // error: invalid-address-space
    int *p = g; // error: address-space-mismatch
    g = (global int *)l; // error: address-space-mismatch
    takes(c); // error: address-space-mismatch
    g = g[0] ? g : l; // error: address-space-mismatch
    g[0] = g == l; // error: address-space-mismatch
    local int **indirect = &g; // error: address-space-mismatch
    c[0] = 1; // error: write-to-constant
    table[1]++; // error: write-to-constant
    "text"[0] = 0; // error: write-to-constant
    fixed[0] = 1; // error: not-assignable
    g = 0; l = NULL; c = (constant int *)0;
}
