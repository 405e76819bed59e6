// Runs a CUDA kernel on the host, if its threads are independent.
#include <type_traits>
#include <utility>

#define __global__
#define __device__

static struct { unsigned x; } blockIdx, blockDim, threadIdx;

inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }

// In NumPy's terms, such as "*f4" for a pointer to floats.
template <class A> void describe(char*& text) {
    using Item = std::remove_pointer_t<A>;
    *text++ = std::is_pointer_v<A> ? '*' : ' ';
    *text++ = std::is_floating_point_v<Item> ? 'f' : std::is_signed_v<Item> ? 'i' : 'u';
    *text++ = '0' + sizeof(Item);
}

template <class... A> void describe_all(void (*)(A...), char* text) { (describe<A>(text), ...); }

// Last thread first, which breaks a kernel that leans on their order.
template <class... A, std::size_t... I>
void run(void (*kernel)(A...), unsigned blocks, long long* values, std::index_sequence<I...>) {
    for (blockIdx.x = blocks; blockIdx.x--;)
        for (threadIdx.x = blockDim.x; threadIdx.x--;) kernel((A)values[I]...);
}

template <class... A> void run(void (*kernel)(A...), unsigned blocks, long long* values) {
    run(kernel, blocks, values, std::index_sequence_for<A...>());
}

#define EXPORT(kernel)                                                                    \
    extern "C" void describe_##kernel(char* text) { describe_all(kernel, text); }         \
    extern "C" void run_##kernel(unsigned blocks, unsigned threads, long long* values) { \
        blockDim.x = threads;                                                             \
        run(kernel, blocks, values);                                                      \
    }
