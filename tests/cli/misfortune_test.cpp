// What may befall any command: a full disk, a closed pipe, Ctrl-C, a bad cache, and files that are in its way.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "tests/cli/command_test.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;

class Misfortune : public Command {
 protected:
  Misfortune() {
    write("farm.muster", R"(model Farm
param gain: int = 1
data rain from "rain.csv" { mm: real }
clock { duration = 3 steps }
grid { width = 9, height = 9 }
cell { attribute grass: real = uniform(0, 1) }
agent Cow { attribute milk: real = 0 next milk + gain * cell.grass + sum(rain, it.mm) }
start { create 90 Cow }
probe milk = sum(Cow, it.milk)
experiment gains { vary gain in 1..60 by 1 }
verify "cows give milk" { run 1 step; expect all(Cow, it.milk > 0) }
)");
    write("rain.csv", "mm\n1\n");
    write("moor.uml", readFile("tests/fuzz/importer/moor.sample"));
    write("answer.hpp", "#include <muster/primitives.hpp>\nMUSTER_FUNCTION inline int answer() { return 42; }\n");
    write("asking.muster", "model Asking\nuse \"answer.hpp\"\nprobe given = answer\n");
  }

  /// Runs a model that needs each of the caches.
  void expectAnswer(const std::string& before) const {
    const Outcome outcome = shell(before + " muster run asking.muster --engine native");
    EXPECT_EQ(outcome.out + outcome.err, "step,given\n0,42\n") << before;
  }
};

struct Writer {
  const char* command;
  std::vector<const char*> files;
};

const Writer kWriters[] = {
    {"diagram farm.muster -o out/a.svg", {"a.svg"}},
    {"doc farm.muster -o out", {"index.html"}},
    {"import moor.uml -o out/a.muster", {"a.muster"}},
    {"new life out", {"life.muster"}},
    {"test farm.muster --junit out/a.xml", {"a.xml"}},
    {"run farm.muster --checkpoint out/a", {"a"}},
    {"run farm.muster --out out", {"probes.csv", "report.html", "run.json", "cells.tif", "agents.gpkg"}},
    {"experiment farm.muster gains --series --out out", {"runs.csv", "report.html"}},
};

TEST_F(Misfortune, NoCommandReplacesAFileThatItDidNotMake) {
  for (const auto& [command, files] : kWriters) {
    for (const std::string file : files) {
      succeed("rm -rf out");
      write("out/" + file, "mine");
      expectFailure(fmt::format("muster {}", command), 2, file);
      EXPECT_EQ(read("out/" + file), "mine") << command;
    }
  }
}

TEST_F(Misfortune, NoCommandReplacesItsInputEvenThroughALink) {
  const std::string inputs = "cat farm.muster rain.csv moor.uml", before = succeed(inputs);
  for (const auto& [command, files] : kWriters) {
    for (const char* link : {"ln", "ln -sr"}) {
      const std::string input = std::string_view(command).starts_with("import") ? "moor.uml" : "rain.csv";
      succeed(fmt::format("rm -rf out; mkdir out; {} {} out/{}", link, input, files[0]));
      const bool forces = succeed(fmt::format("muster {} --help", command)).find("--force") != std::string::npos;
      EXPECT_EQ(shell(fmt::format("muster {} {}", command, forces ? "--force" : "")).status, 2) << command;
      ASSERT_EQ(succeed(inputs), before) << command;
    }
  }
}

// The limit on the size of files would also stop the message, so that goes through a pipe.
// Given a temporary folder, the thread sanitizer would write there before the program starts.
TEST_F(Misfortune, AFullDiskIsNamedAndLeavesNoDraft) {
  for (const auto& [command, files] : kWriters) {
    const Outcome outcome = shell(fmt::format(
        "set -o pipefail; rm -rf out; (ulimit -f 0; TMPDIR=none muster {} 2>&1 >/dev/null) | cat", command));
    EXPECT_THAT(outcome.status, testing::AnyOf(1, 2)) << command;
    EXPECT_THAT(outcome.out, testing::ContainsRegex("cannot write.* `out.*too large")) << command;
    EXPECT_EQ(succeed("find . -name '.muster*'"), "") << command;
  }
}

