// What the sub-group and work-group functions share: moving a value of any type, and reductions and scans.
//
// A work-item's lane is its position in its sub-group. A set of lanes is a uint with a bit for each.

#builtin
uint __lane(void) { return __local_index() % __sub_group_size(); }

#builtin
uint __all_lanes(void) { return __low_bits_of_uint(__sub_group_size()); }

#builtin
uint __lowest(uint lanes) { return __popcount(~lanes & (lanes - 1)); }

#builtin componentwise broadcast=1 G=sub_group,work_group T=char,uchar,short,ushort,int,uint,half,float U=unsigned(T)
T __from_$G(T x, uint source) { return as_$T((U)__$G_shuffle((uint)as_$U(x), source)); }

#builtin componentwise broadcast=1 G=sub_group,work_group T=long,ulong,double
T __from_$G(T x, uint source) { return as_$T(__from_$G(as_uint2(x), source)); }

#builtin F:OP=add:+,mul:*,and:&,or:|,xor:^ T=@integer
T __combine_$F(T a, T b) { return a OP b; }

#builtin F:OP=add:+,mul:* T=@real
T __combine_$F(T a, T b) { return a OP b; }

#builtin F=min,max T=@integer
T __combine_$F(T a, T b) { return $F(a, b); }

#builtin F=min,max T=@real
T __combine_$F(T a, T b) { return f$F(a, b); }

#builtin T=@integer F:VALUE=add:0,mul:1,and:-1,or:0,xor:0,min:max(T),max:min(T)
T __identity_$F_$T(void) { return VALUE; }

#builtin T=@real F:VALUE=add:0,mul:1,min:INFINITY,max:-INFINITY
T __identity_$F_$T(void) { return VALUE; }

// The work-items are taken in aligned blocks of `width`, and blocks in pairs. This gives a work-item of the
// other block of the pair, or -1 if it has none that is active: a lane, or else a local index.
#builtin
int __partner(uint width, uint active) {
    uint start = (__local_index() ^ width) & -width;
    if (width >= __sub_group_size()) return start < __group_size() ? (int)start : -1;
    int opposite = __lane() ^ width;
    int highest = 31 - __clz(active & __low_bits_of_uint(width) << start % __sub_group_size());
    return active == __all_lanes() ? opposite : highest;
}

// Each round doubles the blocks, up to `size` work-items. Every active work-item holds the total of its block,
// so inactive ones have nothing to pass on. Floats are combined in the same order on every device.
#builtin K:IS=reduce:0,scan_inclusive:1,scan_exclusive:2 G:MOST=sub_group:32,work_group:1024 \
    F=add,mul,min,max,and,or,xor T=@integer,@real
T __$G_$K_$F(T x, uint size) {
    uint active = __ballot(true);
    T total = x;
    T prefix = IS == 2 ? __identity_$F_$T() : x;
    __attribute__((opencl_unroll_hint))
    for (uint width = 1; width < MOST; width *= 2) {
        if (width >= __min(size, __group_size())) continue;
        int partner = __partner(width, active);
        bool exists = partner >= 0;
        T other = width < __sub_group_size() ? __from_sub_group(total, partner) : __from_work_group(total, partner);
        if (exists) total = __combine_$F(total, other);
        if (exists & (__local_index() & width) != 0) prefix = __combine_$F(other, prefix);
    }
    return IS == 0 ? total : prefix;
}
