#include "lang/base/terminal.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

#include "lang/base/text.hpp"

namespace muster {
namespace {

constexpr std::string_view kBold = "1", kFaint = "2", kGreen = "1;32";
constexpr std::size_t kContextBytes = 120;  // Of a long line, how much is shown before, of and after the range.

std::string_view styleOf(Severity severity) { return severity == Severity::Error ? "1;31" : "1;33"; }

std::size_t widthOf(std::string_view text) {
  std::size_t width = 0;
  for (std::size_t offset = 0; offset < text.size();)
    width += std::size_t(utf8proc_charwidth(utf8proc_int32_t(nextCharacter(text, offset))));
  return width;
}

/// The start of the character that holds `offset`.
std::size_t characterStart(std::string_view text, std::size_t offset) {
  offset = std::min(offset, text.size());
  for (int i = 0; i < 3 && offset > 0 && offset < text.size() && (text[offset] & 0xC0) == 0x80; ++i) --offset;
  return offset;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t begin = offset;
    const char32_t character = nextCharacter(text, offset);
    const bool control = (character < ' ' && character != '\n') || (character >= 0x7F && character < 0xA0);
    if (character == '\t') {
      shown += "  ";
    } else {
      shown += control || character == kReplacementCharacter ? "\uFFFD" : text.substr(begin, offset - begin);
    }
  }
  return shown;
}

const LineMap& TerminalRenderer::lines(FileId file) {
  return lines_.try_emplace(file, files_.at(std::size_t(file))->text).first->second;
}

std::string TerminalRenderer::paint(std::string_view style, std::string_view text) const {
  return colour_ ? fmt::format("\x1B[{}m{}\x1B[0m", style, text) : std::string(text);
}

std::string TerminalRenderer::place(SourceRange range) {
  const LineColumn position = lines(range.file).position(range.begin);
  return fmt::format("{}:{}:{}", printable(files_[std::size_t(range.file)]->path), position.line + 1,
                     position.column + 1);
}

std::string TerminalRenderer::excerpt(SourceRange range, Severity severity) {
  const LineMap& map = lines(range.file);
  const std::uint32_t number = map.lineOf(range.begin), start = map.lineStart(number);
  const std::string_view line = map.lineText(number);
  const std::size_t begin = std::min<std::size_t>(std::max(range.begin, start) - start, line.size());
  const std::size_t length = range.end > range.begin ? range.end - range.begin : 0;
  const std::size_t end = std::max(begin, characterStart(line, begin + std::min(length, kContextBytes)));
  const std::size_t first = characterStart(line, begin - std::min(begin, kContextBytes));
  const std::size_t last = characterStart(line, end + kContextBytes);

  const std::string before = (first > 0 ? "…" : "") + printable(line.substr(first, begin - first));
  const std::string marked = printable(line.substr(begin, end - begin));
  const std::string after = printable(line.substr(end, last - end)) + (last < line.size() ? "…" : "");
  const std::string gutter = fmt::format("{:5} ", number + 1);
  return fmt::format("{} {}{}{}\n{} {}{}\n", paint(kFaint, gutter + "|"), before, marked, after,
                     paint(kFaint, std::string(gutter.size(), ' ') + "|"), std::string(widthOf(before), ' '),
                     paint(styleOf(severity), std::string(std::max<std::size_t>(widthOf(marked), 1), '^')));
}

std::string TerminalRenderer::render(const Diagnostic& diagnostic) {
  std::string text = fmt::format("{}: {}: {} {}\n", paint(kBold, place(diagnostic.range)),
                                 paint(styleOf(diagnostic.severity), nameOf(diagnostic.severity)),
                                 paint(kBold, printable(diagnostic.message)),
                                 paint(kFaint, fmt::format("[{}]", describe(diagnostic.code).name)));
  text += excerpt(diagnostic.range, diagnostic.severity);
  for (const Note& note : diagnostic.notes)
    text += fmt::format("      {} {} ({})\n", paint(kBold, "note:"), printable(note.message), place(note.range));
  for (const Fix& fix : diagnostic.fixes)
    text += fmt::format("      {} {}\n", paint(kGreen, "fix:"), printable(fix.title));
  return text;
}

}  // namespace muster
