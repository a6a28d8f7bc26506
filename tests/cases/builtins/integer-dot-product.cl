// Dot products of four bytes, for each pair of signs, with and without a saturating total.
/*!
[config]
name: ../builtins/integer-dot-product
global_size: 6 0 0

[test]
name: packed
kernel_name: packed
arg_in: 0 buffer uint[6] 2155905152 4294967295 2139062143 1390851128 4071050724 647892279
arg_in: 1 buffer uint[6] 2155905152 4294967295 2164195711 1695753998 2795742288 207388624
arg_in: 2 buffer int[6] 2147483643 -2147483645 -2147483643 -7 2147483639 5
arg_out: 3 buffer int4[6] 65536 65536 -65536 -65536 260100 4 -1020 -1020 64897 -127 -127 64897 20456 5608 \
    20456 5608 98261 213 -26155 -6443 28083 -9549 14003 4531
arg_out: 4 buffer int4[6] -2147418117 2147483647 2147418107 2147418107 -2147223545 -2147483641 -2147483648 \
    -2147483648 -2147418746 -2147483648 -2147483648 -2147418746 -1 5601 20449 5601 -2147385396 2147483647 \
    2147457484 2147477196 28088 -9544 14008 4536

[test]
name: vectors
kernel_name: vectors
arg_in: 0 buffer uint[6] 2155905152 4294967295 2139062143 1390851128 4071050724 647892279
arg_in: 1 buffer uint[6] 2155905152 4294967295 2164195711 1695753998 2795742288 207388624
arg_in: 2 buffer int[6] 2147483643 -2147483645 -2147483643 -7 2147483639 5
arg_out: 3 buffer int4[6] 65536 65536 -65536 -65536 260100 4 -1020 -1020 64897 -127 -127 64897 20456 5608 \
    20456 5608 98261 213 -26155 -6443 28083 -9549 14003 4531
arg_out: 4 buffer int4[6] -2147418117 2147483647 2147418107 2147418107 -2147223545 -2147483641 -2147483648 \
    -2147483648 -2147418746 -2147483648 -2147483648 -2147418746 -1 5601 20449 5601 -2147385396 2147483647 \
    2147457484 2147477196 28088 -9544 14008 4536
!*/

kernel void packed(global uint *as, global uint *bs, global int *totals, global int4 *plain, global int4 *saturated) {
    int i = get_global_id(0), total = totals[i];
    uint a = as[i], b = bs[i];
    plain[i] = (int4)(dot_4x8packed_uu_uint(a, b), dot_4x8packed_ss_int(a, b), dot_4x8packed_us_int(a, b),
                      dot_4x8packed_su_int(a, b));
    saturated[i] = (int4)(dot_acc_sat_4x8packed_uu_uint(a, b, total), dot_acc_sat_4x8packed_ss_int(a, b, total),
                          dot_acc_sat_4x8packed_us_int(a, b, total), dot_acc_sat_4x8packed_su_int(a, b, total));
}

kernel void vectors(global uchar4 *as, global uchar4 *bs, global int *totals, global int4 *plain, global int4 *saturated) {
    int i = get_global_id(0), total = totals[i];
    uchar4 ua = as[i], ub = bs[i];
    char4 sa = as_char4(ua), sb = as_char4(ub);
    plain[i] = (int4)(dot(ua, ub), dot(sa, sb), dot(ua, sb), dot(sa, ub));
    saturated[i] = (int4)(dot_acc_sat(ua, ub, (uint)total), dot_acc_sat(sa, sb, total), dot_acc_sat(ua, sb, total),
                          dot_acc_sat(sa, ub, total));
}
