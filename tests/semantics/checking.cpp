#include "tests/semantics/checking.hpp"

#include <fmt/core.h>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

std::string_view underlined(const semantics::Checked& checked, const Diagnostic& diagnostic) {
  const std::string_view text = checked.model->files.at(std::size_t(diagnostic.range.file))->text;
  return text.substr(diagnostic.range.begin, diagnostic.range.end - diagnostic.range.begin);
}

void addLine(Case& one, std::string line) {
  const std::string_view open = "⟦", close = "⟧";
  if (line.starts_with("// says ")) return one.says.push_back(line.substr(8));
  if (line == "// fixable") one.fixable = true;
  if (line == "// lints") one.lints = true;
  if (line == "// module") one.text.clear();
  for (std::size_t begin = line.find(open); begin != std::string::npos; begin = line.find(open)) {
    const std::size_t bar = line.find('|', begin), end = line.find(close, bar);
    one.expected += line.substr(begin + open.size(), end - begin - open.size()) + "\n";
    line.erase(end, close.size()).erase(begin, bar + 1 - begin);
  }
  one.text += line + "\n";
}

}  // namespace

semantics::Input inputOf(const std::vector<std::string>& texts) {
  semantics::Input input{.wantsIndex = true, .wantsLints = true};
  for (const std::string& text : texts)
    input.sources.push_back(syntax::parse({fmt::format("folder{}/file.muster", input.sources.size()), text}));
  return input;
}

std::string summaryOf(const semantics::Checked& checked) {
  std::string lines;
  for (const Diagnostic& one : checked.diagnostics)
    lines += fmt::format("{}|{}\n", describe(one.code).name, underlined(checked, one));
  return lines;
}

std::string messagesOf(const semantics::Checked& checked) {
  std::string lines;
  for (const Diagnostic& one : checked.diagnostics)
    lines += fmt::format("{}|{}: {}\n", describe(one.code).name, underlined(checked, one), one.message);
  return lines;
}

std::vector<Case> readCases() {
  std::vector<Case> cases;
  for (const std::string& path : filesUnder("tests/semantics/cases", ".cases")) {
    const std::size_t before = cases.size();
    for (const std::string& line : split(readFile(path))) {
      if (line.starts_with("// == ")) cases.push_back({line.substr(6), "model Test\n"});
      if (cases.size() > before) addLine(cases.back(), line);
    }
  }
  return cases;
}

std::vector<std::string> soundModels() {
  std::vector<std::string> texts;
  for (const Case& one : readCases())
    if (one.expected.empty() && !one.lints) texts.push_back(one.text);
  if (exists(sharedPath("models")))
    for (const std::string& path : filesUnder(sharedPath("models"), ".muster")) texts.push_back(readFile(path));
  return texts;
}

}  // namespace muster::test
