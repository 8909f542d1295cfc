#include "lang/primitives/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <cstdlib>

#include "lang/base/files.hpp"
#include "lang/base/installation.hpp"

namespace muster::primitives {
namespace fs = std::filesystem;

std::string digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<std::string> contentOf(const std::string& path) {
  try {
    return readFile(path);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

std::string absolutePath(const std::string& path) { return fs::absolute(path).lexically_normal(); }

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

Scratch::Scratch(std::string_view cache) : folder_(cacheFolder(cache) / "work-XXXXXX") {
  if (!mkdtemp(folder_.data())) throw std::system_error(errno, std::generic_category(), "the cache cannot be written");
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::file(std::string_view name) const { return fs::path(folder_) / name; }

// The helper is rebuilt whenever a stored format changes, so its stamp serves as their version.
CacheEntry::CacheEntry(std::string_view cache, std::string_view key)
    : path_(cacheFolder(cache) / digestOf(stampOf({.path = helperProgram(), .system = true}).append(key))) {}

bool CacheEntry::use() const { return utimensat(AT_FDCWD, path_.c_str(), nullptr, 0) == 0; }

void CacheEntry::fill(std::string_view content) const {
  writeFileAtomically(path_, content);
  const auto stale = fs::file_time_type::clock::now() - std::chrono::days(30);
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(path_).parent_path())) {
    std::error_code gone;
    const auto used = entry.last_write_time(gone);
    if (!gone && used < stale) fs::remove_all(entry.path(), gone);
  }
}

}  // namespace muster::primitives
