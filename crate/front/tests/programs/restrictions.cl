// OpenCL 1.2, 6.9.
int (*pointer)(int); // error: function-pointer
void takes(int callback(int)); // error: function-pointer
struct Bits { int low : 4; }; // error: bit-field
int sum(int count, ...); // error: variadic-function
int itself(int n) { return n ? itself(n - 1) : 0; } // error: recursion
int odd(int n);
int even(int n) { return odd(n - 1); } // error: recursion
int odd(int n) { return even(n - 1); }
int sized(int n) { return sizeof(sized(n)); }
kernel int result(void) { return 0; } // error: kernel-result
static kernel void hidden(global int *out) {} // error: invalid-storage-class

void locals(int n)
{
    int open[n]; // error: variable-length-array
    register int fast; // error: invalid-storage-class
    auto int plain; // error: invalid-storage-class
    static int kept; // error: invalid-storage-class
    n = (int)sized; // error: function-pointer
}

typedef size_t Count;
struct Flagged { struct { bool on[2]; } inner; };
struct Linked { global int *next; };
kernel void a(int *p) {} // error: invalid-kernel-pointer
kernel void b(global int *global *p) {} // error: invalid-kernel-pointer
kernel void c(bool flag) {} // error: invalid-kernel-argument
kernel void d(Count n) {} // error: invalid-kernel-argument
kernel void e(struct Flagged s) {} // error: invalid-kernel-argument
kernel void f(struct Linked s) {} // error: invalid-kernel-argument
kernel void g(global struct Flagged *s, global size_t *sizes, global half *halves) {}
kernel void h(half x) {} // error: half-needs-extension
