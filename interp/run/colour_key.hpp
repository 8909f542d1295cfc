// Says what computed colours stand for, from the members that were given them.
#pragma once

#include <map>
#include <set>

#include "interp/run/observer.hpp"

namespace muster::run {

/// The name of the attribute or machine on which a colour depends, if it depends on just one.
std::string_view causeOf(const model::Model& model, const model::Kind& kind, const model::Expr& colour);

class ColourKey {
 public:
  ColourKey(const model::Model& model, const simulation::Layer& layer, const model::Expr& colour);

  std::optional<std::string> title() const;
  void note(std::string_view colour, std::size_t row);
  /// Each label with its colour: the values that gave it, or else how many have it. Too many are sampled evenly.
  std::vector<std::pair<std::string, std::string>> entries(std::size_t most) const;

 private:
  struct Members {
    std::size_t count = 0;
    double low = 0, high = 0;
    std::set<std::string> names;
  };
  std::string labelOf(const Members& members) const;

  const data::Column* cause_ = nullptr;
  std::map<std::string, Members, std::less<>> byColour_;
};

}  // namespace muster::run
