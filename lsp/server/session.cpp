#include "lsp/server/session.hpp"

#include <fmt/format.h>

#include "lsp/server/uri.hpp"

namespace muster::lsp {
namespace {

using namespace std::chrono_literals;

constexpr auto kLookAtDiskEvery = 500ms;
constexpr auto kPatience = 5s;
/// Requests come on the heels of an edit, and would each interrupt the check of a large model as it began.
constexpr auto kPauseBeforeWhole = 2ms;

struct AwaitingCpp {};

bool changesText(const Json& message) {
  const Json& method = field(message, "method");
  return method == "textDocument/didChange" || method == "textDocument/didClose";
}

/// True of what someone who is typing waits for, which in a large model an excerpt answers.
bool comesWithTyping(const Json& message) {
  const Json& method = field(message, "method");
  return method == "textDocument/completion" || method == "textDocument/signatureHelp" || method == "muster/diagram";
}

Json serverCapabilities(const Session& session) {
  Json capabilities = Json::parse(R"({
    "positionEncoding": "utf-16",
    "textDocumentSync": {"openClose": true, "change": 2, "save": {}},
    "completionProvider": {"triggerCharacters": [".", "<", "[", "\"", "/", ":"]},
    "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
    "codeLensProvider": {},
    "documentLinkProvider": {},
    "semanticTokensProvider": {"full": true, "range": true},
    "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}
  })");
  // The protocol allows these options only to a client that asks for them.
  capabilities["renameProvider"] =
      session.clientCan("/textDocument/rename/prepareSupport") ? Json{{"prepareProvider", true}} : Json(true);
  if (!session.clientSays("/textDocument/codeAction/codeActionLiteralSupport").is_null())
    capabilities["codeActionProvider"]["codeActionKinds"] = Json::array({"quickfix"});
  capabilities["semanticTokensProvider"]["legend"] = semanticTokenLegend();
  for (const char* feature :
       {"hover", "definition", "references", "documentHighlight", "documentSymbol", "workspaceSymbol", "callHierarchy",
        "typeHierarchy", "inlayHint", "foldingRange", "selectionRange", "documentFormatting"})
    capabilities[fmt::format("{}Provider", feature)] = true;
  return capabilities;
}

std::string printed(Json message) {
  message["jsonrpc"] = "2.0";
  return message.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

const Json& field(const Json& message, std::string_view name) {
  static const Json absent;
  const auto found = message.find(name);
  return found == message.end() ? absent : *found;
}

Session::Session(Send send)
    : send_(std::move(send)),
      workspace([this](std::function<void()> work) { post(std::move(work)); }, [this] { return interrupted_.load(); }),
      worker_([this] { work(); }) {}

void Session::enqueue(Json message) {
  const std::scoped_lock lock(mutex_);
  if (running_.is_null() && (changesText(message) || comesWithTyping(message))) interrupted_ = true;
  queue_.push_back({std::move(message)});
  wake_.notify_one();
}

void Session::post(std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back({nullptr, std::move(work)});
  wake_.notify_one();
}

void Session::cancel(const Json& id) {
  if (id.is_null()) return;
  std::unique_lock lock(mutex_);
  if (running_ == id) interrupted_ = true;
  if (inBackground_ == id) background_.request_stop();
  const auto isIt = [&](const Task& task) { return field(task.message, "id") == id; };
  if (std::erase_if(queue_, isIt) + std::erase_if(parked_, isIt) == 0) return;
  // The worker answers, since the reading thread must not wait for a client that is busy writing.
  queue_.push_front({nullptr, [this, id] { fail(id, ErrorCode::Cancelled, "cancelled"); }});
  wake_.notify_one();
}

int Session::finish() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
    wake_.notify_one();
  }
  worker_.join();
  if (background_.joinable()) background_.join();
  return stage_ == Stage::ShutDown ? 0 : 1;
}

void Session::reply(const Json& id, Json result) const {
  Json message;
  message["id"] = id;
  message["result"] = std::move(result);
  send_(printed(std::move(message)));
}

void Session::fail(const Json& id, ErrorCode code, std::string_view message) const {
  send_(printed({{"id", id}, {"error", {{"code", int(code)}, {"message", message}}}}));
}

