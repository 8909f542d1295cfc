#include "lsp/debug/adapter.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "interp/data/csv_writer.hpp"
#include "lang/base/encoding.hpp"
#include "lang/base/files.hpp"
#include "lang/base/line_map.hpp"
#include "lang/project/modules.hpp"
#include "lsp/debug/course.hpp"
#include "lsp/debug/views.hpp"

namespace muster::debug {
namespace {

constexpr int kThread = 1;

struct NotStopped : std::exception {};

Json capabilities() {
  Json all;
  for (const char* name :
       {"supportsConfigurationDoneRequest", "supportsConditionalBreakpoints", "supportsFunctionBreakpoints",
        "supportsLogPoints", "supportsDataBreakpoints", "supportsEvaluateForHovers", "supportsSetVariable",
        "supportsStepBack", "supportsExceptionInfoRequest", "supportsDelayedStackTraceLoading"})
    all[name] = true;
  return all;
}

Json unverified(const char* why) { return {{"verified", false}, {"reason", "failed"}, {"message", why}}; }

/// Whether a line of the file that is being debugged has since been moved or changed.
bool hasChanged(const SourceFile& launched, std::uint32_t line) {
  try {
    const std::string saved = decodeSource(readFile(launched.path));
    return LineMap(saved).lineText(line) != LineMap(launched.text).lineText(line);
  } catch (const FileError&) {
    return false;  // The built-in library has no file.
  }
}

/// The run and the requests take turns on one thread: requests are served from within the run's points.
class Adapter : Listener {
 public:
  [[noreturn]] void serve() {
    serveUntil([&] { return configured_; });
    client_.answer(launch_, Json::object());
    for (bool ended = false; !ended;) {
      try {
        playOn();
        ended = true;
      } catch (const Interruption&) {
        failure_.reset();
      } catch (const std::exception& error) {
        client_.print(error.what(), "stderr");
        status_ = 1;
        ended = true;
      }
    }
    views_.reset();
    debuggee_.reset();
    client_.tell("exited", {{"exitCode", status_}});
    client_.tell("terminated");
    for (;;) serveOne();
  }

 private:
  void playOn() {
    try {
      debuggee_->play(course_.replayFrom());
    } catch (const simulation::RunError& error) {
      course_.endOfRun(*debuggee_);
      failure_ = error;
      depth_ = INT32_MAX;
      if (course_.isForward()) client_.print(fmt::format("Step {}: {}", error.step, error.what()), "stderr");
      if (!noDebug_) stop(stopped_ ? "" : "exception");
      status_ = 1;
      return;
    }
    course_.endOfRun(*debuggee_);
    client_.print(fmt::format("The run ended after step {}.", debuggee_->position().step));
    for (const data::Column& column : debuggee_->probes().columns)
      client_.print(fmt::format("{} = {}", column.name, data::valueText(column, 0)));
  }

  /// Requests wait during a replay that the client does not know of.
  void serveWaiting() {
    while (!stopped_ && client_.hasRequest()) serveOne();
  }

  bool mayHurry(std::int64_t step) override {
    serveWaiting();
    return !pausing_ && course_.mayHurry(step);
  }

  void reached(const Point& point, int depth) override {
    serveWaiting();
    if (noDebug_) return;
    depth_ = depth;
    if (debuggee_->isOutdated()) {
      course_.catchUp(debuggee_->position());
      throw Interruption();
    }
    if (course_.isSearching() && std::exchange(pausing_, false)) course_.abandonSearch();
    auto reason =
        course_.judge(*debuggee_, breakpoints_, point, depth, [this](const std::string& line) { client_.print(line); });
    // A pause waits for a point that has a place, unless a whole step has none.
    if (!reason && pausing_ && (point.range.end != 0 || std::exchange(pauseIsLate_, true))) reason = "pause";
    if (reason) stop(*reason);
  }

  /// Returns when the run is to go on from here.
  void stop(const std::string& reason) {
    pausing_ = pauseIsLate_ = false;
    stopped_ = true;
    if (!reason.empty()) {
      views_->forget();
      Json event{{"reason", reason}, {"threadId", kThread}, {"allThreadsStopped", true}};
      if (failure_) event["text"] = failure_->what();
      client_.tell("stopped", std::move(event));
    }
    serveUntil([&] { return !stopped_; });
    if (failure_ || !debuggee_->isOutdated()) return;
    course_.catchUp(debuggee_->position());
    throw Interruption();
  }

  /// An error lies after the last point.
  Position here() const {
    return failure_ ? Position{debuggee_->position().step, debuggee_->position().count + 1} : debuggee_->position();
  }

