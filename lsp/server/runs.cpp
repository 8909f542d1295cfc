// Runs a model as `muster run --live` in a child process, and relays events and commands. Its crash ends only the run.
#include <fmt/format.h>
#include <sys/wait.h>

#include <cstring>

#include "lang/base/encoding.hpp"
#include "lang/base/files.hpp"
#include "lang/project/excerpts.hpp"
#include "lang/project/modules.hpp"
#include "lsp/features/setup.hpp"
#include "lsp/server/child.hpp"
#include "lsp/server/layout.hpp"
#include "lsp/server/protocol.hpp"
#include "lsp/server/uri.hpp"

namespace muster::lsp {
namespace {

/// A value from the form is checked as a file named after its option.
constexpr std::string_view kSetOption = "--set ";

void clearRunFaults(Session& session) {
  if (!std::exchange(session.runFaults, {}).empty()) session.workspace.markDirty();
}

/// A frame counts lines and characters from 1.
Json locationOfFrame(Workspace& workspace, const std::string& root, const Json& frame) {
  const std::string path = project::pathBeside(root, frame.at("file").get<std::string>());
  const std::string text = decodeSource(readFile(path));
  const LineMap lines(text);
  const auto offset = [&](const char* line, const char* column) {
    return lines.offset({frame.at(line).get<std::uint32_t>() - 1, frame.at(column).get<std::uint32_t>() - 1});
  };
  return {{"uri", uriOf(workspace, path)},
          {"range", rangeJson(lines, offset("line", "column"), offset("end_line", "end_column"))}};
}

/// Gives the frames their places, and underlines the innermost.
void placeError(Session& session, const std::string& root, Json& event) {
  Json frames = Json::array();
  for (const Json& frame : event.value("stack", Json::array())) {
    if (const std::string file = frame.value("file", ""); file.starts_with(kSetOption)) {
      event["message"] =
          fmt::format("the value of `{}`: {}", file.substr(kSetOption.size()), event.value("message", ""));
      event.erase("step");
      break;
    }
    try {
      frames.push_back(
          {{"name", frame.value("name", "")}, {"location", locationOfFrame(session.workspace, root, frame)}});
    } catch (const FileError&) {  // The built-in library has no file.
    }
  }
  event["stack"] = frames;
  if (frames.empty()) return;
  // A fault that keeps the run from starting is named by its code, and the checker underlines it.
  if (findCode(frames[0].value("name", ""))) return void(event.erase("step"));
  const std::string agent = event["agent"].is_string() ? event["agent"].get<std::string>() : "";
  Json diagnostic{{"range", frames[0]["location"]["range"]},
                  {"severity", 1},
                  {"code", "run-time-error"},
                  {"source", "muster"},
                  {"message", fmt::format("{} (step {}{}{})", event.value("message", ""), event["step"].dump(),
                                          agent.empty() ? "" : ", ", agent)}};
  for (std::size_t place = 1; place < frames.size(); ++place)
    diagnostic["relatedInformation"].push_back(
        {{"location", frames[place]["location"]}, {"message", "called from " + frames[place].value("name", "")}});
  session.runFaults.push_back({frames[0]["location"]["uri"], std::move(diagnostic)});
  session.workspace.markDirty();
}

/// A fast run can say more than an editor can show. Past a first allowance, rows are thinned and only the latest lines
/// of the log are passed on.
class Throttle {
 public:
  explicit Throttle(std::function<void(Json)> tell) : tell_(std::move(tell)) {}

  void add(Json event) {
    if (event["event"] == "log" && ++lines_ > kFreeLines) {
      held_.push_back(std::move(event));
      if (held_.size() > kHeldLines) {
        held_.pop_front();
        ++dropped_;
      }
      return;
    }
    flush();
    if (event["event"] == "rows" && event["rows"].is_array()) thin(event["rows"].get_ref<Json::array_t&>());
    tell_(std::move(event));
  }

  void flush() {
    if (dropped_ > 0) tell_({{"event", "log"}, {"text", fmt::format("… {} more lines", std::exchange(dropped_, 0))}});
    for (Json& line : std::exchange(held_, {})) tell_(std::move(line));
  }

 private:
  static constexpr std::size_t kFreeLines = 1000, kHeldLines = 20, kFreeRows = 50'000, kRowsInEvent = 200;

  void thin(Json::array_t& rows) {
    if ((rows_ += rows.size()) <= kFreeRows || rows.size() <= kRowsInEvent) return;
    Json::array_t kept;
    for (std::size_t place = 1; place <= kRowsInEvent; ++place)
      kept.push_back(std::move(rows[place * rows.size() / kRowsInEvent - 1]));
    rows = std::move(kept);
  }

