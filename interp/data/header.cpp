#include "interp/data/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "interp/data/spellings.hpp"
#include "lang/base/codes.hpp"
#include "lang/base/data_formats.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::data {
namespace {

constexpr std::size_t kRowsSearched = 200;
constexpr std::size_t kMostColumns = 20'000;

/// The likelier header is the greater.
struct Likelihood {
  std::size_t matches = 0;
  bool outsideComment = false;
  std::size_t words = 0;
  std::size_t width = 0;
  friend auto operator<=>(const Likelihood&, const Likelihood&) = default;
};

struct Candidate {
  Header header;
  Likelihood likelihood;
};

/// The heading `#2` stands for the second column.
std::optional<std::size_t> numberedPlace(std::string_view heading) {
  std::size_t number = 0;
  if (!heading.starts_with('#')) return std::nullopt;
  const char* end = heading.data() + heading.size();
  if (std::from_chars(heading.data() + 1, end, number).ptr != end || number == 0) return std::nullopt;
  return number - 1;
}

bool isColumn(const model::Field* field) { return field->role == model::Field::Role::Column; }

bool isWord(std::string_view text) {
  return !text.empty() && std::string_view("0123456789+-.").find(text[0]) == std::string_view::npos &&
         !marksMissing(text);
}

bool isText(const model::Type* type) {
  if (type && type->kind == model::TypeKind::Optional) type = type->element;
  return !type || (type->kind != model::TypeKind::Int && type->kind != model::TypeKind::Real &&
                   type->kind != model::TypeKind::Date);
}

std::vector<std::size_t> placesOf(std::string_view heading, std::span<const std::string> headings) {
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    if (headings[i] == heading) places.push_back(i);
  }
  return places;
}

std::vector<std::string> foldedAll(std::span<const std::string> headings) {
  std::vector<std::string> result;
  for (const std::string& heading : headings) result.push_back(folded(heading));
  // Some programs write the headings as a comment.
  if (!result.empty() && result[0].size() > 1 && result[0][0] == '#')
    result[0] = folded(unpadded(headings[0]).substr(1));
  return result;
}

Candidate judge(std::span<const Cell> row, std::span<const std::string> wanted) {
  Candidate candidate;
  Likelihood& likelihood = candidate.likelihood;
  for (const Cell& cell : row) {
    const std::string& heading = candidate.header.headings.emplace_back(unpadded(cell.text));
    likelihood.words += isWord(heading);
    if (!heading.empty()) likelihood.width = candidate.header.headings.size();
  }
  likelihood.outsideComment = !holdsNoData(row);
  const std::vector<std::string> found = foldedAll(candidate.header.headings);
  for (const std::string& heading : wanted) likelihood.matches += !placesOf(heading, found).empty();
  return candidate;
}

/// Where every column is given by its number, the file may have no headings: its first row then holds values.
bool startsWithValues(const Header& header, const model::Table& table) {
  return std::any_of(table.fields.begin(), table.fields.end(), [&](const model::Field* field) {
    const auto place = numberedPlace(field->heading);
    return place && *place < header.headings.size() && !isText(field->type) && !isWord(header.headings[*place]);
  });
}

/// A title such as `Rain, by day` may hold the headings. A row of nothing but those, just below it, is no row of data.
bool isUnderTitle(const Candidate& row, const Candidate& above) {
  const Likelihood &own = row.likelihood, &other = above.likelihood;
  return own.matches > 0 && own.matches == other.matches && own.width == own.matches && own.width < other.width;
}

/// Whether commas that were taken for separators may all be the decimal marks that the model says its one column has.
bool cutsDecimals(RowSource& source, const Header& header, const model::Table& table) {
  if (table.reading.decimal != "," || header.partName != "," || header.headings.size() > 2 || table.fields.size() != 1)
    return false;
  const model::Field& field = *table.fields[0];
  if (model::innermostOf(field.type)->kind != model::TypeKind::Real ||
      (numberedPlace(field.heading) != 0 &&
       placesOf(folded(field.heading), foldedAll(header.headings)) != std::vector<std::size_t>{0}))
    return false;
  const auto isDigits = [](const Cell& cell) {
    return cell.form == Cell::Form::Bare && cell.text.find_first_not_of("0123456789.-") == std::string_view::npos;
  };
  bool fits = true, cuts = false;
  std::size_t rows = 0;
  source.read(header.part, [&](std::span<const Cell> row, std::uint32_t) {
    if (++rows <= header.rowsBeforeData) return true;
    cuts |= row.size() == 2;
    fits = row.size() == 1 ? row[0].form == Cell::Form::Bare : row.size() == 2 && std::ranges::all_of(row, isDigits);
    return fits;
  });
  return fits && cuts;
}

