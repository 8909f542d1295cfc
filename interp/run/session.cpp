#include "interp/run/session.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>

#include "interp/run/stopwatch.hpp"

namespace muster::run {
namespace {

using simulation::Fit;
using simulation::Simulation;

constexpr double kLeastSecondsBetweenSnapshots = 0.002;

}  // namespace

// Linux keeps 128 MiB free below the main stack, so it can grow that far.
void enlargeStack() {
  constexpr rlim_t kStackBytes = rlim_t{120} << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(kStackBytes, limit.rlim_max));
  setrlimit(RLIMIT_STACK, &limit);
}

class Session::Relay : public simulation::Debugger {
 public:
  /// For as long as it lives, nothing is passed on.
  struct Silence {
    explicit Silence(Relay& relay) : relay(relay) { ++relay.silences; }
    ~Silence() { --relay.silences; }
    Relay& relay;
  };

  explicit Relay(Debugger* debugger) : debugger_(debugger) {}
  void reached(const simulation::Point& point, int depth) override {
    if (silences == 0 && debugger_) debugger_->reached(point, depth);
  }

  int silences = 0;

 private:
  Debugger* debugger_;
};

Session::Session(std::shared_ptr<const PreparedModel> prepared, Options options)
    : options_(std::move(options)),
      relay_(std::make_unique<Relay>(options_.run.debugger)),
      timeline_(options_.timelineBytes) {
  enlargeStack();
  step_ = reached_ = options_.checkpoint ? options_.checkpoint->step : 0;
  versions_.push_back({{std::move(prepared), options_.engine}, step_});
}

Session::~Session() = default;

void Session::start() {
  whole_ = false;
  current_ = 0;
  step_ = firstStep();
  forgetFuture();
  timeline_.forgetAfter(-1);
  begin();
}

void Session::advance(const Runnable* uncounted) {
  if (!whole_) seek(step_);
  if (current_ + 1 < versions_.size()) edit(versions_.back().prepared);
  forgetFuture();
  std::optional<Stopwatch> stopwatch;  // Reading the clock takes longer than a small model's step.
  if (options_.timelineBytes > 0) {
    if (secondsSinceSnapshot_ >= std::max(options_.snapshotSpacing * snapshotSeconds_, kLeastSecondsBetweenSnapshots))
      keepSnapshot(false);
    stopwatch.emplace();
  }
  takeStep(uncounted);
  if (stopwatch) secondsSinceSnapshot_ += stopwatch->seconds();
  reached_ = step_;
}

void Session::stop() {
  whole_ = false;
  simulation_->stop(engine());
}

void Session::seek(std::int64_t step) {
  if (step < firstStep() || step > reached_)
    throw std::invalid_argument(
        fmt::format("the run goes from step {} to step {}, not {}", firstStep(), reached_, step));
  const Relay::Silence silence(*relay_);
  const Timeline::Moment* moment = timeline_.before(step);
  if (!whole_ || step < step_ || (moment && moment->snapshot.step > step_)) {
    whole_ = false;
    simulation_.reset();
    current_ = moment ? moment->version : 0;
    if (moment) {
      restore(versions_[current_], &moment->snapshot);
      step_ = moment->snapshot.step;
      whole_ = true;
    } else {
      begin();
    }
  }
  for (;; takeStep()) {
    for (; current_ + 1 < versions_.size() && versions_[current_ + 1].step == step_; ++current_)
      restore(versions_[current_ + 1], nullptr);
    if (step_ == step) return;
  }
}

std::string Session::edit(std::shared_ptr<const PreparedModel> prepared) {
  if (!whole_) seek(step_);
  Version next{{std::move(prepared), options_.engine}, step_};
  std::string losses = restore(next, nullptr);
  forgetFuture();
  versions_.push_back(std::move(next));
  ++current_;
  return losses;
}

void Session::recompile(const Runnable& variant) {
  whole_ = false;
  simulation_.reset();
  versions_[current_] = {variant, versions_[current_].step};
}

void Session::remember() {
  if (snapshotBefore(step_) == step_) return;
  forgetFuture();
  keepSnapshot(false);
}

void Session::markChanged() {
  forgetFuture();
  keepSnapshot(true);
}

std::optional<std::int64_t> Session::snapshotBefore(std::int64_t step) const {
  const Timeline::Moment* moment = timeline_.before(step);
  return moment ? std::optional(moment->snapshot.step) : std::nullopt;
}

std::unique_ptr<Simulation> Session::simulationOf(const PreparedModel& prepared) {
  Simulation::Options options = options_.run;
  options.debugger = relay_.get();
  options.log = [this](std::string_view text) {
    if (relay_->silences == 0 && options_.run.log) options_.run.log(text);
  };
  return std::make_unique<Simulation>(*prepared.compiled, std::move(options));
}

std::string Session::restore(Runnable& model, const simulation::Snapshot* snapshot) {
  const Relay::Silence silence(*relay_);
  const auto attempt = [&] {
    std::unique_ptr<Simulation> next = simulationOf(*model.prepared);
    const ir::Engine& engine = model.engines->current();
    std::string losses = snapshot ? next->restore(engine, *snapshot, Fit::Exact) : simulation_->handOver(*next, engine);
    simulation_ = std::move(next);
    return losses;
  };
  try {
    return attempt();
  } catch (const simulation::TooWide&) {
    simulation::CompileOptions options = model.prepared->compiled->options();
    options.disabledPasses.emplace_back("narrow-storage");
    model = {std::make_shared<PreparedModel>(model.prepared->model, options, *model.prepared), options_.engine};
    return attempt();
  }
}

void Session::begin() {
  step_ = firstStep();
  if (options_.checkpoint) {
    restore(versions_[current_], options_.checkpoint.get());
  } else {
    const Stopwatch stopwatch;
    simulation_ = simulationOf(*prepared());
    simulation_->start(engine());
    secondsSinceSnapshot_ = stopwatch.seconds();
  }
  whole_ = true;
}

void Session::takeStep(const Runnable* uncounted) {
  whole_ = false;
  simulation_->advance(uncounted ? uncounted->engines->current() : engine(),
                       uncounted ? uncounted->prepared->compiled.get() : nullptr);
  ++step_;
  whole_ = true;
}

void Session::forgetFuture() {
  timeline_.forgetAfter(step_);
  versions_.resize(current_ + 1);
  reached_ = step_;
}

void Session::keepSnapshot(bool pinned) {
  const Stopwatch stopwatch;
  timeline_.add({simulation_->snapshot(), current_, pinned});
  snapshotSeconds_ = stopwatch.seconds();
  secondsSinceSnapshot_ = 0;
}

}  // namespace muster::run