void Session::notify(std::string_view method, Json params) const {
  Json message;
  message["method"] = method;
  message["params"] = std::move(params);
  send_(printed(std::move(message)));
}

void Session::awaitCpp() const {
  if (patient_) throw AwaitingCpp{};
}

void Session::answerInBackground(std::function<Json(std::stop_token)> work) {
  deferred_ = true;
  const std::scoped_lock lock(mutex_);
  inBackground_ = running_;
  background_.request_stop();
  background_ = std::jthread(
      [this, earlier = std::move(background_), id = running_, work = std::move(work)](std::stop_token stop) mutable {
        if (earlier.joinable()) earlier.join();
        try {
          Json result = work(stop);
          if (!stop.stop_requested()) return reply(id, std::move(result));
        } catch (const std::exception& error) {
          if (!stop.stop_requested()) return fail(id, ErrorCode::RequestFailed, error.what());
        }
        std::unique_lock lock(mutex_);
        const bool overtaken = inBackground_ != id;
        lock.unlock();
        fail(id, overtaken ? ErrorCode::ServerCancelled : ErrorCode::Cancelled, "cancelled");
      });
}

const Json& Session::clientSays(const char* pointer) const {
  static const Json nothing;
  const Json* found = &capabilities_;
  for (std::string_view rest = pointer; !rest.empty() && found->is_object();) {
    const std::string_view name = rest.substr(1, rest.find('/', 1) - 1);
    rest.remove_prefix(name.size() + 1);
    found = &field(*found, name);
    if (rest.empty()) return *found;
  }
  return nothing;
}

void Session::work() {
  for (auto lookAgain = Clock::now();;) {
    std::unique_lock lock(mutex_);
    running_ = nullptr;
    interrupted_ = false;
    if (!queue_.empty()) {
      Task task = std::move(queue_.front());
      queue_.pop_front();
      running_ = field(task.message, "id");
      lock.unlock();
      // A request that was put aside is about the text as it is now.
      if (changesText(task.message) || field(task.message, "method") == "shutdown") retryParked(true);
      const bool posted = bool(task.work);
      task.patientUntil = Clock::now() + kPatience;
      handle(std::move(task));
      if (posted) retryParked(false);
    } else if (stage_ == Stage::Serving && workspace.takeDirty()) {
      lock.unlock();
      handle({nullptr, [this] {
                if (publishEarly()) {
                  std::unique_lock pause(mutex_);
                  if (wake_.wait_for(pause, kPauseBeforeWhole, [&] { return !queue_.empty(); })) throw Cancelled{};
                }
                publish();
              }});
    } else if (closing_) {
      lock.unlock();
      return retryParked(true);
    } else if (wake_.wait_until(lock, lookAgain) == std::cv_status::timeout) {
      lock.unlock();
      handle({nullptr, [this] { workspace.lookAtDisk(); }});
      retryParked(false);
      lookAgain = Clock::now() + kLookAtDiskEvery;
    }
  }
}

void Session::retryParked(bool lastTime) {
  std::unique_lock lock(mutex_);
  for (Task& task : std::exchange(parked_, {})) {
    running_ = field(task.message, "id");
    interrupted_ = false;
    lock.unlock();
    if (lastTime) task.patientUntil = {};
    handle(std::move(task));
    lock.lock();
  }
}

void Session::handle(Task task) {
  const Json id = field(task.message, "id");
  const auto report = [&](ErrorCode code, std::string_view message) {
    if (!id.is_null()) return fail(id, code, message);
    notify("window/logMessage", {{"type", 1}, {"message", message}});
  };
  patient_ = !id.is_null() && Clock::now() < task.patientUntil;
  deferred_ = false;
  try {
    if (task.work) return task.work();
    Json result = dispatch(task.message.at("method"), field(task.message, "params"), !id.is_null());
    if (!id.is_null() && !deferred_) reply(id, std::move(result));
  } catch (const AwaitingCpp&) {
    const std::scoped_lock lock(mutex_);
    parked_.push_back(std::move(task));
  } catch (const Cancelled&) {
    workspace.markDirty();
    if (!id.is_null()) fail(id, ErrorCode::Cancelled, "cancelled");
  } catch (const Refusal& refusal) {
    report(refusal.code, refusal.what());
  } catch (const Json::exception& error) {
    report(ErrorCode::InvalidParams, error.what());
  } catch (const std::exception& error) {
    report(ErrorCode::RequestFailed, error.what());
  }
}

