// Reports what `check` finds in several models, in the chosen format. A fault in a file that they share comes once.
#pragma once

#include <set>
#include <string>
#include <tuple>

#include "cli/json.hpp"
#include "lang/project/project.hpp"

namespace muster::cli {

class Findings {
 public:
  explicit Findings(std::string format) : format_(std::move(format)) {}

  void add(const project::Project& project);
  /// Whether the file was part of a project that was added.
  bool covers(const std::string& path) const { return files_.contains(project::identityOf(path)); }
  void conclude() const;

  std::size_t errors = 0, warnings = 0;

 private:
  std::string format_;
  std::vector<Json> results_;
  std::set<std::string> files_;
  std::set<std::tuple<std::string, std::uint32_t, std::string>> seen_;
};

}  // namespace muster::cli
