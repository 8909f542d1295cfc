#include "lang/base/cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "lang/base/files.hpp"

namespace muster {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kDigestBytes = 32, kMostFiles = 1000;
constexpr std::uintmax_t kMostBytes = 256 << 20;
constexpr std::chrono::days kLongestUnused(30);

/// Each change to a model or its params adds an entry. A folder is work in progress, unless it was left long ago.
void prune(const fs::path& folder) {
  std::error_code gone;  // Another process may be pruning too.
  const auto stale = fs::file_time_type::clock::now() - kLongestUnused;
  std::vector<std::pair<fs::file_time_type, fs::directory_entry>> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const auto used = entry.last_write_time(gone);
    if (gone) continue;
    if (used < stale) {
      fs::remove_all(entry, gone);
    } else if (entry.is_regular_file(gone)) {
      files.emplace_back(used, entry);
    }
  }
  std::ranges::sort(files, std::greater());
  std::uintmax_t bytes = 0;
  for (std::size_t index = 1; index < files.size(); ++index) {
    if (const std::uintmax_t size = files[index].second.file_size(gone); !gone) bytes += size;
    if (bytes > kMostBytes || index >= kMostFiles) fs::remove(files[index].second, gone);
  }
}

}  // namespace

std::string digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string cacheFolder(std::string_view name) try {
  // The XDG specification has a relative path ignored. It would put the cache, which holds code, in anyone's folder.
  const auto absolute = [](const char* variable) {
    const char* value = std::getenv(variable);
    return fs::path(value && value[0] == '/' ? value : "");
  };
  const fs::path cache = absolute("XDG_CACHE_HOME"), home = absolute("HOME");
  if (cache.empty() && home.empty()) return {};
  const fs::path root = (cache.empty() ? home / ".cache" : cache) / "muster";
  fs::create_directories(root.parent_path());
  mkdir(root.c_str(), S_IRWXU);
  for (const auto examine : {lstat, stat})
    if (struct stat status{}; examine(root.c_str(), &status) != 0 || status.st_uid != geteuid()) return {};
  fs::permissions(root, fs::perms::owner_all);
  fs::create_directory(root / name);
  return root / name;
} catch (const fs::filesystem_error&) {
  return {};
}

CacheEntry::CacheEntry(std::string_view part, std::string_view key) {
  if (const fs::path folder = cacheFolder(part); !folder.empty()) path_ = folder / digestOf(key);
}

std::optional<std::string> CacheEntry::read() const try {
  if (access(path_.c_str(), F_OK) != 0) return std::nullopt;
  std::string content = readFile(path_);
  if (content.size() < kDigestBytes) return std::nullopt;
  const std::string digest = content.substr(content.size() - kDigestBytes);
  content.resize(content.size() - kDigestBytes);
  if (digestOf(content) != digest) return std::nullopt;
  utimensat(AT_FDCWD, path_.c_str(), nullptr, 0);
  return content;
} catch (const FileError&) {
  return std::nullopt;
}

bool CacheEntry::fill(const std::string& content) const try {
  if (path_.empty()) return false;
  writeFileAtomically(path_, content + digestOf(content));
  prune(fs::path(path_).parent_path());
  return true;
} catch (const std::runtime_error&) {
  return false;
}

}  // namespace muster
