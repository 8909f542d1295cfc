#include "interp/run/runner.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "interp/run/stopwatch.hpp"

namespace muster::run {
namespace {

using simulation::Simulation;

/// Makes room for a model's deepest recursion. Linux keeps 128 MiB free below the main stack, so it can grow that far.
void enlargeStack() {
  constexpr rlim_t kStackBytes = rlim_t{120} << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::max(limit.rlim_cur, std::min(kStackBytes, limit.rlim_max));
  setrlimit(RLIMIT_STACK, &limit);
}

/// Passes events to the observers one at a time, and makes them tick.
class Audience {
 public:
  explicit Audience(std::span<Observer* const> observers) : observers_(observers), ticker_([this] { keepTicking(); }) {}
  ~Audience() { stopTicking(); }

  template <class Event>
  void tell(const Event& event) {
    const std::lock_guard lock(mutex_);
    for (Observer* observer : observers_) event(*observer, progress_);
  }

  /// For where an exception cannot pass, as within a step. It is thrown when the step ends.
  template <class Event>
  void tellQuietly(const Event& event) {
    const std::lock_guard lock(mutex_);
    try {
      for (Observer* observer : observers_) event(*observer, progress_);
    } catch (const std::exception&) {
      if (!failure_) failure_ = std::current_exception();
    }
  }

  void advanceTo(const Progress& progress) {
    const std::lock_guard lock(mutex_);
    progress_ = progress;
    if (failure_) std::rethrow_exception(failure_);
  }

  Progress finish() {
    stopTicking();
    if (failure_) std::rethrow_exception(failure_);
    progress_.seconds = stopwatch_.seconds();
    return progress_;
  }

 private:
  void keepTicking() {
    std::unique_lock lock(tickerMutex_);
    while (!stopped_.wait_for(lock, std::chrono::milliseconds(50), [&] { return stopping_; })) {
      tellQuietly([&](Observer& observer, Progress progress) {
        progress.seconds = stopwatch_.seconds();
        observer.tick(progress);
      });
    }
  }

  void stopTicking() {
    if (!ticker_.joinable()) return;
    {
      const std::lock_guard lock(tickerMutex_);
      stopping_ = true;
    }
    stopped_.notify_one();
    ticker_.join();
  }

  std::span<Observer* const> observers_;
  Stopwatch stopwatch_;
  std::mutex mutex_;  // Guards the observers and the next two.
  Progress progress_;
  std::exception_ptr failure_;
  std::mutex tickerMutex_;
  std::condition_variable stopped_;
  bool stopping_ = false;
  std::thread ticker_;
};

}  // namespace

std::vector<data::Column> Observation::leadingColumns() const {
  std::vector<data::Column> columns{{.name = "step", .type = data::Column::Type::Int, .integers = {step}}};
  if (time)
    columns.push_back({.name = "time", .type = data::Column::Type::Date, .integers = {*time}, .missing = {step == 0}});
  return columns;
}

std::string_view nameOf(Status status) {
  constexpr std::string_view kNames[] = {"ok", "failed", "interrupted"};
  return kNames[std::size_t(status)];
}

bool isMissing(const data::Column& column, std::size_t row) { return !column.missing.empty() && column.missing[row]; }

bool isNumeric(const data::Column& column) {
  using enum data::Column::Type;
  return column.type == Bool || column.type == Int || column.type == Real;
}

std::optional<double> numberAt(const data::Column& column, std::size_t row) {
  if (!isNumeric(column) || isMissing(column, row)) return std::nullopt;
  return column.type == data::Column::Type::Real ? column.reals[row] : double(column.integers[row]);
}

const data::Column* findColumn(const data::Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns, name, &data::Column::name);
  return found == table.columns.end() ? nullptr : &*found;
}

Ending runModel(const PreparedModel& prepared, Engines& engines, const Plan& plan,
                std::span<Observer* const> observers) {
  enlargeStack();
  Audience audience(observers);
  std::int64_t step = 0;
  const auto log = [&](std::string_view text) {
    audience.tellQuietly([&](Observer& observer, const Progress&) { observer.log(step, text); });
  };
  Ending ending;
  try {
    Simulation simulation(*prepared.compiled,
                          {.seed = plan.seed, .threads = plan.threads, .log = log, .lastStep = plan.lastStep});
    simulation.start(engines.current());
    for (;; ++step, simulation.advance(engines.current())) {
      if (!simulation.finished() && plan.interrupted && plan.interrupted()) ending.status = Status::Interrupted;
      const bool last = simulation.finished() || ending.status == Status::Interrupted;
      const Observation observation{step, simulation.now(), simulation.observe(engines.current(), last)};
      audience.advanceTo({step, simulation.lastStep(), engines.isNative()});
      if (step == 0)
        audience.tell([&](Observer& observer, const Progress&) { observer.begin(simulation, observation); });
      audience.tell([&](Observer& observer, const Progress&) { observer.observe(observation); });
      if (last) break;
    }
    if (plan.wantsLayers) ending.layers = simulation.layers(engines.current());
    if (ending.status == Status::Ok) simulation.stop(engines.current());
  } catch (const simulation::RunError& error) {
    ending.status = Status::Failed;
    ending.error = error;
  }
  ending.progress = audience.finish();
  for (Observer* observer : observers) observer->end(ending);
  return ending;
}

Timings timeRuns(const PreparedModel& prepared, Engines& engines, const Plan& plan, int runs,
                 const std::function<void(std::string_view)>& log) {
  enlargeStack();
  Timings timings;
  for (int run = 0; run < runs; ++run) {
    const ir::Engine& engine = engines.current();
    const Stopwatch stopwatch;
    Simulation simulation(*prepared.compiled,
                          {.seed = plan.seed + run, .threads = plan.threads, .log = log, .lastStep = plan.lastStep});
    simulation.start(engine);
    while (!simulation.finished()) simulation.advance(engine);
    const std::vector<data::Table> tables = simulation.observe(engine, true);
    timings.seconds.push_back(stopwatch.seconds());
    simulation.stop(engine);

    std::size_t place = 0;
    for (const data::Column& column : tables.front().columns) {
      if (!isNumeric(column)) continue;
      if (run == 0) timings.probes.push_back({column.name});
      if (const std::optional<double> value = numberAt(column, 0)) timings.probes[place].values.push_back(*value);
      ++place;
    }
  }
  return timings;
}

}  // namespace muster::run
