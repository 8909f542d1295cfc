// Runs another program, with no shell, and never waits for it beyond a limit.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace muster::primitives {

struct Outcome {
  enum class End { Succeeded, Failed, Crashed, Stopped };
  End end = End::Failed;
  std::string output;
  std::string errors;
};

/// `command` starts with the program's full path. Throws `std::runtime_error` if that cannot be started.
Outcome runProgram(const std::vector<std::string>& command, std::string_view input, std::chrono::seconds limit,
                   const std::function<bool()>& cancelled = {});

/// Does the work for each number below `count`, as many at once as there are processors. Passes on what it throws.
void onAllProcessors(std::size_t count, const std::function<void(std::size_t)>& work);

/// A program that answers one question after another. It is started when first asked, and again after it has ended.
class Resident {
 public:
  explicit Resident(std::vector<std::string> command) : command_(std::move(command)) {}
  Resident(const Resident&) = delete;
  ~Resident() { end(); }

  /// As runProgram. Any outcome but success ends the program.
  Outcome ask(std::string_view question, std::chrono::seconds limit, const std::function<bool()>& cancelled = {});
  void end();

 private:
  std::vector<std::string> command_;
  int process_ = 0, socket_ = -1;
};

/// The Resident's side, until its input ends. What `answer` throws becomes the errors of a failure.
void answerAsResident(const std::function<std::string(const std::string&)>& answer);

}  // namespace muster::primitives
