// Compiling and loading. What crosses in a call is tested through models, in tests/conformance.
#include "lang/primitives/library.hpp"

#include <gmock/gmock.h>

#include <future>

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
