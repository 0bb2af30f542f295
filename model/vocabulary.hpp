#pragma once

#include <string_view>

#include "model/source.hpp"

namespace toofast {

/// What a language calls things, for the code that words a message. Nouns take an "s".
struct Vocabulary {
  std::string_view language;
  std::string_view extension;
  std::string_view item;
  std::string_view group;
  std::string_view local_memory;
  std::string_view private_memory;
  std::string_view barrier;      ///< the noun
  std::string_view global_id;    ///< an expression: the item's index in the whole launch
  std::string_view global_size;  ///< an expression: the items in the whole launch
  std::string_view finish;       ///< the host's call that waits for the device
  std::string_view size_flags;   ///< those that give a launch its size, with placeholders
  std::string_view group_flag;   ///< the one that gives a group its size
  std::string_view group_size;   ///< the noun for what that flag gives
};

inline constexpr Vocabulary kOpenClWords{.language = "OpenCL",
                                         .extension = ".cl",
                                         .item = "work-item",
                                         .group = "work-group",
                                         .local_memory = "local memory",
                                         .private_memory = "private memory",
                                         .barrier = "barrier",
                                         .global_id = "get_global_id(0)",
                                         .global_size = "get_global_size(0)",
                                         .finish = "clFinish",
                                         .size_flags = "--global X[,Y[,Z]]",
                                         .group_flag = "--local",
                                         .group_size = "local size"};

inline constexpr Vocabulary kCudaWords{.language = "CUDA",
                                       .extension = ".cu",
                                       .item = "thread",
                                       .group = "block",
                                       .local_memory = "shared memory",
                                       .private_memory = "a thread's own memory",
                                       .barrier = "__syncthreads()",
                                       .global_id = "blockIdx.x * blockDim.x + threadIdx.x",
                                       .global_size = "gridDim.x * blockDim.x",
                                       .finish = "cudaDeviceSynchronize",
                                       .size_flags = "--grid X[,Y[,Z]] --block X[,Y[,Z]]",
                                       .group_flag = "--block",
                                       .group_size = "block size"};

constexpr const Vocabulary& vocabulary(Language language) {
  return language == Language::Cuda ? kCudaWords : kOpenClWords;
}

}  // namespace toofast
