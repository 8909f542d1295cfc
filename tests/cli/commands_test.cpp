// Every command but `run` and `bench`, as users call them.
#include <gmock/gmock.h>

#include "tests/cli/command_test.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const char* const kFarm = R"(/// A small farm.
model Farm
grid { width = 3, height = 3 }
abstract agent Animal {
  attribute fed: bool = false
  attribute weight: real = 1
  /// Gains weight.
  action eat(kilos: real) { weight += kilos }
}
agent Cow extends Animal {
  test heavy = weight > 2
  activity live { start -> wander -> end }
}
action ring { log "bell" }
)";

const char* const kUnreachable = "action a { }\nactivity plan {\n  start -> end\n  a -> end\n}\n";

TEST_F(Command, EveryCommandHasHelpWithAnExample) {
  for (const std::string name :
       {"check", "run", "diagram", "primitives", "modules", "bench", "new", "import", "fmt", "lsp"}) {
    expectOutput("muster --help", "\n  " + name + " ");
    expectOutput("muster " + name + " --help", "Example:\n  muster " + name);
  }
  expectOutput("muster --version", "muster 0.");
}

TEST_F(Command, AWrongCallEndsWithStatus2AndSaysWhy) {
  write("farm.muster", kFarm);
  write("empty/notes.txt", "");
  const std::pair<const char*, const char*> calls[] = {
      {"", "Usage"},
      {"chekc farm.muster", "did you mean `check`?"},
      {"check", "PATH"},
      {"check absent.muster", "`absent.muster`: there is no such file"},
      {"check empty", "no .muster file in `empty`"},
      {"check /dev/zero", "not an ordinary file"},
      {"check farm.muster --format yaml", "`sarif` or `github`"},
      {"check farm.muster --deny-warning", "did you mean `--deny-warnings`?"},
      {"diagram farm.muster -o farm.gif", ".svg, .png, .pdf or .dot"},
      {"diagram farm.muster Cow.lvie -o farm.svg", "Cow.live"},
      {"primitives farm.muster --agent Goat", "no kind `Goat`"},
      {"modules absent.muster", "no such file"},
      {"import absent.uml -o model.muster", "absent.uml"},
      {"fmt empty/notes.txt", "not a .muster file"},
      {"new sequya", "did you mean `sequia`?"},
      {"lsp --port 0", "MUSTER_LSP_SECRET"},
  };
  for (const auto& [call, words] : calls) expectFailure(std::string("muster ") + call, 2, words);
}

