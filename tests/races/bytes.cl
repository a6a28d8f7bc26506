// Byte stores overlap. Those that only share a word do not race.
kernel void k(global int *p) {
    int g = get_global_id(0);
    global uchar *bytes = (global uchar *)p;
    bytes[REPAIRED ? g : g / 2] = g + 1;
}
