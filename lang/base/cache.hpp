// Results kept in the user's cache. Entries appear whole, by renaming, so that any number of processes can share it
// without locks. A damaged or unwritable cache only costs the time to do the work again.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace muster {

/// 128 bits, in hexadecimal.
std::string digestOf(std::string_view bytes);

/// A named part of the cache, which only this user can open. Empty if there can be none.
std::string cacheFolder(std::string_view name);

/// One result in a named part. Its file ends with a checksum, which does not hinder the loading of a library.
class CacheEntry {
 public:
  /// The key holds all that the result depends on, including the build of the program that lays out its bytes.
  CacheEntry(std::string_view part, std::string_view key);
  const std::string& path() const { return path_; }
  /// Nothing if it is absent or damaged. Reading keeps it from being cleared away.
  std::optional<std::string> read() const;
  /// Gives false if the cache cannot be written. Also clears away what was used longest ago.
  bool fill(const std::string& content) const;

 private:
  std::string path_;
};

}  // namespace muster
