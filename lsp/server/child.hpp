// A program that is spoken to in lines. It never outlives the thread that runs it.
#pragma once

#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

namespace muster::lsp {

class Child {
 public:
  Child(std::vector<std::string> command, std::string folder);

  /// Starts the program, hands over each line of its output and its errors, and gives its wait status. A stop closes
  /// its input, and kills it if it has not ended a second later.
  int run(const std::stop_token& stop, const std::function<void(std::string_view)>& onLine);

  /// Queues text for its input. Any thread may call this, even before `run`, and it never waits.
  void tell(std::string_view text);

 private:
  void closeInput();

  std::vector<std::string> command_;
  std::string folder_;
  std::mutex mutex_;
  std::string unsent_;
  int input_ = -1;
};

}  // namespace muster::lsp
