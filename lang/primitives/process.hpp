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

}  // namespace muster::primitives
