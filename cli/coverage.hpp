// Which nodes, arrows and states of a model's diagrams its tests have reached.
#pragma once

#include <set>
#include <tuple>

#include "interp/simulation/debugging.hpp"

namespace muster::cli {

class Coverage {
 public:
  struct Part {
    SourceRange range;
    std::string description;
  };

  void add(const std::vector<simulation::Count>& counts);
  /// Those that were not reached, and how many there are in all.
  std::pair<std::vector<Part>, std::size_t> missedIn(const model::Model& model) const;

 private:
  std::set<std::tuple<simulation::Point::Form, FileId, std::uint32_t, std::uint32_t>> reached_;
};

}  // namespace muster::cli
