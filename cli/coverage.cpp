#include "cli/coverage.hpp"

#include <fmt/format.h>

namespace muster::cli {

using Form = simulation::Point::Form;

void Coverage::add(const std::vector<simulation::Count>& counts) {
  for (const simulation::Count& count : counts)
    if (count.all > 0)
      reached_.emplace(count.point->form, count.point->range.file, count.point->range.begin, count.point->range.end);
}

std::pair<std::vector<Coverage::Part>, std::size_t> Coverage::missedIn(const model::Model& model) const {
  std::vector<Part> missed;
  std::size_t all = 0;
  for (const model::Kind* kind : model.kinds) {
    const auto consider = [&](Form form, SourceRange range, const model::Symbol& diagram, const std::string& part) {
      ++all;
      if (reached_.contains({form, range.file, range.begin, range.end})) return;
      missed.push_back({range, fmt::format("{} of {}{}", part, kind == model.world ? "" : std::string(kind->name) + ".",
                                           diagram.name)});
    };
    for (const model::Operation* operation : kind->operations) {
      if (!operation->activity) continue;
      for (const model::Node* node : std::span(operation->activity->nodes).subspan(2))
        consider(Form::Node, node->range, *operation, fmt::format("node {}", node->name));
      for (const model::Edge& edge : operation->activity->edges)
        consider(Form::Edge, edge.range, *operation, fmt::format("arrow {} -> {}", edge.from->name, edge.to->name));
    }
    for (const model::Machine* machine : kind->machines) {
      for (const model::State* state : machine->states)
        if (state->role == model::State::Role::Ordinary)
          consider(Form::State, state->range, *machine, fmt::format("state {}", state->name));
      for (const model::Transition& rule : machine->transitions)
        consider(Form::Transition, rule.range, *machine, fmt::format("arrow {} -> {}", rule.from->name, rule.to->name));
    }
  }
  return {missed, all};
}

}  // namespace muster::cli
