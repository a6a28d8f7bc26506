// The extension cl_khr_subgroups, and those whose names start with cl_khr_subgroup_.
//
// Every function takes account of inactive work-items, so the non-uniform ones need no code of their own.

#builtin not_in_webcl
uint get_max_sub_group_size(void) { return __sub_group_size(); }

#builtin not_in_webcl
uint get_sub_group_local_id(void) { return __lane(); }

#builtin not_in_webcl
uint get_sub_group_id(void) { return __local_index() / __sub_group_size(); }

#builtin not_in_webcl
uint get_sub_group_size(void) {
    if (__group_size() % __sub_group_size() == 0) return __sub_group_size();
    return __min(__sub_group_size(), __group_size() - (__local_index() - __lane()));
}

#builtin not_in_webcl
uint get_num_sub_groups(void) { return (__group_size() - 1) / __sub_group_size() + 1; }

#builtin not_in_webcl
uint get_enqueued_num_sub_groups(void) {
    uint items = get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
    return (items - 1) / __sub_group_size() + 1;
}

#builtin not_in_webcl
void sub_group_barrier(uint flags) {
    if (flags & (CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE)) __sub_group_barrier(1, 1);
    else __sub_group_barrier(1, 0);
}

#builtin not_in_webcl
void sub_group_barrier(uint flags, memory_scope scope) { sub_group_barrier(flags); }

#builtin not_in_webcl N=,_non_uniform
int sub_group$N_any(int predicate) { return __ballot(predicate != 0) != 0; }

#builtin not_in_webcl N=,_non_uniform
int sub_group$N_all(int predicate) { return __ballot(predicate == 0) == 0; }

#builtin not_in_webcl T=@integer,@real
int sub_group_non_uniform_all_equal(T x) { return sub_group_all(x == sub_group_broadcast_first(x)); }

#builtin not_in_webcl
int sub_group_elect(void) { return __lane() == __lowest(__ballot(true)); }

#builtin not_in_webcl componentwise broadcast=1 T=@integer,@real \
    F:SOURCE=broadcast:n,non_uniform_broadcast:n,shuffle:n,shuffle_xor:__lane()^n,shuffle_up:__lane()-n,\
    shuffle_down:__lane()+n
T sub_group_$F(T x, uint n) { return __from_sub_group(x, SOURCE); }

#builtin not_in_webcl componentwise T=@integer,@real
T sub_group_broadcast_first(T x) { return __from_sub_group(x, __lowest(__ballot(true))); }

#builtin not_in_webcl T=@integer,@real
T sub_group_rotate(T x, int delta) { return __from_sub_group(x, __lane() + delta); }

#builtin not_in_webcl T=@integer,@real
T sub_group_clustered_rotate(T x, int delta, uint size) {
    return __from_sub_group(x, bitselect(__lane(), __lane() + delta, size - 1));
}

#builtin not_in_webcl K=@scans F=add,min,max T=@integer,@real
T sub_group_$K_$F(T x) { return __sub_group_$K_$F(x, __sub_group_size()); }

#builtin not_in_webcl K=@scans F=add,mul,min,max T=@integer,@real
T sub_group_non_uniform_$K_$F(T x) { return __sub_group_$K_$F(x, __sub_group_size()); }

#builtin not_in_webcl K=@scans F=and,or,xor T=@integer
T sub_group_non_uniform_$K_$F(T x) { return __sub_group_$K_$F(x, __sub_group_size()); }

#builtin not_in_webcl K=@scans F=and,or,xor
int sub_group_non_uniform_$K_logical_$F(int predicate) { return sub_group_non_uniform_$K_$F(predicate != 0) & 1; }

#builtin not_in_webcl F=add,mul,min,max T=@integer,@real
T sub_group_clustered_reduce_$F(T x, uint size) { return __sub_group_reduce_$F(x, __min(size, __sub_group_size())); }

#builtin not_in_webcl F=and,or,xor T=@integer
T sub_group_clustered_reduce_$F(T x, uint size) { return __sub_group_reduce_$F(x, __min(size, __sub_group_size())); }

#builtin not_in_webcl F=and,or,xor
int sub_group_clustered_reduce_logical_$F(int predicate, uint size) {
    return sub_group_clustered_reduce_$F(predicate != 0, size);
}

#builtin not_in_webcl
uint4 sub_group_ballot(int predicate) { return (uint4)(__ballot(predicate != 0), 0, 0, 0); }

#builtin not_in_webcl F:LANES=eq:own,lt:own-1,le:own*2-1,gt:-own*2,ge:-own
uint4 get_sub_group_$F_mask(void) {
    uint own = 1u << __lane();
    return (uint4)((LANES) & __all_lanes(), 0, 0, 0);
}

#builtin not_in_webcl
int sub_group_ballot_bit_extract(uint4 lanes, uint index) { return lanes[index / 32] >> index & 1; }

#builtin not_in_webcl
int sub_group_inverse_ballot(uint4 lanes) { return lanes.x >> __lane() & 1; }

#builtin not_in_webcl
uint sub_group_ballot_bit_count(uint4 lanes) { return __popcount(lanes.x & __all_lanes()); }

#builtin not_in_webcl K:F=inclusive:le,exclusive:lt
uint sub_group_ballot_$K_scan(uint4 lanes) { return __popcount(lanes.x & get_sub_group_$F_mask().x); }

#builtin not_in_webcl
uint sub_group_ballot_find_lsb(uint4 lanes) { return __lowest(lanes.x & __all_lanes()); }

#builtin not_in_webcl
uint sub_group_ballot_find_msb(uint4 lanes) { return 31 - __clz(lanes.x & __all_lanes()); }
