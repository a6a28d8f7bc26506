// Breadth-first search over a graph in CSR form, a level at a time, with a byte of each flag for each node.
__kernel void bfs_start(__global int *distance, __global char *frontier, __global char *visited,
                        int source, int nodes)
{
    int node = get_global_id(0);
    if (node >= nodes) return;
    distance[node] = node == source ? 0 : -1;
    frontier[node] = visited[node] = node == source;
}

__kernel void bfs_expand(__global const int *first_edge, __global const int *edges, __global int *distance,
                         __global char *frontier, __global char *reached, __global const char *visited,
                         int nodes)
{
    int node = get_global_id(0);
    if (node < nodes && frontier[node]) {
        frontier[node] = 0;
        for (int e = first_edge[node]; e < first_edge[node + 1]; e++) {
            int next = edges[e];
            if (!visited[next]) {
                distance[next] = distance[node] + 1;
                reached[next] = 1;
            }
        }
    }
}

__kernel void bfs_advance(__global char *frontier, __global char *reached, __global char *visited,
                          __global int *deepest, int level, int nodes)
{
    int node = get_global_id(0);
    if (node < nodes && reached[node]) {
        frontier[node] = 1;
        visited[node] = 1;
        reached[node] = 0;
        *deepest = level;
    }
}
