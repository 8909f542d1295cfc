#include "lsp/debug/debuggee.hpp"

#include <algorithm>
#include <utility>

#include "lang/base/terminal.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::debug {
namespace {

constexpr std::int64_t kLongestWait = 32;
/// Each stop needs a replay, so snapshots are closer than in a run that is only watched.
constexpr double kSnapshotSpacing = 10;

}  // namespace

Debuggee::Debuggee(project::Request request, simulation::Simulation::Options options, Listener& listener)
    : listener_(listener), log_(options.log), request_(std::move(request)) {
  options.debugger = this;
  options.log = [this](std::string_view text) {
    if (position_ < furthest_) return;
    armed_ ? void(heldLines_.emplace_back(text)) : log_(text);
  };
  check();
  session_.emplace(std::make_shared<run::PreparedModel>(checked_, optionsFor(thorough_)),
                   run::Session::Options{.engine = run::EngineChoice::Interpreter,
                                         .run = std::move(options),
                                         .timelineBytes = run::kTimelineBytes,
                                         .snapshotSpacing = kSnapshotSpacing});
  thorough_ = {session_->versions()[0], false};
  inUse_ = &thorough_;
  for (const SourceFile* file : model().files)
    if (file->path.starts_with('/')) texts_.push_back(*file);
  for (const SourceFile& text : texts_) request_.overlays.push_back(&text);
}

void Debuggee::check() {
  const project::Project project = project::Loader().load(request_);
  if (hasErrors(project.checked.diagnostics)) {
    TerminalRenderer renderer(project.model().files);
    std::string faults;
    for (const Diagnostic& diagnostic : project.checked.diagnostics) faults += renderer.render(diagnostic);
    throw std::runtime_error(faults);
  }
  if (project.model().name.empty())
    throw std::runtime_error("this file has no `model` line, so it is a module, and cannot be run");
  checked_ = project.checked.model;
  outdated_ = false;
  thorough_.isStale = true;
}

simulation::CompileOptions Debuggee::optionsFor(const Variant& variant) const {
  simulation::CompileOptions options{.restores = true};
  if (&variant == &quick_) {
    options.armed = &armed_;
    options.traps = traps_;
  } else {
    options.inspects = options.debugging = true;
  }
  for (const model::Kind* kind : checked_->kinds)
    for (const model::Attribute* attribute : kind->attributes)
      if (std::ranges::contains(watchedAttributes_, attribute->name)) options.watchedAttributes.push_back(attribute);
  return options;
}

/// Unless it is in use already, the session has no simulation afterwards.
void Debuggee::use(Variant& variant) {
  if (inUse_ == &variant && !variant.isStale) return;
  if (variant.isStale)
    variant = {{std::make_shared<run::PreparedModel>(checked_, optionsFor(variant), *thorough_.prepared),
                &variant == &quick_ ? run::EngineChoice::Auto : run::EngineChoice::Interpreter},
               false};
  session_->recompile(variant);
  inUse_ = &variant;
}

void Debuggee::goBefore(std::int64_t step, Variant& variant) {
  if (outdated_) check();
  if (step > 0 && (inUse_ != &variant || variant.isStale || !session_->isAt(step - 1)) && replayStart(step) != step) {
    // Snapshots may lie as far apart as suits quick steps.
    if (!session_->isAt(step - 1) && quick_.prepared) use(quick_);
    session_->seek(step - 1);
    session_->remember();
  }
  use(variant);
  if (step > 0) session_->seek(step - 1);
  position_ = {step};
}

std::int64_t Debuggee::replayStart(std::int64_t step) const {
  return session_->snapshotBefore(step - 1).value_or(-1) + 1;
}

void Debuggee::play(std::int64_t step) {
  interrupted_ = false;
  for (ended_ = false; !ended_; ++step)
    if (!takeQuickly(step)) takeThoroughly(step);
}

