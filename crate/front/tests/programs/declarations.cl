// Declarations and statements that C forbids.
struct Twice { int a; };
struct Twice { int b; }; // error: redefinition
union Twice *other(void); // error: redefinition
struct Members { int a; union { float a; }; }; // error: redefinition
struct Inside { struct Inside self; }; // error: incomplete-type
enum { A, A }; // error: redefinition
int defined_twice(void) { return 0; }
int defined_twice(void) { return 1; } // error: redefinition
int changes(int x);
int changes(float x); // error: redefinition
int missing(void);
extern constant int absent;
unsigned float mixed(void); // error: invalid-specifiers
constant int negative[-1] = {0}; // error: invalid-array-size
constant int fraction[1.5f] = {0}; // error: invalid-array-size
constant int beyond[2] = {[2] = 1}; // error: invalid-initializer
constant int unbraced[2] = 1; // error: invalid-initializer
constant struct Twice named = {.c = 1}; // error: unknown-member
constant int4 few = {1, 2}; // error: invalid-vector-literal
typedef int Odd __attribute__((aligned(3))); // error: invalid-attribute
kernel __attribute__((reqd_work_group_size(0, 1, 1))) void none(int x) {} // error: invalid-attribute
_Static_assert(sizeof(int) == 8, "wide"); // error: static-assertion
int bare(void) { return; } // error: invalid-return
void valued(void) { return 1; } // error: invalid-return

kernel void statements(int n, float x)
{
    int n; // error: redefinition
    void nothing; // error: incomplete-type
    inline int fast; // error: invalid-specifiers
    restrict int *alone; // error: invalid-specifiers
    if (n) int unbraced; // error: syntax
    int open[]; // error: incomplete-type
    break; // error: invalid-jump
    goto nowhere; // error: invalid-jump
    here: here:; // error: redefinition
    case 1:; // error: invalid-case
    switch (x) {} // error: invalid-operands
    switch (n) {
    case 1: continue; // error: invalid-jump
    case 2 - 1: // error: invalid-case
    case n: // error: not-constant
    default: default:; // error: invalid-case
    }
    goto inside; n = ({ inside: 1; }); // error: invalid-jump
    n = missing(); // error: undefined-name
    n = absent; // error: undefined-name
    printf("%d %s", n); // warning: invalid-format
    printf("%q", n); // error: invalid-format
    printf("%v4d", n); // error: invalid-format
    printf("%s", n); // error: invalid-format
    __asm volatile("nop"); // error: unsupported
}
