// Writes a run into a folder: CSV and KML as it goes, then the last state, the report and the manifest.
//
// It replaces only what the folder's manifest says that an earlier run wrote, and never a file that this run reads.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "interp/data/csv_writer.hpp"
#include "interp/run/folder_lock.hpp"
#include "interp/run/history.hpp"
#include "interp/run/kml_writer.hpp"
#include "interp/run/manifest.hpp"

namespace muster::run {

/// A folder that cannot be used, or that holds someone else's file of a name that is needed, throws
/// std::invalid_argument before anything in it has changed.
class ResultsFolder : public Observer {
 public:
  /// The model's origin must be filled in.
  ResultsFolder(std::string folder, const Session& session, Recipe recipe);
  /// A run that could not be written to its end is recorded as failed, if even that can be written.
  ~ResultsFolder() override;

  /// Whether a run with this folder might write the file, whatever its model.
  static bool mayWrite(const std::string& folder, const std::string& path);

  void begin(const simulation::Simulation& simulation, const Observation& first) override;
  void observe(const Observation& observation) override;
  void tick(const Progress& progress) override;
  void end(const Ending& ending) override;

 private:
  struct Stream {
    std::unique_ptr<data::CsvWriter> csv;
    std::unique_ptr<KmlWriter> kml;
  };

  std::string pathOf(std::string_view name) const;
  bool wantsKml(const data::Table& table) const;
  void replaceEarlierRun() const;
  void writeLastState(const Ending& ending) const;

  std::string folder_;
  FolderLock lock_;
  const Session& session_;
  std::string crs_;
  Manifest manifest_;
  History history_;
  Progress progress_;
  bool unfinished_ = false;  ///< `run.json` says that it is running.
  std::optional<data::Lattice> lattice_;
  std::vector<Stream> streams_;  ///< One for each table of an Observation; empty until the run has begun.
};

}  // namespace muster::run
