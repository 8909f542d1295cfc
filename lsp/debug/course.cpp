#include "lsp/debug/course.hpp"

namespace muster::debug {

void Course::forward(int deepest) {
  mode_ = Mode::Forward;
  deepest_ = deepest;
}

void Course::backward(const Debuggee& debuggee, Position from, int deepest) {
  mode_ = Mode::Search;
  deepest_ = deepest;
  target_ = from;
  firstStep_ = debuggee.replayStart(from.count == 0 ? from.step - 1 : from.step);
  found_.reset();
  passed_.reset();
}

void Course::seek(Position target, std::string reason) {
  mode_ = Mode::Seek;
  target_ = target;
  firstStep_ = target.step;
  reason_ = std::move(reason);
  passed_.reset();
}

std::int64_t Course::replayFrom() const {
  return mode_ == Mode::Forward ? passed_.value_or(Position{}).step : firstStep_;
}

bool Course::mayHurry(std::int64_t step) const {
  if (mode_ == Mode::Forward) return deepest_ < 0;
  return step < target_.step && (mode_ == Mode::Seek || deepest_ < 0);
}

void Course::endSearch(const Debuggee& debuggee) {
  if (found_) {
    seek(*found_, reason_);
  } else if (firstStep_ == 0) {
    seek({}, "entry");
  } else {
    backward(debuggee, {firstStep_}, deepest_);
  }
  throw Interruption();
}

void Course::abandonSearch() {
  mode_ = Mode::Seek;
  reason_ = "pause";
}

void Course::endOfRun(const Debuggee& debuggee) {
  if (mode_ == Mode::Search) endSearch(debuggee);
}

std::optional<std::string> Course::judge(Debuggee& debuggee, const Breakpoints& breakpoints, const Point& point,
                                         int depth, const std::function<void(const std::string&)>& log) {
  const Position here = debuggee.position();
  if (mode_ == Mode::Search && here >= target_) endSearch(debuggee);
  if (point.range.end == 0 || (mode_ == Mode::Forward && passed_ && here <= *passed_)) return std::nullopt;
  if (mode_ == Mode::Seek) return here >= target_ ? std::optional(reason_) : std::nullopt;
  std::optional<std::string> reason;
  if (point.form != Point::Form::Change && depth <= deepest_) reason = "step";
  if (auto hit =
          breakpoints.hit(debuggee, point, depth, mode_ == Mode::Forward ? log : [](const std::string& /*text*/) {}))
    reason = std::move(hit);
  if (mode_ == Mode::Forward || !reason) return reason;
  found_ = here;
  reason_ = *reason;
  return std::nullopt;
}

}  // namespace muster::debug
