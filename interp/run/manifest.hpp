// `run.json`: how a run was asked for, what it read, how it ended and which files it wrote.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "interp/run/observer.hpp"

namespace muster::run {

/// A run as the command line states it. Paths start from the working folder.
struct Recipe {
  std::string file;
  std::string scenario;
  std::vector<std::string> settings;  ///< Each `name=value`.
  std::vector<std::string> modules;
  std::optional<std::string> schedule;
  std::optional<std::int64_t> steps;
  std::uint64_t seed = 1;
  std::vector<std::string> recordings;

  /// What to type in a shell to repeat it, without `--out`.
  std::string commandLine() const;
};

struct Manifest {
  Recipe recipe;
  std::string modelName;
  data::Table parameters;
  std::vector<std::pair<std::string, std::string>> inputs;  ///< Each path, with its `checksumOf`.
  std::vector<std::string> outputs;

  /// Without an ending, the status is `running`.
  std::string json(const Ending* ending) const;
};

/// The XXH3 hash of a file, in hexadecimal; empty if it cannot be read.
std::string checksumOf(const std::string& path);

/// The outputs that a manifest lists. Empty if the text is not a manifest of a version that this program knows.
std::vector<std::string> outputsListedIn(const std::string& json);

/// One value as JSON text: a number, a bool, null, or for any other type a string.
std::string jsonValue(const data::Column& column, std::size_t row);

}  // namespace muster::run
