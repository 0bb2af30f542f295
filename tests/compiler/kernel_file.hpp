#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>

#include <fstream>

#include "analyzer/compiler/lowering.hpp"
#include "analyzer/compiler/passes/accesses.hpp"

namespace toofast {

/// Each test works in an empty folder, so that messages hold short and fixed paths.
class KernelFileTest : public testing::Test {
 protected:
  void SetUp() override {
    llvm::SmallString<64> folder;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("toofast-compiler", folder));
    folder_ = folder.c_str();
    std::filesystem::current_path(folder_);
  }

  void TearDown() override {
    std::filesystem::current_path(start_);
    std::filesystem::remove_all(folder_);
  }

  static void write(const std::filesystem::path& file, const std::string& text) {
    if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << text;
  }

  static Program compile_text(const std::string& text, const std::string& options = "") {
    write("k.cl", text);
    return compile({.file = "k.cl", .build_options = options});
  }

  /// The kernel must be called `k`.
  Known<std::unique_ptr<llvm::Module>> try_lower(const std::string& text,
                                                 const std::string& options = "") {
    return lower_kernel(compile_text(text, options), "k", context_);
  }

  std::unique_ptr<llvm::Module> lower(const std::string& text, const std::string& options = "") {
    auto module = try_lower(text, options);
    if (!module) throw std::logic_error(module.reason());
    EXPECT_FALSE(llvm::verifyModule(**module, &llvm::errs()));
    return std::move(*module);
  }

  /// One entry for each access: "2: load 16" is a load of 16 bytes on line 2.
  static std::vector<std::string> accesses(const llvm::Module& module) {
    std::vector<std::string> found;
    for (const llvm::Instruction& instruction : llvm::instructions(*module.getFunction("k"))) {
      for (const SharedAccess& access : shared_accesses(instruction)) {
        found.push_back(fmt::format("{}: {} {}", location_of(instruction).line,
                                    access.direction == Direction::Load ? "load" : "store",
                                    access.bytes));
      }
    }
    return found;
  }

 private:
  llvm::LLVMContext context_;
  std::filesystem::path start_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

}  // namespace toofast
