// Image functions (OpenCL 1.2, 6.12.14), sampled as its section 8 lays out.
//
// Every kind of image is handled as a 3D one. A position is 0 on the axes that the image lacks, and
// an array's layer is in z. AXES counts the axes that a sampler acts on. pixel.cl knows the formats.

// The result holds width, height, depth or layers, and the format as order << 16 | type.
#builtin A=read_only,write_only,read_write \
    K:TALL:DEEP=1d:0:0,1d_buffer:0:0,1d_array:0:1,2d:1:0,2d_array:1:1,3d:1:1
int4 __grid(A image$K_t image) {
    return (int4)(__image_width(image), TALL ? __image_height(image) : 1, DEEP ? __image_depth(image) : 1,
                  __image_order(image) << 16 | __image_type(image));
}

#builtin C=int,float K:N:X:Y:Z=1d:1:c:0:0,1d_buffer:1:c:0:0,1d_array:2:c.x:0:c.y,2d:2:c.x:c.y:0,\
    2d_array:4:c.x:c.y:c.z,3d:4:c.x:c.y:c.z
$C3 __position_$K($C$N c) { return ($C3)(X, Y, Z); }

#builtin F:FIELD=width:width,channel_order:order,channel_data_type:type \
    K=1d,1d_buffer,1d_array,2d,2d_array,3d A=read_only,write_only,read_write
int get_image_$F(A image$K_t image) { return __image_$FIELD(image); }

#builtin K=2d,2d_array,3d A=read_only,write_only,read_write
int get_image_height(A image$K_t image) { return __image_height(image); }

#builtin A=read_only,write_only,read_write
int get_image_depth(A image3d_t image) { return __image_depth(image); }

#builtin not_in_webcl K=1d_array,2d_array A=read_only,write_only,read_write
size_t get_image_array_size(A image$K_t image) { return __image_depth(image); }

#builtin K=2d,2d_array A=read_only,write_only,read_write
int2 get_image_dim(A image$K_t image) { return __grid(image).xy; }

#builtin A=read_only,write_only,read_write
int4 get_image_dim(A image3d_t image) { return (int4)(__grid(image).xyz, 0); }

#builtin X:T=f:float,i:int,ui:uint K:N=1d:1,1d_buffer:1,1d_array:2,2d:2,2d_array:4,3d:4 A=write_only,read_write
void write_image$X(A image$K_t image, int$N c, $T4 color) {
    int4 grid = __grid(image);
    int index = __pixel_index(grid, __position_$K(c), CLK_ADDRESS_NONE);
    __store_pixel(__image_data(image), index, grid.w, __encode(color, grid.w));
}

#builtin X:T=f:float,i:int,ui:uint K:N=1d:1,1d_buffer:1,1d_array:2,2d:2,2d_array:4,3d:4 A=read_only,read_write
$T4 read_image$X(A image$K_t image, int$N c) {
    return __read$X(__image_data(image), __grid(image), __position_$K(c), CLK_ADDRESS_NONE);
}

#builtin X:T=f:float,i:int,ui:uint K:N:AXES=1d:1:1,1d_array:2:1,2d:2:2,2d_array:4:2,3d:4:3 C=int,float
$T4 read_image$X(read_only image$K_t image, sampler_t sampler, $C$N c) {
    return __sample$X(__image_data(image), __grid(image), AXES, __sampler_bits(sampler), __position_$K(c));
}

#builtin K:N=1d:1,1d_array:2,2d:2,2d_array:4,3d:4 C=int,float
half4 read_imageh(read_only image$K_t image, sampler_t sampler, $C$N c) {
    return convert_half4(read_imagef(image, sampler, c));
}

#builtin K:N=1d:1,1d_buffer:1,1d_array:2,2d:2,2d_array:4,3d:4 A=read_only,read_write
half4 read_imageh(A image$K_t image, int$N c) { return convert_half4(read_imagef(image, c)); }

#builtin K:N=1d:1,1d_buffer:1,1d_array:2,2d:2,2d_array:4,3d:4 A=write_only,read_write
void write_imageh(A image$K_t image, int$N c, half4 color) { write_imagef(image, c, convert_float4(color)); }

