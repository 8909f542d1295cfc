// Runs a model as `muster run --events` in a child process, and relays what it says. Its crash ends only the run.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <poll.h>
#include <csignal>
#include <cstring>

#include "lang/base/files.hpp"
#include "lsp/server/layout.hpp"
#include "lsp/server/protocol.hpp"

namespace muster::lsp {
namespace {

using namespace std::chrono_literals;

/// Gives the child's id, and the reading ends of its output and its errors.
pid_t spawn(const std::vector<std::string>& command, const std::string& folder, std::array<pollfd, 2>& streams) {
  std::vector<char*> arguments;
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  int output[2], errors[2];
  if (pipe2(output, O_CLOEXEC) != 0 || pipe2(errors, O_CLOEXEC) != 0) return -1;
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    dup2(errors[1], STDERR_FILENO);
    if (chdir(folder.c_str()) == 0) execv(arguments[0], arguments.data());
    _exit(127);
  }
  close(output[1]);
  close(errors[1]);
  streams = {{{output[0], POLLIN, 0}, {errors[0], POLLIN, 0}}};
  return child;
}

/// Hands over each line that the command prints, and gives its wait status. Once stopped, it has a second to end.
int relay(const std::vector<std::string>& command, const std::string& folder, const std::stop_token& stop,
          const std::function<void(std::string_view)>& onLine) {
  constexpr std::size_t kLongestLine = std::size_t{64} << 20U;
  std::array<pollfd, 2> streams{{{-1, 0, 0}, {-1, 0, 0}}};
  const pid_t child = spawn(command, folder, streams);
  std::array<std::string, 2> pending;
  std::optional<std::chrono::steady_clock::time_point> deadline;
  int status = W_EXITCODE(127, 0);
  for (bool ended = child < 0, quiet = false; !ended || !quiet;) {
    if (!ended && stop.stop_requested() && !deadline) {
      deadline = std::chrono::steady_clock::now() + 1s;
      kill(child, SIGTERM);
    }
    if (!ended && deadline && std::chrono::steady_clock::now() > *deadline) kill(child, SIGKILL);
    ended = ended || waitpid(child, &status, WNOHANG) == child;
    const bool closed = streams[0].fd < 0 && streams[1].fd < 0;
    quiet = poll(streams.data(), streams.size(), ended ? 0 : closed ? 1 : 50) <= 0;
    for (std::size_t which = 0; which < streams.size() && !quiet; ++which) {
      if (streams[which].revents == 0) continue;
      char chunk[65536];
      const ssize_t count = read(streams[which].fd, chunk, sizeof chunk);
      if (count <= 0) close(std::exchange(streams[which].fd, -1));
      for (const char letter : std::string_view(chunk, std::size_t(std::max<ssize_t>(count, 0)))) {
        if (letter != '\n') pending[which] += letter;
        if (letter == '\n' || pending[which].size() > kLongestLine) onLine(std::exchange(pending[which], {}));
      }
    }
  }
  for (std::size_t which = 0; which < streams.size(); ++which) {
    if (streams[which].fd >= 0) close(streams[which].fd);
    if (!pending[which].empty()) onLine(pending[which]);
  }
  return status;
}

/// A frame counts lines and characters from 1.
Json locationOfFrame(Workspace& workspace, const std::string& root, const Json& frame) {
  const std::string path = project::pathBeside(root, frame.at("file").get<std::string>());
  const std::string text = readFile(path);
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

void watch(Session& session, int number, const std::string& root, const std::vector<std::string>& command,
           const std::stop_token& stop) {
  const auto tell = [&session, number](Json event) {
    event["run"] = number;
    session.notify("muster/runEvent", std::move(event));
  };
  Json end;
  const int status = relay(command, project::pathBeside(root, "."), stop, [&](std::string_view line) {
    Json event = line.starts_with("{\"") ? Json::parse(line, nullptr, false) : Json();
    if (!event.contains("event")) return tell({{"event", "log"}, {"text", line}});
    if (event["event"] == "end") return void(end = std::move(event));
    if (event["event"] != "error") return tell(std::move(event));
    session.post([&session, tell, root, number, event]() mutable {
      if (number != session.runs) return;
      placeError(session, root, event);
      tell(std::move(event));
    });
  });
  if (end.is_null()) {
    end = {{"event", "end"}, {"status", stop.stop_requested() ? "interrupted" : status == 0 ? "ok" : "failed"}};
    if (WIFSIGNALED(status) && !stop.stop_requested())
      tell({{"event", "error"},
            {"message", fmt::format("the run crashed: {}", strsignal(WTERMSIG(status)))},
            {"stack", Json::array()}});
  }
  session.post([tell, end] { tell(end); });  // Behind any error that the worker has yet to place.
}

Json startRun(Session& session, const Json& params) {
  Workspace& workspace = session.workspace;
  if (!workspace.trusted) throw Refusal("a model is not run in a folder that you do not trust");
  const AnalysisPointer analysis = workspace.analysisOf(documentUri(params));
  if (!analysis || !project::isModel(*analysis->snapshot.sources.back()))
    throw Refusal("this file is not part of a model; a line such as `model Valley` makes it one");
  const Document* document = workspace.documentWith(workspace.identityOf(analysis->root));
  if (document && document->untitled) throw Refusal("a model must be saved before it can run");

  std::vector<std::string> command{ownProgram(), "run", analysis->root, "--events"};
  if (params.contains("scenario")) command.push_back("--scenario=" + params.at("scenario").get<std::string>());
  session.runFaults.clear();
  workspace.markDirty();
  session.run.request_stop();
  const int number = ++session.runs;
  // The new thread waits for the old run to end, so that the worker need not.
  session.run = std::jthread([&session, number, root = analysis->root, command,
                              earlier = std::move(session.run)](std::stop_token stop) mutable {
    earlier = {};
    watch(session, number, root, command, stop);
  });
  return {{"run", number}, {"uri", uriOf(workspace, analysis->root)}};
}

Json stopRun(Session& session, const Json&) {
  session.run.request_stop();
  return nullptr;
}

}  // namespace

std::span<const Method> runMethods() {
  static constexpr Method kMethods[] = {{"muster/run", startRun}, {"muster/stop", stopRun}};
  return kMethods;
}

}  // namespace muster::lsp
