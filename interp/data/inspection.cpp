#include "interp/data/inspection.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <map>
#include <mutex>

#include "interp/data/companions.hpp"
#include "interp/data/gis.hpp"
#include "interp/data/header.hpp"
#include "lang/base/codes.hpp"

namespace muster::data {
namespace {

constexpr std::size_t kHeadersKept = 64;

/// All that a header depends on.
std::string keyOf(const model::Table& table, const std::string& path) {
  std::string key = fmt::format("{}\n{}\n{}\n", path, table.reading.layer, table.reading.encoding);
  for (const std::string& file : withCompanions(path)) {
    struct stat status{};
    stat(file.c_str(), &status);
    key += fmt::format("{} {} {} {}\n", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  for (const model::Field* field : table.fields) key += fmt::format("{} {}\n", field->name, field->heading);
  return key;
}

/// GDAL parses all of a workbook or GeoJSON file to open it, which is too slow to repeat at each keystroke.
Header headerOf(const model::Table& table, const std::string& path) {
  const auto find = [&] { return findHeader(*openRows(path, table.reading, Portion::Opening), table); };
  if (dataFormatOf(path) == DataFormat::Delimited) return find();
  static std::mutex mutex;
  static std::map<std::string, Header> kept;
  const std::string key = keyOf(table, path);
  const std::scoped_lock lock(mutex);
  if (const auto found = kept.find(key); found != kept.end()) return found->second;
  if (kept.size() == kHeadersKept) kept.clear();
  return kept.emplace(key, find()).first->second;
}

void checkTable(const model::Table& table, std::vector<Diagnostic>& diagnostics) {
  if (const auto fault = faultInReading(table.reading)) diagnostics.push_back({Code::InvalidData, table.range, *fault});
  std::string path = table.path;
  Code code = Code::MissingFile;
  try {
    path = filesMatching(table.path).front();
    requireLocalFile(path);
    code = Code::InvalidData;
    const Header header = headerOf(table, path);
    for (std::size_t field = 0; field < table.fields.size(); ++field)
      if (const auto fault = missingColumn(header, table, field, path)) diagnostics.push_back(*fault);
  } catch (const std::runtime_error& error) {
    diagnostics.push_back({code, table.pathRange, cannotRead(path, error.what())});
  }
}

}  // namespace

std::vector<std::string> headingsOf(const model::Table& table) {
  try {
    std::vector<std::string> headings = headerOf(table, filesMatching(table.path).front()).headings;
    std::erase(headings, "");
    return headings;
  } catch (const std::runtime_error&) {
    return {};
  }
}

std::vector<std::string> filesBehind(const model::Model& model) {
  std::vector<std::string> paths;
  const auto add = [&](const std::vector<std::string>& more) { paths.insert(paths.end(), more.begin(), more.end()); };
  for (const model::Raster* raster : model.rasters) add(withCompanions(raster->path));
  for (const model::Table* table : model.tables) {
    const std::size_t name = table->path.rfind('/') + 1;
    if (table->path.find('*', name) == std::string::npos) {
      add(withCompanions(table->path));
      continue;
    }
    paths.push_back(table->path.substr(0, name) + ".");
    try {
      add(filesMatching(table->path));
    } catch (const std::runtime_error&) {  // checkDeclarations reports it.
    }
  }
  return paths;
}

std::optional<std::string> faultInReading(const model::Reading& reading) {
  if (!reading.dates.empty() && reading.dates != "day first" && reading.dates != "month first" &&
      reading.dates != "year first") {
    return fmt::format(R"(`dates` is "day first", "month first" or "year first", and not "{}")", reading.dates);
  }
  if (!reading.decimal.empty() && reading.decimal != "." && reading.decimal != ",") {
    return fmt::format(R"(`decimal` is "." or ",", and not "{}")", reading.decimal);
  }
  return std::nullopt;
}

std::vector<Diagnostic> checkDeclarations(const model::Model& model) {
  std::vector<Diagnostic> diagnostics;
  for (const model::Table* table : model.tables) {
    if (!table->path.empty()) checkTable(*table, diagnostics);
  }
  for (const model::Raster* raster : model.rasters) {
    try {
      if (!raster->path.empty()) requireLocalFile(raster->path);
    } catch (const std::runtime_error& error) {
      diagnostics.push_back({Code::MissingFile, raster->pathRange, cannotRead(raster->path, error.what())});
    }
  }
  return diagnostics;
}

}  // namespace muster::data
