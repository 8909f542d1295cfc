// Random well-typed models must give the same bytes however they are run.
// MUSTER_SEEDS=100-599 tries those seeds in place of the first few. A model that fails is kept in the temporary folder.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "interp/simulation/simulation.hpp"
#include "lang/base/files.hpp"
#include "tests/random_models/grammar.hpp"
#include "tests/support/support.hpp"

namespace muster::test {
namespace {

std::pair<unsigned, unsigned> chosenSeeds() {
  const char* chosen = std::getenv("MUSTER_SEEDS");
  const std::vector<std::string> ends = split(chosen ? chosen : "1-6", '-');
  return {std::stoul(ends.front()), std::stoul(ends.back())};
}

/// The lanes of a sum are part of its result, so those passes stay.
std::string withoutOptimisations() {
  std::string options;
  for (const std::string& pass : simulation::passNames())
    if (pass != "lanes" && pass != "fuse-queries") options += " --disable-pass=" + pass;
  return options;
}

std::string lastLineOf(const std::string& text) { return text.empty() ? text : split(text).back(); }

/// Says how another way of running the model differs from the plainest, whose outcome is given.
std::string differenceFrom(const Outcome& plain, const TemporaryFolder& folder) {
  const auto run = [&](const std::string& options) { return folder.muster(split("run model.muster " + options, ' ')); };
  for (const std::string& options :
       {std::string("--engine=native --threads=2"), "--engine=interpreter --threads=2" + withoutOptimisations()}) {
    const Outcome other = run(options);
    if (other.status != plain.status || other.out != plain.out || (plain.status != 0 && other.err != plain.err))
      return fmt::format("with {} it gives\n{}{}", options, other.out, other.err);
  }
  if (plain.status != 0) return "";
  const Outcome before = run("--engine=interpreter --threads=2 --steps=2 --checkpoint=saved");
  const Outcome after = run("--engine=interpreter --threads=2 --steps=5 --restore=saved");
  if (plain.out.starts_with(before.out) && lastLineOf(after.out) == lastLineOf(plain.out)) return "";
  return fmt::format("on two threads, across a checkpoint, it gives\n{}{}{}{}", before.out, before.err, after.out,
                     after.err);
}

TEST(RandomModels, GiveTheSameBytesOnEitherEngineOnTwoThreadsUnoptimisedAndAcrossACheckpoint) {
  const Grammar grammar(test::readFile("tests/random_models/models.grammar"));
  const auto [first, last] = chosenSeeds();
  unsigned finished = 0;
  for (unsigned seed = first; seed <= last; ++seed) {
    const TemporaryFolder folder;
    const std::string model = grammar.expand("model", seed);
    folder.write("model.muster", model);
    const Outcome plain = folder.muster({"run", "model.muster", "--engine=interpreter", "--threads=1"});
    const bool stopped =
        plain.status == 1 && plain.err.contains("[run-time-error]") && !plain.err.contains("Muster crashed");
    finished += plain.status == 0 ? 1 : 0;
    const std::string fault = plain.status == 0 || stopped ? differenceFrom(plain, folder) : "it does not run";
    if (fault.empty()) continue;
    const std::string kept = fmt::format("{}random-{}.muster", testing::TempDir(), seed);
    writeFileAtomically(kept, model);
    ADD_FAILURE() << kept << ": " << fault << "\nInterpreted on one thread it gives\n" << plain.out << plain.err;
  }
  EXPECT_GE(finished, (last - first + 1) * 3 / 4) << "too many end in a run-time error for the comparison to tell much";
  RecordProperty("finished", int(finished));
}

}  // namespace
}  // namespace muster::test