TEST_F(Command, CheckPlacesAFaultInCharacters) {
  write("a.muster", "model A\nattribute energy: int = 0\nstep { log \"é🐑\"; enrgy = 1 }\n");
  expectFailure("muster check a.muster", 1, "a.muster:3:18: error: ");
  const Outcome outcome = shell("muster check a.muster --format json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(jsonAt(outcome.out, "/1"), "");
  const std::pair<const char*, const char*> fields[] = {
      {"file", "a.muster"}, {"line", "3"},         {"column", "18"},        {"end_line", "3"},
      {"end_column", "23"}, {"severity", "error"}, {"code", "unknown-name"}};
  for (const auto& [name, value] : fields) EXPECT_EQ(jsonAt(outcome.out, std::string("/0/") + name), value);
  EXPECT_THAT(jsonAt(outcome.out, "/0/message"), HasSubstr("enrgy"));
  write("a.muster", kFarm);
  EXPECT_EQ(succeed("muster check a.muster --format json"), "[]\n");
}

TEST_F(Command, CheckSpeaksSarifAndGitHub) {
  write("my, é.muster", "\nconst x = y\n");
  EXPECT_THAT(
      shell("muster check . --format github").out,
      testing::StartsWith("::error file=my%2C é.muster,line=2,col=11,endLine=2,endColumn=12,title=unknown-name::"));
  const std::string sarif = shell("muster check . --format sarif").out, result = "/runs/0/results/0/";
  EXPECT_EQ(jsonAt(sarif, "/version"), "2.1.0");
  EXPECT_EQ(jsonAt(sarif, "/runs/0/tool/driver/rules/" + jsonAt(sarif, result + "ruleIndex") + "/id"), "unknown-name");
  EXPECT_EQ(jsonAt(sarif, result + "locations/0/physicalLocation"),
            R"({"artifactLocation":{"uri":"my%2C%20%C3%A9.muster"},)"
            R"("region":{"startLine":2,"startColumn":11,"endLine":2,"endColumn":12}})");
}

TEST_F(Command, FixChangesOnlyTheFilesOfTheCall) {
  write("a.muster", "use \"b.muster\"\r\nconst rainfall = 1 // mm\r\nconst x = rainfal + rainfalll\r\n");
  write("b.muster", "const y = rainfal\n");
  expectFailure("muster check --fix a.muster", 1, "a.muster:3:11: fixed: Change to `rainfall`");
  EXPECT_EQ(read("a.muster"), "use \"b.muster\"\r\nconst rainfall = 1 // mm\r\nconst x = rainfall + rainfall\r\n");
  EXPECT_EQ(read("b.muster"), "const y = rainfal\n");
  expectOutput("muster check --fix . && cat b.muster", "rainfall");
  write("c.muster", "const rate1 = 1\nconst x = rate2\n");
  expectFailure("muster check --fix c.muster", 1, "did you mean `rate1`?");
}

TEST_F(Command, CheckOfAFolderTakesModulesWithTheirModelsAndReportsAFaultOnce) {
  write("m/one.muster", "model One\nuse \"lib/shared.muster\"\nagent Cow { }\n");
  write("m/two.muster", "model Two\nuse \"lib/shared.muster\"\nagent Cow { }\n");
  write("m/lib/shared.muster", "probe cows = count(Cow)\nprobe bulls = count(Bull)\n");
  write("m/lone.muster", "const x = y\n");
  write("m/.hidden/old.muster", "???");
  const Outcome outcome = shell("ln -s .. m/lib/loop; muster check m m/one.muster");
  EXPECT_THAT(outcome.err, HasSubstr("m/lib/shared.muster:2:"));
  EXPECT_THAT(outcome.err, HasSubstr("2 errors in 4 files."));
}

TEST_F(Command, AMissingModuleIsOneFaultWithTheLikelyName) {
  write("a.muster", "model A\nuse \"crop.muster\"\nprobe n = count(Wheat)\n");
  write("crops.muster", "agent Wheat { }\n");
  for (const char* words : {"a.muster:2:5: ", "[missing-file]", "Change to `crops.muster`", "1 error in"})
    expectFailure("muster check a.muster", 1, words);
}

TEST_F(Command, AFileIsUsedOnceWhateverLeadsToIt) {
  write("real/lib/part.muster", "use \"../base.muster\"\n");
  write("real/base.muster", "agent Cow { }\n");
  write("a.muster", "model A\nuse \"link/part.muster\"\nuse \"real/base.muster\"\nuse \"a.muster\"\n");
  expectOutput("ln -s real/lib link; muster check a.muster 2>&1", "No faults in 3 files.");
}

TEST_F(Command, WarningsFailOnlyWhenDeniedAndCanBeAllowed) {
  write("a.muster", kUnreachable);
  expectOutput("muster check a.muster 2>&1", "1 warning in 1 file.");
  expectFailure("muster check a.muster --deny-warnings", 1, "[unreachable-node]");
  const auto allow = [&](const char* comment, int line) {
    write("a.muster", kUnreachable);
    return shell("sed -i '" + std::to_string(line) + "i " + comment +
                 "' a.muster; muster check --deny-warnings a.muster");
  };
  EXPECT_EQ(allow("// muster-allow: hidden-rule, unreachable-node, kept for later", 4).status, 0);
  EXPECT_EQ(allow("// muster-allow: hidden-rule", 4).status, 1);
  EXPECT_EQ(allow("// muster-allow: unreachable-node", 3).status, 1);
  write("a.muster", "model A\n// muster-allow: never-usd\nstart { }\n");
  EXPECT_THAT(shell("muster check a.muster").err,
              testing::HasSubstr("a.muster:2:18: warning: `never-usd` is the code of no message"));
  write("a.muster", "// muster-allow: unknown-name\nconst x = y\n");
  expectFailure("muster check a.muster", 1, "[unknown-name]");
}

TEST_F(Command, CheckAndAnInterpretedRunLoadNoHeavyLibrary) {
  write("farm.muster", std::string(kFarm) + "data rain from \"rain.csv\" { mm: real }\n");
  write("rain.csv", "mm\n1\n");
  for (const std::string call : {"check farm.muster", "run farm.muster --engine interpreter"}) {
    const std::string loaded = succeed("LD_DEBUG=files muster " + call + " 2>&1");
    EXPECT_THAT(loaded, HasSubstr("libc.so"));
    for (const char* library : {"libLLVM", "libclang", "libgdal", "libgvc"})
      EXPECT_THAT(loaded, Not(HasSubstr(library)));
  }
}

TEST_F(Command, DiagramDrawsOverItsOwnPicturesOnly) {
  write("farm.muster", kFarm);
  for (const auto& [name, start] :
       {std::pair{"d.svg", "<?xml"}, {"d.png", "\x89PNG"}, {"d.pdf", "%PDF"}, {"d.dot", "digraph"}}) {
    succeed(std::string("muster diagram farm.muster -o ") + name + " && muster diagram farm.muster Cow.live -o " +
            name);
    EXPECT_THAT(read(name), testing::StartsWith(start));
  }
  EXPECT_THAT(read("d.svg"), HasSubstr("wander"));
  EXPECT_THAT(succeed("gdalinfo -checksum d.png 2>&1"), Not(HasSubstr("CRC")));
  write("mine.svg", "<svg/>");
  expectFailure("muster diagram farm.muster -o mine.svg", 2, "may hold your work");
  EXPECT_EQ(read("mine.svg"), "<svg/>");
  expectOutput("muster diagram farm.muster -o mine.svg --force && cat mine.svg", "Animal");
  expectFailure("ln -s farm.muster farm.dot; muster diagram farm.muster -o farm.dot --force", 2, "an input");
}

TEST_F(Command, AnIncoherentDiagramIsStillDrawn) {
  write("a.muster", "action graze { }\nactivity plan { start -> graze }\n");
  expectFailure("muster diagram a.muster plan -o plan.svg", 1, "[dead-end]");
  EXPECT_THAT(read("plan.svg"), HasSubstr("graze"));
}

TEST_F(Command, PrimitivesListsInheritedWorldAndBuiltInMembers) {
  write("farm.muster", kFarm);
  const std::string json = succeed("muster primitives farm.muster --agent Cow --format json");
  EXPECT_EQ(jsonAt(json, "/0"),
            R"j({"name":"eat","kind":"action","owner":"Animal","signature":"action eat(kilos: real)",)j"
            R"("doc":"Gains weight.","file":"farm.muster","line":8})");
  for (const std::string name : {"heavy", "live", "fed", "ring", "wander"})
    EXPECT_THAT(json, HasSubstr('"' + name + '"'));
  EXPECT_THAT(succeed("muster primitives farm.muster --agent Animal"), Not(HasSubstr("heavy")));
}

TEST_F(Command, PrimitivesAreCpp23AndAMissingGccIsNamed) {
  write("a.hpp", "#include <expected>\n#include <ranges>\nstd::expected<int, int> one = 1;\nusing std::ranges::to;");
  expectFailure("program=$(command -v muster); PATH=/nowhere $program check a.hpp", 1, "install GCC 16");
  succeed("muster check a.hpp");
}

TEST_F(Command, CheckAndPrimitivesTakeACppFileByItself) {
  write("a.hpp",
        "#include <muster/primitives.hpp>\nstruct Bank {\n/// Pays in.\nMUSTER_ACTION void pay(double sum);\n};\n");
  expectOutput("muster primitives a.hpp", "Bank\n  void pay(double sum)");
  expectOutput("cp a.hpp 'a{1}.hpp'; muster primitives 'a{1}.hpp'", "Bank\n  void pay(double sum)");
  write("a.hpp", "\nint broken = ;\n");
  expectFailure("muster check a.hpp", 1, "a.hpp:2:");
}

TEST_F(Command, ModulesListsThoseBesideTheModelAndInTheLibrary) {
  write("m/farm.muster", kFarm);
  write("m/rain.muster",
        "// Makes it rain.\n\n/// In a day.\nparam mm: real = 2 in 0..9\ndata gauge from \"g.csv\" { mm: real }\n");
  const std::string json = succeed("muster modules m/farm.muster --format json");
  EXPECT_EQ(jsonAt(json, "/0/doc"), "Makes it rain.");
  EXPECT_EQ(jsonAt(json, "/0/parameters/0"),
            R"({"name":"mm","type":"real","default":"2","range":"0..9","doc":"In a day."})");
  EXPECT_EQ(jsonAt(json, "/0/data/0/path"), "g.csv");
  EXPECT_THAT(jsonAt(json, "/1/file"), HasSubstr("share/muster/modules"));
  expectOutput("cd m && muster modules", "rain  (rain.muster)\n  Makes it rain.\n    param mm: real = 2 in 0..9");
}

TEST_F(Command, FmtRewritesOnlyWhenAskedAndNeverABrokenFile) {
  write("a.muster", "const   x=1 // one\n");
  expectFailure("muster fmt --check .", 1, "a.muster: not in the standard layout");
  EXPECT_EQ(read("a.muster"), "const   x=1 // one\n");
  EXPECT_THAT(succeed("muster fmt a.muster && muster fmt --check . && cat a.muster"),
              testing::StartsWith("const x = 1 "));
  write("a.muster", "const   x=(\n");
  expectFailure("muster fmt a.muster", 1, "[syntax-error]");
  EXPECT_EQ(read("a.muster"), "const   x=(\n");
}

TEST_F(Command, NewCopiesEachExampleWholeAndOverNothing) {
  const std::string list = succeed("muster new --list --format json");
  EXPECT_NE(jsonAt(list, "/1"), "");
  for (int place = 0; !jsonAt(list, '/' + std::to_string(place)).empty(); ++place) {
    const auto field = [&](const char* name) { return jsonAt(list, '/' + std::to_string(place) + '/' + name); };
    EXPECT_NE(field("description"), "");
    succeed("muster new " + field("name") + " && muster check " + field("name") + '/' + field("model"));
  }
  write("mine/seasons.csv", "mine");
  expectFailure("muster new sequia mine", 2, "`mine/seasons.csv` exists");
  EXPECT_EQ(succeed("ls mine"), "seasons.csv\n");
}

TEST_F(Command, ImportKeepsAnEditedModel) {
  SKIP_WITHOUT_SHARED("data/dsl3s");
  const std::string call = "muster import '" + sharedPath("data/dsl3s/freeze/Freeze.uml") + "' -o freeze.muster";
  succeed(call + " && " + call + " && muster check freeze.muster && echo // mine >> freeze.muster");
  expectFailure(call, 2, "may hold your work");
  EXPECT_THAT(read("freeze.muster"), HasSubstr("// mine"));
  EXPECT_THAT(succeed(call + " --force && cat freeze.muster"), Not(HasSubstr("// mine")));
}

}  // namespace
}  // namespace muster::test
