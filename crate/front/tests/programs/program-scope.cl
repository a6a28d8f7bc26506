// options: -cl-std=CL2.0
int counter, table[] = { 1, 2 };
global int *cursor = table + 1;
void *anything = &counter;
constant char *name = "name";
int counter, later;
int later = 1, later;
int later = 2; // error: redefinition
float counter; // error: redefinition
int *unnamed = (int[]){ 1, 2 };
local int shared; // error: invalid-address-space
int copy = counter; // error: not-constant

int next(int step) {
    static int total = 3;
    static constant int scale = 2;
    static int *own = &step; // error: not-constant
    static private int hidden; // error: invalid-storage-class
    global int loose; // error: invalid-address-space
    return total += step * scale;
}
