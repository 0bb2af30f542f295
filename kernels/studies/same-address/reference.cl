// All three patterns, as two distances: between work-items, and between one work-item's loads.
kernel void walk(global const T *in, global T *out, uint item_step, uint load_step) {
  global const T *next = in + get_global_id(0) * item_step;
  T sum = *next;
  for (int left = LOADS - 1; left > 0; left--) {
    next += load_step;
    sum += *next;
  }
  out[get_global_id(0)] = sum;
}
