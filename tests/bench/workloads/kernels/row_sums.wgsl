// naga takes subgroup functions without `enable subgroups`, and refuses that directive.
@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
var<workgroup> scratch: array<f32, 64>;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_index) lid: u32, @builtin(workgroup_id) g: vec3u,
        @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
        @builtin(subgroup_id) subgroup: u32, @builtin(num_subgroups) subgroups: u32) {
    let partial = subgroupAdd(x[g.x * 512u + lid] + x[g.x * 512u + 256u + lid]);
    if (lane == 0u) { scratch[subgroup] = partial; }
    workgroupBarrier();
    if (subgroup == 0u) {
        var sum = 0.0;
        for (var i = lane; i < subgroups; i += size) { sum += scratch[i]; }
        sum = subgroupAdd(sum);
        if (lane == 0u) { sums[g.x] = sum; }
    }
}
