// Muster as users get it: an installed tree that has since been moved, and the Debian package.
#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;

class Installed : public testing::Test, public TemporaryFolder {
 protected:
  /// Made once for all the tests.
  static const std::string& prefix() {
    static const TemporaryFolder folder;
    static const std::string moved = [] {
      const Outcome outcome = runProgram({"cmake", "--install", MUSTER_BUILD, "--prefix", folder / "first"});
      EXPECT_EQ(outcome.status, 0) << outcome.err;
      runProgram({"mv", folder / "first", folder / "a prefix"});
      return folder / "a prefix";
    }();
    return moved;
  }

  Outcome shell(const std::string& line) const {
    return runShell("PATH=$PREFIX/bin:$PATH; " + line,
                    {.folder = path(), .environment = {"PREFIX=" + prefix()}, .seconds = 600});
  }

  std::string succeed(const std::string& line) const {
    const Outcome outcome = shell(line);
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.out << outcome.err;
    return outcome.out;
  }
};

TEST_F(Installed, ChecksDrawsAndRunsSequia) {
  succeed(
      "muster new sequia && cd sequia && muster check sequia.muster && muster diagram sequia.muster -o classes.png");
  const std::string probes = succeed("muster run sequia/grass.muster --engine native");
  EXPECT_NEAR(std::stod(csvColumn(probes, "height").at(3)), 22.9159, 1e-4);
  succeed("muster new life && muster run life/life.muster --steps 1 --out results && test -s results/agents.gpkg");
}

TEST_F(Installed, HasTheLibraryOfModules) { EXPECT_THAT(succeed("muster modules"), HasSubstr("assets  (installed)")); }

TEST_F(Installed, LeansOnNothingInTheCheckout) {
  const std::string checkout = split(runShell("pwd").out).at(0);
  EXPECT_EQ(succeed(R"(find "$PREFIX" -xtype l -o -lname '/*')"), "");
  EXPECT_EQ(shell("grep -rlF '" + checkout + R"(/' "$PREFIX"/{include,share,lib/cmake})").out, "");
}

TEST_F(Installed, LooksForLibrariesOnlyInTheSystemsFolders) {
  EXPECT_THAT(succeed(R"(readelf -d {"$PREFIX",')" MUSTER_BUILD "'}/{bin/muster,lib/muster/*,libexec/*}"),
              testing::Not(HasSubstr("PATH)")));
}

TEST_F(Installed, HasAManualPageWithEveryOption) {
  const Outcome page = shell(R"(zcat "$PREFIX/share/man/man1/muster.1.gz" | groff -man -ww -Tascii -P-cbou)");
  EXPECT_EQ(page.err, "");
  const std::vector<std::string> options = split(succeed(R"(
    for command in $(muster --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'); do muster $command --help; done |
      grep -oE -- '--[a-z-]+' | sort -u)"));
  EXPECT_GT(options.size(), 30);
  for (const std::string& option : options) EXPECT_THAT(page.out, HasSubstr(option));
}

const std::pair<const char*, const char*> kCompletions[] = {
    {"muster experi", "experiment"},
    {"muster --vers", "--version"},
    {"muster check --deny", "--deny-warnings"},
    {"muster check a --format sar", "sarif"},
    {"muster explain dead-e", "dead-end"},
    {"muster new sequ", "sequia"},
    {"muster run mea", "meadow.muster"},
    {"muster run a --restore mea", "meadow.muster"},
};

TEST_F(Installed, CompletesInBashZshAndFish) {
  write("meadow.muster", "");
  // Types a line and a tab at an interactive shell, whose `muster` then tells what it was given.
  write("type.zsh", R"(zmodload zsh/zpty; zpty shell $1
    zpty -w shell "$2; muster() { echo \"<\${@: -1}>\"; }; echo set''up"; zpty -r shell text '*setup*'
    zpty -w shell "$3"$'\t'; zpty -r shell text '*<*>*'; zpty -d; print -r -- $text)");
  for (const auto& [typed, completed] : kCompletions) {
    const std::string line = std::string("'") + typed + "'", echo = std::string(completed) + '>';
    EXPECT_THAT(succeed(R"(zsh type.zsh 'bash --norc' '. "$PREFIX"/share/bash-completion/completions/muster' )" + line),
                HasSubstr(echo));
    EXPECT_THAT(succeed(R"(zsh type.zsh 'zsh -f' 'fpath+=("$PREFIX"/share/zsh/vendor-completions); autoload compinit;)"
                        R"( compinit -u -D' )" +
                        line),
                HasSubstr(echo));
    EXPECT_THAT(succeed(R"(HOME=$PWD fish -N -c 'source $PREFIX/share/fish/vendor_completions.d/muster.fish;)"
                        R"( complete -C $argv' )" +
                        line),
                testing::StartsWith(completed));
  }
}

TEST_F(Installed, ServesAUsersCMakeProject) {
  runProgram({"cp", "-r", "tests/install/wells", *this / "my wells"});
  const std::string here = "cd 'my wells' && ", run = "muster run models/wells.muster --steps 1";
  // Links come in other forms too, and after the call of `muster_primitives`.
  write("my wells/CMakeLists.txt", read("my wells/CMakeLists.txt") + R"(find_library(zstd zstd REQUIRED)
    target_link_libraries(wells PRIVATE ${zstd} m "$<$<PLATFORM_ID:Linux>:dl;rt>" $<$<PLATFORM_ID:Windows>:ws2_32>))");
  succeed(here + "cmake -B build -G Ninja && muster check --deny-warnings .");
  EXPECT_THAT(shell(here + run).err, HasSubstr("libsoil.a`, which is missing; build"));
  succeed(here + "cmake --build build && ctest --test-dir build --output-on-failure");
  EXPECT_EQ(succeed(here + run), "step,pumped\n0,0\n1,100\n");
  // The target's own sources need no build, and a library that it links is taken afresh after one.
  EXPECT_EQ(succeed(here + "sed -i 's/Price = 10/Price = 20/' src/planning.hpp && " + run),
            "step,pumped\n0,0\n1,400\n");
  succeed(here + run + " --out before");
  succeed(here + "sed -i 's/fertility = 2/fertility = 1/' soil/soil.cpp && cmake --build build --target soil");
  EXPECT_EQ(succeed(here + run), "step,pumped\n0,0\n1,100\n");
  EXPECT_THAT(shell(here + "muster run --repeat before/run.json").err, HasSubstr("libsoil.a"));

  EXPECT_THAT(shell("cp -a 'my wells' copy && cd copy && " + run).err,
              HasSubstr("configured for a project in another place"));
  succeed("cd copy && rm -r build && cmake -B build -G 'Ninja Multi-Config' && muster check .");
}

TEST_F(Installed, ComesAsADebianPackageThatDeclaresWhatItNeeds) {
  succeed("cpack --config '" MUSTER_BUILD "/CPackConfig.cmake' -B .");
  const std::string needs = succeed("dpkg-deb --field muster_*.deb Depends");
  for (const char* package : {"clang-22", "lld-22", "libclang-cpp22", "libllvm22", "libgdal", "libgvc", "libopenmpi"})
    EXPECT_THAT(needs, HasSubstr(package));
  succeed("dpkg-deb --extract muster_*.deb . && usr/bin/muster new sequia && usr/bin/muster check sequia/grass.muster");
}

}  // namespace
}  // namespace muster::test
