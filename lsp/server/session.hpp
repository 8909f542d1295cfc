// One client's conversation.
//
// The reading thread only queues messages and notes cancellations. One worker takes them in order, and alone touches
// the workspace. When the queue is empty it publishes diagnostics: in a large model first those of an excerpt, and
// after a pause those of the whole, which further typing interrupts. Clang, GraphViz and runs
// work in child processes, each watched by a thread that posts its result back to the worker.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <nlohmann/json.hpp>

#include "lsp/server/connection.hpp"
#include "lsp/server/layout.hpp"
#include "lsp/server/workspace.hpp"

namespace muster::lsp {

using Json = nlohmann::json;

/// Null where there is no such field, or no object.
const Json& field(const Json& message, std::string_view name);

enum class ErrorCode : int {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  NotInitialized = -32002,
  Cancelled = -32800,
  ServerCancelled = -32802,
  RequestFailed = -32803,
};

/// Thrown by a handler to answer with an error.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& message, ErrorCode code = ErrorCode::RequestFailed)
      : std::runtime_error(message), code(code) {}
  ErrorCode code;
};

/// A fault that a run met. It is shown until the next run, or until its file is edited.
struct RunFault {
  std::string uri;
  Json diagnostic;
};

class Session {
 public:
  explicit Session(Send send);

  // For the reading thread.
  void enqueue(Json message);
  void cancel(const Json& id);
  /// Waits for the queue to empty, and gives the exit status.
  int finish();

  // For any thread.
  void post(std::function<void()> work);
  void reply(const Json& id, Json result) const;
  void fail(const Json& id, ErrorCode code, std::string_view message) const;
  void notify(std::string_view method, Json params) const;

  // For handlers, on the worker.
  /// Puts the request aside until C++ has been read. After an edit or some seconds it goes ahead, and this returns.
  void awaitCpp() const;
  /// Answers the request from another thread. A newer one cancels it, as the client may. `work` may throw.
  void answerInBackground(std::function<Json(std::stop_token)> work);
  /// Whether the client's capabilities hold `true` at this JSON pointer.
  bool clientCan(const char* pointer) const { return clientSays(pointer) == true; }
  /// What they hold there, or null.
  const Json& clientSays(const char* pointer) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Task {
    Json message;
    std::function<void()> work;
    Clock::time_point patientUntil;
  };

  void work();
  void handle(Task task);
  Json dispatch(const std::string& method, const Json& params, bool asked);
  Json initialize(const Json& params);
  void retryParked(bool lastTime);
  bool publishEarly();
  void publish();
  void publish(const std::string& uri, Json diagnostics);

  Send send_;
  std::mutex mutex_;  // Guards the next five, and background_.
  std::condition_variable wake_;
  std::deque<Task> queue_;
  std::vector<Task> parked_;
  Json running_;
  Json inBackground_;
  bool closing_ = false;
  std::atomic<bool> interrupted_ = false;

  enum class Stage : std::uint8_t { New, Serving, ShutDown } stage_ = Stage::New;
  Json capabilities_;
  bool patient_ = false;
  bool deferred_ = false;
  int requestsSent_ = 0;
  std::map<std::string, std::pair<Json, Json>> published_;  // By address: the version, and the diagnostics.

 public:
  Workspace workspace;
  std::vector<RunFault> runFaults;
  struct {
    std::string dot, svg;
  } lastLayout;     ///< Most edits leave the picture as it was.
  Layouts layouts;  ///< For the work of `answerInBackground`.
  int runs = 0;
  std::shared_ptr<class Child> child;
  std::jthread run;

 private:
  std::jthread background_;
  std::jthread worker_;  // Last, so that it starts after all that it uses.
};

struct Method {
  std::string_view name;
  Json (*handle)(Session&, const Json& params);
};

// One table for each file of handlers. The first has the notifications, and the others the requests.
std::span<const Method> documentMethods();
std::span<const Method> readingMethods();
std::span<const Method> navigationMethods();
std::span<const Method> changeMethods();
std::span<const Method> diagramMethods();
std::span<const Method> runMethods();

Json semanticTokenLegend();

/// Those of one document by an excerpt of its model, or null if there is none to be had.
Json earlyDiagnosticsOf(Session& session, const Document& document);

/// By address, for every file that has any or is open. Null stands for what is not known until C++ has been read.
std::map<std::string, Json> diagnosticsOf(Session& session, std::span<const AnalysisPointer> analyses);

}  // namespace muster::lsp
