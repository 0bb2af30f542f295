__device__ size_t thread_index() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }

__global__ void strided(float* x, const float* y, const float* z, unsigned s, unsigned n) {
  const size_t i = thread_index();
  if (i < n) x[i * s] = y[i * s] + z[i * s];
}

// The same sum over records of eight members, of which it needs three.
struct Record {
  float x, y, z, others[5];
};

__global__ void array_of_structs(Record* records, unsigned n) {
  const size_t i = thread_index();
  if (i < n) records[i].x = records[i].y + records[i].z;
}

// Each member is an array of n elements.
__global__ void struct_of_arrays(float* members, unsigned n) {
  const float *y = members + n, *z = y + n;
  const size_t i = thread_index();
  if (i < n) members[i] = y[i] + z[i];
}
