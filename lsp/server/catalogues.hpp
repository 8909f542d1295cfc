// Keeps the catalogues of C++ primitives current, without ever making its caller wait for Clang.
// Call it from the session's worker only. While a file is read again, the catalogue from before stands in.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <thread>

#include "lang/primitives/reader.hpp"
#include "lsp/server/jobs.hpp"

namespace muster::lsp {

class Catalogues {
 public:
  using Files = std::vector<std::string>;

  /// `arrived` is called on the worker when these files have a new catalogue.
  Catalogues(Post post, std::function<void(const Files&)> arrived);

  struct Answer {
    std::shared_ptr<const primitives::Catalogue> catalogue;  ///< Null until the first reading ends.
    bool current = false;
  };

  /// Starts a reading if one is due, and only then asks for the request.
  Answer get(const Files& files, const std::function<primitives::Request()>& request);

  /// Makes a reading due for whatever depends on the file of this identity.
  void changed(const std::string& identity);

  void keepOnly(const std::set<Files>& wanted);

 private:
  struct Entry {
    std::shared_ptr<const primitives::Catalogue> catalogue;
    std::set<std::string> dependencies;
    bool due = true;
    std::uint64_t awaited = 0;  ///< The reading under way, or 0.
    std::jthread reader;
  };

  void accept(const Files& files, std::uint64_t reading, std::shared_ptr<const primitives::Catalogue> catalogue);

  Post post_;
  std::function<void(const Files&)> arrived_;
  std::uint64_t readings_ = 0;
  std::map<Files, Entry> entries_;
};

}  // namespace muster::lsp
