#include "interp/data/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "interp/data/columns.hpp"
#include "interp/data/gis.hpp"
#include "interp/data/header.hpp"
#include "interp/data/inspection.hpp"
#include "interp/data/spellings.hpp"
#include "interp/data/time_series.hpp"
#include "lang/base/data_formats.hpp"

namespace muster::data {
namespace {

/// After these, room is made for the rest, since growing by steps would touch twice the memory.
constexpr std::size_t kRowsSampled = 1000;

/// Reads one declaration, from one file or from several.
class TableLoader {
 public:
  explicit TableLoader(const model::Table& declared) : declared_(declared), format_(dataFormatOf(declared.path)) {
    table_.name = declared.name;
  }

  /// Gives the last file, which for a layer still holds the geometry.
  std::unique_ptr<RowSource> load(Inputs& inputs) {
    std::unique_ptr<RowSource> source;
    std::string path = declared_.path;
    try {
      for (const std::string& match : filesMatching(declared_.path)) {
        inputs.files.push_back(path = match);
        source = openRows(path, declared_.reading, Portion::Whole);
        append(*source, path);
      }
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw InputError(declared_.pathRange, cannotRead(path, error.what()));
    }
    checkTimes();
    inputs.tables.push_back(std::move(table_));
    return source;
  }

 private:
  struct File {
    std::string path;
    Header header;
    std::size_t firstRow;
  };

  void append(RowSource& source, const std::string& path) {
    const Header& header = files_.emplace_back(File{path, findHeader(source, declared_), table_.rows}).header;
    table_.files.emplace_back(table_.rows, path);
    for (std::size_t field = 0; field < declared_.fields.size(); ++field) {
      if (auto fault = missingColumn(header, declared_, field, path)) {
        throw InputError(declared_.fields[field]->range, fault->message);
      }
    }
    const std::vector<TextColumn> cells = gather(source, files_.back());
    const std::size_t firstRow = std::exchange(table_.rows, table_.lines.size());
    // Semicolons are what spreadsheets use where the decimal mark is a comma.
    const bool pointExpected = format_ != DataFormat::Delimited || header.partName != ";";
    try {
      convertColumns(declared_, cells, pointExpected, table_);
    } catch (const CellError& error) {
      failAt(error.field, firstRow + error.row, error.cause);
    }
  }

  std::vector<TextColumn> gather(RowSource& source, const File& file) {
    const Header& header = file.header;
    const std::string_view fileName = std::string_view(file.path).substr(file.path.rfind('/') + 1);
    std::vector<TextColumn> cells(declared_.fields.size());
    std::size_t seen = 0;
    std::array<std::string, 8> labels;  // Of the latest rows, in a ring.
    const bool gapsMayBeValues = format_ != DataFormat::VectorLayer && header.headings.size() == 1 &&
                                 cells.size() == 1 && declared_.fields[0]->type->kind == model::TypeKind::Optional;
    std::uint32_t nextLine = 0, gap = 0;
    source.read(header.part, [&](std::span<const Cell> row, std::uint32_t line) {
      // A lone column has nothing else to show that an empty row was meant, and a value may span lines.
      const std::uint32_t expected = std::exchange(nextLine, line + 1);
      if (seen++ < header.rowsBeforeData) return true;
      if (gapsMayBeValues) {
        nextLine += row.empty() ? 0 : std::ranges::count(row[0].text, '\n');
        const bool empty = row.empty() || (row[0].text.empty() && row[0].form != Cell::Form::Quoted);
        if (!gap && (line > expected || empty) && table_.lines.size() > file.firstRow) gap = expected;
        if (gap && !holdsNoData(row)) failOnGap(file, gap);
      }
      const bool quotedEmpty =
          gapsMayBeValues && row.size() == 1 && row[0].form == Cell::Form::Quoted && row[0].text.empty();
      if (format_ != DataFormat::VectorLayer && !quotedEmpty && (holdsNoData(row) || repeatsHeadings(row, header)))
        return true;
      if (format_ == DataFormat::Delimited) checkWidth(row, line, file);
      for (std::size_t field = 0; field < cells.size(); ++field) {
        if (const auto place = header.places[field]) {
          cells[field].add(*place < row.size() ? row[*place] : Cell{});
        } else if (takesFileName(declared_, *declared_.fields[field])) {
          cells[field].add({fileName, Cell::Form::Quoted});
        }
      }
      labels[table_.lines.size() % labels.size()] = labelOf(row);
      table_.lines.push_back(line);
      if (table_.lines.size() == file.firstRow + kRowsSampled)
        for (const std::size_t rows = source.expectedRows(); TextColumn& column : cells) column.expect(rows);
      return true;
    });
    std::ranges::rotate(labels, labels.begin() + table_.lines.size() % labels.size());
    const std::size_t rows = format_ == DataFormat::VectorLayer ? 0 : table_.lines.size() - file.firstRow;
    for (std::size_t left = rowsOfTotal(declared_, cells, rows, labels); left > 0; --left) {
      for (TextColumn& column : cells) column.removeLast();
      table_.lines.pop_back();
    }
    return cells;
  }

