#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lang/base/codes.hpp"
#include "lang/base/edits.hpp"
#include "lang/base/files.hpp"
#include "lang/base/terminal.hpp"
#include "lang/base/text.hpp"
#include "tests/support/support.hpp"

namespace muster {
namespace {

TEST(LineMap, CountsCharactersAndUtf16UnitsWithAnyLineEnds) {
  const std::string text = "\xEF\xBB\xBFone\r\ntwo\r\"é😀\" name\n";
  const LineMap map(text);
  const auto name = std::uint32_t(text.find("name"));
  EXPECT_EQ(map.lineCount(), 4);
  EXPECT_EQ(map.lineText(0), "one");
  EXPECT_EQ(map.position(3), (LineColumn{0, 0}));
  EXPECT_EQ(map.position(name), (LineColumn{2, 5}));
  EXPECT_EQ(map.position(name, ColumnUnit::Utf16), (LineColumn{2, 6}));
  EXPECT_EQ(map.offset({2, 6}, ColumnUnit::Utf16), name);
  EXPECT_EQ(map.offset({2, 3}, ColumnUnit::Utf16), text.find("😀"));
  EXPECT_EQ(map.offset({0, 99}), text.find('\r'));
  EXPECT_EQ(map.offset({99, 0}), text.size());
}

TEST(Text, SuggestsOnlyNearNames) {
  const std::string_view names[] = {"energy", "low_grass", "Sequía", "x"};
  for (const auto& [typed, meant] : {std::pair{"enrgy", "energy"},
                                     {"enegry", "energy"},
                                     {"LowGrass", "low_grass"},
                                     {"sequia", "Sequía"},
                                     {"y", ""},
                                     {"entropy", ""}})
    EXPECT_EQ(nearestName(typed, names), meant) << typed;
}

TEST(Text, EscapesMarkupAndWhatXmlRefuses) {
  EXPECT_EQ(escapeMarkup("<a b=\"é\">&\x01\xFF"), "&lt;a b=&quot;é&quot;&gt;&amp;��");
}

TEST(Edits, AppendInTheStyleOfTheText) {
  for (const auto& [text, expected] :
       {std::pair<std::string, std::string>{"a {\r\n\tb\r\n}", "a {\r\n\tb\r\n\tc\r\n}"}, {"a { }", "a {\n  c\n}"}})
    EXPECT_EQ(applyEdits(text, {appendInsideBraces(text, {{}, 0, std::uint32_t(text.size())}, "c")}), expected);
}

TEST(Terminal, UnderlinesThePlaceAfterTabsAndWideCharacters) {
  const SourceFile file{"farm.muster", "model A\n\t羊 = enrgy // \x1B[2J\n"};
  const SourceFile* files[] = {&file};
  const auto begin = std::uint32_t(file.text.find("enrgy"));
  EXPECT_EQ(TerminalRenderer(files).render(
                {Code::UnknownName, {{}, begin, begin + 5}, "no `enrgy`", {{"Change to `energy`"}}}),
            "farm.muster:2:6: error: no `enrgy` [unknown-name]\n"
            "    2 |   羊 = enrgy // �[2J\n"
            "      |        ^^^^^\n"
            "      fix: Change to `energy`\n");
}

TEST(Files, AreReplacedThroughLinksWithTheirPermissions) {
  const test::TemporaryFolder folder;
  const std::string real = folder.write("real", "old"), link = folder / "link";
  ASSERT_EQ(chmod(real.c_str(), 0640), 0);
  ASSERT_EQ(symlink(real.c_str(), link.c_str()), 0);
  writeFileAtomically(link, "new");
  struct stat status{};
  ASSERT_EQ(stat(real.c_str(), &status), 0);
  EXPECT_EQ(readFile(real), "new");
  EXPECT_EQ(status.st_mode & 0777, 0640);
  writeFileAtomically(folder / "made/here", "text");
  EXPECT_EQ(test::filesUnder(folder.path(), "").size(), 3);
}

TEST(Files, ThatCannotBeReadSayWhy) {
  const test::TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  folder.write("large", std::string((1 << 20) + 1, 'x'));
  for (const auto& [name, cause] : {std::pair{"absent", "there is no such file"},
                                    {".", "it is a folder"},
                                    {"pipe", "it is not an ordinary file"},
                                    {"large", "it is larger than the limit of 1 MiB"}}) {
    try {
      readFile(folder / name, 1 << 20);
      ADD_FAILURE() << name;
    } catch (const FileError& error) {
      EXPECT_EQ(error.cause, cause);
    }
  }
}

}  // namespace
}  // namespace muster
