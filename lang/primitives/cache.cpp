#include "lang/primitives/cache.hpp"

#include <fmt/core.h>
#include <strings.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "lang/base/files.hpp"
#include "lang/base/installation.hpp"

namespace muster::primitives {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kScratchBytes = 64 << 20;

}  // namespace

std::optional<std::string> contentOf(const std::string& path) {
  try {
    return readFile(path);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

std::string absolutePath(const std::string& path) { return fs::absolute(path).lexically_normal(); }

bool isSource(const std::string& file) {
  return std::ranges::any_of(std::array{".cpp", ".cc", ".cxx", ".c++", ".c"}, [&](const char* ending) {
    return strcasecmp(fs::path(file).extension().c_str(), ending) == 0;
  });
}

std::string stampOf(const Input& input, const std::vector<SourceFile>& overlays) {
  for (const SourceFile& overlay : overlays) {
    if (overlay.path == absolutePath(input.path)) return digestOf(overlay.text);
  }
  struct stat status{};
  if (stat(input.path.c_str(), &status) != 0) return "";
  if (S_ISDIR(status.st_mode)) return "folder";
  if (input.system) return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  const std::optional<std::string> content = contentOf(input.path);
  return content ? digestOf(*content) : "unreadable";
}

std::string helperProgram() { return installationRoot() / "lib" / "muster" / "muster-clang"; }

// The cache comes first, since a temporary folder may forbid running what is in it.
Scratch::Scratch(std::string_view cache) {
  std::error_code unusable;
  fs::path inCache = cacheFolder(cache);
  if (fs::space(inCache, unusable).available < kScratchBytes) inCache.clear();
  for (const fs::path& parent : {inCache, fs::temp_directory_path(unusable)}) {
    folder_ = parent / "muster-XXXXXX";
    if (!parent.empty() && mkdtemp(folder_.data())) return;
  }
  throw std::system_error(errno, std::generic_category(), "neither the cache nor the temporary folder can be written");
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::file(std::string_view name) const { return fs::path(folder_) / name; }

// The helper is rebuilt whenever a stored format changes, so its stamp serves as their version.
CacheEntry entryFor(std::string_view cache, std::string_view key) {
  return {cache, stampOf({.path = helperProgram(), .system = true}).append(key)};
}

}  // namespace muster::primitives