TEST_F(Misfortune, AFullDiskCostsNoFileThatWasToBeRewritten) {
  write("untidy.muster", "model  Untidy\nconst total = 1\nprobe p = totl\n");
  succeed("muster run farm.muster --checkpoint saved");
  const std::string files = "cat untidy.muster saved", before = succeed(files);
  for (const char* command : {"fmt untidy.muster", "check --fix untidy.muster",
                              "run farm.muster --restore saved --steps 9 --checkpoint saved"}) {
    EXPECT_THAT(shell(fmt::format("(ulimit -f 0; TMPDIR=none muster {} 2>&1) | cat", command)).out,
                HasSubstr("too large"));
    EXPECT_EQ(succeed(files), before) << command;
  }
}

TEST_F(Misfortune, OutputThatNobodyReadsOrThatIsLostNeverPassesForSuccess) {
  for (const char* command :
       {"--help", "check --format sarif farm.muster", "explain unknown-name", "new --list", "primitives farm.muster",
        "run farm.muster --steps 1000000", "bench farm.muster --runs 1", "test farm.muster --format json"}) {
    const Outcome closed = shell(fmt::format("exec 3> >(:); wait $!; muster {} >&3", command));
    EXPECT_EQ(closed.status, 128 + SIGPIPE) << command;
    EXPECT_THAT(closed.err, testing::Not(HasSubstr("pipe"))) << command;
    expectFailure(fmt::format("muster {} > /dev/full", command), 1, "No space left");
  }
}

TEST_F(Misfortune, AnExperimentStaysOnTheVmWhenLlvmCannotBeLoaded) {
  const std::string command = "muster experiment farm.muster gains --steps 9000 --threads 1 --out ";
  succeed("mkdir bin; cp \"$(command -v muster)\" bin; bin/" + command + "bare; " + command + "whole");
  EXPECT_EQ(succeed("cat bare/runs.csv"), succeed("cat whole/runs.csv"));
}

TEST_F(Misfortune, CtrlCEndsAnExperimentWhichThenGoesOn) {
  const std::string command = "muster experiment farm.muster gains --steps 20000 --out out";
  EXPECT_EQ(
      shell("set -m; " + command + " & until grep -qs ,ok, out/runs.csv; do sleep 0.01; done; kill -INT -$!; wait $!")
          .status,
      128 + SIGINT);
  EXPECT_EQ(succeed(command + " && cut -d, -f1 out/runs.csv | tail -n +2"), succeed("seq 60"));
}

TEST_F(Misfortune, TheCacheIsSharedByProcessesPrivateAndMendedWhenDamaged) {
  const std::string cache = "export XDG_CACHE_HOME=$PWD/cache; umask 0; ";
  EXPECT_EQ(
      succeed(cache + "for n in 1 2; do muster run asking.muster --engine native > $n 2>&1 & done; wait; cat 1 2"),
      "step,given\n0,42\nstep,given\n0,42\n");
  EXPECT_EQ(succeed("stat -c %a cache/muster; find cache/muster -mindepth 2 | wc -l"), "700\n6\n");
  expectAnswer(cache + "find cache -type f -exec sed -i 's/answer/answex/; s/\\x2a/\\x2b/' {} +;");
  expectAnswer(cache + "for f in cache/muster/*/*; do truncate -s $(($(stat -c %s $f) / 3)) $f; done;");
}

TEST_F(Misfortune, ACacheThatCannotBeUsedCostsOnlyTime) {
  expectAnswer("XDG_CACHE_HOME=$PWD/rain.csv");
  expectAnswer("HOME= XDG_CACHE_HOME=relative");
  EXPECT_FALSE(exists(*this / "relative"));
}

TEST_F(Misfortune, AnotherUsersCacheIsLeftAlone) {
  if (shell("mkdir -p cache/muster && chown nobody cache/muster").status != 0) GTEST_SKIP() << "this needs root";
  succeed("XDG_CACHE_HOME=$PWD/cache muster run farm.muster --engine native");
  EXPECT_EQ(succeed("ls cache/muster"), "");
}

TEST_F(Misfortune, TheLanguageServerListensOnLoopbackOnly) {
  const std::string listening = succeed(R"sh(
    MUSTER_LSP_SECRET=sesame muster lsp --port 0 > port & trap "kill $!" EXIT
    until [ -s port ]; do sleep 0.01; done
    awk -v port=$(printf :%04X $(cat port)) '$4 == "0A" && sub(port "$", "", $2) { print $2 }' /proc/net/tcp*)sh");
  EXPECT_EQ(listening, "0100007F\n");
}

}  // namespace
}  // namespace muster::test
