// Compiling and loading. What crosses in a call is tested through models, in tests/conformance.
#include "lang/primitives/library.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <future>

#include "lang/base/cache.hpp"
#include "lang/primitives/reader.hpp"
#include "tests/support/support.hpp"

namespace muster::primitives {
namespace {
using testing::HasSubstr;

const std::string kHeader = "#pragma once\n#include <muster/primitives.hpp>\n";

std::unique_ptr<Library> load(const std::vector<std::string>& files) {
  return loadLibrary(readCatalogue({.files = files}));
}

std::string failureOf(const std::vector<std::string>& files) {
  try {
    load(files);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "it loaded";
}

abi::Word resultOf(abi::Function function, std::vector<abi::Word> io = {0}) {
  EXPECT_TRUE(function(nullptr, io.data()));
  return io[0];
}

TEST(Library, JoinsSeveralUnitsAndFollowsTheirChanges) {
  const test::TemporaryFolder folder;
  const std::vector<std::string> files = {
      folder.write("base.hpp", kHeader + "struct Base { MUSTER_ATTRIBUTE int size = 4; };\n"
                                         "MUSTER_FUNCTION int sizeOf(const Base& base);"),
      folder.write("base.cpp",
                   "#include \"base.hpp\"\nint factor();\nstatic int own() { return factor(); }\n"
                   "int sizeOf(const Base& base) { return base.size * own(); }"),
      folder.write("heir.cpp",
                   "#include \"base.hpp\"\nstatic int own() { return 10; }\nint factor() { return own(); }\n"
                   "namespace { struct Pad { long pad[3] = {}; }; struct Heir : Pad, Base {}; }")};
  // Both find the cache empty, and fill the same entry.
  auto other = std::async(std::launch::async, load, files);
  const std::unique_ptr<Library> library = load(files);
  const ClassFunctions heir = library->classFunctions("Heir");
  const abi::Word object = resultOf(heir.create);
  EXPECT_EQ(resultOf(other.get()->call("", "sizeOf"), {object, heir.index}), 40);

  const abi::Word copy = resultOf(heir.copy, {object});
  resultOf(library->write("Heir", "size"), {object, 5});
  EXPECT_EQ(resultOf(library->call("Heir", "size"), {object}), 5);
  EXPECT_EQ(resultOf(library->call("Heir", "size"), {copy}), 4);

  folder.write("base.cpp", "#include \"base.hpp\"\nint sizeOf(const Base& base) { return -base.size; }");
  EXPECT_EQ(resultOf(load(files)->call("", "sizeOf"), {object, heir.index}), -5);
  resultOf(heir.destroy, {object});
  resultOf(heir.destroy, {copy});
}

TEST(Library, CompilesOnlyTheUnitsThatAnEditTouches) {
  const test::TemporaryFolder folder;
  const auto sourceGiving = [](const std::string& name, int number) {
    return "#include \"shared.h\"\n[[clang::annotate(\"muster.function\")]] int " + name + "() { return SHARED + " +
           std::to_string(number) + "; }";
  };
  folder.write("shared.h", "#define SHARED 10");
  const std::vector<std::string> files = {folder.write("a.cpp", sourceGiving("a", 1)),
                                          folder.write("b.cpp", sourceGiving("b", 2))};
  const auto entries = [](const char* cache) {
    return std::ranges::distance(std::filesystem::directory_iterator(cacheFolder(cache)));
  };
  EXPECT_EQ(resultOf(load(files)->call("", "a")), 11);
  const auto objects = entries("objects");

  folder.write("a.cpp", sourceGiving("a", 3));
  EXPECT_EQ(resultOf(load(files)->call("", "a")), 13);
  EXPECT_EQ(entries("objects"), objects + 1);

  folder.write("shared.h", "#define SHARED 20");
  EXPECT_EQ(resultOf(load(files)->call("", "a")), 23);
  EXPECT_EQ(resultOf(load(files)->call("", "b")), 22);
}

TEST(Library, CompilesCAsC) {
  const test::TemporaryFolder folder;
  const std::vector<std::string> files = {
      folder.write("plain.c", "int size(void) { int new = sizeof('a'); return new; }"),
      folder.write(
          "a.cpp",
          "extern \"C\" int size();\n[[clang::annotate(\"muster.function\")]] int letter() { return size(); }")};
  EXPECT_EQ(resultOf(load(files)->call("", "letter")), 4);
}

std::string savedBytes;
abi::Text savedText;
std::string failure;
const abi::Services kServices{.makeText =
                                  [](const char* bytes, abi::Word size) {
                                    savedText = {size, savedBytes.assign(bytes, size).data()};
                                    return static_cast<const abi::Text*>(&savedText);
                                  },
                              .fail = [](abi::Host*, const char* message) { failure = message; }};

TEST(Library, SavesAndLoadsObjectsWrittenInUnsavedText) {
  const test::TemporaryFolder folder;
  const std::string text = kHeader + R"(#include <set>
    struct Row { int cells; };
    struct Seen {
      std::set<char> letters;
      std::string save() const { return {letters.begin(), letters.end()}; }
      void load(std::string_view saved) { letters = {saved.begin(), saved.end()}; }
    };
    struct Root { virtual ~Root() = default; Row row{}; };
    class Kept : Seen, public virtual Root {
      enum class Mood { calm, wild } mood{};
      std::vector<std::optional<std::string>> notes;
      std::vector<bool> flags;
      muster::Vec at;
     public:
      MUSTER_ACTION void change() { letters = {'a'}; row = {3}; mood = Mood::wild; notes = {"x", {}}; flags = {1, 0}; at = {1, 2}; }
      MUSTER_TEST bool changed() const {
        return letters.count('a') && row.cells == 3 && mood == Mood::wild && notes == decltype(notes){"x", {}} &&
               flags == std::vector{true, false} && at.y == 2;
      }
    };
    struct Lost : Seen { MUSTER_ATTRIBUTE int size; std::vector<Row> rows; };)";
  Request request{.files = {folder / "a.hpp"}, .overlays = {{folder / "a.hpp", text}}};
  const std::unique_ptr<Library> library = loadLibrary(readCatalogue(request), request.overlays);
  const ClassFunctions kept = library->classFunctions("Kept");
  ASSERT_EQ(kept.unsavable, "");
  const abi::Word first = resultOf(kept.create), second = resultOf(kept.create);
  resultOf(library->call("Kept", "change"), {first});
  abi::Host host{&kServices};
  abi::Word saved = first;
  ASSERT_TRUE(kept.save(&host, &saved));
  EXPECT_EQ(resultOf(library->call("Kept", "changed"), {second}), 0);
  resultOf(kept.load, {second, saved});
  EXPECT_EQ(resultOf(library->call("Kept", "changed"), {second}), 1);

  for (abi::Word& size = reinterpret_cast<abi::Text*>(saved)->size; size-- > 0;) {
    abi::Word io[] = {second, saved};
    EXPECT_FALSE(kept.load(&host, io)) << "cut to " << size;
  }
  EXPECT_THAT(failure, HasSubstr("loading a `Kept`"));
  resultOf(kept.destroy, {first});
  resultOf(kept.destroy, {second});

  const ClassFunctions lost = library->classFunctions("Lost");
  EXPECT_EQ(lost.save, nullptr);
  EXPECT_THAT(lost.unsavable, HasSubstr("`Lost::rows`"));
  const auto layoutWith = [&](const std::string& from, const std::string& to) {
    request.overlays[0].text = std::string(text).replace(text.find(from), from.size(), to);
    return readCatalogue(request).classes.at(1).layout;
  };
  EXPECT_EQ(layoutWith("int size;", "int size = 2; void more();"), lost.layout);
  EXPECT_NE(layoutWith("int cells", "float cells"), lost.layout);
}

TEST(Library, SaysWhichMemberHasNoBody) {
  const test::TemporaryFolder folder;
  const std::string path = folder.write("a.hpp", kHeader + "struct Cow {\n  MUSTER_ACTION void moo(int times);\n};");
  EXPECT_THAT(failureOf({path}), testing::StartsWith(path + ":4:22: `Cow::moo(int)` is declared but never defined"));
}

TEST(Library, SurvivesAGlobalVariableThatThrows) {
  const test::TemporaryFolder folder;
  const std::string path = folder.write("a.cpp", "int fail() { throw 1; }\nint table = fail();");
  EXPECT_THAT(failureOf({path}), HasSubstr("failed while setting up its global variables"));
}

}  // namespace
}  // namespace muster::primitives
