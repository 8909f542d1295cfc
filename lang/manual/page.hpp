// Builds a page as HTML or as Markdown. A string_view is plain text, which is escaped; only Markup is written as it is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace muster::manual {

struct Markup {
  std::string text;
  friend Markup operator+(Markup left, const Markup& right) { return {std::move(left.text) + right.text}; }
};

using Row = std::vector<Markup>;

class Page {
 public:
  enum class Format : std::uint8_t { Html, Markdown };
  explicit Page(Format format) : html_(format == Format::Html) {}

  // Parts of a line.
  /// What stands between backquotes becomes code.
  Markup text(std::string_view prose) const;
  Markup code(std::string_view source) const;
  Markup bold(const Markup& inner) const;
  /// The target is a name that this library made. A Markdown page stands alone, so it shows only the label.
  Markup link(const Markup& label, std::string_view target) const;
  Markup joined(const std::vector<Markup>& parts) const;

  // Blocks. Each writes nothing when it is empty.
  void heading(int level, const Markup& title, std::string_view anchor = {});
  /// A heading that is written only if something follows before the next one of its level.
  void section(int level, std::string_view title);
  void paragraph(const Markup& line);
  void list(const std::vector<Markup>& items);
  /// Columns in which every row is empty are left out.
  void table(const std::vector<std::string_view>& headings, const std::vector<Row>& rows);
  void source(std::string_view lines);
  /// HTML holds the picture itself, so that its links work; Markdown refers to its file.
  void figure(std::string_view description, std::string_view file, std::string_view svg);

  const std::string& content() const { return content_; }

 private:
  Markup escaped(std::string_view plain) const;
  void write(std::string_view block);

  bool html_;
  std::string content_;
  std::vector<std::pair<int, std::string>> waiting_;  // Sections with nothing in them yet.
};

}  // namespace muster::manual
