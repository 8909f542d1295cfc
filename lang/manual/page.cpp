#include "lang/manual/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lang/base/text.hpp"

namespace muster::manual {
namespace {

/// Each run of blank space becomes one space.
std::string oneLine(std::string_view text) {
  std::string line;
  for (const char character : text) {
    const bool blank = static_cast<unsigned char>(character) <= ' ';
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : character;
  }
  return line;
}

/// More backquotes than the text has in a row.
std::string fenceFor(std::string_view text, std::size_t shortest) {
  std::string fence(shortest, '`');
  while (text.contains(fence)) fence += fence;
  return fence;
}

std::string headingOf(bool html, int level, const Markup& title, std::string_view anchor) {
  if (!html) return fmt::format("{} {}", std::string(level, '#'), title.text);
  return fmt::format("<h{0}{1}>{2}</h{0}>", level,
                     anchor.empty() ? "" : fmt::format(" id=\"{}\"", escapeMarkup(anchor)), title.text);
}

/// A bar ends a cell even inside code.
std::string markdownCell(const Markup& cell) {
  std::string text = " ";
  for (const char character : cell.text) text += character == '|' ? "\\|" : std::string(1, character);
  return text + " |";
}

}  // namespace

Markup Page::escaped(std::string_view plain) const {
  if (html_) return {escapeMarkup(plain)};
  std::string text;
  for (const char character : plain) {
    if (std::string_view("\\`*_[]<>&#~$").find(character) != std::string_view::npos) text += '\\';
    text += character;
  }
  return {text};
}

Markup Page::text(std::string_view prose) const {
  const std::string line = oneLine(prose);
  Markup markup;
  for (std::size_t done = 0; done < line.size();) {
    const std::size_t open = line.find('`', done), close = open == std::string::npos ? open : line.find('`', open + 1);
    if (close == std::string::npos) return markup + escaped(line.substr(done));
    markup.text += escaped(line.substr(done, open - done)).text + code(line.substr(open + 1, close - open - 1)).text;
    done = close + 1;
  }
  return markup;
}

Markup Page::code(std::string_view source) const {
  const std::string line = oneLine(trimmed(source));
  if (line.empty()) return {};
  if (html_) return {fmt::format("<code>{}</code>", escapeMarkup(line))};
  const std::string fence = fenceFor(line, 1);
  return {fmt::format("{0}{1}{2}{1}{0}", fence, fence.size() > 1 ? " " : "", line)};
}

Markup Page::bold(const Markup& inner) const {
  return {html_ ? "<b>" + inner.text + "</b>" : "**" + inner.text + "**"};
}

Markup Page::link(const Markup& label, std::string_view target) const {
  return html_ && !target.empty() ? Markup{fmt::format("<a href=\"{}\">{}</a>", escapeMarkup(target), label.text)}
                                  : label;
}

Markup Page::joined(const std::vector<Markup>& parts) const {
  Markup line;
  for (const Markup& part : parts) line.text += (line.text.empty() ? "" : ", ") + part.text;
  return line;
}

void Page::write(std::string_view block) {
  const std::string_view gap = html_ ? "\n" : "\n\n";
  for (const auto& section : std::exchange(waiting_, {})) (content_ += section.second) += gap;
  (content_ += block) += gap;
}

void Page::heading(int level, const Markup& title, std::string_view anchor) {
  std::erase_if(waiting_, [&](const auto& section) { return section.first >= level; });
  write(headingOf(html_, level, title, anchor));
}

void Page::section(int level, std::string_view title) {
  std::erase_if(waiting_, [&](const auto& section) { return section.first >= level; });
  waiting_.emplace_back(level, headingOf(html_, level, text(title), {}));
}

void Page::paragraph(const Markup& line) {
  if (!line.text.empty()) write(html_ ? "<p>" + line.text + "</p>" : line.text);
}

void Page::list(const std::vector<Markup>& items) {
  std::string block;
  for (const Markup& item : items) block += html_ ? "<li>" + item.text + "</li>\n" : "- " + item.text + "\n";
  if (!items.empty()) write(html_ ? "<ul>\n" + block + "</ul>" : std::string(trimmed(block)));
}

void Page::table(const std::vector<std::string_view>& headings, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < headings.size(); ++column)
    if (std::any_of(rows.begin(), rows.end(), [&](const Row& row) { return !row[column].text.empty(); }))
      columns.push_back(column);
  const auto lineOf = [&](const Row& row, std::string_view tag) {
    std::string line = html_ ? "<tr>" : "|";
    for (const std::size_t column : columns)
      line += html_ ? fmt::format("<{0}>{1}</{0}>", tag, row[column].text) : markdownCell(row[column]);
    return line + (html_ ? "</tr>\n" : "\n");
  };
  Row titles;
  for (const std::string_view title : headings) titles.push_back(text(title));
  std::string block = lineOf(titles, "th") + (html_ ? "" : lineOf(Row(headings.size(), {"---"}), ""));
  for (const Row& row : rows) block += lineOf(row, "td");
  write(html_ ? "<table>\n" + block + "</table>" : std::string(trimmed(block)));
}

void Page::source(std::string_view lines) {
  if (lines.empty()) return;
  write(html_ ? fmt::format("<pre>{}</pre>", escapeMarkup(lines))
              : fmt::format("{0}muster\n{1}\n{0}", fenceFor(lines, 3), lines));
}

void Page::figure(std::string_view description, std::string_view file, std::string_view svg) {
  write(html_ ? fmt::format("<figure aria-label=\"{}\">{}</figure>", escapeMarkup(description),
                            svg.substr(svg.find("<svg")))
              : fmt::format("![{}]({})", text(description).text, file));
}

}  // namespace muster::manual
