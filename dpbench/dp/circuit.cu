// Any circuit on a GPU. The macros T, PLUS, TIMES and ONE give the type and the semiring,
// and PAIR the type of a term, which holds its two nodes as a << shift | b.
//
// A table is [tile, node, lane], with one instance in each lane. The cells of a layer do not depend
// on one another, so each launch fills a layer, with a warp for each cell of each tile. A tile's
// warps are neighbours, so that the cells which they share are still in the cache.

typedef long long Index;
const int LANES = 32;

struct alignas(16) Node {
    T lanes[LANES];
};

__device__ inline T op_min(T a, T b) { return a < b ? a : b; }
__device__ inline T op_max(T a, T b) { return a > b ? a : b; }
__device__ inline T op_sum(T a, T b) { return a + b; }
__device__ inline T op_plus(T a, T b) { return a + b; }
__device__ inline T op_product(T a, T b) { return a * b; }

__device__ inline Index node_of(PAIR pair, int shift, int side) {
    return side ? pair & (((PAIR)1 << shift) - 1) : pair >> shift;
}

// `mine` points at one lane of a tile's first node.
__device__ inline T term_value(const T* mine, PAIR pair, int shift) {
    return TIMES(mine[node_of(pair, shift, 0) * LANES], mine[node_of(pair, shift, 1) * LANES]);
}

// Spare lanes repeat the last instance.
extern "C" __global__ void load_weights(
    T* table, Index tiles, Index nodes, const T* weights, Index rows, Index inputs
) {
    Index lane = THREAD % LANES, node = THREAD / LANES % (1 + inputs);
    Index tile = THREAD / LANES / (1 + inputs), row = tile * LANES + lane;
    if (tile >= tiles) return;
    T value = node ? weights[(row < rows ? row : rows - 1) * inputs + node - 1] : (T)(ONE);
    table[(tile * nodes + node) * LANES + lane] = value;
}

// `layer` lists the layer's cells by their places in `starts`.
extern "C" __global__ void fill_layer(
    T* table, Index tiles, Index nodes, Index inputs,
    const unsigned* starts, const PAIR* pairs, Index shift, const unsigned* layer, Index count
) {
    unsigned warp = THREAD / LANES, tile = warp / (unsigned)count;  // Faster than in 64 bits.
    if (tile >= tiles) return;
    unsigned cell = layer[warp % (unsigned)count], first = starts[cell], stop = starts[cell + 1];
    T* mine = table + tile * nodes * LANES + THREAD % LANES;
    T total = term_value(mine, pairs[first], shift);
    for (unsigned term = first + 1; term < stop; term++)
        total = PLUS(total, term_value(mine, pairs[term], shift));
    mine[(1 + inputs + cell) * LANES] = total;
}

// A thread reads one node whole, so that neighbours write neighbouring columns.
extern "C" __global__ void read_cells(
    const T* table, Index tiles, Index nodes,
    const unsigned* slots, Index columns, T* values, Index rows
) {
    Index tile = THREAD / columns, column = THREAD % columns;
    if (tile >= tiles) return;
    Node node = ((const Node*)table)[tile * nodes + slots[column]];
#pragma unroll
    for (int lane = 0; lane < LANES; lane++)
        if (tile * LANES + lane < rows)
            values[(tile * LANES + lane) * columns + column] = node.lanes[lane];
}

// Follows, from the last cell, the first term that gives each cell its value. The nodes that wait
// are stacked at the end of the trace: each will give at least one weight.
extern "C" __global__ void backtrack(
    const T* table, Index nodes, Index inputs, const unsigned* starts, const PAIR* pairs,
    Index shift, const Index* labels, Index* traces, Index rows, Index length, int* too_long
) {
    if (THREAD >= rows) return;
    const T* mine = table + THREAD / LANES * nodes * LANES + THREAD % LANES;
    Index* trace = traces + THREAD * length;
    Index found = 0, top = length;
    for (Index slot = nodes - 1;; slot = trace[top++]) {
        if (slot <= inputs) {
            trace[found++] = labels[slot - 1];
        } else {
            unsigned first = starts[slot - 1 - inputs], best = first;
            for (unsigned term = starts[slot - inputs]; term-- > first;)
                if (term_value(mine, pairs[term], shift) == mine[slot * LANES]) best = term;
            for (int side = 1; side >= 0; side--) {
                Index operand = node_of(pairs[best], shift, side);
                if (!operand) continue;
                if (found == top) {
                    *too_long = 1;
                    return;
                }
                trace[--top] = operand;
            }
        }
        if (top == length) break;
    }
    while (found < length) trace[found++] = -1;
}
