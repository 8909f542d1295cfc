#include "interp/run/profiler.hpp"

#include <algorithm>
#include <set>

#include "lang/semantics/symbols.hpp"

namespace muster::run {

using simulation::Point;

Profiler::Profiler(const model::Model& model)
    : model_(model), ticker_([this] {
        for (; !stopping_; ++ticks_) std::this_thread::sleep_for(std::chrono::microseconds(100));
      }) {}

Profiler::~Profiler() {
  stopping_ = true;
  ticker_.join();
}

void Profiler::reached(const Point& point, int depth) {
  // The time that has passed belongs to the point before this one.
  if (ticks_.load(std::memory_order_relaxed) > 0) takeSample();
  if (point.form == Point::Form::Phase) {
    phase_ = &point;
    stack_.clear();
    return;
  }
  stack_.resize(depth + 1);
  Level& level = stack_.back();
  if (point.form != Point::Form::Statement) {
    level.node = &point;
  } else if (level.node && level.node->frame != point.frame) {
    level.node = nullptr;
  }
  level.point = &point;
}

void Profiler::beginStep() {
  phase_ = nullptr;
  stack_.clear();
  ticks_ = 0;
  step_ = {};
}

void Profiler::endStep() {
  seconds_ += step_.seconds();
  takeSample();
}

void Profiler::takeSample() {
  const int ticks = ticks_.exchange(0);
  if (ticks == 0) return;
  ticksTaken_ += ticks;
  const auto textOf = [&](SourceRange range) {
    const std::string text(textAt(model_, range));
    return text.substr(0, text.find_first_of("\r\n"));
  };
  std::set<const Entry*> charged;  // A recursive operation counts once.
  const auto charge = [&](std::string_view form, const std::string& name, SourceRange range, bool own) {
    Entry& entry = entries_.try_emplace({form, name}, Entry{form, name, range}).first->second;
    if (range.file == entry.range.file && range.begin < entry.range.begin) entry.range = range;
    if (charged.insert(&entry).second) entry.seconds += ticks;
    if (own) entry.ownSeconds += ticks;
  };
  if (phase_) {
    const std::string text = textOf(phase_->range);
    charge("phase", text.empty() ? phase_->frame : text, phase_->range, stack_.empty());
  } else if (const auto outermost = std::ranges::find_if(stack_, &Level::point); outermost != stack_.end()) {
    // The world's turn and the default schedule are written nowhere, so they have no points.
    const Point& point = *outermost->point;
    const bool cell = point.frame == "Cell" || point.frame.starts_with("Cell.");
    charge("phase",
           point.population == 0 ? "the world's turn"
           : cell                ? "the cells' turns"
                                 : "the agents' turns",
           point.range, false);
  }
  for (const Level& level : stack_) {
    const bool own = &level == &stack_.back();
    if (level.point) charge("operation", level.point->frame, level.point->range, own);
    if (const Point* node = level.node)
      charge("node", node->frame + ": " + (node->symbol ? std::string(node->symbol->name) : textOf(node->range)),
             node->range, own);
  }
}

std::vector<Profiler::Entry> Profiler::entries() const {
  std::vector<Entry> entries;
  for (auto [key, entry] : entries_) {
    entry.seconds *= seconds_ / ticksTaken_;
    entry.ownSeconds *= seconds_ / ticksTaken_;
    entries.push_back(std::move(entry));
  }
  std::ranges::stable_sort(entries, std::greater{},
                           [](const Entry& entry) { return std::pair(entry.form, entry.seconds); });
  return entries;
}

}  // namespace muster::run
