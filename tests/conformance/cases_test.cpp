// Each model in `cases` is a test. It checks itself with `expect`, and its comments say what else must hold:
//
//   // run: --steps 3      starts a further run with these options; the lines below apply to the latest run
//   // out: step,sheep     the next line of standard output; with none of these, the output is only compared
//   // log: text           the next line of standard error, which must hold nothing else
//   // fault 2: words      with `--set fault=2` the run fails on this line, and its report has each `|`-parted phrase
#include <gmock/gmock.h>

#include "interp/simulation/simulation.hpp"
#include "tests/conformance/engines.hpp"

namespace muster::test {

Outcome runOnEveryEngine(const std::vector<std::string>& arguments, const Invocation& invocation) {
  const auto runWith = [&](std::vector<std::string> options) {
    options.insert(options.begin(), arguments.begin(), arguments.end());
    options.insert(options.begin(), "run");
    return runMuster(options, invocation);
  };
  const Outcome first = runWith({"--engine=interpreter", "--threads=1"});
  std::vector<std::string> unoptimised{"--engine=interpreter", "--threads=2"};
  // The lanes of a sum are part of its result.
  for (const std::string& pass : simulation::passNames())
    if (pass != "lanes" && pass != "fuse-queries") unoptimised.push_back("--disable-pass=" + pass);
  for (const auto& options : {std::vector<std::string>{"--engine=native", "--threads=4"}, unoptimised}) {
    const Outcome other = runWith(options);
    EXPECT_EQ(other.status, first.status) << testing::PrintToString(options);
    EXPECT_EQ(other.out, first.out) << testing::PrintToString(options);
    EXPECT_EQ(other.err, first.err) << testing::PrintToString(options);
  }
  return first;
}

namespace {

const std::string kFolder = "tests/conformance/cases";

struct Expectation {
  std::vector<std::string> options;
  std::string out, log;
  std::size_t faultLine = 0;
  std::vector<std::string> phrases;
};

std::vector<Expectation> expectationsIn(const std::string& text) {
  std::vector<Expectation> runs(1), faults;
  const std::vector<std::string> lines = split(text);
  for (std::size_t number = 1; number <= lines.size(); ++number) {
    const std::string& line = lines[number - 1];
    if (line.starts_with("// run: ")) runs.push_back({split(line.substr(8), ' ')});
    if (line.starts_with("// out: ")) runs.back().out += line.substr(8) + '\n';
    if (line.starts_with("// log: ")) runs.back().log += line.substr(8) + '\n';
    if (const std::size_t start = line.find("// fault "); start != std::string::npos) {
      const std::size_t colon = line.find(": ", start);
      faults.push_back({.options = {"--set", "fault=" + line.substr(start + 9, colon - start - 9)},
                        .faultLine = number,
                        .phrases = split(line.substr(colon + 2), '|')});
    }
  }
  runs.insert(runs.end(), faults.begin(), faults.end());
  return runs;
}

class Case : public testing::TestWithParam<std::string> {};

TEST_P(Case, HoldsOnEveryEngine) {
  const std::string& path = GetParam();
  const std::vector<Expectation> expectations = expectationsIn(readFile(path));
  ASSERT_NE(expectations[0].out + expectations[0].log, "") << "nothing would show that the case ran to its end";
  for (const Expectation& expected : expectations) {
    std::vector<std::string> arguments = expected.options;
    arguments.push_back(path);
    SCOPED_TRACE(testing::PrintToString(arguments));
    const Outcome outcome = runOnEveryEngine(arguments);
    if (expected.faultLine > 0) {
      EXPECT_EQ(outcome.status, 1);
      const std::string report = '\n' + outcome.err;
      EXPECT_THAT(report, testing::HasSubstr('\n' + path + ':' + std::to_string(expected.faultLine) + ':'));
      EXPECT_THAT(report, testing::HasSubstr("[run-time-error]"));
      // The report quotes the line, which has the phrases in its comment.
      std::string unquoted;
      for (const std::string& line : split(report))
        if (!line.contains(" | ")) unquoted += line + '\n';
      for (const std::string& phrase : expected.phrases) EXPECT_THAT(unquoted, testing::HasSubstr(phrase));
    } else {
      ASSERT_EQ(outcome.status, 0) << outcome.err;
      EXPECT_EQ(outcome.err, expected.log);
      if (!expected.out.empty()) {
        EXPECT_EQ(outcome.out, expected.out);
      }
    }
  }
}

std::string nameOf(const testing::TestParamInfo<std::string>& info) {
  return info.param.substr(kFolder.size() + 1, info.param.rfind('.') - kFolder.size() - 1);
}

std::vector<std::string> cases() {
  std::vector<std::string> paths = filesUnder(kFolder, ".muster");
  std::erase_if(paths, [](const std::string& path) { return path.starts_with(kFolder + "/parts/"); });
  return paths;
}

INSTANTIATE_TEST_SUITE_P(Language, Case, testing::ValuesIn(cases()), nameOf);

}  // namespace
}  // namespace muster::test
