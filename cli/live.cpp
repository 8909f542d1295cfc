#include "cli/live.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "cli/events.hpp"
#include "cli/messages.hpp"
#include "interp/run/results_folder.hpp"
#include "interp/run/runner.hpp"

namespace muster::cli {
namespace {

constexpr double kLongestWait = 0.01;
/// From this many agents and cells, a run at full speed needs the cores on which the editor draws.
constexpr std::int64_t kLargePopulation = 100'000;
constexpr double kSecondsBetweenNews = 0.05, kSecondsBetweenNewsInHurry = 1;
/// While the run plays, it gets this many times as long as the last frame took before another is made. In a hurry the
/// editor's time to show it counts too, up to a limit, as a hidden page may take for ever.
constexpr double kRunToFrameRatio = 25, kLongestShowing = 0.1;

/// The lines of standard input, which a thread of its own reads.
class Inbox {
 public:
  Inbox() {
    std::thread([this] { read(); }).detach();
  }

  std::deque<std::string> take(double secondsToWait) {
    std::unique_lock lock(mutex_);
    if (secondsToWait > 0)
      arrived_.wait_for(lock, std::chrono::duration<double>(secondsToWait), [&] { return !lines_.empty(); });
    return std::exchange(lines_, {});
  }

  bool isEmpty() {
    const std::lock_guard lock(mutex_);
    return lines_.empty();
  }

 private:
  void read() {
    char* line = nullptr;
    std::size_t capacity = 0;
    for (ssize_t length; (length = getline(&line, &capacity, stdin)) >= 0; arrived_.notify_one()) {
      const std::lock_guard lock(mutex_);
      lines_.emplace_back(line, length);
    }
    // The editor has gone, and the main thread may be in a turn that never ends.
    std::_Exit(kSuccess);
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::string> lines_;
};

class Live {
 public:
  Live(ModelSource& source, RunOutput& output, const std::shared_ptr<const run::PreparedModel>& first)
      : source_(source), output_(output), events_(output, *first->model), pace_(source.options.pace) {
    start(first);
  }

  [[noreturn]] void serve() {
    // It is never destroyed, as its thread lasts until the process ends.
    Inbox& inbox = *new Inbox;
    for (;;) {
      const double wait = stepsToGo_ > 0 ? pacer_.secondsToWait(pace_) : kLongestWait;
      if (wait > 0 || isNewsDue()) sendNews();
      if (wait > 0 || !inbox.isEmpty())
        for (const std::string& line : inbox.take(std::min(wait, kLongestWait))) obey(line);
      if (source_.hasChanged()) edit();
      if (stepsToGo_ > 0 && pacer_.secondsToWait(pace_) <= 0) step();
    }
  }

 private:
  using Reply = Json::Members;
  static constexpr std::int64_t kForEver = INT64_MAX;

  const model::Model& model() const { return *session_->prepared()->model; }

  run::Session& session() {
    if (!started_) throw std::invalid_argument("the model has failed in its start; mend it and save");
    return *session_;
  }

  void start(const std::shared_ptr<const run::PreparedModel>& prepared) {
    run::Session::Options settings = source_.sessionOptions(*prepared->model);
    settings.timelineBytes = run::kTimelineBytes;
    settings.run.log = [this](std::string_view text) { events_.log(session_->step() + (started_ ? 1 : 0), text); };
    session_.emplace(prepared, std::move(settings));
    noteNewState();
    try {
      session_->start();
      started_ = true;
      events_.begin(session_->simulation(), {});
      observe();
    } catch (const simulation::RunError& error) {
      fail(error);
    }
  }

  void step() {
    pacer_.noteStep(pace_);
    if (session_->simulation().finished()) stepsToGo_ = 0;
    try {
      if (stepsToGo_ > 0 && session_->reached() > session_->step()) goOnFromThePast();
      if (stepsToGo_ == 0) return;
      counts_.advance(*session_, isInHurry() && !followed_);
      --stepsToGo_;
      observe();
    } catch (const simulation::RunError& error) {
      fail(error);
    }
    changed_ = framed_.changed = true;
  }

  /// The future is forgotten, and the files as they are now take over.
  void goOnFromThePast() {
    const auto latest = session_->versions().back().prepared;
    const bool differs = latest != session_->prepared();
    try {
      if (differs) session_->edit(latest);
    } catch (const simulation::Misfit& misfit) {
      stepsToGo_ = 0;
      return report({"misfit", misfit.what()}, false);
    }
    differs ? report({"applied"}, true) : events_.send("cut", {{"step", session_->step()}});
  }

  void observe() {
    simulation::Simulation& simulation = session_->simulation();
    run::Observation observation;
    observation.take(simulation, session_->engine(), simulation.finished());
    events_.observe(observation);
    if (!simulation.finished()) return;
    stepsToGo_ = 0;
    // The `stop` blocks run on a copy, so that the last state can still be looked at.
    run::Session::Options settings = copyOptions();
    settings.run.log = [&](std::string_view text) { events_.log(session_->step(), text); };
    run::Session copy(session_->prepared(), std::move(settings));
    copy.start();
    copy.stop();
  }

