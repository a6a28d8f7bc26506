// The extensions cl_khr_extended_bit_ops and cl_khr_integer_dot_product.

#builtin T=@unsigned BITS=bits(T)
T __low_bits_of_$T(uint count) { return count < BITS ? ((T)1 << count) - 1 : ~(T)0; }

#builtin not_in_webcl componentwise broadcast=2,3 T=@integer U=unsigned(T)
T bitfield_insert(T base, T insert, uint offset, uint count) {
    U mask = __low_bits_of_$U(count) << offset;
    return (base & ~mask) | ((U)insert << offset & mask);
}

#builtin not_in_webcl componentwise broadcast=1,2 T=@integer U=unsigned(T)
U bitfield_extract_unsigned(T base, uint offset, uint count) { return (U)base >> offset & __low_bits_of_$U(count); }

#builtin not_in_webcl componentwise broadcast=1,2 T=@integer I=signed(T) BITS=bits(T)
I bitfield_extract_signed(T base, uint offset, uint count) {
    I raised = base << (BITS - offset - count);
    return count == 0 ? 0 : raised >> (BITS - count);
}

#builtin not_in_webcl componentwise T=char,uchar,short,ushort,int,uint BITS=bits(T)
T bit_reverse(T x) { return __reverse((uint)x) >> (32 - BITS); }

#builtin not_in_webcl componentwise T=long,ulong
T bit_reverse(T x) { return upsample(__reverse((uint)x), __reverse((uint)(x >> 32))); }

#builtin not_in_webcl K:T:DOT=uu:uint:udot4,ss:int:sdot4
T dot_4x8packed_$K_$T(uint a, uint b) { return __$DOT(a, b); }

// Flipping the top bit of an unsigned byte gives a signed one that is less by 128.
#builtin not_in_webcl K:UNSIGNED:SIGNED=us:a:b,su:b:a
int dot_4x8packed_$K_int(uint a, uint b) {
    return __sdot4(UNSIGNED ^ 0x80808080, SIGNED) - __sdot4(0x80808080, SIGNED);
}

#builtin not_in_webcl K:T=uu:uint,ss:int,us:int,su:int
T dot_acc_sat_4x8packed_$K_$T(uint a, uint b, T total) { return add_sat(dot_4x8packed_$K_$T(a, b), total); }

#builtin not_in_webcl exact K:T:A:B=uu:uint:uchar:uchar,ss:int:char:char,us:int:uchar:char,su:int:char:uchar
T dot($A4 a, $B4 b) { return dot_4x8packed_$K_$T(as_uint(a), as_uint(b)); }

#builtin not_in_webcl T:A:B=uint:uchar:uchar,int:char:char,int:uchar:char,int:char:uchar
T dot_acc_sat($A4 a, $B4 b, T total) { return add_sat(dot(a, b), total); }
