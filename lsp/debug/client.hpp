// The editor at the other end. A thread of its own reads what it sends, so a run can be paused or ended at any time.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <nlohmann/json.hpp>

#include "lsp/server/connection.hpp"

namespace muster::debug {

using Json = nlohmann::json;

class Client {
 public:
  Client();

  bool hasRequest() const { return waiting_.load(std::memory_order_relaxed); }
  bool isIntroduced() const { return introduced_; }
  /// Waits for one.
  Json nextRequest();
  /// Makes it the next again.
  void putBack(Json request);

  void answer(const Json& request, Json body);
  /// `code` is one of the protocol's own words for a refusal.
  void refuse(const Json& request, const std::string& why, const std::string& code = {});
  /// No event is sent before `initialize` has its answer.
  void tell(const std::string& event, Json body = Json::object());
  void print(const std::string& line, const std::string& category = "console");

 private:
  void receive(std::string_view body);
  void respond(const Json& request, Json response);
  void send(Json message);

  std::mutex mutex_, sending_;
  std::condition_variable arrived_;
  std::deque<Json> requests_;
  std::atomic<bool> waiting_ = false, introduced_ = false;
  int sent_ = 0;
  lsp::Send send_;
};

}  // namespace muster::debug
