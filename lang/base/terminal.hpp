// Diagnostics as a terminal shows them: the place, the message, the source line underlined, notes and fixes.
#pragma once

#include <map>
#include <span>
#include <string>

#include "lang/base/diagnostic.hpp"
#include "lang/base/line_map.hpp"

namespace muster {

class TerminalRenderer {
 public:
  /// `files` is indexed by FileId, and the files must outlive the renderer.
  explicit TerminalRenderer(std::span<const SourceFile* const> files, bool colour = false)
      : files_(files.begin(), files.end()), colour_(colour) {}

  /// Starts `file:line:column: error: message [code]`, and ends with a line end.
  std::string render(const Diagnostic& diagnostic);
  /// `file:line:column`, counted from 1.
  std::string place(SourceRange range);
  /// The first line of the range, numbered, and under it a line that marks the range.
  std::string excerpt(SourceRange range, Severity severity = Severity::Error);
  const LineMap& lines(FileId file);

 private:
  std::string paint(std::string_view style, std::string_view text) const;

  std::vector<const SourceFile*> files_;
  bool colour_;
  std::map<FileId, LineMap> lines_;
};

/// With control characters replaced, so that text from a file cannot command the terminal.
std::string printable(std::string_view text);

}  // namespace muster
