typedef struct { float2 at; global int *next; bool seen; } Item;
typedef struct __attribute__((packed)) { char tag; short values[2]; } Packed;
typedef union { float f; char bytes[8]; } Either;

Item moved(Item item) { return item; }

void copies(global Packed *packed, local Either *either, global int *next)
{
    Item item = {.next = next};
    item = moved(item);
    packed[0] = packed[1];
    either[0] = either[1];
}

void long_copy(global struct { int cells[100]; } *rows) { rows[0] = rows[1]; }

void strings(void) { struct { char exact[2], after; } s = {"ab"}; }
