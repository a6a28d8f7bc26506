// Copies a rectangle of bytes. Each invocation sets the bytes that one row has in one word of the destination.

// A layout is a start, a row pitch and a slice pitch.
struct Transfer {
    source_layout: vec3u,
    source_mask: u32,
    destination_layout: vec3u,
    row_words: u32,
    size: vec3u,
}

@group(0) @binding(0) var<uniform> transfer: Transfer;
@group(0) @binding(1) var<storage, read> source: array<u32>;
@group(0) @binding(2) var<storage, read_write> destination: array<atomic<u32>>;

@compute @workgroup_size(64)
fn copy(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let invocation = id.y * groups.x * 64 + id.x;
    let row = invocation / transfer.row_words;
    let position = vec3u(1, row % transfer.size.y, row / transfer.size.y);
    if position.z >= transfer.size.z {
        return;
    }
    let source_row = dot(position, transfer.source_layout);
    let destination_row = dot(position, transfer.destination_layout);
    let index = destination_row / 4 + invocation % transfer.row_words;
    var word = 0u;
    var mask = 0u;
    for (var byte = 0u; byte < 4; byte++) {
        // Before the row's first byte this wraps around, and so is past its last.
        let offset = index * 4 + byte - destination_row;
        if offset < transfer.size.x {
            let at = source_row + (offset & transfer.source_mask);
            word |= ((source[at / 4] >> (at % 4 * 8)) & 0xff) << (byte * 8);
            mask |= 0xffu << (byte * 8);
        }
    }
    if mask == 0xffffffff {
        atomicStore(&destination[index], word);
    } else if mask != 0 {
        // Another row may have the rest of this word.
        atomicAnd(&destination[index], ~mask);
        atomicOr(&destination[index], word);
    }
}
