// Three ways to sum LOADS elements of type T. They differ only in the index.

// Every work-item reads the same elements.
kernel void uniform(global const T *in, global T *out) {
  T sum = 0;
  for (int k = 0; k < LOADS; k++)
    sum += in[k];
  out[get_global_id(0)] = sum;
}

// Neighbours share all of their elements but one.
kernel void overlapping(global const T *in, global T *out) {
  size_t i = get_global_id(0);
  T sum = 0;
  for (int k = 0; k < LOADS; k++)
    sum += in[i + k];
  out[i] = sum;
}

// No element is read twice, and neighbours read adjacent ones.
kernel void disjoint(global const T *in, global T *out) {
  size_t i = get_global_id(0), items = get_global_size(0);
  T sum = 0;
  for (int k = 0; k < LOADS; k++)
    sum += in[i + k * items];
  out[i] = sum;
}