  void fail(const simulation::RunError& error) {
    events_.sendError(error);
    stepsToGo_ = 0;
    if (started_) session_->seek(session_->step());
    noteNewState();
    failed_ = true;
  }

  /// After anything that gives the session another simulation.
  void noteNewState() {
    events_.useModel(model());
    counts_.forget();
    if (started_) session_->simulation().clearCounts();
    failed_ = false;
    changed_ = framed_.changed = true;
    if (followed_ && !std::ranges::contains(model().kinds, followed_->kind, &model::Kind::name)) followed_.reset();
    if (started_ && followed_) session_->simulation().follow(followed_->in(model()));
  }

  EditOutcome edit() {
    if (!started_) {
      try {
        start(source_.prepare());
        return {"applied"};
      } catch (const std::exception& error) {
        report({"incoherent", error.what()}, false);
        return {"incoherent", error.what()};
      }
    }
    const bool cuts = session_->reached() > session_->step();
    EditOutcome outcome = applyEdit(source_, *session_);
    if (outcome.status.empty() && wasRefused_) outcome.status = "withdrawn";
    if (!outcome.status.empty()) report(outcome, cuts);
    return outcome;
  }

  void report(const EditOutcome& outcome, bool cuts) {
    wasRefused_ = outcome.isRefused();
    if (outcome.status == "applied") {
      if (cuts) events_.send("cut", {{"step", session_->step()}});
      noteNewState();
    }
    Json::Members members = events_.describeProbes();
    members.insert(members.begin(),
                   {{"status", outcome.status}, {"step", session_->step()}, {"message", outcome.message}});
    events_.send("edit", members);
    changed_ = true;
  }

  bool isInHurry() { return stepsToGo_ > 1 && pace_ == 0 && session_->simulation().population() >= kLargePopulation; }

  bool isNewsDue() {
    const double seconds = sinceNews_.seconds();
    return seconds >= kSecondsBetweenNews && (seconds >= kSecondsBetweenNewsInHurry || !isInHurry());
  }

  bool isFrameDue() {
    if (!frameRequest_ || !started_ || (!framed_.changed && framed_.view == viewOf(*frameRequest_))) return false;
    const double cost = framed_.seconds + (isInHurry() ? framed_.showing : 0);
    return stepsToGo_ <= 0 || framed_.since.seconds() >= kRunToFrameRatio * cost;
  }

  void sendNews() {
    sinceNews_ = {};
    if (std::exchange(changed_, false)) sendState();
    if (isFrameDue()) {
      const JsonFields request = *std::exchange(frameRequest_, {});
      const run::Stopwatch stopwatch;
      answer(request, [&] { return frameOf(*session_, counts_, request, followed_); });
      output_.flush();
      framed_ = {false, viewOf(request), stopwatch.seconds()};
    }
    output_.flush();
  }

  void sendState() {
    const simulation::Simulation* simulation = started_ ? &session_->simulation() : nullptr;
    const char* status = failed_                  ? "failed"
                         : simulation->finished() ? "finished"
                         : stepsToGo_ > 0         ? "playing"
                                                  : "paused";
    events_.send("state", {{"step", session_->step()},
                           {"time", simulation ? timeOf(session_->step(), simulation->now()) : Json()},
                           {"reached", session_->reached()},
                           {"last_step", simulation && simulation->lastStep() ? Json(*simulation->lastStep()) : Json()},
                           {"status", status},
                           {"engine", engineName(session_->isNative())}});
  }

  static std::string viewOf(const JsonFields& request) {
    return Json::array({request.any("width"), request.any("height"), request.any("box"), request.any("hidden")}).text();
  }

  void answer(const JsonFields& request, const std::function<Reply()>& work) {
    Reply reply;
    try {
      reply = work();
    } catch (const std::exception& error) {
      reply = {{"error", error.what()}};
    }
    if (!request.has("id") && (reply.empty() || reply[0].first != "error")) return;
    reply.insert(reply.begin(), {"id", request.any("id")});
    events_.send("reply", reply);
  }

  void obey(const std::string& line) {
    try {
      const JsonFields request(line);
      if (request.text("command") != "frame") {
        answer(request, [&] { return execute(request.text("command"), request); });
      } else if (const std::optional<JsonFields> earlier = std::exchange(frameRequest_, request)) {
        answer(*earlier, []() -> Reply { return {{"error", "a later frame was asked for"}}; });
      } else {
        framed_.showing = std::min(framed_.since.seconds(), kLongestShowing);
      }
    } catch (const std::invalid_argument& error) {
      events_.send("reply", {{"id", {}}, {"error", error.what()}});
    }
    // The editor learns that the run is playing before a step that may never end.
    sendNews();
  }

