// Planted faults, for bench/sanitizer. `KERNEL<true>` has the fault, and `KERNEL<false>` is its
// innocent twin. Every launch has n threads in blocks of kBlock, and n floats in each buffer.

#include <cstdio>
#include <cstdlib>
#include <cstring>

constexpr int kWarp = 32;
constexpr int kBlock = 256;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Bounds of global memory.

template <bool kFault>
__global__ void read_past_end(const float* in, float* out, int n) {
  const int i = thread_index();
  out[i] = (kFault ? i < n : i + 1 < n) ? in[i + 1] : 0;
}

template <bool kFault>
__global__ void write_past_end(const float* in, float* out, int n) {
  const int i = thread_index();
  if (kFault ? i < n : i + 1 < n) out[i + 1] = in[i];
}

template <bool kFault>
__global__ void read_before_start(const float* in, float* out, int) {
  const int i = thread_index();
  out[i] = (kFault ? i >= 0 : i > 0) ? in[i - 1] : 0;
}

template <bool kFault>
__global__ void write_before_start(const float* in, float* out, int) {
  const int i = thread_index();
  if (kFault ? i >= 0 : i > 0) out[i - 1] = in[i];
}

// An odd factor permutes the indices, once they wrap around.
template <bool kFault>
__device__ size_t scattered(int n) {
  const size_t far = thread_index() * size_t{1000003};
  return kFault ? far : far % n;
}

template <bool kFault>
__global__ void read_far(const float* in, float* out, int n) {
  out[thread_index()] = in[scattered<kFault>(n)];
}

template <bool kFault>
__global__ void write_far(const float* in, float* out, int n) {
  out[scattered<kFault>(n)] = in[thread_index()];
}

template <bool kFault>
__global__ void misaligned_vector(const float* in, float* out, int n) {
  const int i = thread_index();
  if (4 * i + 8 > n) return;
  const float4 next = reinterpret_cast<const float4*>(in + (kFault ? 1 : 4))[i];
  out[i] = next.x + next.y + next.z + next.w;
}

// Bounds of shared memory.

template <bool kFault>
__device__ void reverse_through(float* tile, const float* in, float* out) {
  tile[kBlock - threadIdx.x - (kFault ? 0 : 1)] = in[thread_index()];
  __syncthreads();
  if (threadIdx.x > 0) out[thread_index()] = tile[threadIdx.x];
}

template <bool kFault>
__global__ void static_shared_overrun(const float* in, float* out, int) {
  __shared__ float tile[kBlock];
  reverse_through<kFault>(tile, in, out);
}

template <bool kFault>
__global__ void dynamic_shared_overrun(const float* in, float* out, int) {
  extern __shared__ float dynamic_tile[];
  reverse_through<kFault>(dynamic_tile, in, out);
}

// Memory that nothing wrote.

template <bool kFault>
__global__ void unwritten_shared(const float* in, float* out, int) {
  __shared__ float tile[kBlock];
  if (!kFault || threadIdx.x < kBlock / 2) tile[threadIdx.x] = in[thread_index()];
  __syncthreads();
  out[thread_index()] = tile[kBlock - 1 - threadIdx.x];
}

// The host does not fill `out`.
template <bool kFault>
__global__ void unwritten_global(const float* in, float* out, int) {
  const int i = thread_index();
  out[i] = in[i] + (kFault ? out[i] : 0);
}

// Races in shared memory.

template <bool kFault>
__global__ void read_after_write(const float* in, float* out, int) {
  __shared__ float tile[kBlock];
  tile[threadIdx.x] = in[thread_index()];
  if (!kFault) __syncthreads();
  out[thread_index()] = tile[kBlock - 1 - threadIdx.x];
}

template <bool kFault>
__global__ void write_after_read(const float* in, float* out, int) {
  __shared__ float tile[kBlock];
  tile[threadIdx.x] = in[thread_index()];
  __syncthreads();
  const float mirrored = tile[kBlock - 1 - threadIdx.x];
  if (!kFault) __syncthreads();
  tile[threadIdx.x] += mirrored;
  __syncthreads();
  out[thread_index()] = tile[(threadIdx.x + 1) % kBlock];
}

template <bool kFault>
__global__ void write_after_write(const float* in, float* out, int) {
  __shared__ float first;
  if (kFault ? threadIdx.x % kWarp == 0 : threadIdx.x == 0) first = in[thread_index()];
  __syncthreads();
  out[thread_index()] = first;
}

// Sums the block's elements into the first `width` of the tile.
template <bool kFault>
__device__ void fold(float* tile, const float* in, int width) {
  tile[threadIdx.x] = in[thread_index()];
  __syncthreads();
  for (int half = kBlock / 2; half >= width; half /= 2) {
    if (threadIdx.x < half) tile[threadIdx.x] += tile[threadIdx.x + half];
    if (!kFault) __syncthreads();
  }
}

template <bool kFault>
__global__ void tree_reduction(const float* in, float* out, int) {
  __shared__ float tile[kBlock];
  fold<kFault>(tile, in, 1);
  if (threadIdx.x == 0) out[blockIdx.x] = tile[0];
}

// Before Volta, the threads of a warp ran in lock step, and `volatile` was enough.
template <bool kFault>
__global__ void warp_reduction(const float* in, float* out, int) {
  __shared__ float tile[kBlock];
  fold<false>(tile, in, kWarp);
  if (threadIdx.x >= kWarp) return;
  volatile float* sums = tile;
  for (int half = kWarp / 2; half >= 1; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] = sums[threadIdx.x] + sums[threadIdx.x + half];
    if (!kFault) __syncwarp();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = sums[0];
}

