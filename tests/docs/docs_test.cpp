// Tries every example in README.md, docs/ and examples/. A page's blocks share one scratch folder, in written order.
//
//   ```muster                 checks without a fault
//   ```muster fails=CODE      gives that code
//   ```any file=NAME          is saved under that name, for the blocks that use it
//   ```console                each `$ muster ...` line succeeds, or with `fails` fails, and prints the lines that are
//                             shown under it; `...` in them stands for anything
#include <gmock/gmock.h>

#include <algorithm>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

struct Block {
  std::size_t line = 0;
  std::vector<std::string> words;  ///< Those after the opening fence.
  std::string text;

  std::string setting(const std::string& name) const {
    for (const std::string& word : words)
      if (word.starts_with(name + '=')) return word.substr(name.size() + 1);
    return "";
  }
};

std::vector<Block> blocksIn(const std::string& page) {
  std::vector<Block> blocks;
  std::size_t number = 0, indent = 0;
  bool inside = false;
  for (const std::string& line : split(readFile(page))) {
    ++number;
    if (const std::size_t fence = line.find("```");
        fence != std::string::npos && fence == line.find_first_not_of(' ')) {
      if (!inside) blocks.push_back({number, split(line.substr(fence + 3) + ' ', ' ')});
      inside = !inside;
      indent = fence;
    } else if (inside) {
      blocks.back().text += line.substr(std::min(indent, line.size())) + '\n';
    }
  }
  return blocks;
}

void checkModel(const TemporaryFolder& folder, const Block& block) {
  const std::string name = block.setting("file").empty() ? "example.muster" : block.setting("file");
  folder.write(name, block.text);
  const Outcome outcome = folder.muster({"check", "--deny-warnings", name});
  const std::string code = block.setting("fails");
  EXPECT_EQ(outcome.status, code.empty() ? 0 : 1) << outcome.err;
  if (!code.empty()) {
    EXPECT_THAT(outcome.err, testing::HasSubstr('[' + code + ']'));
  }
}

void runCommands(const TemporaryFolder& folder, const Block& block) {
  const bool fails = std::ranges::contains(block.words, "fails");
  const std::vector<std::string> lines = split(block.text);
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (!line->starts_with("$ muster ")) continue;
    std::string command = line->substr(2);
    while (command.ends_with('\\') && line + 1 != lines.end()) command += '\n' + *++line;
    const Outcome outcome = runShell("{ " + command + "\n} 2>&1", {.folder = folder.path()});
    EXPECT_EQ(outcome.status != 0, fails) << command << '\n' << outcome.out;
    std::size_t reached = 0;
    for (auto shown = line + 1; shown != lines.end() && !shown->starts_with("$ "); ++shown) {
      for (std::size_t begin = 0; begin < shown->size();) {
        const std::size_t end = std::min(shown->find("...", begin), shown->size());
        reached = outcome.out.find(shown->substr(begin, end - begin), reached);
        ASSERT_NE(reached, std::string::npos) << command << "\ndoes not print\n" << *shown << "\nbut\n" << outcome.out;
        begin = end + 3;
      }
    }
  }
}

class Page : public testing::TestWithParam<std::string> {};

TEST_P(Page, HasExamplesThatWork) {
  // A copy stands for the project's root, so that no example can change the real one.
  const TemporaryFolder folder;
  ASSERT_EQ(runProgram({"cp", "-r", "examples", folder.path()}).status, 0);
  const std::vector<Block> blocks = blocksIn(GetParam());
  for (const Block& block : blocks)
    if (!block.setting("file").empty()) folder.write(block.setting("file"), block.text);
  for (const Block& block : blocks) {
    SCOPED_TRACE(GetParam() + ':' + std::to_string(block.line));
    if (block.words[0] == "muster") checkModel(folder, block);
    if (block.words[0] == "console") runCommands(folder, block);
  }
}

TEST_P(Page, LinksOnlyToFilesThatExist) {
  const std::string text = readFile(GetParam()), folder = GetParam().substr(0, GetParam().rfind('/') + 1);
  for (std::size_t link = text.find("]("); link != std::string::npos; link = text.find("](", link + 1)) {
    const std::string target = text.substr(link + 2, text.find_first_of("#) ", link) - link - 2);
    if (!target.contains(':')) {
      EXPECT_TRUE(exists("./" + folder + target)) << target;
    }
  }
}

std::vector<std::string> pages() {
  return split(runShell("find README.md CONTRIBUTING.md docs examples -name '*.md' | sort").out);
}

std::string nameOf(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param.substr(0, info.param.size() - 3);
  std::ranges::replace_if(name, [](unsigned char letter) { return !std::isalnum(letter); }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Manual, Page, testing::ValuesIn(pages()), nameOf);

TEST(Examples, CheckWithoutAWarning) {
  const Outcome outcome = runMuster({"check", "--deny-warnings", "examples"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

}  // namespace
}  // namespace muster::test
