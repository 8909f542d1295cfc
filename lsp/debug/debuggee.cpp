#include "lsp/debug/debuggee.hpp"

#include <algorithm>

#include "interp/run/session.hpp"
#include "interp/run/stopwatch.hpp"
#include "interp/vm/vm.hpp"
#include "lang/base/terminal.hpp"

namespace muster::debug {
namespace {

/// Snapshots take about one part in this many of the time.
constexpr double kSnapshotSpacing = 10;

}  // namespace

Debuggee::Debuggee(project::Request request, simulation::Simulation::Options options)
    : request_(std::move(request)), options_(std::move(options)), timeline_(run::kTimelineBytes) {
  run::enlargeStack();
  options_.debugger = this;
  options_.log = [this, log = options_.log](std::string_view text) {
    if (position_ >= furthest_) log(text);
  };
  compile();
  for (const SourceFile* file : model().files)
    if (file->path.starts_with('/')) texts_.push_back(*file);
  for (const SourceFile& text : texts_) request_.overlays.push_back(&text);
}

void Debuggee::compile() {
  const project::Project project = project::Loader().load(request_);
  if (hasErrors(project.checked.diagnostics)) {
    TerminalRenderer renderer(project.model().files);
    std::string faults;
    for (const Diagnostic& diagnostic : project.checked.diagnostics) faults += renderer.render(diagnostic);
    throw std::runtime_error(faults);
  }
  if (project.model().name.empty())
    throw std::runtime_error("this file has no `model` line, so it is a module, and cannot be run");
  simulation::CompileOptions options{.restores = true, .inspects = true, .debugging = true};
  for (const model::Kind* kind : project.model().kinds)
    for (const model::Attribute* attribute : kind->attributes)
      if (std::ranges::count(watchedAttributes_, attribute->name) > 0) options.watchedAttributes.push_back(attribute);
  simulation_.reset();
  prepared_ = prepared_ ? std::make_unique<run::PreparedModel>(project.checked.model, options, *prepared_)
                        : std::make_unique<run::PreparedModel>(project.checked.model, options);
  engine_ = vm::makeEngine(prepared_->compiled->program());
  outdated_ = false;
}

std::int64_t Debuggee::replayStart(std::int64_t step) const {
  const run::Timeline::Moment* moment = timeline_.before(step - 1);
  return moment ? moment->snapshot.step + 1 : 0;
}

void Debuggee::play(std::int64_t step, std::function<void(const Point&, int)> listener) {
  if (outdated_) compile();
  simulation_ = std::make_unique<simulation::Simulation>(*prepared_->compiled, options_);
  listener_ = {};
  interrupted_ = false;
  const run::Timeline::Moment* moment = timeline_.before(step - 1);
  if (moment) simulation_->restore(*engine_, moment->snapshot, simulation::Fit::Exact);
  listener_ = std::move(listener);
  position_ = {};
  try {
    if (!moment) simulation_->start(*engine_);
    runToTheEnd();
  } catch (const simulation::RunError&) {
    // It has come through generated code, which knows only that a call failed.
    if (interrupted_) throw Interruption();
    throw;
  }
}

void Debuggee::runToTheEnd() {
  double snapshotSeconds = 0, secondsSinceSnapshot = 0;
  while (!simulation_->finished()) {
    const std::int64_t step = simulation_->step();
    const run::Timeline::Moment* last = timeline_.before(INT64_MAX);
    if (!last || (last->snapshot.step < step && secondsSinceSnapshot >= kSnapshotSpacing * snapshotSeconds)) {
      const run::Stopwatch stopwatch;
      timeline_.add({simulation_->snapshot()});
      snapshotSeconds = stopwatch.seconds();
      secondsSinceSnapshot = 0;
    }
    // A probe that fails ends a plain run, so it must end this one too.
    simulation_->observe(*engine_, false);
    const run::Stopwatch stopwatch;
    position_ = {step + 1};
    // A step with no point in it must still be able to be interrupted.
    reached({.form = Point::Form::Edge}, 0);
    simulation_->advance(*engine_);
    secondsSinceSnapshot += stopwatch.seconds();
  }
  probes_ = simulation_->observe(*engine_, true)[0];
  simulation_->stop(*engine_);
}

void Debuggee::reached(const Point& point, int depth) {
  if (!listener_) return;
  if (point.form == Point::Form::Change) {
    ++position_.changes;
  } else {
    position_ = {position_.step, position_.count + 1};
  }
  furthest_ = std::max(furthest_, position_);
  for (const Assignment& each : assignments_)
    if (each.position == position_) evaluate(each.watch, each.frame, each.kind, each.id);
  try {
    listener_(point, depth);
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

void Debuggee::watchAttributes(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(watchedAttributes_, name) > 0) continue;
    watchedAttributes_.push_back(name);
    outdated_ = true;
  }
}

simulation::AgentName Debuggee::agent(const std::string& kind, std::int64_t id) const {
  const auto found = std::ranges::find(model().kinds, kind, &model::Kind::name);
  return {found == model().kinds.end() || id == 0 ? model().world : *found, id};
}

std::string Debuggee::evaluate(std::size_t watch, std::size_t frame, const std::string& kind, std::int64_t id) {
  if (request_.watches[watch].place) return simulation_->evaluate(*engine_, watch, frame);
  return simulation_->evaluate(*engine_, watch, agent(kind, id));
}

void Debuggee::assign(std::size_t watch, std::size_t frame, const std::string& kind, std::int64_t id) {
  evaluate(watch, frame, kind, id);
  std::erase_if(assignments_, [&](const Assignment& each) { return each.position > position_; });
  assignments_.push_back({position_, watch, frame, kind, id});
  timeline_.forgetAfter(position_.step - 1);
  furthest_ = position_;
}

std::vector<simulation::CallFrame> Debuggee::stack() const {
  return simulation_ ? simulation_->stack() : std::vector<simulation::CallFrame>();
}

std::vector<simulation::NamedText> Debuggee::inspect(const std::string& kind, std::int64_t id) {
  return simulation_->inspect(*engine_, agent(kind, id)).value_or(std::vector<simulation::NamedText>());
}

}  // namespace muster::debug
