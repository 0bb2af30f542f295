// The search starts from zero, so a row of negative numbers has the wrong maximum.
kernel void guilty(global const float2 *rows, global float *out) {
  uint id = get_global_id(0);
  float2 row = rows[id];
  out[id] = fmax(fmax(0.0f, row.x), row.y);
}

// It starts below every number.
kernel void repaired(global const float2 *rows, global float *out) {
  uint id = get_global_id(0);
  float2 row = rows[id];
  out[id] = fmax(fmax(-INFINITY, row.x), row.y);
}

kernel void reference(global const float2 *rows, global float *out) {
  uint id = get_global_id(0);
  float2 row = rows[id];
  out[id] = fmax(row.x, row.y);
}