Candidate bestRow(RowSource& source, std::size_t part, const model::Table& table) {
  std::vector<std::string> wanted;
  bool numbered = false;
  for (const model::Field* field : table.fields) {
    numbered |= numberedPlace(field->heading).has_value();
    if (isColumn(field) && !field->heading.empty() && !numberedPlace(field->heading)) {
      wanted.push_back(folded(field->heading));
    }
  }
  const bool layer = dataFormatOf(table.path) == DataFormat::VectorLayer;
  const bool firstRow = numbered && wanted.empty();
  Candidate best;
  std::size_t rows = 0;
  bool followsBest = false;
  source.read(part, [&](std::span<const Cell> row, std::uint32_t) {
    if (row.size() > kMostColumns)
      throw std::runtime_error(fmt::format("it has more than the limit of {} columns", kMostColumns));
    Candidate candidate = judge(row, wanted);
    candidate.header.rowsBeforeData = ++rows;
    const bool settled = layer || (firstRow && candidate.likelihood.outsideComment);
    if (settled || candidate.likelihood > best.likelihood || (followsBest && isUnderTitle(candidate, best))) {
      best = std::move(candidate);
      followsBest = true;
    } else if (candidate.likelihood.outsideComment) {
      followsBest = false;
    }
    // A row that has all of several headings is no title.
    const bool complete =
        wanted.size() > 1 && best.likelihood.matches == wanted.size() && best.likelihood.outsideComment;
    return !settled && !complete && rows < kRowsSearched;
  });
  if (firstRow && !layer && startsWithValues(best.header, table)) --best.header.rowsBeforeData;
  best.header.part = part;
  return best;
}

std::vector<Candidate> candidatesIn(RowSource& source, const model::Table& table) {
  const bool delimited = dataFormatOf(table.path) == DataFormat::Delimited;
  const std::vector<std::string> parts = source.parts();
  const std::string& chosen = table.reading.layer;
  std::vector<Candidate> candidates;
  std::exception_ptr failure;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (!delimited && !chosen.empty() && folded(parts[part]) != folded(chosen)) continue;
    try {
      candidates.push_back(bestRow(source, part, table));
      candidates.back().header.partName = parts[part];
    } catch (const std::runtime_error&) {
      if (!delimited) throw;
      failure = std::current_exception();  // Quotation marks need not pair up under the wrong separator.
    }
  }
  const auto fits = [](const Candidate& candidate) { return candidate.likelihood.matches > 0; };
  if (failure && !table.fields.empty() && std::none_of(candidates.begin(), candidates.end(), fits)) {
    std::rethrow_exception(failure);
  }
  if (parts.empty()) throw std::runtime_error("it holds no table or layer");
  if (candidates.empty()) {
    if (failure) std::rethrow_exception(failure);
    const std::vector<std::string_view> names(parts.begin(), parts.end());
    throw std::runtime_error(fmt::format("it has no layer or sheet `{}`, only {}", chosen, listOfNames(names)));
  }
  return candidates;
}

Header choose(std::vector<Candidate> candidates, const model::Table& table) {
  const DataFormat format = dataFormatOf(table.path);
  const auto best = std::max_element(candidates.begin(), candidates.end(), [&](const Candidate& a, const Candidate& b) {
    if (format == DataFormat::Delimited) return a.likelihood < b.likelihood;
    return std::pair(a.likelihood.matches, a.likelihood.width > 0) <
           std::pair(b.likelihood.matches, b.likelihood.width > 0);
  });
  if (format == DataFormat::VectorLayer) {
    std::vector<std::string_view> rivals;
    for (const Candidate& candidate : candidates) {
      if (candidate.likelihood.matches == best->likelihood.matches) rivals.push_back(candidate.header.partName);
    }
    if (rivals.size() > 1) {
      throw std::runtime_error(fmt::format("it has the layers {}: choose one by adding `layer = \"{}\"` to the fields",
                                           listOfNames(rivals), rivals[0]));
    }
  }
  return std::move(best->header);
}

