// Images, samplers and events: OpenCL 1.2, 6.6, 6.9.b and 6.9.r.
struct A { image2d_t image; }; // error: invalid-image-use
struct B { sampler_t sampler; }; // error: invalid-sampler-use
union C { event_t event; }; // error: invalid-event-use
image2d_t make_image(void); // error: invalid-image-use
sampler_t make_sampler(void); // error: invalid-sampler-use
void by_pointer(image2d_t *image); // error: invalid-image-use
void by_array(sampler_t samplers[2]); // error: invalid-sampler-use
void both_ways(read_write image2d_t image); // error: invalid-access-qualifier
void not_an_image(read_only int x); // error: invalid-access-qualifier
sampler_t changing = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST; // error: invalid-sampler-use
constant event_t everywhere = 0; // error: invalid-event-use
kernel void waits(event_t event) {} // error: invalid-event-use
void reads(read_only image2d_t image) {}

kernel void uses(image2d_t in, write_only image2d_t out, sampler_t sampler, int flags, local int *tile)
{
    image2d_t copy = in; // error: invalid-image-use
    in = in; // error: invalid-image-use
    flags ? in : in; // error: invalid-operands
    &in; // error: invalid-image-use
    sampler = sampler; // error: invalid-sampler-use
    &sampler; // error: invalid-sampler-use
    flags = sampler + 1; // error: invalid-operands
    sampler_t computed = flags;
    local sampler_t shared; // error: invalid-sampler-use
    reads(out); // error: invalid-conversion
    read_imagef(out, sampler, (int2)(0)); // error: no-matching-overload
    write_imagef(in, (int2)(0), (float4)(0)); // error: no-matching-overload
    local event_t lasting; // error: invalid-event-use
    event_t events[2] = {0, 0}, five = 5; // error: invalid-event-use
    flags = events[0]; // error: invalid-conversion
    wait_group_events(2, events);
}
