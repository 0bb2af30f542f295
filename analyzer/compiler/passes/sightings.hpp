#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "analyzer/compiler/passes/accesses.hpp"

// What `blame_passes` remembers of accesses while the optimizer changes them.
namespace toofast {

/// The fates of the accesses at one place in the source; unrolling makes many of one.
class Fates {
 public:
  void count(Removal fate) { seen_.push_back(fate); }
  /// For a fate that may have befallen no access that runs. It stands only if none was counted.
  void suspect(Removal fate) {
    if (suspected_ == Removal::None) suspected_ = fate;
  }

  /// Of equally common fates the first, since that made the others possible.
  Removal commonest() const {
    std::map<Removal, size_t> counts;
    for (const Removal fate : seen_) ++counts[fate];
    const auto best =
        std::ranges::max_element(seen_, {}, [&](Removal fate) { return counts[fate]; });
    return best == seen_.end() ? suspected_ : *best;
  }

 private:
  std::vector<Removal> seen_;
  Removal suspected_ = Removal::None;
};

enum class Replacement : uint8_t { Nothing, Poison, NewLoad, OlderValue };

/// An access as the last review saw it. Its pointers may dangle, and serve only as keys.
struct Sighting {
  SharedAccess access;
  llvm::DebugLoc place;
  Fates* fates = nullptr;
  const llvm::BasicBlock* block = nullptr;
  bool blameless = false;
  Replacement replacement = Replacement::Nothing;
};

/// Finds the access that one without a location stands for: the likest, and of those the first.
class Ancestors {
 public:
  void add(const Sighting& sighting) {
    for (const llvm::Value* key : keys(sighting.access)) {
      by_key_.try_emplace({key, sighting.access.direction}, sighting);
    }
  }

  const Sighting* find(const SharedAccess& access) const {
    for (const llvm::Value* key : keys(access)) {
      const auto found = by_key_.find({key, access.direction});
      if (found != by_key_.end()) return &found->second;
    }
    return nullptr;
  }

 private:
  static std::array<const llvm::Value*, 3> keys(const SharedAccess& access) {
    return {access.pointer, access.object, nullptr};
  }

  std::map<std::pair<const llvm::Value*, Direction>, Sighting> by_key_;
};

}  // namespace toofast