bool Debuggee::takeQuickly(std::int64_t step) {
  // Part of the furthest step's log has been shown, and only the points tell which.
  if (!listener_.mayHurry(step) || step == furthest_.step || assignsIn(step) || --stepsToWait_ >= 0) return false;
  goBefore(step, quick_);
  armed_ = 1;
  try {
    take(step);
  } catch (const simulation::RunError&) {
    armed_ = 0;
    heldLines_.clear();
    stepsToWait_ = std::exchange(nextWait_, std::min(2 * nextWait_ + 1, kLongestWait));
    return false;
  }
  armed_ = nextWait_ = 0;
  for (const std::string& line : std::exchange(heldLines_, {})) log_(line);
  furthest_ = std::max(furthest_, Position{step, INT64_MAX});
  return true;
}

void Debuggee::takeThoroughly(std::int64_t step) {
  goBefore(step, thorough_);
  // A step with no point in it must still be able to be interrupted.
  if (step > 0) reached({}, 0);
  try {
    take(step);
  } catch (const simulation::RunError&) {
    // It has come through generated code, which knows only that a call failed.
    if (interrupted_) throw Interruption();
    throw;
  }
}

/// The `stop` blocks belong to the last step.
void Debuggee::take(std::int64_t step) {
  step == 0 ? session_->start() : session_->advance();
  // A session replays without telling of its points, so it must never replay a step in which a value was set.
  if (assignsIn(step)) session_->markChanged();
  // A probe that fails ends a plain run, so it must end this one too.
  const bool last = simulation().finished();
  probes_ = simulation().observe(session_->engine(), last)[0];
  if (last) session_->stop();
  ended_ = last;
}

bool Debuggee::assignsIn(std::int64_t step) const {
  return std::ranges::any_of(assignments_, [&](const Assignment& each) { return each.position.step == step; });
}

void Debuggee::reached(const Point& point, int depth) {
  if (armed_) {
    if (!listener_.mayHurry(position_.step) || quick_.isStale) throw Interruption();
    return;
  }
  if (point.form == Point::Form::Change) {
    ++position_.changes;
  } else {
    position_ = {position_.step, position_.count + 1};
  }
  furthest_ = std::max(furthest_, position_);
  for (const Assignment& each : assignments_)
    if (each.position == position_) evaluate(each.watch, each.frame, each.kind, each.id);
  try {
    listener_.reached(point, depth);
  } catch (const Interruption&) {
    interrupted_ = true;
    throw;
  }
}

std::size_t Debuggee::watch(const semantics::WatchRequest& request) {
  auto& watches = request_.watches;
  const auto found = std::ranges::find_if(watches, [&](const semantics::WatchRequest& each) {
    return each.text == request.text && each.place == request.place && each.kind == request.kind &&
           each.assigns == request.assigns;
  });
  if (found != watches.end()) return found - watches.begin();
  outdated_ = true;
  watches.push_back(request);
  return watches.size() - 1;
}

void Debuggee::setTraps(std::vector<simulation::Trap> traps) {
  traps_ = std::move(traps);
  quick_.isStale = true;
  stepsToWait_ = nextWait_ = 0;
  for (const simulation::Trap& trap : traps_) {
    if (trap.attribute.empty() || std::ranges::contains(watchedAttributes_, trap.attribute)) continue;
    watchedAttributes_.push_back(trap.attribute);
    outdated_ = true;
  }
}

simulation::AgentName Debuggee::agent(const std::string& kind, std::int64_t id) const {
  const model::Kind* found = findKind(model(), kind);
  return {found && id != 0 ? found : model().world, id};
}

std::string Debuggee::evaluate(std::size_t watch, std::size_t frame, const std::string& kind, std::int64_t id) {
  if (request_.watches[watch].place) return simulation().evaluate(session_->engine(), watch, frame);
  return simulation().evaluate(session_->engine(), watch, agent(kind, id));
}

void Debuggee::assign(std::size_t watch, std::size_t frame, const std::string& kind, std::int64_t id) {
  evaluate(watch, frame, kind, id);
  std::erase_if(assignments_, [&](const Assignment& each) { return each.position > position_; });
  assignments_.push_back({position_, watch, frame, kind, id});
  furthest_ = position_;
}

std::vector<simulation::NamedText> Debuggee::inspect(const std::string& kind, std::int64_t id) {
  return simulation().inspect(session_->engine(), agent(kind, id)).value_or(std::vector<simulation::NamedText>());
}

}  // namespace muster::debug
