#include "lang/project/allowances.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "lang/base/codes.hpp"
#include "lang/base/text.hpp"

namespace muster::project {
namespace {

constexpr std::string_view kAllowanceMarker = "muster-allow:";

/// A warning's code, and the stretch of text in which it is silenced.
struct Allowance {
  std::string_view code;
  std::uint32_t begin = 0, end = 0;
};

/// Each `// muster-allow: a, b` covers the next line that holds more than a comment.
std::vector<Allowance> allowancesIn(const syntax::Tree& tree) {
  using syntax::TokenKind;
  std::vector<Allowance> allowances;
  std::size_t placed = 0;
  bool lineHasCode = false;
  for (const syntax::Token& token : tree.tokens()) {
    if (token.kind == TokenKind::Newline) {
      lineHasCode = false;
    } else if (token.kind == TokenKind::Comment) {
      std::string_view rest = trimmed(tree.textOf(token).substr(2));
      if (!rest.starts_with(kAllowanceMarker)) continue;
      for (rest.remove_prefix(kAllowanceMarker.size()); !rest.empty();) {
        const std::size_t end = std::min(rest.find_first_of(", \t"), rest.size());
        if (end > 0) allowances.push_back({rest.substr(0, end)});
        rest.remove_prefix(std::min(end + 1, rest.size()));
      }
    } else if (token.kind != TokenKind::DocComment && !std::exchange(lineHasCode, true)) {
      for (; placed < allowances.size(); ++placed) {
        allowances[placed].begin = token.begin;
        allowances[placed].end = std::min(tree.source.text.find_first_of("\r\n", token.begin), tree.source.text.size());
      }
    }
  }
  return allowances;
}

}  // namespace

std::vector<Diagnostic> misspeltAllowances(const std::vector<std::shared_ptr<const syntax::Tree>>& sources) {
  std::vector<std::string_view> codes;
  for (const CodeInfo& each : allCodes()) codes.push_back(each.name);
  std::vector<Diagnostic> found;
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const std::string_view text = sources[file]->source.text;
    if (!text.contains(kAllowanceMarker)) continue;
    for (const Allowance& allowance : allowancesIn(*sources[file])) {
      if (std::ranges::contains(codes, allowance.code)) continue;
      const auto begin = std::uint32_t(allowance.code.data() - text.data());
      const std::string_view meant = nearestName(allowance.code, codes);
      // A reason may follow the codes.
      if (meant.empty() && !trimmed(text.substr(0, begin)).ends_with(kAllowanceMarker)) continue;
      found.push_back(
          {Code::NeverUsed,
           {FileId(file), begin, begin + std::uint32_t(allowance.code.size())},
           fmt::format("`{}` is the code of no message, so it silences nothing{}", allowance.code, didYouMean(meant))});
    }
  }
  return found;
}

void dropAllowedWarnings(std::vector<Diagnostic>& diagnostics,
                         const std::vector<std::shared_ptr<const syntax::Tree>>& sources) {
  std::map<FileId, std::vector<Allowance>> allowances;
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    const SourceRange range = diagnostic.range;
    if (diagnostic.severity != Severity::Warning || std::size_t(range.file) >= sources.size()) return false;
    const auto [entry, fresh] = allowances.try_emplace(range.file);
    if (fresh) entry->second = allowancesIn(*sources[std::size_t(range.file)]);
    return std::ranges::any_of(entry->second, [&](const Allowance& allowance) {
      return allowance.begin <= range.begin && range.begin < allowance.end &&
             allowance.code == describe(diagnostic.code).name;
    });
  });
}

}  // namespace muster::project
