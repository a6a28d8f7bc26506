// Pixel formats (OpenCL 1.2, 8.3). A format is order << 16 | type, and nearly always a constant by
// the time that code is generated, so that one path through each function is left.
//
// Between memory and a colour, a pixel is a uint4 with the bits of one channel in each component, in the
// order in which they are stored.

#builtin
int __has_order(int format, int order) { return format >> 16 == order; }

#builtin
int __has_type(int format, int type) { return (format & 0xffff) == type; }

#builtin BITS=8,16
int __has_int$BITS(int format) {
    return __has_type(format, CLK_UNORM_INT$BITS) | __has_type(format, CLK_SNORM_INT$BITS) |
           __has_type(format, CLK_UNSIGNED_INT$BITS) | __has_type(format, CLK_SIGNED_INT$BITS);
}

#builtin
int __channel_bits(int format) {
    return __has_int8(format) ? 8 : __has_int16(format) | __has_type(format, CLK_HALF_FLOAT) ? 16 : 32;
}

#builtin
int __pixel_bits(int format) {
    int four = __has_order(format, CLK_RGBA) | __has_order(format, CLK_BGRA) | __has_order(format, CLK_ARGB);
    int two = __has_order(format, CLK_RG) | __has_order(format, CLK_RA);
    return __channel_bits(format) * (four ? 4 : two ? 2 : 1);
}

#builtin
uint __channel_mask(int format) { return UINT_MAX >> (32 - __channel_bits(format)); }

#builtin
uint4 __load_pixel(global uchar *data, int index, int format) {
    int size = __pixel_bits(format), bits = __channel_bits(format);
    uint4 words = 0;
    if (size == 128) words = ((global uint4 *)data)[index];
    else if (size == 64) words.xy = ((global uint2 *)data)[index];
    else if (size == 32) words.x = ((global uint *)data)[index];
    else if (size == 16) words.x = ((global ushort *)data)[index];
    else words.x = data[index];
    if (bits == 8) return (words.xxxx >> (uint4)(0, 8, 16, 24)) & 0xffu;
    if (bits == 16) return (words.xxyy >> (uint4)(0, 16, 0, 16)) & 0xffffu;
    return words;
}

// A pixel is stored as whole words where it has them, since a narrower store has to be atomic.
#builtin
void __store_pixel(global uchar *data, int index, int format, uint4 channels) {
    int size = __pixel_bits(format), bits = __channel_bits(format);
    uint4 words = __from_rgba(channels, format) & __channel_mask(format);
    if (bits == 8) words.x |= words.y << 8 | words.z << 16 | words.w << 24;
    if (bits == 16) words.xy = words.xz | words.yw << 16;
    if (size == 128) ((global uint4 *)data)[index] = words;
    else if (size == 64) ((global uint2 *)data)[index] = words.xy;
    else if (size == 32) ((global uint *)data)[index] = words.x;
    else if (size == 16) ((global ushort *)data)[index] = words.x;
    else data[index] = words.x;
}

// `alpha` is for the orders that store none.
#builtin T=float,int,uint
$T4 __to_rgba($T4 c, T alpha, int format) {
    if (__has_order(format, CLK_R)) return ($T4)(c.x, 0, 0, alpha);
    if (__has_order(format, CLK_A)) return ($T4)(0, 0, 0, c.x);
    if (__has_order(format, CLK_RG)) return ($T4)(c.xy, 0, alpha);
    if (__has_order(format, CLK_RA)) return ($T4)(c.x, 0, 0, c.y);
    if (__has_order(format, CLK_BGRA)) return c.zyxw;
    if (__has_order(format, CLK_ARGB)) return c.yzwx;
    if (__has_order(format, CLK_INTENSITY)) return c.xxxx;
    if (__has_order(format, CLK_LUMINANCE)) return ($T4)(c.xxx, alpha);
    return c;
}

#builtin
uint4 __from_rgba(uint4 c, int format) {
    if (__has_order(format, CLK_A)) return c.wwww;
    if (__has_order(format, CLK_RA)) return c.xwxw;
    if (__has_order(format, CLK_BGRA)) return c.zyxw;
    if (__has_order(format, CLK_ARGB)) return c.wxyz;
    return c;
}

#builtin
uint4 __decodeui(uint4 channels, int format) { return channels; }

#builtin
int4 __decodei(uint4 channels, int format) {
    int unused = 32 - __channel_bits(format);
    return as_int4(channels) << unused >> unused;
}

// For all four scales, the scale times its rounded reciprocal rounds to exactly 1.
#builtin
float4 __decodef(uint4 channels, int format) {
    if (__has_type(format, CLK_HALF_FLOAT)) return __from_half(convert_ushort4(channels));
    if (__has_type(format, CLK_UNORM_INT8)) return convert_float4(channels) * (1.0f / 255);
    if (__has_type(format, CLK_UNORM_INT16)) return convert_float4(channels) * (1.0f / 65535);
    if (__channel_bits(format) == 32) return as_float4(channels);
    float step = __has_type(format, CLK_SNORM_INT8) ? 1.0f / 127 : 1.0f / 32767;
    return max(convert_float4(__decodei(channels, format)) * step, -1.0f);
}

#builtin
uint4 __encode(uint4 color, int format) { return min(color, __channel_mask(format)); }

#builtin
uint4 __encode(int4 color, int format) {
    int most = __channel_mask(format) >> 1;
    return as_uint4(clamp(color, -most - 1, most));
}

#builtin
uint4 __encode(float4 color, int format) {
    if (__has_type(format, CLK_HALF_FLOAT)) return convert_uint4(__to_half(color));
    if (__channel_bits(format) == 32) return as_uint4(color);
    int is_signed = __has_type(format, CLK_SNORM_INT8) | __has_type(format, CLK_SNORM_INT16);
    return __normalized_bits(color, is_signed, (float)(__channel_mask(format) >> is_signed));
}

// `scale` is the stored value that stands for 1.0.
#builtin componentwise broadcast=1,2
uint __normalized_bits(float x, int is_signed, float scale) {
    int rounded = convert_int_rte(__min(__max(x * scale, is_signed ? -scale - 1 : 0), scale));
    return isnan(x) ? 0 : rounded;
}
