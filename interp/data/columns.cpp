#include "interp/data/columns.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "interp/data/spellings.hpp"
#include "lang/base/memory.hpp"
#include "lang/base/text.hpp"

namespace muster::data {
namespace {

using model::TypeKind;

/// Which of two conventions the cells that leave no doubt have used: decimal points or commas, day or month first.
struct Evidence {
  bool first = false, second = false;
  bool settled() const { return first != second; }
};

const model::Type& valueType(const model::Field& field) {
  return field.type->kind == TypeKind::Optional ? *field.type->element : *field.type;
}

bool isNumeric(const model::Field& field) {
  return valueType(field).kind == TypeKind::Int || valueType(field).kind == TypeKind::Real;
}

Column emptyColumn(const model::Field& field) {
  Column column{.name = std::string(field.name)};
  const model::Type& type = valueType(field);
  switch (type.kind) {
    case TypeKind::Bool: column.type = Column::Type::Bool; break;
    case TypeKind::Int: column.type = Column::Type::Int; break;
    case TypeKind::Real: column.type = Column::Type::Real; break;
    case TypeKind::Text: column.type = Column::Type::Text; break;
    case TypeKind::Date: column.type = Column::Type::Date; break;
    case TypeKind::Enum:
      column.type = Column::Type::Enum;
      for (const model::Symbol* value : type.enumeration->values) column.texts.emplace_back(value->name);
      break;
    default:
      if (field.role == model::Field::Role::Column) {
        throw std::runtime_error(fmt::format("`{}` must be a bool, int, real, text, date or enum", field.name));
      }
      column.type = field.role == model::Field::Role::Shape ? Column::Type::Shape : Column::Type::Vec;
  }
  return column;
}

std::optional<double> finiteReal(std::string_view text) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<std::int64_t> exactInteger(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// As in `1.234`, where the point may only mark the thousands.
bool pointMayGroup(std::string_view text) { return text.size() > 4 && text[text.size() - 4] == '.'; }

enum class Sums : std::uint8_t { Absent, Differ, Agree };

/// How the numbers of a row compare with the sums of those above. They are added up only if it `mayBeTotal`.
Sums sumsIn(const model::Table& declared, std::span<const TextColumn> cells, std::size_t last, bool mayBeTotal) {
  Sums found = Sums::Absent;
  for (std::size_t field = 0; field < cells.size(); ++field) {
    if (!isNumeric(*declared.fields[field])) continue;
    for (const char mark : {'.', ','}) {
      double rounding = 0;
      const auto valueAt = [&](std::size_t row) {
        const std::string number = plainNumber(unpadded(cells[field][row].text), mark).value_or("");
        const std::size_t point = number.find('.');
        rounding += 0.5 * std::pow(0.1, point == std::string::npos ? 0 : number.size() - point - 1);
        return finiteReal(number);
      };
      const std::optional<double> total = valueAt(last);
      if (!total) continue;
      found = Sums::Differ;
      // Any row would pass for the total of a column of zeros.
      if (!mayBeTotal || *total == 0) continue;
      double sum = 0;
      for (std::size_t row = 0; row < last; ++row) sum += valueAt(row).value_or(0);
      // Each number may have been rounded for display.
      if (std::abs(sum - *total) <= std::clamp(rounding, 1e-3 * std::abs(sum), 0.05 * std::abs(sum)))
        return Sums::Agree;
    }
  }
  return found;
}

class Converter {
 public:
  Converter(const model::Table& declared, std::span<const TextColumn> cells, bool pointExpected)
      : declared_(declared), cells_(cells), pointExpected_(pointExpected), evidence_(cells.size()) {}

  void convert(std::size_t field, Column& column) {
    field_ = field;
    firstOffset_.reset();
    enumFolds_.clear();
    if (column.type == Column::Type::Enum) {
      for (const std::string& name : column.texts) enumFolds_.push_back(folded(name));
    }
    const bool optional = declared_.fields[field]->type->kind == TypeKind::Optional;
    if (column.type == Column::Type::Text && column.texts.empty()) reserveToFill(column.texts, cells_[field].size());
    if (column.type == Column::Type::Real && column.reals.empty()) reserveToFill(column.reals, cells_[field].size());
    for (row_ = 0; row_ < cells_[field].size(); ++row_) {
      cell_ = cells_[field][row_];
      const bool missing = isMissing(column, optional);
      if (missing && !optional) {
        fail(fmt::format("{}; if values may be missing, put a `?` after the type of `{}`",
                         cell_.text.empty() ? "the field is empty" : quotedCell() + " stands for a missing value",
                         column.name));
      }
      if (optional) column.missing.push_back(missing);
      switch (column.type) {
        case Column::Type::Real: column.reals.push_back(missing ? 0 : real()); break;
        case Column::Type::Text: column.texts.push_back(normalisedText(missing ? "" : cell_.text)); break;
        default: column.integers.push_back(missing ? 0 : integerFor(column));
      }
    }
    if (column.type == Column::Type::Date && declared_.reading.dates.empty())
      doubtYears(std::span(column.integers).last(cells_[field].size()));
  }

 private:
  [[noreturn]] void fail(std::string cause) const { throw CellError{field_, row_, std::move(cause)}; }

  std::string quotedCell() const {
    std::size_t end = 0;
    while (end < std::min<std::size_t>(cell_.text.size(), 60)) nextCharacter(cell_.text, end);
    return fmt::format("`{}{}`", cell_.text.substr(0, end), end < cell_.text.size() ? "..." : "");
  }

  bool isMissing(const Column& column, bool optional) {
    if (column.type == Column::Type::Text) {
      if (cell_.form == Cell::Form::Quoted) return optional && cell_.text.empty();
      cell_.text = unpadded(cell_.text);
      return cell_.text.empty() || (optional && marksMissing(cell_.text));
    }
    cell_.text = unpadded(cell_.text);
    if (cell_.text.empty()) return true;
    if (cell_.text[0] >= '0' && cell_.text[0] <= '9') return false;
    if (column.type == Column::Type::Enum && enumPlace(column)) return false;
    return marksMissing(cell_.text) || cell_.text == "-" || cell_.text == "." || cell_.text == "..";
  }

  std::int64_t integerFor(const Column& column) {
    if (column.type == Column::Type::Int) return integer();
    if (column.type == Column::Type::Date) return date();
    if (column.type == Column::Type::Bool) {
      if (const auto value = readBool(cell_.text)) return *value;
      fail(quotedCell() + " is not true, false, yes, no, 1 or 0");
    }
    if (const auto place = enumPlace(column)) return *place;
    const std::vector<std::string_view> names(column.texts.begin(), column.texts.end());
    fail(fmt::format("{} is not {}", quotedCell(), listOfNames(names, "or")));
  }

  std::optional<std::int64_t> enumPlace(const Column& column) const {
    const auto exact = std::find(column.texts.begin(), column.texts.end(), cell_.text);
    if (exact != column.texts.end()) return exact - column.texts.begin();
    const auto alike = std::find(enumFolds_.begin(), enumFolds_.end(), folded(cell_.text));
    if (alike != enumFolds_.end()) return alike - enumFolds_.begin();
    return std::nullopt;
  }

  double real() {
    const bool asWritten = cell_.form == Cell::Form::Number ||
                           (declared_.reading.decimal != "," && (!pointMayGroup(cell_.text) || pointsSettled()));
    if (asWritten) {
      if (const auto value = finiteReal(cell_.text)) return *value;
    }
    if (const auto value = finiteReal(number())) return *value;
    fail(quotedCell() + " is too large a number");
  }

  std::int64_t integer() {
    if (const auto value = exactInteger(cell_.text)) return *value;
    const std::string text = number();
    if (const auto value = exactInteger(text)) return *value;
    const std::optional<double> value = finiteReal(text);
    if (!value || std::abs(*value) > 0x1p53) fail(quotedCell() + " is too large to be read exactly as an int");
    // Programs that keep numbers as reals leave noise in the last digits, as in 19.999999999999996.
    const double whole = std::round(*value);
    if (std::abs(*value - whole) > std::min(1e-6, 1e-14 * std::abs(whole)))
      fail(quotedCell() + " is not a whole number; declare the field `real`");
    return static_cast<std::int64_t>(whole);
  }

  bool pointsSettled() { return decimalMark(true) == '.'; }

  /// The mark that the model states or the table shows, or 0.
  char decimalMark(bool cellHasPoint) {
    if (!declared_.reading.decimal.empty()) return declared_.reading.decimal[0];
    const Evidence evidence = evidenceFor(false);
    if (evidence.settled()) return evidence.first ? '.' : ',';
    return pointExpected_ && cellHasPoint && !evidence.second ? '.' : 0;
  }

  std::string number() {
    const std::string& stated = declared_.reading.decimal;
    const bool stored = cell_.form == Cell::Form::Number;
    const auto point = stated == "," && !stored ? std::nullopt : plainNumber(cell_.text, '.');
    const auto comma = stated == "." || stored ? std::nullopt : plainNumber(cell_.text, ',');
    if (!point && !comma) {
      fail(quotedCell() + " is not a number" + (stated.empty() ? "" : " with the decimal mark `" + stated + "`"));
    }
    if (!point || !comma || point == comma) return point ? *point : *comma;
    if (const char mark = decimalMark(cell_.text.contains('.'))) return mark == '.' ? *point : *comma;
    fail(
        fmt::format("{} could be {} or {}, and nothing in the table settles which; add `decimal = \".\"` or "
                    "`decimal = \",\"` to the fields",
                    quotedCell(), *point, *comma));
  }

  std::int64_t date() {
    const std::string& stated = declared_.reading.dates;
    const First usual = stated == "year first" ? First::Year : stated == "month first" ? First::Month : First::Day;
    const auto dayFirst = readDate(cell_.text, usual);
    const auto monthFirst = stated.empty() ? readDate(cell_.text, First::Month) : std::nullopt;
    if (!dayFirst && !monthFirst) {
      if (const double days = finiteReal(cell_.text).value_or(0); days > 10'000 && days < 80'000) {
        fail(quotedCell() + " is not a date; if it is a spreadsheet's count of days, format the column as dates");
      }
      if (stated.empty() && readDate(cell_.text, First::Year))
        fail(quotedCell() +
             " is a date only if it starts with the year; if so, add `dates = \"year first\"` to the fields");
      fail(fmt::format("{} is not a date{}, such as 2011-07-31 or 2011-07-31 06:30", quotedCell(),
                       stated.empty() ? "" : " with the " + stated));
    }
    Moment moment = dayFirst ? *dayFirst : *monthFirst;
    if (dayFirst && monthFirst && dayFirst->date != monthFirst->date) {
      const Evidence evidence = evidenceFor(true);
      if (!evidence.settled()) {
        fail(quotedCell() + " is ambiguous: " +
             (evidence.first
                  ? "the table has some dates with the day first and some with the month first; write them one way"
                  : "nothing in the table settles whether the day or the month comes first; "
                    "add `dates = \"day first\"` or `dates = \"month first\"` to the fields"));
      }
      if (evidence.second) moment = *monthFirst;
    }
    // A model has no time zones, so a column keeps to the offset of its first row, through summer time too.
    if (!moment.offset) return moment.date;
    if (!firstOffset_) firstOffset_ = moment.offset;
    return moment.date - *moment.offset + *firstOffset_;
  }

  /// Two digits at the end are taken for the year, unless the dates would lie closer together with the year first.
  void doubtYears(std::span<const std::int64_t> dates) {
    std::vector<std::int64_t> taken, otherwise;
    std::optional<std::size_t> differing;
    for (std::size_t row = 0; row < dates.size(); ++row) {
      const std::string_view text = unpadded(cells_[field_][row].text);
      if (text.empty() || marksMissing(text) || text.size() < 3) continue;
      const auto moment = readDate(text, First::Year);
      if (!moment || (!differing && text.size() > 4 && std::ranges::all_of(text.substr(0, 4), isdigit))) return;
      taken.push_back(dates[row]);
      otherwise.push_back(moment->date);
      if (!differing && std::abs(moment->date - dates[row]) > 86'400) differing = row;
    }
    const auto spanOf = [](const auto& values) { return std::ranges::max(values) - std::ranges::min(values); };
    if (!differing || spanOf(otherwise) >= spanOf(taken)) return;
    cell_ = cells_[field_][row_ = *differing];
    fail(quotedCell() +
         " is ambiguous: its year may come first or last; add `dates = \"year first\"`, or else "
         "`\"day first\"` or `\"month first\"`, to the fields");
  }

  /// From this column, or failing that from all of its sort.
  Evidence evidenceFor(bool dates) {
    Evidence all = evidenceIn(field_, dates);
    if (all.first || all.second) return all;
    for (std::size_t field = 0; field < cells_.size(); ++field) {
      const model::Field& other = *declared_.fields[field];
      if (dates ? valueType(other).kind != TypeKind::Date : !isNumeric(other)) continue;
      const Evidence evidence = evidenceIn(field, dates);
      all.first |= evidence.first;
      all.second |= evidence.second;
    }
    return all;
  }

  Evidence evidenceIn(std::size_t field, bool dates) {
    if (evidence_[field]) return *evidence_[field];
    Evidence evidence;
    for (std::size_t row = 0; row < cells_[field].size(); ++row) {
      const Cell cell = cells_[field][row];
      const std::string_view text = unpadded(cell.text);
      if (cell.form == Cell::Form::Number) continue;
      if (!dates && evidence.first && !text.contains(',')) continue;
      const bool first = dates ? readDate(text, First::Day).has_value() : plainNumber(text, '.').has_value();
      const bool second = dates ? readDate(text, First::Month).has_value() : plainNumber(text, ',').has_value();
      evidence.first |= first && !second;
      evidence.second |= second && !first;
    }
    return *(evidence_[field] = evidence);
  }

  const model::Table& declared_;
  std::span<const TextColumn> cells_;
  bool pointExpected_;
  std::vector<std::optional<Evidence>> evidence_;
  std::vector<std::string> enumFolds_;
  std::optional<std::int64_t> firstOffset_;
  std::size_t field_ = 0, row_ = 0;
  Cell cell_;
};

}  // namespace

void TextColumn::add(Cell cell) {
  if (bytes_.size() + cell.text.size() > UINT32_MAX) throw std::runtime_error("a column holds over 4 GiB of text");
  bytes_ += cell.text;
  ends_.push_back(static_cast<std::uint32_t>(bytes_.size()));
  forms_.push_back(cell.form);
}

void TextColumn::expect(std::size_t rows) {
  bytes_.reserve(rows * std::min<std::size_t>(bytes_.size() / (size() + 1) * 2 + 2, 64));
  ends_.reserve(rows);
  forms_.reserve(rows);
}

void TextColumn::removeLast() {
  if (ends_.empty()) return;
  ends_.pop_back();
  forms_.pop_back();
  bytes_.resize(ends_.empty() ? 0 : ends_.back());
}

Cell TextColumn::operator[](std::size_t row) const {
  const std::size_t start = row == 0 ? 0 : ends_[row - 1];
  return {{bytes_.data() + start, ends_[row] - start}, forms_[row]};
}

std::size_t rowsOfTotal(const model::Table& declared, std::span<const TextColumn> cells, std::size_t rows,
                        std::span<const std::string> labels) {
  const bool anyNumeric = std::ranges::any_of(declared.fields, [](const auto* field) { return isNumeric(*field); });
  for (std::size_t back = 1; back <= labels.size() && back < rows; ++back) {
    const std::string_view label = unpadded(labels[labels.size() - back]);
    const Sums sums = sumsIn(declared, cells, rows - back, startsLikeTotal(label));
    if (sums == Sums::Agree || (sums == Sums::Absent && back == 1 && marksTotal(label))) return back;
    if (sums != Sums::Absent || !anyNumeric) break;
  }
  return 0;
}

void convertColumns(const model::Table& declared, std::span<const TextColumn> cells, bool pointExpected, Table& table) {
  if (table.columns.empty()) {
    for (const model::Field* field : declared.fields) table.columns.push_back(emptyColumn(*field));
  }
  Converter converter(declared, cells, pointExpected);
  std::optional<CellError> earliest;
  for (std::size_t field = 0; field < cells.size(); ++field) {
    try {
      converter.convert(field, table.columns[field]);
    } catch (CellError& error) {
      if (!earliest || error.row < earliest->row) earliest = std::move(error);
    }
  }
  if (earliest) throw std::move(*earliest);
}

}  // namespace muster::data