  Reply execute(const std::string& command, const JsonFields& request) {
    const NamedAgent agent{request.text("kind"), request.integer("agent", 0)};
    if (command == "inspect") return {{"values", valuesOf(session(), agent)}};
    if (command == "evaluate") return evaluate(request.text("expression"), agent);
    if (command == "profile") return profile(request.integer("steps", 10));
    changed_ = true;
    if (command == "play" || command == "step") {
      if (source_.hasChangedNow()) edit();
      stepsToGo_ = session().simulation().finished() ? 0 : command == "play" ? kForEver : request.integer("count", 1);
      failed_ = false;
    } else if (command == "pause") {
      stepsToGo_ = 0;
    } else if (command == "pace") {
      pace_ = request.number("steps_per_second", 0);
    } else if (command == "seek") {
      session().seek(request.integer("step", 0));
      stepsToGo_ = 0;
      noteNewState();
    } else if (command == "set") {
      set(request.texts("set"));
    } else if (command == "follow") {
      session().simulation().follow(agent.kind.empty() ? simulation::AgentName{} : agent.in(model()));
      followed_ = agent.kind.empty() ? std::nullopt : std::optional(agent);
      framed_.changed = true;
    } else if (command == "export") {
      exportTo(request.text("folder"));
    } else if (command == "checkpoint") {
      source_.guardCheckpoint(request.text("file"));
      source_.writeCheckpoint(session().simulation().snapshot(), session(), request.text("file"));
    } else {
      throw std::invalid_argument("there is no command `" + command + "`");
    }
    return {};
  }

  void set(std::vector<std::string> settings) {
    std::swap(source_.options.model.settings, settings);
    const EditOutcome outcome = edit();
    if (!outcome.isRefused()) return;
    source_.options.model.settings = settings;
    throw std::invalid_argument(outcome.message);
  }

  /// For a session that begins where this one is now, and cannot change it.
  run::Session::Options copyOptions() {
    run::Session::Options settings = source_.sessionOptions(model());
    settings.engine = run::EngineChoice::Interpreter;
    settings.checkpoint = std::make_shared<const simulation::Snapshot>(session().simulation().snapshot());
    return settings;
  }

  Reply evaluate(const std::string& expression, const NamedAgent& agent) {
    const auto variant =
        source_.variantOf(*session().prepared(), semantics::WatchRequest{.text = expression, .kind = agent.kind});
    run::Session copy(variant, copyOptions());
    copy.start();
    return {{"text", copy.simulation().evaluate(copy.engine(), 0, agent.in(*variant->model))}};
  }

  Reply profile(std::int64_t steps) {
    const auto variant = source_.variantOf(*session().prepared(), {});
    run::Profiler profiler(*variant->model);
    run::Session::Options settings = copyOptions();
    settings.run.debugger = &profiler;
    run::Session copy(variant, std::move(settings));
    copy.start();
    for (; steps > 0 && !copy.simulation().finished(); --steps) {
      profiler.beginStep();
      copy.advance();
      profiler.endStep();
    }
    const std::vector<const SourceFile*>& files = variant->model->files;
    TerminalRenderer renderer(files);
    std::vector<Json> entries;
    for (const run::Profiler::Entry& entry : profiler.entries()) {
      Json::Members members = Place(renderer, *files[std::size_t(entry.range.file)], entry.range).members();
      members.insert(
          members.begin(),
          {{"form", entry.form}, {"name", entry.name}, {"seconds", entry.seconds}, {"own_seconds", entry.ownSeconds}});
      entries.push_back(Json::object(members));
    }
    return {{"seconds", profiler.seconds()}, {"entries", Json::array(entries)}};
  }

  /// Makes the run again, edits and all, with a folder to write in.
  void exportTo(const std::string& folder) {
    const std::vector<run::Version>& versions = session().versions();
    run::Session again(versions[0].prepared, source_.sessionOptions(model()));
    run::ResultsFolder results(folder, again, source_.recipe(again));
    const auto applyEdits = [&] {
      for (std::size_t next; (next = again.versions().size()) < versions.size() && versions[next].step == again.step();)
        again.edit(versions[next].prepared);
    };
    const run::Plan plan{
        .wantsLayers = true, .interrupted = [&] { return again.step() == session_->step(); }, .beforeStep = applyEdits};
    run::runModel(again, plan, std::array<run::Observer*, 1>{&results});
  }

  ModelSource& source_;
  RunOutput& output_;
  EventPrinter events_;
  std::optional<run::Session> session_;
  run::SampledCounts counts_;
  bool started_ = false, failed_ = false, changed_ = false, wasRefused_ = false;
  std::int64_t stepsToGo_ = 0;
  double pace_;
  run::Pacer pacer_;
  run::Stopwatch sinceNews_;
  std::optional<NamedAgent> followed_;
  std::optional<JsonFields> frameRequest_;
  struct {
    bool changed = true;
    std::string view;
    double seconds = 0, showing = 0;  ///< To make it, and from then until the next was asked for.
    run::Stopwatch since;
  } framed_;  ///< Of the last frame that was sent.
};

}  // namespace

int runLive(ModelSource& source, RunOutput& output) {
  const auto prepared = source.prepare();
  showDiagnostics(prepared->model->files, source.warnings());
  Live(source, output, prepared).serve();
}

}  // namespace muster::cli
