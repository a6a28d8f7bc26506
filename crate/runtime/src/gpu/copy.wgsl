// Copies bytes at any alignment. Each invocation owns one word of the destination.

struct Span {
    source: u32,
    destination: u32,
    size: u32,
}

@group(0) @binding(0) var<uniform> span: Span;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<u32>;

@compute @workgroup_size(64)
fn copy(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = span.destination / 4 + id.y * groups.x * 64 + id.x;
    if index * 4 >= span.destination + span.size {
        return;
    }
    var word = destination[index];
    for (var lane = 0u; lane < 4; lane++) {
        // Before the first byte this wraps around, and so is past the last.
        let offset = index * 4 + lane - span.destination;
        if offset < span.size {
            let at = span.source + offset;
            word = insertBits(word, source[at / 4] >> (at % 4 * 8), lane * 8, 8);
        }
    }
    destination[index] = word;
}
