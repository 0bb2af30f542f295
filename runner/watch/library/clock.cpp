#include "runner/watch/library/clock.hpp"

#include <dlfcn.h>
#include <semaphore.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "runner/watch/library/loader.hpp"
#include "runner/watch/library/writer.hpp"

/// Python has this from 3.11, since when it also reads the clock before it takes any lock.
extern "C" [[gnu::weak, gnu::visibility("default")]] const unsigned long Py_Version;

namespace toofast::spy {
namespace {

/// More reads in a row tell nothing new, and a loop that polls would fill the journal.
constexpr unsigned kMaxReadsInARow = 16;

struct Timeline {
  uint32_t thread = 0;  ///< 0 until it launches, which a driver's threads do not
  unsigned reads_in_a_row = 0;
  int64_t first_start = 0;              ///< the last read before the first launch
  journal::Entry* last_read = nullptr;  ///< while nothing else has happened since
};

thread_local Timeline timeline;

[[gnu::constructor]] void forget_timeline_in_children() {
  pthread_atfork(nullptr, nullptr, [] { timeline = {}; });
}

int64_t nanoseconds(clockid_t clock) {
  timespec time{};
  LIBC(clock_gettime)(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// Unlike the wall's time, this does not grow while a CPU device has taken the thread's core.
int64_t thread_work() { return nanoseconds(CLOCK_THREAD_CPUTIME_ID); }

void note_read() {
  if (InsideCall::active()) return;
  const InsideCall inside;
  if (timeline.thread == 0) {
    timeline.first_start = now();
    return;
  }
  timeline.last_read = nullptr;
  if (timeline.reads_in_a_row == kMaxReadsInARow) return;
  ++timeline.reads_in_a_row;
  const int error = errno;
  const int64_t time = now();
  timeline.last_read = append({.tag = journal::Tag::ClockRead,
                               .thread = timeline.thread,
                               .amount = thread_work(),
                               .time = time});
  errno = error;
}

/// The read just made was for a timeout, and is no stopwatch's.
void retract_read() {
  if (InsideCall::active() || timeline.last_read == nullptr) return;
  std::exchange(timeline.last_read, nullptr)->tag = journal::Tag::Deadline;
  --timeline.reads_in_a_row;
}

void retract_interpreter_read() {
  if (&Py_Version != nullptr) retract_read();
}

void end_row() {
  timeline.reads_in_a_row = 0;
  timeline.last_read = nullptr;
}

/// Some versions of `dlsym` answer with the function for an older layout of the condition.
void* condition_function(const char* name) {
  void* current = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  return current != nullptr ? current : libc_function(name);
}

}  // namespace

int64_t now() { return nanoseconds(CLOCK_MONOTONIC); }

uint64_t note_launch(uint64_t shape, int64_t enqueued) {
  if (timeline.thread == 0) {
    timeline.thread = gettid();
    if (timeline.first_start != 0) {
      append({.tag = journal::Tag::ClockRead,
              .thread = timeline.thread,
              .time = timeline.first_start});
    }
  }
  end_row();
  return append_launch({.tag = journal::Tag::Launch,
                        .thread = timeline.thread,
                        .subject = shape,
                        .amount = thread_work(),
                        .time = enqueued});
}

void note_wait() {
  if (timeline.thread == 0) return;
  end_row();
  append({.tag = journal::Tag::Wait, .thread = timeline.thread, .time = now()});
}

EXPORTED int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const int result = LIBC(clock_gettime)(clock, time);
  note_read();
  return result;
}

EXPORTED int gettimeofday(timeval* time, void* zone) noexcept {
  const int result = LIBC(gettimeofday)(time, zone);
  note_read();
  return result;
}

EXPORTED int timespec_get(timespec* time, int base) noexcept {
  const int result = LIBC(timespec_get)(time, base);
  note_read();
  return result;
}

EXPORTED clock_t clock() noexcept {
  const clock_t result = LIBC(clock)();
  note_read();
  return result;
}

EXPORTED int sem_wait(sem_t* semaphore) {
  retract_interpreter_read();
  return LIBC(sem_wait)(semaphore);
}

EXPORTED int sem_trywait(sem_t* semaphore) noexcept {
  retract_interpreter_read();
  return LIBC(sem_trywait)(semaphore);
}

EXPORTED int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* deadline) {
  retract_read();
  return LIBC(sem_clockwait)(semaphore, clock, deadline);
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                    const timespec* deadline) {
  retract_read();
  return ORIGINAL(condition_function, decltype(&::pthread_cond_timedwait), pthread_cond_timedwait)(
      condition, mutex, deadline);
}

EXPORTED int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                    clockid_t clock, const timespec* deadline) {
  retract_read();
  return LIBC(pthread_cond_clockwait)(condition, mutex, clock, deadline);
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if ((flags & TIMER_ABSTIME) != 0) retract_read();
  return LIBC(clock_nanosleep)(clock, flags, time, left);
}

}  // namespace toofast::spy
