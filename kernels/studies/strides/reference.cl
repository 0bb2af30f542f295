// One work-item walks over all n elements.

kernel void strided(global float *x, global const float *y, global const float *z, uint s, uint n) {
  for (uint at = 0; at < n * s; at += s)
    x[at] = y[at] + z[at];
}

typedef struct {
  float x, y, z, others[5];
} Record;

kernel void array_of_structs(global Record *records, uint n) {
  for (uint i = 0; i < n; i++)
    records[i].x = records[i].y + records[i].z;
}

kernel void struct_of_arrays(global float *members, uint n) {
  global const float *y = members + n, *z = y + n;
  for (uint i = 0; i < n; i++)
    members[i] = y[i] + z[i];
}
