// Work-item functions (OpenCL 1.2, 6.12.1), barriers (6.12.8) and fences (6.12.9).

#builtin
uint get_work_dim(void) { return __work_dim(); }

#builtin F=global_id,local_id,group_id,global_offset
size_t get_$F(uint d) { return d == 0 ? __$F(0) : d == 1 ? __$F(1) : d == 2 ? __$F(2) : 0; }

#builtin F:QUERY=global_size:global_size,local_size:local_size,num_groups:group_count
size_t get_$F(uint d) { return d == 0 ? __$QUERY(0) : d == 1 ? __$QUERY(1) : d == 2 ? __$QUERY(2) : 1; }

#builtin not_in_webcl F=enqueued_local_size
size_t get_$F(uint d) { return d == 0 ? __$F(0) : d == 1 ? __$F(1) : d == 2 ? __$F(2) : 1; }

#builtin not_in_webcl
size_t get_local_linear_id(void) { return __local_index(); }

#builtin not_in_webcl
size_t get_global_linear_id(void) {
    size_t plane = __global_id(2) - __global_offset(2);
    size_t row = plane * __global_size(1) + (__global_id(1) - __global_offset(1));
    return row * __global_size(0) + (__global_id(0) - __global_offset(0));
}

// Local memory is always ordered: that costs nothing beyond the wait itself. Images are in global memory.
#builtin
void barrier(uint flags) {
    if (flags & (CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE)) __barrier(1, 1);
    else __barrier(1, 0);
}

#builtin not_in_webcl
void work_group_barrier(uint flags) { barrier(flags); }

#builtin not_in_webcl
void work_group_barrier(uint flags, memory_scope scope) { barrier(flags); }

#builtin F=mem_fence,read_mem_fence,write_mem_fence
void $F(uint flags) { __fence(); }

#builtin not_in_webcl
cl_mem_fence_flags get_fence(const generic void *p) { return to_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
