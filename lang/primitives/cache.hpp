// What the caches of catalogues and of compiled C++ share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lang/base/cache.hpp"
#include "lang/base/source.hpp"
#include "lang/primitives/catalogue.hpp"

namespace muster::primitives {

/// Nothing unless it is an ordinary file that can be read.
std::optional<std::string> contentOf(const std::string& path);

std::string absolutePath(const std::string& path);

/// As opposed to a header.
bool isSource(const std::string& file);

/// The stamp that an input has now: the digest of a user's file, the size and time of a system file, `folder`, or
/// nothing when it is absent.
std::string stampOf(const Input& input, const std::vector<SourceFile>& overlays = {});

/// The program that reads C++ with Clang.
std::string helperProgram();

/// A folder of its own in a cache or else among the temporary files, for work in progress. It is removed with this
/// object.
class Scratch {
 public:
  explicit Scratch(std::string_view cache);
  Scratch(const Scratch&) = delete;
  ~Scratch();
  std::string file(std::string_view name) const;

 private:
  std::string folder_;
};

CacheEntry entryFor(std::string_view cache, std::string_view key);

}  // namespace muster::primitives
