// What the extension cl_intel_subgroups adds to cl_khr_subgroups.

#builtin not_in_webcl componentwise broadcast=1 F=shuffle,shuffle_xor T=@integer,@real
T intel_sub_group_$F(T x, uint n) { return sub_group_$F(x, n); }

// The values of the two operands form one row, twice as long as the sub-group.
#builtin not_in_webcl componentwise broadcast=2 F:SOURCE=down:__lane()+delta,up:__lane()+__sub_group_size()-delta T=@integer,@real
T intel_sub_group_shuffle_$F(T first, T second, uint delta) {
    T early = __from_sub_group(first, SOURCE);
    T late = __from_sub_group(second, SOURCE);
    return SOURCE < __sub_group_size() ? early : late;
}

#builtin not_in_webcl N=1,2,4,8
uint$N intel_sub_group_block_read$N(const global uint *p) {
    uint$N data;
    for (uint i = 0; i < N; i++) ((uint *)&data)[i] = p[__lane() + i * __sub_group_size()];
    return data;
}

#builtin not_in_webcl N=1,2,4,8
void intel_sub_group_block_write$N(global uint *p, uint$N data) {
    for (uint i = 0; i < N; i++) p[__lane() + i * __sub_group_size()] = ((uint *)&data)[i];
}

#builtin
int __row_bytes(int4 grid) { return grid.x * (__pixel_bits(grid.w) / 8); }

#builtin
uint __load_word(global uchar *p, int at) {
    return at % 4 == 0 ? ((global uint *)p)[at / 4] : as_uint(vload4(0, p + at));
}

// An image's blocks are raw bytes, with x counted in bytes and a row for each component. A read outside the
// image gives the nearest word, and a write there is dropped.
#builtin not_in_webcl A=read_only,read_write N=1,2,4,8
uint$N intel_sub_group_block_read$N(A image2d_t image, int2 corner) {
    int4 grid = __grid(image);
    int x = __max(__min(add_sat(corner.x, 4 * (int)__lane()), __row_bytes(grid) - 4), 0);
    uint$N data;
    for (int i = 0; i < N; i++) {
        int y = clamp(add_sat(corner.y, i), 0, grid.y - 1);
        ((uint *)&data)[i] = __load_word(__image_data(image), y * __row_bytes(grid) + x);
    }
    return data;
}

#builtin not_in_webcl A=write_only,read_write N=1,2,4,8
void intel_sub_group_block_write$N(A image2d_t image, int2 corner, uint$N data) {
    int4 grid = __grid(image);
    int x = add_sat(corner.x, 4 * (int)__lane());
    for (int i = 0; i < N; i++) {
        uint y = add_sat(corner.y, i);
        if (x < 0 || y >= (uint)grid.y) continue;
        uint word = ((uint *)&data)[i];
        global uchar *row = __image_data(image) + y * __row_bytes(grid);
        if (x < __row_bytes(grid) && (__row_bytes(grid) | x) % 4 == 0) ((global uint *)row)[x / 4] = word;
        else for (int at = 0; at < 4 && at < __row_bytes(grid) - x; at++) row[x + at] = word >> 8 * at;
    }
}
