// Sizes, alignments and offsets. The values are clang's for a 32-bit target.
#define HOLDS(test) _Static_assert(test, #test)
#define LAYOUT(type, size, align) HOLDS(sizeof(type) == size && __alignof__(type) == align)
#define AT(type, member) __builtin_offsetof(type, member)

LAYOUT(char3, 4, 4); LAYOUT(float3, 16, 16); LAYOUT(long16, 128, 128); LAYOUT(bool, 1, 1);
LAYOUT(size_t, 4, 4); LAYOUT(global int *, 4, 4); LAYOUT(short[3][5], 30, 2); LAYOUT(half, 2, 2);
LAYOUT(unsigned long int, 8, 8); LAYOUT(short unsigned, 2, 2); LAYOUT(int (*[3])[7], 12, 4);

typedef struct { char a; long b; short c[3]; float3 d; char e; } Plain;
LAYOUT(Plain, 64, 16);
HOLDS(AT(Plain, b) == 8 && AT(Plain, c[2]) == 20 && AT(Plain, d) == 32 && (size_t)&((Plain *)0)->e == 48);

typedef struct __attribute__((packed)) { char a; int b; Plain c; short d __attribute__((aligned(2))); } Packed;
LAYOUT(Packed, 72, 2);
HOLDS(AT(Packed, b) == 1 && AT(Packed, c.b) == 13 && AT(Packed, d) == 70);

struct Some { char a; int b __attribute__((packed)); int c; } __attribute__((aligned(32)));
LAYOUT(struct Some, 32, 32);
HOLDS(AT(struct Some, b) == 1 && AT(struct Some, c) == 8);

// On a typedef, an alignment leaves the size alone, and may be lower than the natural one.
typedef struct { int a; } Raised __attribute__((aligned(16)));
typedef int Lowered __attribute__((aligned(1)));
LAYOUT(Raised, 4, 16);
LAYOUT(struct { char a; Lowered b; }, 5, 1);

union Either { char a[9]; int b; struct { short c, d; }; };
LAYOUT(union Either, 12, 4);
HOLDS(AT(union Either, d) == 2);

#pragma pack(push, 2)
struct Tight { char a; long b; };
#pragma pack(pop)
struct Loose { char a; long b; };
LAYOUT(struct Tight, 10, 2); LAYOUT(struct Loose, 16, 8);

struct Open { int count; short items[]; };
typedef float Four __attribute__((ext_vector_type(4)));
typedef short Eight __attribute__((vector_size(16)));
LAYOUT(struct Open, 4, 4); LAYOUT(Four, 16, 16); LAYOUT(Eight, 16, 16);

constant int counted[] = {1, [5] = 2, 3, [2] = 4}, pairs[][2] = {1, 2, 3}, ranged[] = {[1 ... 8] = 1};
constant char text[] = "abc", braced[] = {"abcd"}, names[][4] = {"a", "bc"};
constant float4 splats[] = {1, 2, 3};
constant Plain elided[] = {1, 2, 3, 4, 5, 6, 7, 8};
HOLDS(sizeof counted == 28 && sizeof pairs == 16 && sizeof ranged == 36 && sizeof splats == 48);
HOLDS(sizeof text == 4 && sizeof braced == 5 && sizeof names == 8 && sizeof elided == 128);
