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
  std::string restore;    ///< The checkpoint that it begins from.
  bool editable = false;  ///< Its files may be saved anew while it runs, so a manifest keeps their texts.

  std::string json() const;
};

/// What to type in a shell for that run, without `--out`.
std::string commandLineOf(const Recipe& recipe);

/// Reads what Recipe::json gives. Throws std::invalid_argument.
Recipe recipeIn(const std::string& json);

struct Manifest {
  Recipe recipe;
  std::vector<Version> versions;
  data::Table parameters;
  std::vector<std::string> outputs;

  /// What to type in a shell to repeat the run, without `--out`.
  std::string commandLine() const;
  /// Without an ending, the status is `running`.
  std::string json(const Ending* ending) const;
};

/// What a manifest says of how to make its run again.
struct Repetition {
  struct Stage {
    std::int64_t step = 0;
    Origin origin;  ///< It has texts only if the run could be edited.
  };
  Recipe recipe;
  std::string folder;
  std::vector<Stage> stages;  ///< The model at first, then after each edit.
  std::optional<std::int64_t> interruptedAt;
};

/// Throws std::invalid_argument, with a cause to put after the file's name.
Repetition repetitionIn(const std::string& json);

/// The outputs that a manifest lists. Empty if the text is not a manifest of a version that this program knows.
std::vector<std::string> outputsListedIn(const std::string& json);

/// Whether a manifest is that of a run which began from a checkpoint with this checksum.
bool beganFrom(const std::string& json, const std::string& checksum);

/// One value as JSON text: a number, a bool, null, or for any other type a string.
std::string jsonValue(const data::Column& column, std::size_t row);

}  // namespace muster::run
