#include "model/installation.hpp"

namespace toofast {
namespace {

std::filesystem::path installation_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

}  // namespace

std::filesystem::path data_file(const std::filesystem::path& name) {
  return installation_prefix() / "share/toofast" / name;
}

std::filesystem::path helper_program(const std::filesystem::path& name) {
  return installation_prefix() / "libexec/toofast" / name;
}

}  // namespace toofast