std::optional<std::size_t> placeOf(const model::Field& field, const Header& header, std::span<const std::string> folds,
                                   bool isTime) {
  if (!isColumn(&field)) return std::nullopt;
  std::vector<std::size_t> places = placesOf(field.heading, header.headings);
  if (places.empty()) places = placesOf(folded(field.heading), folds);
  if (places.size() > 1 && !field.heading.empty()) {
    throw std::runtime_error(fmt::format("columns {} and {} are both headed `{}`: choose one, as in `{}: ... \"#{}\"`",
                                         places[0] + 1, places[1] + 1, field.heading, field.name, places[0] + 1));
  }
  if (!places.empty()) return places[0];
  if (const auto place = numberedPlace(field.heading); place && *place < folds.size()) return place;
  // R and pandas leave the column of times without a heading.
  if (isTime && field.heading == field.name && !folds.empty() && folds[0].empty()) return 0;
  return std::nullopt;
}

}  // namespace

Header findHeader(RowSource& source, const model::Table& table) {
  const std::vector<Candidate> candidates = candidatesIn(source, table);
  Header header = choose(candidates, table);
  if (cutsDecimals(source, header, table)) {
    if (!numberedPlace(table.fields[0]->heading))
      throw std::runtime_error(fmt::format(
          "its commas could be decimal marks or could separate two columns; for one column, head it `{}` with no "
          "comma, and for two, take out `decimal`",
          table.fields[0]->heading));
    header = candidates.front().header;
  }
  const std::vector<std::string> folds = foldedAll(header.headings);
  for (const model::Field* field : table.fields) {
    header.places.push_back(placeOf(*field, header, folds, field == table.time));
  }
  return header;
}

bool takesFileName(const model::Table& table, const model::Field& field) {
  return field.heading == "file" && table.path.contains('*');
}

std::optional<Diagnostic> missingColumn(const Header& header, const model::Table& table, std::size_t index,
                                        const std::string& path) {
  const model::Field& field = *table.fields[index];
  if (header.places[index] || !isColumn(&field) || takesFileName(table, field)) return std::nullopt;
  std::vector<std::string_view> names(header.headings.begin(), header.headings.end());
  std::erase(names, "");
  for (std::string_view& name : names) name = name.substr(0, 200);
  const std::string_view nearest = nearestName(field.heading, names);
  Diagnostic fault{Code::UnknownColumn, field.nameRange, fmt::format("`{}` has no column `{}`", path, field.heading)};
  fault.message += names.empty() ? ", and no headings at all" : didYouMean(nearest, "it has " + listOfNames(names));
  if (!nearest.empty())
    fault.fixes.push_back({fmt::format("Read the column `{}`", nearest),
                           {{field.headingRange, fmt::format(" \"{}\"", escapedForText(nearest))}}});
  return fault;
}

std::string_view labelOf(std::span<const Cell> row) {
  const auto first = std::find_if(row.begin(), row.end(), [](const Cell& cell) { return !cell.text.empty(); });
  return row.size() > 1 && first != row.end() ? first->text : "";
}

bool holdsNoData(std::span<const Cell> row) {
  if (row.empty()) return true;
  const auto empty = [](const Cell& cell) { return unpadded(cell.text).empty(); };
  const std::string_view first = row[0].text;
  if (!first.starts_with('#')) return std::all_of(row.begin(), row.end(), empty);
  // `#ff0000` and `#N/A` are values, and so is a lone `#` at the start of a full row.
  const bool alone = std::all_of(row.begin() + 1, row.end(), empty);
  if (row[0].form == Cell::Form::Quoted && !alone) return false;
  return first.starts_with("# ") || (first == "#" && alone);
}

}  // namespace muster::data
