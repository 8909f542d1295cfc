#include "lang/base/installation.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace muster {
namespace fs = std::filesystem;

fs::path installationRoot() {
  static const fs::path root = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  return root;
}

void* loadModule(std::string_view module, const char* symbol) {
  const fs::path path = installationRoot() / "lib" / "muster" / fmt::format("{}.so", module);
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* address = library ? dlsym(library, symbol) : nullptr;
  if (!address) throw std::runtime_error(fmt::format("a part of Muster cannot be loaded: {}", dlerror()));
  return address;
}

}  // namespace muster
