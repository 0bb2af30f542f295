// All that the uniform kernel computes: one sum, copied to every output.
kernel void uniform_once(global const T *in, global T *out, uint items) {
  T sum = 0;
  for (int k = 0; k < 32; k++)
    sum += in[k];
  for (uint i = 0; i < items; i++)
    out[i] = sum;
}