  [[noreturn]] void failOnGap(const File& file, std::uint32_t line) const {
    throw InputError(declared_.pathRange,
                     fmt::format("`{}`, line {}: in a table of one column, an empty row could be a missing value or "
                                 "only a gap; write `NA` there, or delete the row",
                                 file.path, line));
  }

  /// As happens when files are joined end to end. In a single column, a value may well equal its heading.
  static bool repeatsHeadings(std::span<const Cell> row, const Header& header) {
    const auto same = [](const Cell& cell, const std::string& heading) { return unpadded(cell.text) == heading; };
    return row.size() > 1 && std::equal(row.begin(), row.end(), header.headings.begin(), header.headings.end(), same) &&
           std::any_of(row.begin(), row.end(), [](const Cell& cell) { return cell.text >= "A"; });
  }

  void checkWidth(std::span<const Cell> row, std::uint32_t line, const File& file) const {
    std::size_t width = row.size();
    while (width > file.header.headings.size() && unpadded(row[width - 1].text).empty()) --width;
    if (width <= file.header.headings.size()) return;
    throw InputError(
        declared_.pathRange,
        fmt::format("`{}`, line {}: the row has {} fields under {} headings; a value that holds `{}` needs "
                    "quotation marks around it",
                    file.path, line, width, file.header.headings.size(), file.header.partName));
  }

  void checkTimes() const {
    const auto found = std::find(declared_.fields.begin(), declared_.fields.end(), declared_.time);
    if (found == declared_.fields.end()) return;
    const std::size_t field = found - declared_.fields.begin();
    const Column& times = table_.columns[field];
    if (const auto gap = std::find(times.missing.begin(), times.missing.end(), 1); gap != times.missing.end()) {
      failAt(field, gap - times.missing.begin(), "the row has no time");
    }
    if (const auto fault = findIrregularity(times.integers)) {
      failAt(field, fault->row,
             fault->cause + "; if this is no regular series, give the field a name other than `time`");
    }
  }

  [[noreturn]] void failAt(std::size_t field, std::size_t row, std::string_view cause) const {
    const File& file = *std::find_if(files_.rbegin(), files_.rend(), [&](const File& f) { return f.firstRow <= row; });
    const std::size_t column = file.header.places[field].value_or(0) + 1;
    const std::uint32_t line = table_.lines[row];
    const std::string place = format_ == DataFormat::Delimited ? fmt::format("line {}, column {}", line, column)
                              : format_ == DataFormat::Workbook
                                  ? fmt::format("sheet `{}`, row {}, column {}", file.header.partName, line, column)
                                  : fmt::format("feature {}, column {}", line, column);
    const model::Field& declared = *declared_.fields[field];
    throw InputError(declared.range, fmt::format("`{}`, {} (`{}`): {}", file.path, place,
                                                 declared.heading.empty() ? declared.name : declared.heading, cause));
  }

  const model::Table& declared_;
  DataFormat format_;
  std::vector<File> files_;
  Table table_;
};

template <typename Declaration>
MapLayer mapLayer(const Declaration& declared, const model::Model& model, RowSource* vectors, std::size_t index) {
  MapLayer layer{declared.path, declared.pathRange, declared.reading, std::nullopt, vectors, index};
  if (!model.space) return layer;
  const auto& like = model.space->like;
  if (const auto found = std::find(like.begin(), like.end(), &declared); found != like.end()) {
    layer.placeInLike = found - like.begin();
  }
  return layer;
}

}  // namespace

Inputs loadInputs(const model::Model& model) {
  Inputs inputs;
  std::vector<MapLayer> layers;
  std::vector<std::unique_ptr<RowSource>> vectors;
  for (const model::Table* table : model.tables) {
    if (const auto fault = faultInReading(table->reading)) throw InputError(table->range, *fault);
    std::unique_ptr<RowSource> source = TableLoader(*table).load(inputs);
    if (dataFormatOf(table->path) != DataFormat::VectorLayer) continue;
    layers.push_back(mapLayer(*table, model, source.get(), inputs.tables.size() - 1));
    vectors.push_back(std::move(source));
  }
  for (const model::Raster* raster : model.rasters) {
    layers.push_back(mapLayer(*raster, model, nullptr, inputs.rasters.size()));
    inputs.rasters.emplace_back();
    inputs.files.push_back(raster->path);
  }
  const model::Space* space = model.space ? &*model.space : nullptr;
  if (!layers.empty() || (space && !space->crs.empty())) gis().align(layers, space, inputs);
  return inputs;
}

}  // namespace muster::data
