#include "lang/base/diagnostic.hpp"

#include <algorithm>
#include <tuple>

#include "lang/base/codes.hpp"

namespace muster {
namespace {

constexpr CodeInfo kCodes[] = {
#define MUSTER_ENTRY(identifier, name, severity, explanation) {Code::identifier, name, Severity::severity, explanation},
    MUSTER_CODES(MUSTER_ENTRY)
#undef MUSTER_ENTRY
};

}  // namespace

std::span<const CodeInfo> allCodes() { return kCodes; }

const CodeInfo& describe(Code code) { return kCodes[std::size_t(code)]; }

const CodeInfo* findCode(std::string_view name) {
  for (const CodeInfo& info : kCodes)
    if (info.name == name) return &info;
  return nullptr;
}

std::string_view nameOf(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

std::string applyEdits(std::string_view text, std::vector<TextEdit> edits) {
  std::stable_sort(edits.begin(), edits.end(), [](const TextEdit& a, const TextEdit& b) {
    return std::tie(a.range.begin, a.range.end) < std::tie(b.range.begin, b.range.end);
  });
  std::string result;
  std::size_t copied = 0;
  for (const TextEdit& edit : edits) {
    const std::size_t begin = std::clamp<std::size_t>(edit.range.begin, copied, text.size());
    result += text.substr(copied, begin - copied);
    result += edit.text;
    copied = std::clamp<std::size_t>(edit.range.end, begin, text.size());
  }
  return result += text.substr(copied);
}

bool hasErrors(std::span<const Diagnostic> diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(),
                     [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::Error; });
}

void sortDiagnostics(std::vector<Diagnostic>& diagnostics) {
  std::stable_sort(diagnostics.begin(), diagnostics.end(), [](const Diagnostic& a, const Diagnostic& b) {
    return std::tie(a.range.file, a.range.begin) < std::tie(b.range.file, b.range.begin);
  });
}

}  // namespace muster
