// Each mistake draws one message, and what follows it is still checked.
struct Point { float x, y } // error: syntax
;
struct Broken { int a b; int c; }; // error: syntax
constant int table[] = {1, 2 3}; // error: syntax
Real halve(Real x) { return x / 2; } // error: unknown-type
Point origin(void); // error: unknown-type
int unclosed(int a { return a; } // error: syntax

kernel void mistakes(global Real *out, int n)
{
    int a = 1 // error: syntax
    int b = a + ; // error: syntax
    out[a] = halve(b) + table[0];
    total = 0; // error: undeclared-name
    total += sqrt(total) * total.x[2];
    Vector *v = 0; // error: unknown-type
    v->x = v[1].y;
    for (int i = 0; i < n; i++ { a += i; } // error: syntax
    if (a > ) { a = 0; } else { a = 1; } // error: syntax
    while (n) { a = (a + 1; n--; } // error: syntax
    do { a @ 1; } while (a); // error: syntax
    struct Broken partly = {.c = 1};
    else a = 2; // error: syntax
    a = missing(a, b); // error: undeclared-name
}
} // error: syntax

kernel void unfinished(int n)
{
    if (n) { // error: syntax
        n = 1;
