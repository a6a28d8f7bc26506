// Copies between global and local memory (OpenCL 1.2, 6.12.10).
//
// The work-items share a copy and do it at once, so waiting for it is a barrier and events carry
// nothing. A vector of three is copied as one of four, as the specification asks.

#builtin
uint __group_size(void) { return __local_size(0) * __local_size(1) * __local_size(2); }

// No object has 2^31 elements, and with the count held below that, `i` cannot wrap.
#builtin not_in_webcl TO:FROM=local:global,global:local T=@integer,@real N:WHOLE=1:1,2:2,3:4,4:4,8:8,16:16
event_t async_work_group_copy(TO $T$N *to, const FROM $T$N *from, size_t count, event_t event) {
    for (uint i = __local_index(); i < __min((uint)count, (uint)INT_MAX); i += __group_size())
        ((TO $T$WHOLE *)to)[i] = ((const FROM $T$WHOLE *)from)[i];
    return event;
}

// The stride applies to the global side. Its index has 64 bits, so that it cannot wrap back in.
#builtin not_in_webcl TO:FROM:WRITE:READ=local:global:i:far,global:local:far:i \
    T=@integer,@real N:WHOLE=1:1,2:2,3:4,4:4,8:8,16:16
event_t async_work_group_strided_copy(TO $T$N *to, const FROM $T$N *from, size_t count, size_t stride,
                                      event_t event) {
    for (uint i = __local_index(); i < __min((uint)count, (uint)INT_MAX); i += __group_size()) {
        long far = (long)i * (int)stride;
        ((TO $T$WHOLE *)to)[WRITE] = ((const FROM $T$WHOLE *)from)[READ];
    }
    return event;
}

#builtin not_in_webcl
void wait_group_events(int count, generic event_t *events) { __barrier(1, 1); }

#builtin T=@integer,@real N=1,@vector
void prefetch(const global $T$N *p, size_t count) {}