// Barriers.

template <bool kFault>
__global__ void barrier_in_branch(const float* in, float* out, int) {
  __shared__ float tile[kBlock];
  tile[threadIdx.x] = in[thread_index()];
  __syncthreads();
  float sum = 0;
  if ((kFault ? threadIdx.x : blockIdx.x) % 2 == 0) {
    sum = tile[kBlock - 1 - threadIdx.x];
    __syncthreads();
  }
  out[thread_index()] = sum;
  __syncthreads();
}

// The threads that skip the barrier meet no other.
template <bool kFault>
__global__ void barrier_skipped(const float* in, float* out, int) {
  __shared__ float tile[kBlock];
  float value = in[thread_index()];
  if ((kFault ? threadIdx.x : blockIdx.x) < kWarp / 2) {
    tile[threadIdx.x] = value;
    __syncthreads();
    value = tile[threadIdx.x ^ 1];
  }
  out[thread_index()] = value;
}

// The mask names 16 lanes, and a 17th calls too.
template <bool kFault>
__global__ void wrong_warp_mask(const float* in, float* out, int) {
  if (kFault ? threadIdx.x > 16 : threadIdx.x >= 16) return;
  out[thread_index()] = in[thread_index()];
  __syncwarp(0x0000ffff);
}

// Races in global memory.

template <bool kFault>
__global__ void global_within_block(const float* in, float* out, int) {
  const int i = thread_index();
  if (threadIdx.x == 0) out[i] = in[i];
  if (!kFault) __syncthreads();
  if (threadIdx.x > 0) out[i] = in[i] - out[i - threadIdx.x];
}

template <bool kFault>
__global__ void global_between_blocks(const float* in, float* out, int n) {
  const int i = thread_index();
  if (threadIdx.x == 0) out[i] = in[i];
  __syncthreads();  // which does not reach the next block
  const int leader = (i - threadIdx.x + (kFault ? kBlock : 0)) % n;
  if (threadIdx.x > 0) out[i] = in[i] - out[leader];
}

template <bool kFault>
__global__ void global_lost_update(const float* in, float* out, int) {
  if (threadIdx.x > 0) return;
  if (kFault) {
    *out += in[thread_index()];
  } else {
    atomicAdd(out, in[thread_index()]);
  }
}

// For timing only: much work for each byte. It squares a matrix of n elements.
__global__ void matrix_product(const float* in, float* out, int n) {
  constexpr int kTile = 16;
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int side = sqrtf(n), x = threadIdx.x % kTile, y = threadIdx.x / kTile;
  const int column = blockIdx.x % (side / kTile) * kTile + x;
  const int row = blockIdx.x / (side / kTile) * kTile + y;
  float sum = 0;
  for (int start = 0; start < side; start += kTile) {
    left[y][x] = in[row * side + start + x];
    right[y][x] = in[(start + y) * side + column];
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  out[row * side + column] = sum;
}

struct Named {
  const char* name;
  void (*kernel)(const float*, float*, int);
  size_t dynamic_bytes;
};

// clang-format off
#define TWINS_WITH(kernel, dynamic_bytes) \
  {#kernel "<true>", kernel<true>, dynamic_bytes}, {#kernel "<false>", kernel<false>, dynamic_bytes}
#define TWINS(kernel) TWINS_WITH(kernel, 0)

const Named kKernels[] = {
    TWINS(read_past_end), TWINS(write_past_end), TWINS(read_before_start),
    TWINS(write_before_start), TWINS(read_far), TWINS(write_far), TWINS(misaligned_vector),
    TWINS(static_shared_overrun), TWINS_WITH(dynamic_shared_overrun, kBlock * sizeof(float)),
    TWINS(unwritten_shared), TWINS(unwritten_global),
    TWINS(read_after_write), TWINS(write_after_read), TWINS(write_after_write),
    TWINS(tree_reduction), TWINS(warp_reduction),
    TWINS(barrier_in_branch), TWINS(barrier_skipped), TWINS(wrong_warp_mask),
    TWINS(global_within_block), TWINS(global_between_blocks), TWINS(global_lost_update),
    {"matrix_product", matrix_product, 0}};
// clang-format on

void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

void launch(const Named& named, int n) {
  const size_t bytes = n * sizeof(float);
  float* values = static_cast<float*>(std::malloc(bytes));
  for (int i = 0; i < n; ++i) values[i] = i;
  float *in, *out;
  require(cudaMalloc(&in, bytes));
  require(cudaMalloc(&out, bytes));
  require(cudaMemcpy(in, values, bytes, cudaMemcpyHostToDevice));
  std::free(values);
  named.kernel<<<n / kBlock, kBlock, named.dynamic_bytes>>>(in, out, n);
  require(cudaGetLastError());
  require(cudaDeviceSynchronize());
}

int main(int argc, char** argv) {
  for (const Named& named : kKernels) {
    if (argc != 3 || std::strcmp(argv[1], named.name) != 0) continue;
    launch(named, std::atoi(argv[2]));
    std::puts("The kernel ended.");
    return 0;
  }
  std::fprintf(stderr, "usage: %s KERNEL THREADS\n", argv[0]);
  return 2;
}
