#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/signature.hpp"
#include "model/source.hpp"

namespace toofast {

enum class Space : uint8_t { Global, Constant, Local, Private };

/// What one work-item was doing.
struct Witness {
  enum class Action : uint8_t { Load, Store, Atomic, Barrier, Return, Loop };
  Action action = Action::Load;
  Location where;
  Size3 global_id{};
  uint64_t group = 0;  ///< linear
};

/// One cause of undefined behaviour, with the first time that it happened.
struct Fault {
  enum class Kind : uint8_t {
    OutOfBounds,
    Race,
    SameValueRace,  ///< unordered, but no order changes what anyone sees
    SharedVector,   ///< two work-items write different lanes of one vector
    UninitializedRead,
    Divergence,
    Hang,          ///< a loop that provably never ends
    Trap,          ///< a failed `assert` or a `__trap()`, which aborts the launch
    UnfencedRead,  ///< a write after another's read, with a barrier between that lacks the flag
  };
  /// The cases of a kind that only CUDA has.
  enum class Detail : uint8_t {
    None,
    Misaligned,     ///< `OutOfBounds`: `byte_offset` is no multiple of `alignment`
    DynamicShared,  ///< `OutOfBounds` in an `extern __shared__` array, whose size is the launch's
    FenceMissing,   ///< `Race`: blocks hand data over with no `__threadfence()` after the write
    AbsentLane,     ///< `Divergence`: `lane_mask` names `other`, which never comes with that mask
    UnnamedLane,    ///< `Divergence`: `lane_mask` omits the caller; there is no `other`
  };
  Kind kind = Kind::OutOfBounds;
  Witness witness;
  std::optional<Witness> other;  ///< the earlier side of a race; a work-item that went elsewhere
  unsigned dimensions = 1;
  uint64_t occurrences = 1;
  size_t launch = 0;  ///< of the witness; index into `Plan::launches`

  // The memory at fault. `array` is empty for a pointer into no array, such as null.
  std::string array;
  Space space = Space::Global;
  int64_t index = 0;
  std::optional<uint64_t> count;  ///< the array's length, where it has one
  /// A barrier lies between the two sides of the race, but its flags do not cover this space.
  bool fence_flag_missing = false;

  Detail detail = Detail::None;
  int64_t byte_offset = 0;  ///< from the start of the array
  uint32_t alignment = 1;
  uint32_t lane_mask = 0;  ///< of the shuffle, vote or `__syncwarp` at which the witness waits

  /// Whether the launch does not run to its end as its author meant.
  bool cuts_short() const {
    return kind == Kind::Divergence || kind == Kind::Hang || kind == Kind::Trap;
  }
};

}  // namespace toofast
