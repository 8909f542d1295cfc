// What the reader finds in C++, and how it behaves with flags, unsaved text, its cache and files that fight back.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>

#include "lang/primitives/reader.hpp"
#include "tests/support/support.hpp"

namespace muster::primitives {
namespace {
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The marks without the standard library, which takes most of the time that reading does.
const std::string kMarks = "#define ACTION __attribute__((annotate(\"muster.action\")))\n";

template <class Entry>
std::vector<std::string> namesOf(const std::vector<Entry>& entries) {
  std::vector<std::string> names;
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

std::vector<std::string> messagesOf(const Catalogue& catalogue) {
  std::vector<std::string> messages;
  for (const Fault& fault : catalogue.faults) messages.push_back(fault.message);
  return messages;
}

std::string textAt(const Place& place) {
  return test::readFile(place.file).substr(place.begin, place.end - place.begin);
}

/// Whether Clang had to be started: only then is the question of cancelling ever asked.
bool startsClang(const Request& request) {
  bool asked = false;
  readCatalogue(request, [&] { return !(asked = true); });
  return asked;
}

TEST(Catalogue, ListsInheritedMembersWithDocsAndPlaces) {
  const Catalogue catalogue = readCatalogue({.files = {"tests/primitives/farm.hpp"}});
  ASSERT_THAT(messagesOf(catalogue), IsEmpty());
  ASSERT_THAT(namesOf(catalogue.classes), ElementsAre("farm::Account", "farm::Producer", "farm::Sole", "farm::Needy"));

  const Class& producer = catalogue.classes[1];
  EXPECT_EQ(producer.doc, "Keeps cattle.");
  EXPECT_THAT(producer.ancestors, ElementsAre("farm::Tally", "farm::Account"));
  ASSERT_THAT(namesOf(producer.members), ElementsAre("balance", "pay", "inDebt", "total", "founded", "mate", "sow"));
  EXPECT_EQ(producer.members[0].owner, "farm::Account");
  EXPECT_EQ(producer.members[0].doc, "In pesos.");
  EXPECT_EQ(producer.members[1].owner, "farm::Producer");
  EXPECT_EQ(producer.members[1].doc, "Takes money out.\nThe balance may go below zero.");
  EXPECT_EQ(producer.members[2].role, Member::Role::Test);
  EXPECT_EQ(producer.members[3].type.kind, Type::Kind::Int);
  EXPECT_TRUE(producer.members[4].readOnly);
  EXPECT_TRUE(producer.members[5].takesContext);
  EXPECT_THAT(namesOf(producer.members[5].parameters), ElementsAre("share"));
  for (const Member& member : producer.members) EXPECT_EQ(textAt(member.place), member.name);

  EXPECT_EQ(catalogue.classes[0].unbindable, "it is abstract");
  EXPECT_EQ(producer.unbindable, "");
  EXPECT_EQ(catalogue.classes[2].unbindable, "it cannot be copied");
  EXPECT_EQ(catalogue.classes[3].unbindable, "it has no public default constructor");

  ASSERT_THAT(namesOf(catalogue.enums), ElementsAre("farm::Crop"));
  EXPECT_THAT(catalogue.enums[0].values, ElementsAre("wheat", "soy"));
  ASSERT_THAT(namesOf(catalogue.functions), ElementsAre("spread"));
  EXPECT_FALSE(catalogue.functions[0].parameters[0].type.writable);
  EXPECT_TRUE(catalogue.functions[0].parameters[1].type.writable);
  EXPECT_EQ(catalogue.functions[0].parameters[2].type.name, "farm::Account");
}

TEST(Catalogue, SequiasClassesCanAllBeSaved) {
  const Catalogue catalogue = readCatalogue({.files = {"examples/sequia/producer.hpp"}});
  ASSERT_EQ(catalogue.classes.size(), 3);
  for (const Class& bound : catalogue.classes) EXPECT_EQ(bound.unsavable, "");
}

// In faults.hpp, `// code at name: words` says what must be reported on that line, and nothing else may be.
TEST(Catalogue, ReportsEachFaultOnceInItsPlace) {
  const std::string path = "tests/primitives/faults.hpp";
  const std::string text = test::readFile(path);
  const std::vector<std::string> lines = test::split(text);
  const Catalogue catalogue = readCatalogue({.files = {path}});
  for (const Fault& fault : catalogue.faults) {
    const std::string& line = lines.at(std::count(text.begin(), text.begin() + fault.place.begin, '\n'));
    const std::string mark = "// " + fault.code + " at " + textAt(fault.place) + ": ";
    ASSERT_THAT(line, HasSubstr(mark)) << fault.message;
    EXPECT_THAT(fault.message, HasSubstr(line.substr(line.find(mark) + mark.size())));
  }
  const auto marked = std::count_if(lines.begin(), lines.end(), [](const std::string& line) {
    return line.contains("// invalid-primitive at") || line.contains("// cpp-error at");
  });
  EXPECT_EQ(std::ssize(catalogue.faults), marked) << testing::PrintToString(messagesOf(catalogue));
}

TEST(Catalogue, IsReadAgainOnlyWhenSomethingItDependsOnChanges) {
  const test::TemporaryFolder folder;
  const Request request{.files = {folder.write("año 1/a.hpp", kMarks + "#include \"b.hpp\"\n")}};
  EXPECT_THAT(messagesOf(readCatalogue(request)), ElementsAre(HasSubstr("'b.hpp' file not found")));
  EXPECT_FALSE(startsClang(request));

  const std::string included =
      folder.write("año 1/b.hpp", "#ifdef MORE\nACTION void more();\n#endif\nACTION void one();");
  EXPECT_THAT(namesOf(readCatalogue(request).functions), ElementsAre("one"));
  EXPECT_THAT(readCatalogue(request).dependencies, ElementsAre(request.files[0], included));
  folder.write("año 1/b.hpp", test::readFile(included));
  EXPECT_FALSE(startsClang(request));

  folder.write("compile_flags.txt", "-DMORE\r\n");
  EXPECT_TRUE(startsClang(request));
  EXPECT_THAT(namesOf(readCatalogue(request).functions), ElementsAre("more", "one"));
  EXPECT_THAT(namesOf(readCatalogue({.files = request.files, .projectFlags = false}).functions), ElementsAre("one"));

  const Request typing{.files = request.files, .overlays = {{included, "ACTION void unsaved();"}}};
  EXPECT_THAT(namesOf(readCatalogue(typing).functions), ElementsAre("unsaved"));
  EXPECT_FALSE(startsClang(request));
}

TEST(Catalogue, HasEachNameOnceHoweverManyUnitsSeeIt) {
  const test::TemporaryFolder folder;
  folder.write("shared.hpp", kMarks + "ACTION void one();");
  const std::string includes = "#include \"shared.hpp\"\n";
  const Catalogue catalogue = readCatalogue(
      {.files = {folder.write("a.cpp", includes + "#include \"b.cpp\""), folder.write("b.cpp", "ACTION void two();"),
                 folder.write("c.cpp", includes + "namespace other { ACTION void two(); }")}});
  EXPECT_THAT(namesOf(catalogue.functions), ElementsAre("one", "two"));
  EXPECT_THAT(messagesOf(catalogue), ElementsAre(HasSubstr("`two` is taken already, in " + folder / "b.cpp")));
}

TEST(Catalogue, SurvivesADamagedCache) {
  const test::TemporaryFolder folder;
  const Request request{.files = {folder.write("a.hpp", kMarks + "ACTION void one();")}};
  readCatalogue(request);
  ASSERT_EQ(test::runShell("truncate -s 20 \"${XDG_CACHE_HOME:?}\"/muster/[cu]*s/*").status, 0);
  EXPECT_THAT(namesOf(readCatalogue(request).functions), ElementsAre("one"));
}

TEST(Flags, ComeFromTheDatabaseEvenForAHeader) {
  const test::TemporaryFolder folder;
  folder.write("first.hpp", kMarks);
  folder.write("lib/name.hpp", "ACTION void NAME();");
  folder.write("build/compile_commands.json", R"([{"directory": ")" + folder / "build" + R"(", "file": "../src/a.cpp",
      "command": "g++ -std=c++11 -I ../lib -include ../first.hpp -DNAME=graze -Werror -O3 -o a.o -c ../src/a.cpp"}])");
  const Request request{.files = {folder.write("src/a.hpp", "#include <name.hpp>\nconsteval void f() {}")}};
  const Catalogue catalogue = readCatalogue(request);
  EXPECT_THAT(messagesOf(catalogue), IsEmpty());
  EXPECT_THAT(namesOf(catalogue.functions), ElementsAre("graze"));

