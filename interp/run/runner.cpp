#include "interp/run/runner.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "interp/run/stopwatch.hpp"

namespace muster::run {
namespace {

using simulation::Simulation;

data::Column missingLike(const data::Column& like, std::size_t rows) {
  return {.name = like.name, .type = like.type, .missing = std::vector<std::uint8_t>(rows, 1)};
}

/// The same tables with no rows.
std::vector<data::Table> headingsOf(std::span<const data::Table> tables) {
  std::vector<data::Table> headings;
  for (const data::Table& table : tables) {
    headings.push_back({table.name});
    for (const data::Column& column : table.columns) headings.back().columns.push_back(missingLike(column, 0));
  }
  return headings;
}

/// A file that has been begun cannot gain a column, so new ones are dropped, and those that are gone stay empty.
std::vector<data::Table> conformed(std::span<const data::Table> tables, std::vector<data::Table> headings) {
  for (data::Table& heading : headings) {
    const auto table = std::ranges::find(tables, heading.name, &data::Table::name);
    if (table == tables.end()) continue;
    heading.rows = table->rows;
    for (data::Column& column : heading.columns) {
      const data::Column* fresh = findColumn(*table, column.name);
      const bool fits = fresh && (fresh->type == data::Column::Type::Vec) == (column.type == data::Column::Type::Vec);
      column = fits ? *fresh : missingLike(column, heading.rows);
    }
  }
  return headings;
}

/// Passes events to the observers one at a time, and makes them tick.
class Audience {
 public:
  explicit Audience(std::span<Observer* const> observers) : observers_(observers), ticker_([this] { keepTicking(); }) {}
  ~Audience() { stopTicking(); }

  template <class Event>
  void tell(const Progress& progress, const Event& event) {
    const std::lock_guard lock(mutex_);
    progress_ = progress;
    if (failure_) std::rethrow_exception(failure_);
    for (Observer* observer : observers_) event(*observer);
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

void Observation::take(Simulation& simulation, const ir::Engine& engine, bool last) {
  step = simulation.step();
  time = simulation.now();
  tables = simulation.observe(engine, last);
  leading.resize(time ? 2 : 1);
  leading[0].integers.resize(1);
  leading[0].integers[0] = step;
  if (!time) return;
  leading[1].name = "time";
  leading[1].type = data::Column::Type::Date;
  leading[1].integers = {*time};
  leading[1].missing = {step == 0};
}

std::string_view nameOf(Status status) {
  constexpr std::string_view kNames[] = {"ok", "failed", "interrupted"};
  return kNames[std::size_t(status)];
}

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

Ending runModel(Session& session, const Plan& plan, std::span<Observer* const> observers) {
  Audience audience(observers);
  std::int64_t step = session.step();
  session.logTo([&](std::string_view text) {
    audience.tellQuietly([&](Observer& observer, const Progress&) { observer.log(step, text); });
  });
  Ending ending;
  Observation observation;
  std::vector<data::Table> headings, fitted;
  std::size_t versionsSeen = 1;
  const auto observe = [&](bool last) {
    Simulation& simulation = session.simulation();
    observation.take(simulation, session.engine(), last);
    observation.afterEdit = std::exchange(versionsSeen, session.versions().size()) != session.versions().size();
    const Progress progress{step, simulation.lastStep(), session.isNative()};
    if (step == session.firstStep()) {
      headings = headingsOf(observation.tables);
      if (session.options().checkpoint && !last) observation.tables = headings;
      audience.tell(progress, [&](Observer& observer) { observer.begin(simulation, observation); });
    }
    if (versionsSeen > 1) observation.tables = fitted = conformed(observation.tables, headings);
    audience.tell(progress, [&](Observer& observer) { observer.observe(observation); });
  };
  try {
    session.start();
    for (;;) {
      const bool finished = session.simulation().finished();
      if (!finished && plan.interrupted && plan.interrupted()) ending.status = Status::Interrupted;
      observe(finished || ending.status == Status::Interrupted);
      if (finished || ending.status == Status::Interrupted) break;
      if (plan.beforeStep) plan.beforeStep();
      // An edit may have shortened the run.
      if (session.simulation().finished()) break;
      ++step;
      session.advance();
      if (plan.afterStep) plan.afterStep();
    }
    if (plan.wantsLayers) ending.layers = session.simulation().layers(session.engine());
    if (plan.beforeStop) plan.beforeStop();
    if (ending.status == Status::Ok) session.stop();
  } catch (const simulation::RunError& error) {
    ending.status = Status::Failed;
    ending.error = error;
  }
  session.logTo({});
  ending.progress = audience.finish();
  ending.versions = session.versions();
  for (Observer* observer : observers) observer->end(ending);
  return ending;
}

Timings timeRuns(const PreparedModel& prepared, const ir::Engine& engine, Simulation::Options options, int runs) {
  enlargeStack();
  Timings timings;
  for (int run = 0; run < runs; ++run, ++options.seed) {
    const Stopwatch stopwatch;
    Simulation simulation(*prepared.compiled, options);
    simulation.start(engine);
    while (!simulation.finished()) simulation.advance(engine);
    const std::span<const data::Table> tables = simulation.observe(engine, true);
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
