typedef struct {
  float x, y, z, mass;
} Body;

// One member of each struct is wanted, but memory delivers all four.
kernel void guilty(global const Body *bodies, global float *weights) {
  size_t id = get_global_id(0);
  weights[id] = 9.81f * bodies[id].mass;
}

// The masses have an array of their own.
kernel void repaired(global const float *masses, global float *weights) {
  size_t id = get_global_id(0);
  weights[id] = 9.81f * masses[id];
}
