#include "interp/data/csv_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "lang/base/value_text.hpp"

namespace muster::data {
namespace {

constexpr std::size_t kBufferBytes = 1 << 16;

void appendValue(std::string& out, const Column& column, std::size_t row, char withinVec) {
  switch (column.type) {
    case Column::Type::Bool: out += column.integers[row] ? "true" : "false"; break;
    case Column::Type::Int: {
      const fmt::format_int digits(column.integers[row]);
      out.append(digits.data(), digits.size());
      break;
    }
    case Column::Type::Real: appendReal(out, column.reals[row]); break;
    case Column::Type::Text: out += column.texts[row]; break;
    case Column::Type::Date: appendIsoDate(out, column.integers[row]); break;
    case Column::Type::Enum: out += column.texts[column.integers[row]]; break;
    case Column::Type::Vec:
      appendReal(out, column.reals[2 * row]);
      out += withinVec;
      appendReal(out, column.reals[2 * row + 1]);
      break;
    case Column::Type::Shape: break;
  }
}

/// Every field ends in a comma, and `endLine` replaces the last.
void appendFields(std::string& out, std::span<const Column> columns, std::size_t row) {
  for (const Column& column : columns) {
    if (column.type == Column::Type::Shape) continue;
    if (isMissing(column, row)) {
      if (column.type == Column::Type::Vec) out += ',';
    } else if (column.type == Column::Type::Text) {
      appendCsvText(out, column.texts[row]);
    } else {
      appendValue(out, column, row, ',');
    }
    out += ',';
  }
}

void appendHeadings(std::string& out, std::span<const Column> columns, Headings& used) {
  for (const Column& column : columns) {
    if (column.type == Column::Type::Shape) continue;
    if (column.type == Column::Type::Vec) {
      appendCsvText(out, unusedHeading(used, column.name + "_x"));
      out += ',';
      appendCsvText(out, unusedHeading(used, column.name + "_y"));
    } else {
      appendCsvText(out, unusedHeading(used, column.name));
    }
    out += ',';
  }
}

void endLine(std::string& out) {
  if (out.ends_with(',')) {
    out.back() = '\n';
  } else {
    out += '\n';
  }
}

void appendRows(std::string& out, const Table& table, std::span<const Column> leading, const auto& afterEach) {
  std::string start;
  if (table.rows > 1) appendFields(start, leading, 0);
  for (std::size_t row = 0; row < table.rows; ++row) {
    table.rows > 1 ? void(out += start) : appendFields(out, leading, 0);
    appendFields(out, table.columns, row);
    endLine(out);
    afterEach();
  }
}

bool actsAsFormula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string valueText(const Column& column, std::size_t row) {
  std::string text;
  if (!isMissing(column, row)) appendValue(text, column, row, ' ');
  return text;
}

void appendCsvText(std::string& out, std::string_view text) {
  // Most text is plain, and recordings write millions of them.
  const auto isPlain = [](unsigned char letter) {
    return letter > ';' || (letter >= '-' && letter <= ':') || letter == ' ';
  };
  if (!text.empty() && std::isalnum(static_cast<unsigned char>(text.front())) && text.back() != ' ' && text != "NA" &&
      std::ranges::all_of(text, isPlain)) {
    out += text;
    return;
  }
  // Quotes also keep an empty text and "NA" apart from a missing value, and keep spaces at either end.
  const bool quoted = text.empty() || text == "NA" || text.front() == ' ' || text.back() == ' ' ||
                      text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  if (quoted) out += '"';
  if (actsAsFormula(text)) out += '\'';
  for (const char letter : text) out.append(letter == '"' ? 2 : 1, letter);
  if (quoted) out += '"';
}

std::string unusedHeading(Headings& used, const std::string& name) {
  std::string heading = name;
  for (int number = 2; !used.insert(heading).second; ++number) heading = fmt::format("{}_{}", name, number);
  return heading;
}

void appendCsvHeader(std::string& out, const Table& table, std::span<const Column> leading) {
  Headings used;
  appendHeadings(out, leading, used);
  appendHeadings(out, table.columns, used);
  endLine(out);
}

void appendCsvRows(std::string& out, const Table& table, std::span<const Column> leading) {
  appendRows(out, table, leading, [] {});
}

CsvWriter::CsvWriter(const std::string& path) : stream_(std::fopen(path.c_str(), "we")), name_(path), owned_(true) {
  if (!stream_) fail();
}

CsvWriter::CsvWriter(std::FILE* stream, std::string name) : stream_(stream), name_(std::move(name)) {}

CsvWriter::~CsvWriter() {
  std::fwrite(pending_.data(), 1, pending_.size(), stream_);
  owned_ ? std::fclose(stream_) : std::fflush(stream_);
}

void CsvWriter::write(const Table& table, std::span<const Column> leading) {
  if (!started_) appendCsvHeader(pending_, table, leading);
  started_ = true;
  appendRows(pending_, table, leading, [this] {
    if (pending_.size() >= kBufferBytes) flush();
  });
}

void CsvWriter::flush() {
  const bool written = std::fwrite(pending_.data(), 1, pending_.size(), stream_) == pending_.size();
  pending_.clear();
  if (!written || std::fflush(stream_) != 0) fail();
}

void CsvWriter::fail() const {
  throw std::runtime_error(fmt::format("{} cannot be written: {}", name_, std::strerror(errno)));
}

}  // namespace muster::data