// The index is -1 outside the image, so that the bounds guard reads zero and drops writes.
#builtin
int __pixel_index(int4 grid, int3 at, uint mode) {
    int inside = ((uint)at.x < (uint)grid.x) & ((uint)at.y < (uint)grid.y) & ((uint)at.z < (uint)grid.z);
    return inside | (mode == CLK_ADDRESS_CLAMP_TO_EDGE) ? (at.z * grid.y + at.y) * grid.x + at.x : -1;
}

// The border colour is that of a pixel of zeros. With no addressing mode, even its alpha is zero.
#builtin X:T=f:float,i:int,ui:uint
$T4 __read$X(global uchar *data, int4 grid, int3 at, uint mode) {
    int index = __pixel_index(grid, at, mode);
    T alpha = (mode != CLK_ADDRESS_NONE) | (index >= 0) ? (T)1 : (T)0;
    return __to_rgba(__decode$X(__load_pixel(data, index, grid.w), grid.w), alpha, grid.w);
}

// The two repeating modes need normalised coordinates, and clamp to the edge without them.
#builtin
uint __addressing(uint sampler) {
    uint mode = sampler & 0xe;
    int repeats = mode > CLK_ADDRESS_CLAMP, normalized = sampler & CLK_NORMALIZED_COORDS_TRUE;
    return repeats & !normalized ? CLK_ADDRESS_CLAMP_TO_EDGE : mode;
}

// The repeating modes have already brought `at` to within one pixel of the image.
#builtin
int __address(int at, int size, uint mode) {
    if (mode == CLK_ADDRESS_REPEAT) return at < 0 ? at + size : at >= size ? at - size : at;
    return (mode == CLK_ADDRESS_NONE) | (mode == CLK_ADDRESS_CLAMP) ? at : clamp(at, 0, size - 1);
}

#builtin X:T=f:float,i:int,ui:uint
$T4 __sample$X(global uchar *data, int4 grid, int axes, uint sampler, int3 at) {
    uint mode = __addressing(sampler);
    at.x = __address(at.x, grid.x, mode);
    if (axes > 1) at.y = __address(at.y, grid.y, mode);
    at.z = __address(at.z, grid.z, axes > 2 ? mode : CLK_ADDRESS_CLAMP_TO_EDGE);
    return __read$X(data, grid, at, mode);
}

// Returns a coordinate in pixels, held to a range that converts to int.
#builtin componentwise broadcast=2
float __in_pixels(float s, int size, uint sampler) {
    uint mode = __addressing(sampler);
    if (mode == CLK_ADDRESS_REPEAT) s = s - __floor(s);
    if (mode == CLK_ADDRESS_MIRRORED_REPEAT) s = __fabs(s - 2 * __rint(0.5f * s));
    if (sampler & CLK_NORMALIZED_COORDS_TRUE) s *= size;
    return __min(__max(s, -2.0f), 0x1p30f);
}

// Finds the pixel that holds the point `u`, in the layer that is nearest to `layer`.
#builtin
int3 __pixel_at(float3 u, float layer, int axes) {
    int3 at = convert_int3_rtn(u);
    return (int3)(at.x, axes > 1 ? at.y : 0, axes > 2 ? at.z : convert_int_sat_rte(layer));
}

#builtin X:T=i:int,ui:uint
$T4 __sample$X(global uchar *data, int4 grid, int axes, uint sampler, float3 s) {
    return __sample$X(data, grid, axes, sampler, __pixel_at(__in_pixels(s, grid.xyz, sampler), s.z, axes));
}

#builtin
float4 __samplef(global uchar *data, int4 grid, int axes, uint sampler, float3 s) {
    float3 u = __in_pixels(s, grid.xyz, sampler);
    if (!(sampler & CLK_FILTER_LINEAR)) return __samplef(data, grid, axes, sampler, __pixel_at(u, s.z, axes));
    u -= 0.5f;
    int3 first = __pixel_at(u, s.z, axes);
    float3 far = u - floor(u), near = 1 - far;
    float4 sum = 0;
    for (int corner = 0; corner < 1 << axes; corner++) {
        int3 step = (int3)(corner & 1, corner >> 1 & 1, corner >> 2);
        float weight = step.x ? far.x : near.x;
        if (axes > 1) weight *= step.y ? far.y : near.y;
        if (axes > 2) weight *= step.z ? far.z : near.z;
        sum += weight * __samplef(data, grid, axes, sampler, first + step);
    }
    return sum;
}