Json Session::dispatch(const std::string& method, const Json& params, bool asked) {
  // An unknown notification is dropped, and so is any before `initialize` or after `shutdown`.
  if (!asked) {
    const auto notifications = documentMethods();
    const auto known = std::ranges::find(notifications, method, &Method::name);
    return known != notifications.end() && stage_ == Stage::Serving ? known->handle(*this, params) : Json();
  }
  if (stage_ == Stage::New) {
    if (method != "initialize") throw Refusal("`initialize` must come first", ErrorCode::NotInitialized);
    return initialize(params);
  }
  if (stage_ == Stage::ShutDown) throw Refusal("the server has shut down", ErrorCode::InvalidRequest);
  if (method == "initialize") throw Refusal("`initialize` may come only once", ErrorCode::InvalidRequest);
  if (method == "shutdown") {
    stage_ = Stage::ShutDown;
    return nullptr;
  }
  for (const auto table : {readingMethods(), navigationMethods(), changeMethods(), diagramMethods(), runMethods()})
    for (const Method& known : table)
      if (known.name == method) return known.handle(*this, params);
  throw Refusal(fmt::format("there is no request `{}`", method), ErrorCode::MethodNotFound);
}

Json Session::initialize(const Json& params) {
  capabilities_ = field(params, "capabilities");
  const Json& trusted = field(field(params, "initializationOptions"), "trusted");
  workspace.trusted = trusted.is_null() || trusted == true;
  const auto addFolder = [&](const Json& uri) {
    if (const auto path = uri.is_string() ? pathOfUri(uri.get<std::string>()) : std::nullopt)
      workspace.folders.push_back(*path);
  };
  for (const Json& folder : field(params, "workspaceFolders")) addFolder(field(folder, "uri"));
  if (workspace.folders.empty()) addFolder(field(params, "rootUri"));
  if (const Json& path = field(params, "rootPath"); workspace.folders.empty() && path.is_string())
    addFolder(uriOfPath(path.get<std::string>()));
  stage_ = Stage::Serving;
  return {{"capabilities", serverCapabilities(*this)}, {"serverInfo", {{"name", "Muster"}}}};
}

bool Session::publishEarly() {
  for (const Document* document : workspace.takeUnreported())
    publish(document->uri, earlyDiagnosticsOf(*this, *document));
  return workspace.hasExcerpts();
}

void Session::publish(const std::string& uri, Json diagnostics) {
  const Document* document = workspace.document(uri);
  const auto old = published_.find(uri);
  std::pair<Json, Json> news(document ? Json(document->version) : Json(), std::move(diagnostics));
  if (news.second.is_null() || (old != published_.end() && old->second == news)) return;
  Json params;
  params["uri"] = uri;
  params["diagnostics"] = news.second;
  if (document) params["version"] = news.first;
  notify("textDocument/publishDiagnostics", std::move(params));
  if (!document && news.second.empty()) {
    published_.erase(uri);
  } else {
    published_[uri] = std::move(news);
  }
}

void Session::publish() {
  const auto analyses = workspace.openAnalyses();
  std::map<std::string, Json> now = diagnosticsOf(*this, analyses);
  for (const auto& [uri, old] : published_) now.try_emplace(uri, Json::array());
  const bool pending = std::ranges::any_of(analyses, &Analysis::cppPending);
  for (auto& [uri, diagnostics] : now) publish(uri, std::move(diagnostics));
  notify("muster/checked", {{"readingCpp", pending}});
  // The client asks again by itself only about the document that it edited.
  if (workspace.takeOthersStale())
    for (const char* feature : {"semanticTokens", "inlayHint"})
      if (clientCan(fmt::format("/workspace/{}/refreshSupport", feature).c_str()))
        send_(printed({{"id", ++requestsSent_}, {"method", fmt::format("workspace/{}/refresh", feature)}}));
  std::unique_lock lock(mutex_);
  if (!parked_.empty()) return;  // Those may be waiting for the C++ of a model that is not open.
  lock.unlock();
  workspace.tidy(analyses);
}

}  // namespace muster::lsp
