#include <fmt/core.h>

#include <stdexcept>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "lang/base/diagnostic.hpp"
#include "lang/base/text.hpp"

namespace muster::cli {
namespace {

constexpr std::string_view kPage =
#include "codes_page.inc"
    ;

/// The page's section on a code, with its examples indented in place of their fences.
std::string sectionOn(std::string_view code) {
  std::string_view section = kPage.substr(kPage.find(fmt::format("\n## {}\n", code)) + 1);
  section = section.substr(0, section.find("\n## "));
  section = trimmed(section.substr(section.find('\n')));
  std::string text;
  bool inExample = false;
  while (!section.empty()) {
    const std::string_view line = section.substr(0, section.find('\n'));
    section.remove_prefix(std::min(line.size() + 1, section.size()));
    if (!line.starts_with("```")) {
      text += fmt::format("{}{}\n", inExample ? "    " : "", line);
      continue;
    }
    inExample = !inExample;
    if (const std::size_t name = line.find("file="); name != std::string_view::npos)
      text += fmt::format("  In {}:\n", line.substr(name + 5, line.find(' ', name) - name - 5));
  }
  return text;
}

}  // namespace

int explain(const std::string& code) {
  if (code.empty()) {
    for (const CodeInfo& one : allCodes())
      print(fmt::format("{:22}{:9}{}\n", one.name, nameOf(one.severity), one.explanation));
    return kSuccess;
  }
  if (const CodeInfo* found = findCode(code)) {
    print(fmt::format("{} ({})\n\n{}", found->name, nameOf(found->severity), sectionOn(found->name)));
    return kSuccess;
  }
  std::vector<std::string_view> names;
  for (const CodeInfo& one : allCodes()) names.push_back(one.name);
  throw std::invalid_argument(fmt::format("there is no code `{}`{}", code,
                                          didYouMean(nearestName(code, names), "`muster explain` lists them")));
}

}  // namespace muster::cli