  void serveUntil(const std::function<bool()>& done) {
    while (!done()) serveOne();
  }

  void serveOne() {
    const Json request = client_.nextRequest();
    const auto command = request["command"].get<std::string>();
    try {
      Json body = handle(command, request["arguments"]);
      if (command == "launch") {
        launch_ = request;
        return client_.tell("initialized");
      }
      client_.answer(request, std::move(body));
    } catch (const NeedsReplay&) {
      client_.putBack(request);
      course_.seek(failure_ ? Position{here().step, INT64_MAX} : here(), "");
      throw Interruption();
    } catch (const NotStopped&) {
      return client_.refuse(request, "pause the run first", "notStopped");
    } catch (const Json::exception&) {
      return client_.refuse(request, fmt::format("`{}` lacks an argument, or has one of the wrong type", command));
    } catch (const std::exception& error) {
      return client_.refuse(request, error.what());
    }
    if (command == "stepBack" || command == "reverseContinue") throw Interruption();
  }

  Json handle(const std::string& command, const Json& arguments) {
    enum Needs : std::uint8_t { Nothing, Run, Stop };
    using Handler = std::function<Json()>;
    const auto view = [&](auto member) { return [&, member] { return (*views_.*member)(arguments); }; };
    const Handler others = [&] { return setOtherBreakpoints(command, arguments); };
    const std::map<std::string_view, std::pair<Needs, Handler>> handlers{
        {"initialize", {Nothing, [&] { return initialize(arguments); }}},
        {"launch", {Nothing, [&] { return launch(arguments); }}},
        {"threads", {Nothing, [&] { return threads(); }}},
        {"setBreakpoints", {Run, [&] { return setLineBreakpoints(arguments); }}},
        {"setFunctionBreakpoints", {Run, others}},
        {"setDataBreakpoints", {Run, others}},
        {"setExceptionBreakpoints", {Run, [] { return Json::object(); }}},
        {"configurationDone", {Run, [&] { return configure(); }}},
        {"pause", {Run, [&] { return pause(); }}},
        {"source", {Run, view(&Views::source)}},
        {"stackTrace", {Stop, [&] { return views_->stackTrace(arguments, failure_ ? &*failure_ : nullptr); }}},
        {"scopes", {Stop, view(&Views::scopes)}},
        {"variables", {Stop, view(&Views::variables)}},
        {"evaluate", {Stop, view(&Views::evaluate)}},
        {"dataBreakpointInfo", {Stop, view(&Views::dataBreakpointInfo)}},
        {"setVariable", {Stop, [&] { return setVariable(arguments); }}},
        {"exceptionInfo", {Stop, [&] { return exceptionInfo(); }}},
        {"continue", {Stop, [&] { return goOn(-1); }}},
        {"next", {Stop, [&] { return goOn(depth_); }}},
        {"stepIn", {Stop, [&] { return goOn(INT32_MAX); }}},
        {"stepOut", {Stop, [&] { return goOn(std::max(depth_ - 1, 0)); }}},
        {"reverseContinue", {Stop, [&] { return goBack(-1); }}},
        {"stepBack", {Stop, [&] { return goBack(depth_); }}}};
    const auto found = handlers.find(command);
    if (found == handlers.end()) throw std::runtime_error(fmt::format("the debugger has no request `{}`", command));
    const auto& [needs, handler] = found->second;
    if (needs >= Run && !debuggee_) throw std::runtime_error("no model is running");
    if (needs == Stop && !stopped_) throw NotStopped();
    return handler();
  }

  Json initialize(const Json& arguments) {
    if (client_.isIntroduced()) throw std::runtime_error("the debugger has been initialized already");
    conventions_ = {arguments.value("linesStartAt1", true), arguments.value("columnsStartAt1", true),
                    arguments.value("pathFormat", "") == "uri"};
    return capabilities();
  }

  Json threads() const {
    if (!debuggee_) return {{"threads", Json::array()}};
    return {{"threads", {{{"id", kThread}, {"name", fmt::format("Step {}", debuggee_->position().step)}}}}};
  }

  Json configure() {
    configured_ = true;
    return Json::object();
  }

  Json pause() {
    if (noDebug_) throw std::runtime_error("a run without debugging cannot be paused");
    pausing_ = !stopped_;
    return Json::object();
  }

  Json setVariable(const Json& arguments) {
    if (failure_) throw std::runtime_error("step back to before the error, and set the value there");
    return views_->setVariable(arguments);
  }

  Json exceptionInfo() const {
    if (!failure_) throw std::runtime_error("the run has not stopped at an error");
    return {{"exceptionId", "run-time error"}, {"description", failure_->what()}, {"breakMode", "always"}};
  }

