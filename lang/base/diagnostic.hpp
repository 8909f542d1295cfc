// A fault in a model, as data. The terminal, the editor and CI each present it in their own way.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/base/source.hpp"

namespace muster {

enum class Code : std::uint8_t;  // Listed in lang/base/codes.hpp.
enum class Severity : std::uint8_t { Error, Warning };

struct CodeInfo {
  Code code;
  std::string_view name;  ///< As users see it: `unknown-name`.
  Severity severity;
  std::string_view explanation;
};

std::span<const CodeInfo> allCodes();
const CodeInfo& describe(Code code);
/// Null when no code has that name.
const CodeInfo* findCode(std::string_view name);
/// `error` or `warning`.
std::string_view nameOf(Severity severity);

/// Replaces a range; an empty range inserts.
struct TextEdit {
  SourceRange range;
  std::string text;
};

/// The edits must not overlap. Insertions at one place keep their order.
std::string applyEdits(std::string_view text, std::vector<TextEdit> edits);

struct Fix {
  std::string title;  ///< An imperative without a full stop: "Change to `energy`".
  std::vector<TextEdit> edits;
  bool certain = false;  ///< So likely to be what was meant that `check --fix` may apply it unasked.
};

/// Another place that explains a fault, such as the first of two declarations.
struct Note {
  SourceRange range;
  std::string message;
};

/// Written as `Diagnostic{Code::DeadEnd, range, "no edge leaves `feed`"}`.
struct Diagnostic {
  Code code{};
  SourceRange range;
  std::string message;     ///< Starts in lower case, with no full stop, and with names in backquotes.
  std::vector<Fix> fixes;  ///< The likeliest first.
  std::vector<Note> notes;
  Severity severity = describe(code).severity;
};

bool hasErrors(std::span<const Diagnostic> diagnostics);

/// By file, then by place. Those at one place keep their order.
void sortDiagnostics(std::vector<Diagnostic>& diagnostics);

}  // namespace muster
