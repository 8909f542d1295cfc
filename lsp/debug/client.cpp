#include "lsp/debug/client.hpp"

#include <thread>

#include "lsp/server/server.hpp"

namespace muster::debug {
namespace {

/// Copying a message recurses.
constexpr int kDeepestMessage = 32;

}  // namespace

Client::Client() {
  std::thread([this] {
    lsp::readStdioMessages([this](const lsp::Send& send) { send_ = send; },
                           [this](std::string_view body) { receive(body); });
    std::_Exit(0);
  }).detach();
}

void Client::receive(std::string_view body) {
  Json request =
      Json::parse(body, [](int depth, Json::parse_event_t, Json&) { return depth < kDeepestMessage; }, false);
  if (!request.is_object() || request["type"] != "request" || !request["command"].is_string() ||
      !request["seq"].is_number_integer())
    return print("The debugger was sent something that is not a request.", "stderr");
  if (!request["arguments"].is_object()) request["arguments"] = Json::object();
  if (request["command"] == "disconnect") {
    answer(request, Json::object());
    std::_Exit(0);
  }
  const std::scoped_lock lock(mutex_);
  requests_.push_back(std::move(request));
  waiting_ = true;
  arrived_.notify_one();
}

Json Client::nextRequest() {
  std::unique_lock lock(mutex_);
  arrived_.wait(lock, [&] { return !requests_.empty(); });
  Json request = std::move(requests_.front());
  requests_.pop_front();
  waiting_ = !requests_.empty();
  return request;
}

void Client::putBack(Json request) {
  const std::scoped_lock lock(mutex_);
  requests_.push_front(std::move(request));
  waiting_ = true;
}

void Client::respond(const Json& request, Json response) {
  response.update({{"type", "response"}, {"request_seq", request["seq"]}, {"command", request["command"]}});
  const bool introduces = request["command"] == "initialize";
  send(std::move(response));
  if (introduces) introduced_ = true;
}

void Client::answer(const Json& request, Json body) {
  respond(request, {{"success", true}, {"body", std::move(body)}});
}

void Client::refuse(const Json& request, const std::string& why, const std::string& code) {
  // Braces in a format stand for variables, so the reason goes in one.
  const Json error{{"id", 1}, {"format", "{why}"}, {"variables", {{"why", why}}}};
  respond(request, {{"success", false}, {"message", code.empty() ? why : code}, {"body", {{"error", error}}}});
}

void Client::tell(const std::string& event, Json body) {
  if (introduced_) send({{"type", "event"}, {"event", event}, {"body", std::move(body)}});
}

void Client::print(const std::string& line, const std::string& category) {
  tell("output", {{"category", category}, {"output", line + "\n"}});
}

void Client::send(Json message) {
  const std::scoped_lock lock(sending_);
  message["seq"] = ++sent_;
  send_(message.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace muster::debug
