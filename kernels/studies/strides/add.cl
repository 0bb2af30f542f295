kernel void strided(global float *x, global const float *y, global const float *z, uint s) {
  size_t i = get_global_id(0);
  x[i * s] = y[i * s] + z[i * s];
}

// The same sum over records of eight members, of which it needs three.
typedef struct {
  float x, y, z, others[5];
} Record;

kernel void array_of_structs(global Record *records) {
  global Record *record = records + get_global_id(0);
  record->x = record->y + record->z;
}

// Each member is an array of one element for each work-item.
kernel void struct_of_arrays(global float *members) {
  size_t i = get_global_id(0), n = get_global_size(0);
  members[i] = members[n + i] + members[2 * n + i];
}
