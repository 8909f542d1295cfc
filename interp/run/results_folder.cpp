#include "interp/run/results_folder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "interp/data/map_files.hpp"
#include "interp/run/report.hpp"
#include "lang/base/files.hpp"

namespace muster::run {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kManifest = "run.json", kReport = "report.html", kAgents = "agents.gpkg",
                           kCells = "cells.tif";
constexpr std::string_view kCsv = ".csv", kKml = ".kml";

std::string csvNameOf(const Observation& observation, const data::Table& table) {
  const std::string probes = "probes";
  std::string name = &table == &observation.world() ? probes : table.name == probes ? probes + "-agents" : table.name;
  return name += kCsv;
}

std::string kmlNameOf(const data::Table& table) { return table.name + std::string(kKml); }

bool isResultName(std::string_view name) {
  return name.ends_with(kCsv) || name.ends_with(kKml) || name == kManifest || name == kReport || name == kAgents ||
         name == kCells;
}

bool isThere(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

}  // namespace

ResultsFolder::ResultsFolder(std::string folder, const Session& session, Recipe recipe)
    : folder_(std::move(folder)),
      lock_(folder_),
      session_(session),
      crs_(session.prepared()->inputs.crs),
      manifest_{std::move(recipe), session.versions()} {
  if (!lock_.tryToTake())
    throw std::invalid_argument(fmt::format("another run is writing in `{}`; choose another folder", folder_));
}

ResultsFolder::~ResultsFolder() {
  if (!unfinished_) return;
  try {
    const Ending ending{.status = Status::Failed, .progress = progress_};
    writeFileAtomically(pathOf(kManifest), manifest_.json(&ending));
  } catch (const std::exception&) {  // The first failure is being reported.
  }
}

bool ResultsFolder::mayWrite(const std::string& folder, const std::string& path) {
  const fs::path file = fs::weakly_canonical(fs::absolute(path));
  // Going by way of a file in it makes a slash at the end of its name harmless.
  const fs::path own = fs::weakly_canonical(fs::absolute(folder) / "x").parent_path();
  return file == own || (file.parent_path() == own && isResultName(file.filename().native()));
}

void ResultsFolder::begin(const simulation::Simulation& simulation, const Observation& first) {
  manifest_.parameters = simulation.parameters();
  lattice_ = simulation.lattice();
  std::vector<std::string>& outputs = manifest_.outputs;
  outputs = {std::string(kManifest), std::string(kReport)};
  if (lattice_) outputs.insert(outputs.end(), {std::string(kAgents), std::string(kCells)});
  for (const data::Table& table : first.tables) {
    outputs.push_back(csvNameOf(first, table));
    if (&table != &first.world() && wantsKml(table)) outputs.push_back(kmlNameOf(table));
  }
  replaceEarlierRun();
  unfinished_ = true;
  for (const data::Table& table : first.tables) {
    Stream& stream = streams_.emplace_back(std::make_unique<data::CsvWriter>(pathOf(csvNameOf(first, table))));
    if (&table != &first.world() && wantsKml(table))
      stream.kml = std::make_unique<KmlWriter>(pathOf(kmlNameOf(table)), table.name, crs_);
  }
}

void ResultsFolder::observe(const Observation& observation) {
  history_.observe(observation);
  progress_.step = observation.step;
  // The edits are kept at once, as the files that they replaced are gone.
  if (observation.afterEdit) {
    manifest_.versions = session_.versions();
    writeFileAtomically(pathOf(kManifest), manifest_.json(nullptr));
  }
  for (std::size_t place = 0; place < streams_.size(); ++place) {
    streams_[place].csv->write(observation.tables[place], observation.leading);
    if (streams_[place].kml) streams_[place].kml->write(observation.tables[place], observation);
  }
}

void ResultsFolder::tick(const Progress& /*progress*/) {
  for (const Stream& stream : streams_) {
    stream.csv->flush();
    if (stream.kml) stream.kml->flush();
  }
}

void ResultsFolder::end(const Ending& ending) {
  if (streams_.empty()) return;
  tick(ending.progress);
  manifest_.versions = ending.versions;
  writeFileAtomically(pathOf(kReport), reportPage(manifest_, history_, ending, lattice_));
  if (lattice_) writeLastState(ending);
  std::erase_if(manifest_.outputs, [&](const std::string& name) { return !isThere(pathOf(name)); });
  writeFileAtomically(pathOf(kManifest), manifest_.json(&ending));
  unfinished_ = false;
}

std::string ResultsFolder::pathOf(std::string_view name) const { return fs::path(folder_) / name; }

bool ResultsFolder::wantsKml(const data::Table& table) const {
  const data::Column* position = findColumn(table, "position");
  return !crs_.empty() && position && position->type == data::Column::Type::Vec;
}

void ResultsFolder::replaceEarlierRun() const {
  const std::string record = fs::is_regular_file(pathOf(kManifest)) ? readFile(pathOf(kManifest)) : "";
  std::vector<std::string> earlier = outputsListedIn(record);
  const std::string& checkpoint = manifest_.recipe.restore;
  if (!earlier.empty() && !checkpoint.empty() &&
      !beganFrom(record, manifest_.versions.front().prepared->origin.checksums.at(checkpoint)))
    throw std::invalid_argument(fmt::format(
        "`{}` holds the results of an earlier run, and this one would not write its steps up to {} again; choose "
        "another folder",
        folder_, session_.firstStep()));
  std::erase_if(earlier, [&](const std::string& name) {
    return name.contains('/') || !fs::is_regular_file(fs::symlink_status(pathOf(name)));
  });
  const auto isInput = [&](const std::string& name) {
    std::error_code absent;
    return std::ranges::any_of(session_.prepared()->origin.checksums,
                               [&](const auto& input) { return fs::equivalent(input.first, pathOf(name), absent); });
  };
  for (const std::string& name : manifest_.outputs) {
    if (isInput(name))
      throw std::invalid_argument(
          fmt::format("the results would replace `{}`, which the model reads; choose another folder", pathOf(name)));
    if (isThere(pathOf(name)) && !std::ranges::contains(earlier, name))
      throw std::invalid_argument(fmt::format(
          "the results would replace `{}`, which no run wrote; move it, or choose another folder", pathOf(name)));
  }
  // What is left of an earlier run would pass for part of this one.
  for (const std::string& name : earlier)
    if (name != kManifest && !isInput(name)) fs::remove(pathOf(name));
  writeFileAtomically(pathOf(kManifest), manifest_.json(nullptr));
}

void ResultsFolder::writeLastState(const Ending& ending) const {
  std::vector<const data::Table*> agents;
  for (const simulation::Layer& layer : ending.layers) {
    if (layer.kind->role != model::Kind::Role::Cell) {
      agents.push_back(&layer.state);
    } else if (!layer.state.columns.empty()) {
      data::writeGeoTiff(pathOf(kCells), layer.state, *lattice_, crs_);
    }
  }
  if (!agents.empty()) data::writeGeoPackage(pathOf(kAgents), agents, crs_);
}

}  // namespace muster::run
