// Makes a runnable model from the files and options of `run`, and makes it again when they change.
#pragma once

#include <filesystem>
#include <stdexcept>

#include "cli/commands.hpp"
#include "interp/run/manifest.hpp"
#include "interp/run/stopwatch.hpp"
#include "lang/project/project.hpp"

namespace muster::cli {

/// The model or its data has errors. The message is the first, with its place.
struct FaultyModel : std::runtime_error {
  FaultyModel(project::Project faulty, std::optional<simulation::RunError> early = {});
  project::Project project;
  std::optional<simulation::RunError> error;  ///< From working out the constants.
};

class ModelSource {
 public:
  /// Reads the checkpoint of `--restore`, whose options fill in those that are not given.
  explicit ModelSource(RunOptions given);

  /// From the files as they are, or as they were in `origin`. Shows no message. Throws FaultyModel.
  std::shared_ptr<run::PreparedModel> prepare(const run::Origin* origin = nullptr,
                                              const ir::PassObserver& observer = {});
  /// The same model with one watch, or with none and compiled for the profiler.
  std::shared_ptr<const run::PreparedModel> variantOf(const run::PreparedModel& twin,
                                                      std::optional<semantics::WatchRequest> watch);
  /// Those of the last `prepare`.
  const std::vector<Diagnostic>& warnings() const { return warnings_; }

  /// Whether a file has been saved since the last `prepare`. It is cheap enough to ask before every step.
  bool hasChanged();
  /// The same, but it looks at once.
  bool hasChangedNow() const { return stamps() != loaded_; }

  run::Session::Options sessionOptions(const model::Model& model) const;
  run::Recipe recipe(const run::Session& session) const;
  /// Throws if a checkpoint may not be written there. It may replace only another checkpoint.
  void guardCheckpoint(const std::string& path) const;
  void writeCheckpoint(const simulation::Snapshot& snapshot, const run::Session& session,
                       const std::string& path) const;

  RunOptions options;

 private:
  using Stamps = std::vector<std::pair<std::filesystem::file_time_type, std::uintmax_t>>;
  Stamps stamps() const;
  project::Project load(const run::Origin* origin, const std::function<void(project::Request&)>& adjust = {});
  run::Origin originOf(const project::Project& project, const data::Inputs& inputs, const run::Origin* given) const;

  project::Loader loader_;
  std::shared_ptr<const simulation::Snapshot> checkpoint_;
  std::vector<Diagnostic> warnings_;
  std::vector<std::string> dependencies_;
  Stamps loaded_, lastSeen_;
  run::Stopwatch sinceLook_;
};

/// What became of a saved edit.
struct EditOutcome {
  std::string_view status;  ///< `applied`, `incoherent` or `misfit`; empty when the files say what they said before.
  std::string message;      ///< Why it was refused, or else what it has dropped, if anything.

  bool isRefused() const { return status == "incoherent" || status == "misfit"; }
};

/// Applies the files as they are now. Whatever goes wrong, the run goes on as it was.
EditOutcome applyEdit(ModelSource& source, run::Session& session);

}  // namespace muster::cli
