// A test that types shell lines in a folder of its own.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/support.hpp"

namespace muster::test {

class Command : public testing::Test, public TemporaryFolder {
 protected:
  Outcome shell(const std::string& line) const { return runShell(line, {.folder = path(), .seconds = 60}); }
  /// Gives the standard output of a line that must succeed.
  std::string succeed(const std::string& line) const;
  void expectOutput(const std::string& line, const std::string& words) const;
  /// The words must be on standard error.
  void expectFailure(const std::string& line, int status, const std::string& words) const;
};

/// The value at a JSON pointer such as `/0/name`: a string as it is, anything else as JSON, and empty if it is absent.
std::string jsonAt(const std::string& json, const std::string& pointer);
/// The elements of the array there, each as JSON.
std::vector<std::string> jsonElements(const std::string& json, const std::string& pointer);

}  // namespace muster::test
