"""Reads the clock while a kernel runs ("hasty"), or leaves that to the interpreter ("quiet")."""

import sys
import threading
import time

import pyopencl as cl  # type: ignore

SOURCE = """kernel void grind(global float* a) {
  float x = a[get_global_id(0)];
  for (int i = 0; i < 20000; ++i) x = x * x + 0.1f;
  a[get_global_id(0)] = x;
}"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
values = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=bytes(4096))
grind = cl.Program(context, SOURCE).build().grind

time.perf_counter()
grind(queue, (1024,), (64,), values)
lock = threading.Lock()
with lock:
    if sys.argv[1] == "hasty":
        time.perf_counter()
queue.finish()
