#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <optional>
#include <vector>

#include "analyzer/compiler/host/kernel_map.hpp"
#include "analyzer/compiler/host/work_item.hpp"

// The steps of instrumentation, in the order in which `host_kernel.cpp` calls them.
namespace toofast {

/// A list that stays valid while a pass splits blocks and erases the instruction at hand.
inline std::vector<llvm::Instruction*> instructions_of(llvm::Function& function) {
  const auto pointers = llvm::make_pointer_range(llvm::instructions(function));
  return {pointers.begin(), pointers.end()};
}

/// Makes harmless on the host what is harmless on a GPU, such as division by zero and overflow.
void remove_traps(llvm::Function& kernel);

/// The map, and the IR that its entries stand for.
struct Survey {
  KernelMap map;
  llvm::MapVector<llvm::Value*, uint32_t> regions;
  std::vector<llvm::Use*> pointers;  ///< one for each access
};

void survey_regions(llvm::Function& kernel, Survey& survey);
void survey_accesses(llvm::Function& kernel, Survey& survey);

struct BackEdge {
  llvm::BasicBlock* latch = nullptr;
  llvm::BasicBlock* header = nullptr;
  /// If no value in `state` changes along this edge, the next iteration repeats this one, and the
  /// work-item has come to this stop.
  std::optional<Stop> repetition;
  std::vector<llvm::PHINode*> state;
};

std::vector<BackEdge> survey_loops(llvm::Function& kernel, Survey& survey);

/// The pointer parameters that the kernel may compare with null.
std::vector<llvm::Argument*> survey_null_tests(llvm::Function& kernel);

/// The `Stop::join` of each barrier.
using Joins = llvm::DenseMap<const llvm::Instruction*, uint64_t>;
Joins watch_joins(WorkItem& item);

void count_operations(WorkItem& item, KernelMap& map, bool drops_dead_lanes);
void watch_loops(WorkItem& item, const std::vector<BackEdge>& back_edges);
void redirect_accesses(WorkItem& item, const Survey& survey, bool finds_faults);
/// Ids, sizes, barriers, warp functions, fences, traps and `printf`.
void replace_work_item_functions(WorkItem& item, const Joins& joins);
/// Makes each of them null in a launch that passes it by value, in place of a buffer.
void admit_null(WorkItem& item, const std::vector<llvm::Argument*>& tested);
/// Gives every region its virtual address, and records the initial bytes of those that have some.
void virtualize_regions(Survey& survey);

}  // namespace toofast
