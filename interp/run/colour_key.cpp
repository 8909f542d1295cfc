#include "interp/run/colour_key.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "interp/run/history.hpp"
#include "lang/analysis/effects.hpp"

namespace muster::run {
namespace {

constexpr std::size_t kMostNames = 4;

}  // namespace

std::string_view causeOf(const model::Model& model, const model::Kind& kind, const model::Expr& colour) {
  // An attribute that holds the colour itself explains nothing.
  if ((colour.op == model::Op::Convert ? *colour.operands[0] : colour).op == model::Op::Attribute) return {};
  const analysis::Effects effects = analysis::EffectAnalysis(model).of(colour, kind);
  return effects.readsOwn.size() == 1 && effects.readsOthers.empty() ? (*effects.readsOwn.begin())->name : "";
}

ColourKey::ColourKey(const model::Model& model, const simulation::Layer& layer, const model::Expr& colour)
    : cause_(findColumn(layer.state, causeOf(model, *layer.kind, colour))) {}

std::optional<std::string> ColourKey::title() const { return cause_ ? std::optional(cause_->name) : std::nullopt; }

void ColourKey::note(std::string_view colour, std::size_t row) {
  auto found = byColour_.find(colour);
  if (found == byColour_.end()) found = byColour_.emplace(colour, Members{0, HUGE_VAL, -HUGE_VAL}).first;
  Members& members = found->second;
  ++members.count;
  if (!cause_) return;
  if (const auto number = cause_->type == data::Column::Type::Bool ? std::nullopt : numberAt(*cause_, row)) {
    members.low = std::min(members.low, *number);
    members.high = std::max(members.high, *number);
  } else if (members.names.size() <= kMostNames) {
    members.names.insert(isMissing(*cause_, row) ? "none" : shortValue(*cause_, row));
  }
}

std::string ColourKey::labelOf(const Members& members) const {
  if (!cause_) return fmt::format("{} drawn", members.count);
  std::vector<std::string> parts(members.names.begin(), members.names.end());
  if (parts.size() > kMostNames) parts.back() = "…";
  if (members.low <= members.high)
    parts.insert(parts.begin(),
                 shortNumber(members.low) + (members.low < members.high ? " to " + shortNumber(members.high) : ""));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<std::pair<std::string, std::string>> ColourKey::entries(std::size_t most) const {
  std::vector<std::tuple<double, std::string, std::string>> all;
  for (const auto& [colour, members] : byColour_)
    all.emplace_back(cause_ ? members.low : -double(members.count), labelOf(members), colour);
  std::ranges::sort(all);
  std::vector<std::pair<std::string, std::string>> kept;
  for (std::size_t place = 0; place < std::min(most, all.size()); ++place) {
    const auto& [order, label, colour] = all[all.size() <= most ? place : place * (all.size() - 1) / (most - 1)];
    kept.emplace_back(label, colour);
  }
  return kept;
}

}  // namespace muster::run
