// `muster explain`, the warnings of `check`, and the ways in which other tools call it.
#include <gmock/gmock.h>

#include <array>

#include "lang/base/diagnostic.hpp"
#include "tests/cli/command_test.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;

TEST_F(Command, ExplainsEveryCodeAsTheCatalogueDoes) {
  const std::string list = succeed("muster explain"), page = readFile("docs/codes.md");
  for (const CodeInfo& code : allCodes()) {
    const std::string name(code.name), text = muster({"explain", name}).out;
    EXPECT_THAT(list, HasSubstr(name));
    EXPECT_THAT(text, HasSubstr(std::string(code.explanation))) << name;
    EXPECT_THAT(text, testing::Not(HasSubstr("```")));
    // The page's own test runs the examples. Text that is not UTF-8 cannot be shown in it.
    if (name != "invalid-encoding") {
      EXPECT_THAT(page, testing::AnyOf(HasSubstr("fails=" + name), HasSubstr("[" + name + "]")));
    }
  }
  expectFailure("muster explain dead-ned", 2, "did you mean `dead-end`?");
}

TEST_F(Command, WarnsOfSlipsOnlyWhenCheckingAModelWithoutErrors) {
  write("a.muster", "model A\nparam spare: int = 1\nstart { }\n// muster-allow: never-used\nparam allowed: int = 1\n");
  const Outcome outcome = shell("muster check a.muster");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("1 warning in"));
  expectFailure("muster check a.muster --deny-warnings", 1, "`spare` is never used");
  EXPECT_EQ(shell("muster run a.muster --steps 1").err, "");
  expectFailure("echo 'activity a { }' >> a.muster; muster check a.muster", 1, "1 error in");
}

TEST_F(Command, FindsNoSlipInTheSharedModels) {
  SKIP_WITHOUT_SHARED("models");
  succeed("muster check --deny-warnings " + sharedPath("models"));
}

TEST_F(Command, CatchesEachFaultPlantedInAFolderOfModels) {
  succeed("muster new wolf_sheep sound/wolves && muster new sequia sound/sequia");
  const std::string pipeline =
      "muster check --deny-warnings --format github models && muster fmt --check models && muster test models";
  succeed("cp -r sound models && " + pipeline);
  const std::string wolves = "wolves/wolf_sheep.muster";
  for (const auto& [file, edit, words] : std::initializer_list<std::array<std::string, 3>>{
           {wolves, "s/energy += 4/enrgy += 4/", "title=unknown-name"},
           {wolves, "/starving -.no/d", "title=missing-branch"},
           {wolves, "s/step { day }//", "title=never-used"},
           {wolves, "s/energy <= 0/energy == 0/", "title=exact-comparison"},
           {wolves, "s/energy += 20/energy+=20/", "not in the standard layout"},
           {wolves, "s/next energy - 1/next energy + 1/; s/chance(0.05)/chance(0.001)/", "FAILED  wolves starve"},
           {"sequia/seasons.csv", "1s/season/zzz/", "title=unknown-column"},
           {"sequia/herd.cpp", "$a junk", "::error file=models/sequia/herd.cpp,"},
       }) {
    const Outcome outcome = shell("cp -r sound/. models && sed -i '" + edit + "' models/" + file + " && " + pipeline);
    EXPECT_EQ(outcome.status, 1) << edit;
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr(words));
  }
}

TEST_F(Command, OnlyARunRunsAModelsCode) {
  write("a.hpp",
        "#include <cstdio>\n#include <muster/primitives.hpp>\ninline std::FILE* trace = std::fopen(\"ran\", \"w\");\n"
        "MUSTER_FUNCTION inline int one() { return 1; }\n");
  write("a.muster", "model A\nuse \"a.hpp\"\nprobe p = one()\n");
  succeed("muster check --fix . && muster diagram a.muster -o a.dot && muster primitives a.muster && ! test -e ran");
  succeed("muster run a.muster --steps 0 && test -e ran");
}

std::string projectRoot() { return split(runShell("pwd").out).at(0); }

TEST_F(Command, PreCommitHookStopsACommitThatBreaksAModel) {
  write("hooks/.pre-commit-hooks.yaml", readFile(".pre-commit-hooks.yaml"));
  write("farm/farm.muster", "model Farm\nuse \"herd.muster\"\nprobe cows = count(Cow)\n");
  write("farm/herd.muster", "agent Cow\n");
  const std::string git =
      "export HOME=$PWD XDG_CACHE_HOME=$PWD; git config --global user.name t; git config --global user.email "
      "t@example.org; ";
  succeed(git + R"(cd hooks && git init -q && git add . && git commit -qm hook && cd ../farm && git init -q &&
    echo "repos: [{repo: ../hooks, rev: $(git -C ../hooks rev-parse HEAD), hooks: [{id: muster-check}]}]" > .pre-commit-config.yaml &&
    pre-commit install && git add . && git commit -qm sound)");
  expectFailure(git + "cd farm && echo 'agent Ox' > herd.muster && git commit -qam broken", 1, "farm.muster:3:20");
}

TEST_F(Command, GitHubActionAnnotatesFaults) {
  const std::string action = readFile("action.yml"), start = "      run: |\n";
  write("step.sh", action.substr(action.find(start) + start.size()));
  write("my models/a.muster", "model A\nparam spare: int = 1\nstart { }\n");
  write("other/b.muster", "const x = y\n");
  const std::string step = "GITHUB_ACTION_PATH='" + projectRoot() + "' bash -eo pipefail step.sh";
  expectOutput("PATHS=$'my models\\n' DENY_WARNINGS=false " + step, "::warning file=my models/a.muster,line=2");
  EXPECT_EQ(shell("PATHS='my models' DENY_WARNINGS=true " + step).status, 1);
  const Outcome both = shell("PATHS=$'my models\\nother' DENY_WARNINGS=false " + step);
  EXPECT_EQ(both.status, 1);
  EXPECT_THAT(both.out, HasSubstr("::error file=other/b.muster,line=1"));
}

}  // namespace
}  // namespace muster::test
