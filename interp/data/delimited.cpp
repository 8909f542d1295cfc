#include "interp/data/delimited.hpp"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "lang/base/text.hpp"

namespace muster::data {
namespace {

constexpr std::uint32_t kMostTitleLines = 20;

/// Feeds libcsv a field at a time, which is how the line and the quoting of each become known.
class Splitter {
 public:
  /// The text holds no zero byte, but is followed by one.
  Splitter(const std::string& text, char separator)
      : text_(text), separator_(separator), stops_{'\n', '\r', '"', separator} {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
    csv_set_blk_size(&parser_, 1 << 16);
  }
  Splitter(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  void run(const RowVisitor& visit) {
    std::uint32_t line = 1, rowLine = 1;
    for (std::size_t start = 0; start < text_.size(); start = end_) {
      if (parser_.pstate == kBetweenRows) {
        rowLine = line;
        fieldStart_ = start;
      }
      if (parser_.pstate == kBetweenRows && splitPlainRow(start)) {
        if ((cells_.size() > 1 || !cells_[0].text.empty()) && !visit(cells_, rowLine)) return;
      } else {
        for (end_ = start; end_ < text_.size() && !endsField(text_[end_++]);) {
        }
        csv_parse(&parser_, text_.data() + start, end_ - start, onField, onRow, this);
      }
      const char last = text_[end_ - 1];
      line += last == '\n' || (last == '\r' && text_.substr(end_, 1) != "\n" && text_.substr(end_, 2) != "\r\n");
      if (rowEnded_ && !deliver(visit, rowLine)) return;
    }
    csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser_, onField, onRow, this) != 0) {
      throw std::runtime_error(fmt::format("a quotation mark that opens on line {} is never closed", rowLine));
    }
    if (rowEnded_) deliver(visit, rowLine);
  }

 private:
  static constexpr int kBetweenRows = 0;

  struct Field {
    std::size_t start, size;
    Cell::Form form;
  };

  bool endsField(char letter) const { return letter == separator_ || letter == '\n' || letter == '\r'; }

  /// Most rows have no quotation mark, and are split where they lie, twice as quickly. Spaces go as in libcsv.
  bool splitPlainRow(std::size_t start) {
    cells_.clear();
    for (std::size_t end = start;; ++end) {
      end += std::strcspn(text_.data() + end, stops_.data());
      if (end == text_.size() || text_[end] == '"') return false;
      std::string_view field(text_.data() + start, end - start);
      while (field.starts_with(' ') || field.starts_with('\t')) field.remove_prefix(1);
      while (field.ends_with(' ') || field.ends_with('\t')) field.remove_suffix(1);
      cells_.emplace_back(field, Cell::Form::Bare);
      end_ = start = end + 1;
      if (text_[end] != separator_) return true;
    }
  }

  static void onField(void* bytes, std::size_t size, void* context) {
    Splitter& self = *static_cast<Splitter*>(context);
    const std::size_t first = self.text_.find_first_not_of(' ', self.fieldStart_);
    const bool quoted = first < self.end_ && self.text_[first] == '"';
    self.fields_.push_back({self.bytes_.size(), size, quoted ? Cell::Form::Quoted : Cell::Form::Bare});
    self.bytes_.append(static_cast<const char*>(bytes), size);
    self.fieldStart_ = self.end_;
  }

  static void onRow(int, void* context) { static_cast<Splitter*>(context)->rowEnded_ = true; }

  bool deliver(const RowVisitor& visit, std::uint32_t line) {
    cells_.clear();
    for (const Field& field : fields_) cells_.push_back({{bytes_.data() + field.start, field.size}, field.form});
    const bool more = visit(cells_, line);
    fields_.clear();
    bytes_.clear();
    rowEnded_ = false;
    return more;
  }

  std::string_view text_;
  char separator_;
  alignas(16) std::array<char, 16> stops_;
  csv_parser parser_{};
  std::size_t fieldStart_ = 0, end_ = 0;
  bool rowEnded_ = false;
  std::string bytes_;
  std::vector<Field> fields_;
  std::vector<Cell> cells_;
};

std::string_view unquoted(std::string_view text) {
  return text.size() > 1 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

class DelimitedRows final : public RowSource {
 public:
  explicit DelimitedRows(std::string text) : text_(std::move(text)) {
    if (text_.ends_with('\x1A')) text_.pop_back();  // The end-of-file mark of old DOS programs.
    for (const char separator : {'\t', ';', ',', '|', '='})
      if (text_.contains(separator)) separators_.emplace_back(1, separator);
  }

  std::vector<std::string> parts() override { return separators_; }

  std::size_t expectedRows() const override {
    const std::string_view opening = std::string_view(text_).substr(0, 1 << 16);
    return std::ranges::count(opening, '\n') * (text_.size() / (opening.size() + 1) + 1);
  }

  void read(std::size_t part, const RowVisitor& visit) override {
    const char separator = separators_[part][0];
    if (separator == '=') return readSettings(visit);
    Splitter(text_, separator).run(visit);
  }

 private:
  /// Gives no rows unless every line after the titles is a setting, a comment or a `[section]`.
  void readSettings(const RowVisitor& visit) const {
    std::vector<std::string_view> names, values;
    bool settings = true;
    std::uint32_t line = 1, firstLine = 0;
    for (std::size_t start = 0, end = 0; start < text_.size() && settings; start = end + 1) {
      end = std::min(text_.find_first_of("\r\n", start), text_.size());
      const std::string_view text = trimmed(std::string_view(text_).substr(start, end - start));
      if (names.empty()) firstLine = line;
      line += text_.compare(end, 2, "\r\n") != 0;
      if (text.empty() || text.starts_with('#') || text.starts_with('[')) continue;
      const std::size_t sign = text.find('=');
      settings = sign != std::string_view::npos || (names.empty() && firstLine < kMostTitleLines);
      if (sign == std::string_view::npos) continue;
      names.push_back(text.substr(0, sign));
      values.push_back(text.substr(sign + 1));
    }
    if (!settings || names.empty()) return;
    for (const std::vector<std::string_view>* row : {&names, &values}) {
      std::vector<Cell> cells;
      for (const std::string_view text : *row) cells.push_back({unquoted(trimmed(text))});
      if (!visit(cells, firstLine)) return;
    }
  }

  std::string text_;
  std::vector<std::string> separators_{""};  ///< The first reads each line whole.
};

}  // namespace

std::unique_ptr<RowSource> delimitedRows(std::string text) { return std::make_unique<DelimitedRows>(std::move(text)); }

}  // namespace muster::data
