// A large function with many calls stays a function, and works on copies of what its pointers reach. Calls whose
// pointers overlap, vary or leave their objects must behave as if it did not.
/*!
[config]
name: large-function-with-pointers
kernel_name: run
global_size: 4 0 0

[test]
name: values
arg_out: 0 buffer uint8[4] 3007453481 3741021065 771 4 3322926958 2845185443 1305561370 0 1383515559 \
    2710794198 771 4 587387273 2207901971 575096016 0 2837701822 2656502375 3900991585 2758305067 1494233277 \
    1702586582 1827972086 0 2018830726 1046748634 771 4 3150315761 257920479 679960971 0
!*/

#define STEP(x, k) x = (x ^ x >> 13) * 5 + k;
#define EIGHT(x) STEP(x, 1) STEP(x, 2) STEP(x, 3) STEP(x, 4) STEP(x, 5) STEP(x, 6) STEP(x, 7) STEP(x, 8)
#define FOUR(steps) steps steps steps steps
#define STIR(x) FOUR(FOUR(EIGHT(x)))

uint absorb(uint *to, const uint *from, uint n) {
    to[0] += from[0];
    STIR(to[0])
    if (to[0] % 3 == 0) return 7;
    to[1] += from[1] ^ to[0];
    if (n & 1) ((uchar *)to)[5] = n;
    return from[0] + to[1];
}

uint both_ways(uint *to, uint *from, uint n) {
    STIR(to[0])
    uint first = absorb(to, from, n);
    return first + absorb(from, to, n + 1);
}

kernel void run(global uint8 *out) {
    uint id = get_global_id(0), n = id, total = 0;
    uint a[4] = {id + 1, 2, 3, 4}, b[2] = {10 * id, 20};
    FOUR(total = total * 3 + both_ways(a, b, n++); total = total * 3 + both_ways(a, b, n++);
         total = total * 3 + both_ways(a, b, n++);)
    total += absorb(a, a + 2, 1);
    total += absorb(a, a, 2);
    total += both_ways(a + 1, a, 3);
    total += both_ways(a + id % 3, b, 4);
    total += absorb(b + 1, a - 1, 5);
    out[id] = (uint8)(a[0], a[1], a[2], a[3], b[0], b[1], total, 0);
}
