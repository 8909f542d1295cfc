#include "interp/data/inspection.hpp"

#include <fmt/core.h>

#include "interp/data/gis.hpp"
#include "interp/data/header.hpp"
#include "lang/base/codes.hpp"

namespace muster::data {
namespace {

Header headerOf(const model::Table& table, const std::string& path) {
  return findHeader(*openRows(path, table.reading, Portion::Opening), table);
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
    for (std::size_t field = 0; field < table.fields.size(); ++field) {
      if (const auto message = missingColumn(header, table, field, path)) {
        diagnostics.push_back({Code::UnknownColumn, table.fields[field]->nameRange, *message});
      }
    }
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

std::optional<std::string> faultInReading(const model::Reading& reading) {
  if (!reading.dates.empty() && reading.dates != "day first" && reading.dates != "month first") {
    return fmt::format(R"(`dates` is "day first" or "month first", and not "{}")", reading.dates);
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
