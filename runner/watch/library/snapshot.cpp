#include "runner/watch/library/snapshot.hpp"

#include <sys/mman.h>

namespace toofast::spy {
namespace {

struct Snapshot {
  std::filesystem::path draft;
  std::filesystem::path file;
  size_t bytes = 0;
  char* memory = nullptr;
};

void CL_CALLBACK close_snapshot(cl_event, cl_int status, void* data) {
  const std::unique_ptr<Snapshot> snapshot(static_cast<Snapshot*>(data));
  if (status == CL_COMPLETE) std::rename(snapshot->draft.c_str(), snapshot->file.c_str());
  munmap(snapshot->memory, snapshot->bytes);
}

uint64_t bytes_to_keep(uint64_t bytes) {
  static std::atomic<uint64_t> kept;
  if (bytes > kMaxBufferBytes || kept + bytes > kMaxContentsBytes) {
    return std::min(bytes, kSampleBytes);
  }
  kept += bytes;
  return bytes;
}

}  // namespace

cl_event take_snapshot(cl_command_queue queue, cl_mem handle, cl_uint count, const cl_event* after,
                       RecordedBuffer& buffer) {
  const std::string file = unique_file("buffer-");
  auto snapshot = std::make_unique<Snapshot>(
      Snapshot{file + journal::kDraftSuffix, file, bytes_to_keep(buffer.bytes)});
  snapshot->memory = map_new_file(snapshot->draft, snapshot->bytes, snapshot->bytes);
  if (snapshot->memory == nullptr) return nullptr;
  cl_event event = nullptr;
  const cl_int status = REAL(clEnqueueReadBuffer)(queue, handle, CL_FALSE, 0, snapshot->bytes,
                                                  snapshot->memory, count, after, &event);
  if (status != CL_SUCCESS) {
    close_snapshot(nullptr, status, snapshot.release());
    return nullptr;
  }
  buffer.contents = snapshot->file;
  buffer.contents_bytes = snapshot->bytes;
  REAL(clSetEventCallback)(event, CL_COMPLETE, close_snapshot, snapshot.release());
  return event;
}

}  // namespace toofast::spy
