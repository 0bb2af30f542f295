// The C library's ways to write text, which tell the stamps of a log from a stopwatch's reads.
// Each hook has a name of its own, since the headers may define the real one inline.

#include <cstdarg>
#include <cstdint>
#include <cstdio>

#include "runner/watch/library/clock.hpp"
#include "runner/watch/library/loader.hpp"

namespace toofast::spy {

using Writes = intptr_t (*)(intptr_t, intptr_t, intptr_t, intptr_t);

// clang-format off
#define WRITES(name)                                                                              \
  EXPORTED std::remove_pointer_t<Writes> output_##name __asm__(#name);                            \
  intptr_t output_##name(intptr_t a, intptr_t b, intptr_t c, intptr_t d) {                        \
    note_output();                                                                                \
    return ORIGINAL(libc_function, Writes, name)(a, b, c, d);                                     \
  }

#define FORMATS(name, parameters, target, ...)                                                    \
  EXPORTED int output_##name parameters __asm__(#name);                                           \
  int output_##name parameters {                                                                  \
    note_output();                                                                                \
    va_list values;                                                                               \
    va_start(values, format);                                                                     \
    const int result = target(__VA_ARGS__, format, values);                                       \
    va_end(values);                                                                               \
    return result;                                                                                \
  }

#define CHECKED_PRINT                                                                             \
  ORIGINAL(libc_function, int (*)(FILE*, int, const char*, va_list), __vfprintf_chk)

WRITES(write)
WRITES(writev)
WRITES(fwrite)
WRITES(fputs)
WRITES(puts)
WRITES(vprintf)
WRITES(vfprintf)
WRITES(__vfprintf_chk)
FORMATS(printf, (const char* format, ...), LIBC(vfprintf), stdout)
FORMATS(fprintf, (FILE* file, const char* format, ...), LIBC(vfprintf), file)
FORMATS(__printf_chk, (int level, const char* format, ...), CHECKED_PRINT, stdout, level)
FORMATS(__fprintf_chk, (FILE* file, int level, const char* format, ...), CHECKED_PRINT, file, level)
// clang-format on

}  // namespace toofast::spy