  std::function<void(Json)> tell_;
  std::deque<Json> held_;
  std::size_t lines_ = 0, rows_ = 0, dropped_ = 0;
};

void watch(Session& session, int number, const std::string& root, Child& child, const std::stop_token& stop) {
  // Events go by way of the worker, so that none overtakes an error that it has yet to place.
  const auto tell = [&](Json event) {
    session.post([&session, root, number, event = std::move(event)]() mutable {
      if (number != session.runs) return;
      if (event["event"] == "error") placeError(session, root, event);
      if (event["event"] == "state" && event["status"] != "failed") clearRunFaults(session);
      event["run"] = number;
      session.notify("muster/runEvent", std::move(event));
    });
  };
  Throttle throttle(tell);
  const int status = child.run(stop, [&](std::string_view line) {
    Json event = line.starts_with("{\"") ? Json::parse(line, nullptr, false) : Json();
    if (!event.contains("event")) return throttle.add({{"event", "log"}, {"text", line}});
    if (event["event"] != "end") throttle.add(std::move(event));
  });
  throttle.flush();
  if (WIFSIGNALED(status) && !stop.stop_requested())
    tell({{"event", "error"}, {"message", fmt::format("the run crashed: {}", strsignal(WTERMSIG(status)))}});
  tell({{"event", "end"}, {"status", stop.stop_requested() ? "stopped" : "failed"}});
}

View modelOf(Session& session, const Json& params) {
  const AnalysisPointer analysis = session.workspace.analysisOf(documentUri(params));
  if (!analysis || !project::isModel(*analysis->snapshot.sources.back()))
    throw Refusal("this file is not part of a model; a line such as `model Valley` makes it one");
  return {session.workspace, analysis};
}

features::Setup setupIn(const Json& params) {
  const Json setup = params.value("setup", Json::object());
  return {setup.value("scenario", ""), setup.value("set", decltype(features::Setup::values){}),
          setup.value("with", std::vector<std::string>{})};
}

Json startRun(Session& session, const Json& params) {
  Workspace& workspace = session.workspace;
  if (!workspace.trusted) throw Refusal("a model is not run in a folder that you do not trust");
  const std::string root = modelOf(session, params).analysis->root;
  const Document* document = workspace.documentWith(workspace.identityOf(root));
  if (document && document->untitled) throw Refusal("a model must be saved before it can run");

  const features::Setup setup = setupIn(params);
  std::vector<std::string> command{ownProgram(), "run", root, "--live"};
  if (!setup.scenario.empty()) command.push_back("--scenario=" + setup.scenario);
  for (const auto& [name, value] : setup.values) command.push_back(fmt::format("--set={}={}", name, value));
  for (const std::string& module : setup.modules) command.push_back("--with=" + module);
  for (const char* option : {"seed", "steps"})
    if (const std::string value = params.value("setup", Json::object()).value(option, ""); !value.empty())
      command.push_back(fmt::format("--{}={}", option, value));

  clearRunFaults(session);
  session.run.request_stop();
  session.child = std::make_shared<Child>(std::move(command), project::pathBeside(root, "."));
  // The new thread waits for the old run to end, so that the worker need not.
  session.run = std::jthread([&session, number = ++session.runs, root, child = session.child,
                              earlier = std::move(session.run)](std::stop_token stop) mutable {
    earlier = {};
    watch(session, number, root, *child, stop);
  });
  return {{"run", session.runs}, {"uri", uriOf(workspace, root)}};
}

/// The model that a file is part of.
Json findModel(Session& session, const Json& params) {
  return {{"uri", uriOf(session.workspace, modelOf(session, params).analysis->root)}};
}

Json commandRun(Session& session, const Json& params) {
  if (session.child) session.child->tell(params.dump() + "\n");
  return nullptr;
}

Json stopRun(Session& session, const Json&) {
  session.run.request_stop();
  return nullptr;
}

/// What the form of a run offers.
Json describeSetup(Session& session, const Json& params) {
  const View view = modelOf(session, params);
  const features::Setup setup = setupIn(params);
  const std::string& root = view.analysis->root;
  project::Loader loader;
  Json form{{"settings", Json::array()}, {"modules", Json::array()}};
  for (const project::Module& module : project::modulesOnOffer(loader, project::pathBeside(root, ".")))
    if (!view.analysis->fileWith(session.workspace.identityOf(module.path)))
      form["modules"].push_back({{"name", module.name}, {"doc", project::purposeOf(*loader.parse(module.path))}});
  const features::Snapshot composed = session.workspace.composed(*view.analysis, setup.scenario, setup.modules);
  for (const features::Setting& setting :
       features::settingsOf(composed, [&](auto& path) { return pathFrom(root, path); }))
    form["settings"].push_back({{"name", setting.name},
                                {"value", setting.value},
                                {"doc", setting.doc},
                                {"range", setting.range},
                                {"options", setting.options}});
  form["scenarios"] = features::scenariosOf(composed);
  return form;
}

/// A scenario cannot use modules, so a set-up that has some becomes a model of its own, beside the first.
Json saveSetup(Session& session, const Json& params) {
  const View view = modelOf(session, params);
  features::Setup setup = setupIn(params);
  const std::string name = params.at("name"), &root = view.analysis->root;
  const features::Snapshot composed = session.workspace.composed(*view.analysis, setup.scenario, setup.modules);
  if (setup.modules.empty()) {
    const TextEdit edit = features::addScenario(view.snapshot(), name, setup);
    const project::Project saved = project::edited(view.snapshot(), {&edit, 1});
    for (const Diagnostic& fault : saved.checked.diagnostics)
      if (fault.severity == Severity::Error && fault.range.file == edit.range.file &&
          fault.range.begin - edit.range.begin < edit.text.size())
        throw Refusal(fault.message);
    return {{"uri", view.uri(edit.range.file)}, {"edit", view.workspaceEdit({&edit, 1})}};
  }
  project::Loader loader;
  for (std::string& module : setup.modules) module = pathFrom(root, project::findModule(loader, module, root));
  const std::string text = features::composedModel(composed, name, pathFrom(root, root), setup,
                                                   [&](auto& path) { return pathFrom(root, path); });
  return {{"uri", uriOfPath(project::pathBeside(root, name + ".muster"))}, {"text", text}};
}

}  // namespace

std::span<const Method> runMethods() {
  static constexpr Method kMethods[] = {
      {"muster/run", startRun},        {"muster/command", commandRun},  {"muster/stop", stopRun},
      {"muster/setup", describeSetup}, {"muster/saveSetup", saveSetup}, {"muster/model", findModel},
  };
  return kMethods;
}

}  // namespace muster::lsp