  folder.write("build/compile_commands.json", "[{");
  EXPECT_THAT(messagesOf(readCatalogue(request)), Contains(HasSubstr("these compiler flags cannot be read")));
}

TEST(Flags, CannotLoadPluginsWriteFilesOrChangeArithmetic) {
  const test::TemporaryFolder folder;
  const std::string out = folder / "written";
  const std::string more = folder.write("more.txt", "-MD -MF " + out);
  std::string flags;
  for (const std::string& flag : std::vector<std::string>{"-fplugin=" + out,
                                                          "-fpass-plugin=" + out,
                                                          "-Xclang",
                                                          "-load",
                                                          "-Xclang",
                                                          out,
                                                          "-MD",
                                                          "-MF",
                                                          out,
                                                          "-o",
                                                          out,
                                                          "-Wp,-MD," + out,
                                                          "--serialize-diagnostics",
                                                          out,
                                                          "-ftime-trace=" + out,
                                                          "-fmodules",
                                                          "-B" + out,
                                                          "@" + more,
                                                          "--config=" + more,
                                                          "-D",
                                                          "@" + more,
                                                          "-Wl,-Map=" + out,
                                                          "-ffast-math",
                                                          "-march=native",
                                                          "-DKEPT"}) {
    flags += flag + "\n";
  }
  folder.write("compile_flags.txt", flags);
  const Catalogue catalogue = readCatalogue({.files = {folder.write("a.hpp", kMarks + "ACTION void one();")}});
  EXPECT_THAT(messagesOf(catalogue), IsEmpty());
  EXPECT_FALSE(test::exists(out));
  ASSERT_EQ(catalogue.units.size(), 1);
  const auto library = testing::StartsWith("--gcc-install-dir=/");
  EXPECT_THAT(catalogue.units[0].compileFlags,
              ElementsAre("-xc++", "-std=c++23", "-w", library, testing::StartsWith("-isystem"), "-DKEPT"));
  EXPECT_THAT(catalogue.units[0].linkFlags, ElementsAre(library));
}

TEST(BadInput, GivesAFaultAndNeverACrashOrAHang) {
  const test::TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::pair<std::string, std::string> cases[] = {
      {"#pragma clang __debug crash\n", "Clang crashed"},
      {"#include \"pipe\"\n", "cannot open file"},
      {"#include __FILE__\n", "nested too deeply"},
      {"int x = " + std::string(100000, '('), "nesting level exceeded"},
      {"template <int n> struct A : A<n + 1> {}; A<0> a;", "exceeded maximum depth"},
      {std::string("\xFF\xFE#\0i", 5), "UTF-16"},
      {kMarks + "struct A : B { ACTION void f(C c", "expected"},
  };
  for (const auto& [text, words] : cases) {
    EXPECT_THAT(messagesOf(readCatalogue({.files = {folder.write("a.hpp", text)}})), Contains(HasSubstr(words)));
  }
  EXPECT_THAT(messagesOf(readCatalogue({.files = {folder / "pipe", folder / "absent.hpp"}})),
              ElementsAre(HasSubstr("cannot be read"), HasSubstr("cannot be read")));
}

TEST(BadInput, EndlessReadingCanBeCancelled) {
  const test::TemporaryFolder folder;
  const std::string path = folder.write("a.hpp", "#pragma clang __debug overflow_stack\n");
  int asked = 0;
  EXPECT_THAT(messagesOf(readCatalogue({.files = {path}}, [&] { return ++asked > 0; })),
              ElementsAre(HasSubstr("stopped")));
  EXPECT_EQ(asked, 1);
}

}  // namespace
}  // namespace muster::primitives
