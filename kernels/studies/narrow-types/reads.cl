// Sums of 32 elements of type T. LANES of them make 16 bytes.
#define LOADS 32
#define PASTE(type, lanes) type##lanes
#define VECTOR(type, lanes) PASTE(type, lanes)
typedef VECTOR(T, LANES) Wide;

// Every work-item reads the same elements.
kernel void uniform(global const T *in, global T *out) {
  T sum = 0;
  for (int k = 0; k < LOADS; k++)
    sum += in[k];
  out[get_global_id(0)] = sum;
}

// The first repair: each work-item reads its own.
kernel void scalar_reads(global const T *in, global T *out) {
  size_t i = get_global_id(0), items = get_global_size(0);
  T sum = 0;
  for (int k = 0; k < LOADS; k++)
    sum += in[i + k * items];
  out[i] = sum;
}

// The second: each access moves 16 bytes, whatever the type.
kernel void vector_reads(global const T *in, global T *out) {
  size_t i = get_global_id(0), items = get_global_size(0);
  Wide sum = 0;
  for (int k = 0; k < LOADS; k++)
    sum += ((global const Wide *)in)[i + k * items];
  ((global Wide *)out)[i] = sum;
}