  Json goOn(int deepest) {
    course_.forward(deepest);
    stopped_ = false;
    return {{"allThreadsContinued", true}};
  }

  Json goBack(int deepest) {
    course_.backward(*debuggee_, here(), deepest);
    stopped_ = false;
    return Json::object();
  }

  Json launch(const Json& arguments) {
    if (debuggee_ || configured_) throw std::runtime_error("a model has been launched already");
    project::Request request{
        .path = std::filesystem::absolute(pathIn(arguments.at("program").get<std::string>())).lexically_normal()};
    project::Loader loader;
    for (const std::string& name : arguments.value("with", std::vector<std::string>()))
      request.modules.push_back(project::findModule(loader, name, request.path));
    request.overrides.scenario = arguments.value("scenario", "");
    for (const Json values = arguments.value("set", Json::object()); const auto& [name, value] : values.items())
      request.overrides.settings.push_back({name, value.is_string() ? value.get<std::string>() : value.dump()});
    simulation::Simulation::Options options{.seed = arguments.value("seed", std::uint64_t(1))};
    options.log = [this](std::string_view text) { client_.print(std::string(text), "stdout"); };
    if (arguments.contains("steps")) options.lastStep = arguments["steps"].get<std::int64_t>();
    noDebug_ = arguments.value("noDebug", false);
    const bool stopsOnEntry = arguments.value("stopOnEntry", false) && !noDebug_;
    views_.emplace(debuggee_.emplace(std::move(request), std::move(options), static_cast<Listener&>(*this)),
                   conventions_);
    if (stopsOnEntry) course_.seek({}, "entry");
    return Json::object();
  }

  Json setLineBreakpoints(const Json& arguments) {
    const std::optional<FileId> file = views_->fileOf(arguments.at("source"));
    Json wanted = Json::array(), answers = Json::array();
    for (const Json& line : arguments.value("lines", Json::array())) wanted.push_back({{"line", line}});
    std::vector<Breakpoint> breakpoints;
    for (const Json& asked : arguments.value("breakpoints", wanted)) {
      const std::uint32_t line = asked.at("line").get<std::uint32_t>() - conventions_.firstLine;
      const std::uint32_t column =
          std::max(asked.value("column", 0U), conventions_.firstColumn) - conventions_.firstColumn;
      const auto place = file ? placeOnLine(*debuggee_, *file, line, column) : std::nullopt;
      if (file && hasChanged(*debuggee_->model().files[std::size_t(*file)], line)) {
        answers.push_back(unverified("This line has changed since debugging began. Restart to stop here."));
      } else if (!place) {
        answers.push_back(unverified("This model runs no code here."));
      } else {
        answers.emplace_back(views_->placeOf(*place))["verified"] = true;
        breakpoints.push_back({asked.value("condition", ""), asked.value("logMessage", ""), {*place}});
      }
    }
    if (file && !noDebug_) breakpoints_.set(*debuggee_, std::to_string(int(*file)), breakpoints);
    return {{"breakpoints", answers}};
  }

  Json setOtherBreakpoints(const std::string& command, const Json& arguments) {
    std::vector<Breakpoint> breakpoints;
    Json answers = Json::array();
    for (const Json& asked : arguments.at("breakpoints")) {
      Breakpoint& added = breakpoints.emplace_back(Breakpoint{asked.value("condition", "")});
      if (command == "setFunctionBreakpoints") {
        added.named = true;
        added.places = placesNamed(*debuggee_, asked.at("name").get<std::string>());
      } else if (const Json id = Json::parse(asked.at("dataId").get<std::string>(), nullptr, false); id.size() == 3) {
        std::tie(added.kind, added.agent, added.attribute) =
            id.get<std::tuple<std::string, std::int64_t, std::string>>();
      }
      answers.push_back(added.places.empty() && added.attribute.empty()
                            ? unverified("The model has nothing of that name.")
                            : Json{{"verified", true}});
    }
    if (!noDebug_) breakpoints_.set(*debuggee_, command, breakpoints);
    return {{"breakpoints", answers}};
  }

  Client client_;
  Conventions conventions_;
  Json launch_;  ///< The protocol has its answer follow that of `configurationDone`.
  std::optional<Debuggee> debuggee_;
  std::optional<Views> views_;
  Breakpoints breakpoints_;
  Course course_;
  std::optional<simulation::RunError> failure_;
  bool configured_ = false, stopped_ = false, pausing_ = false, pauseIsLate_ = false, noDebug_ = false;
  int depth_ = 0, status_ = 0;
};

}  // namespace

void serveDebugger() { Adapter().serve(); }

}  // namespace muster::debug
