#pragma once

#include "runner/watch/library/objects.hpp"

namespace toofast::spy {

/// Enqueues a copy of `handle` into a file, behind the events that the launch waits for, and names
/// the file in `buffer`. It never blocks, since those events may be the program's to set. The file
/// appears when the copy is whole. Returns the copy's event, or null if there will be none.
cl_event take_snapshot(cl_command_queue queue, cl_mem handle, cl_uint count, const cl_event* after,
                       RecordedBuffer& buffer);

}  // namespace toofast::spy
