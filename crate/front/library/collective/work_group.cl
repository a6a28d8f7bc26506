// Work-group collective functions (OpenCL C 3.0, 6.15.16).

#builtin not_in_webcl
int work_group_any(int predicate) { return __vote(predicate != 0); }

#builtin not_in_webcl
int work_group_all(int predicate) { return !__vote(predicate == 0); }

#builtin not_in_webcl T=int,uint,long,ulong,@real
T work_group_broadcast(T value, size_t x) { return __from_work_group(value, x); }

#builtin not_in_webcl T=int,uint,long,ulong,@real
T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x + __local_size(0) * y); }

#builtin not_in_webcl T=int,uint,long,ulong,@real
T work_group_broadcast(T value, size_t x, size_t y, size_t z) {
    return work_group_broadcast(value, x, y + __local_size(1) * z);
}

#builtin not_in_webcl K=@scans F=add,min,max T=int,uint,long,ulong,@real
T work_group_$K_$F(T x) { return __work_group_$K_$F(x, __group_size()); }
