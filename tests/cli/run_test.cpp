// `muster run` and `muster bench`: their options, their files, and how they end.
#include <gmock/gmock.h>

#include <cmath>
#include <csignal>

#include "tests/cli/command_test.hpp"

namespace muster::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const char* const kCounter = R"(/// Counts <b>steps</b>.
model Counter
/// What a step adds.
param gain: int = 1 in 1..9
param fails_at: int = -1
param ends_at: int = -1
scenario fast { gain = 5 }
clock { duration = 3 steps, until = clock.step == ends_at }
attribute total: int = 0
agent Cow {
  attribute milk: real = 0
  action give { expect clock.step != fails_at, "the cow is dry"; milk += 0.5 }
  step { give; total += gain }
}
start { create Cow; log "ready" }
probe counted = total
chart "Total <i>" { counted }
)";

/// The cell at the north-west corner of a box of 20 by 10 metres is the only high one.
const char* const kHill = R"(model Hill
raster relief from "relief.asc" { crs = "EPSG:2154" }
clock { start = 2024-01-01, step = 1 hour, duration = 2 steps }
plane { like = [relief] }
cell {
  attribute height: real = relief.at(position)!
  <<Show>> { value = height, low = "white", high = "#102030" }
}
agent Goat {
  attribute name: text = "<Billy> & co"
  step { move_by(vec(1, 0)) }
  <<Show>> { colour = "red", label = name }
}
start { create Goat { position = vec(700002, 6600003) } }
)";
const char* const kRelief = "ncols 4\nnrows 2\nxllcorner 700000\nyllcorner 6600000\ncellsize 5\n9 1 1 1\n1 1 1 1\n";

class Running : public Command {
  void SetUp() override { write("counter.muster", kCounter); }

 protected:
  std::vector<std::string> counted(const std::string& options) const {
    return csvColumn(succeed("muster run counter.muster " + options), "counted");
  }
};

TEST_F(Running, PrintsARowForStep0AndEachStepAndLogsApart) {
  const Outcome outcome = shell("muster run counter.muster");
  EXPECT_EQ(outcome.out, "step,counted\n0,0\n1,1\n2,2\n3,3\n");
  EXPECT_EQ(outcome.err, "ready\n");
}

TEST_F(Running, OptionsChangeTheRun) {
  write("herd.muster", "use \"modules/more.muster\"\nstart { create Cow }\n");
  write("modules/more.muster", "start { create 2 Cow }\n");
  EXPECT_THAT(counted("--steps 0"), ElementsAre("0"));
  EXPECT_EQ(counted("--steps 010").back(), "10");
  EXPECT_EQ(counted("--steps 9 --set ends_at=5").back(), "5");
  EXPECT_EQ(counted("--scenario fast").back(), "15");
  EXPECT_EQ(counted("--set gain=2 --scenario fast").back(), "6");
  EXPECT_EQ(counted("--with more").back(), "9");
  EXPECT_EQ(counted("--with herd --with more").back(), "12");
  EXPECT_EQ(counted("--schedule 'repeat 2 { Cow }; Cow.give'").back(), "6");
}

TEST_F(Running, AWrongCallEndsWithStatus2AndSaysWhy) {
  const std::pair<const char*, const char*> calls[] = {
      {"--steps -1", "whole number"},
      {"--steps 99999999999999999999", "whole number"},
      {"--seed 1.5", "whole number"},
      {"--threads 0", "whole number"},
      {"--repeat run.json", "--repeat excludes FILE"},
      {"--pace=-1", "steps a second"},
      {"--engine fast", "`native`"},
      {"--scenario fats", "fast"},
      {"--set gain", "name=value"},
      {"--set gian=2", "gain"},
      {"--set gain=10", "10"},
      {"--set gain=1.5", "int"},
      {"--with absent", "no module"},
      {"--schedule Bull", "Bull"},
      {"--record Cow.milk", "--out"},
      {"--record Cow.mlik --out r", "did you mean `milk`?"},
      {"--disable-pass none", "no pass"},
      {"--out counter.muster", "cannot write results"},
  };
  for (const auto& [call, words] : calls) expectFailure(std::string("muster run counter.muster ") + call, 2, words);
  write("part.muster", "agent Cow { }\n");
  expectFailure("muster run part.muster", 2, "is a module");
}

TEST_F(Running, AModelWithNoEndIsRefusedUnlessItsStepsDoNothing) {
  write("a.muster", "model A\nprobe answer = 6 * 7\n");
  EXPECT_EQ(succeed("muster run a.muster"), "step,answer\n0,42\n");
  write("a.muster", "model A\nattribute n: int = 0 next n + 1\nprobe answer = n\n");
  expectFailure("muster run a.muster", 2, "does not say when to stop");
  EXPECT_EQ(succeed("muster run a.muster --steps 1"), "step,answer\n0,0\n1,1\n");
}

TEST_F(Running, AnErrorGivesItsPlaceStepAgentAndCallsAndKeepsTheRows) {
  const Outcome outcome = shell("muster run counter.muster --set fails_at=2 --out r");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(split(outcome.err),
              ElementsAre("ready", testing::MatchesRegex("counter.muster:12:[0-9]+: error: .*the cow is dry.*"),
                          HasSubstr("action give"), HasSubstr("^^^"), HasSubstr("in step 2, for Cow 1"),
                          HasSubstr("give"), HasSubstr("(counter.muster:13:10)")));
  EXPECT_EQ(outcome.out, "step,counted\n0,0\n1,1\n");
  EXPECT_EQ(read("r/probes.csv"), outcome.out);
  EXPECT_EQ(jsonAt(read("r/run.json"), "/status"), "failed");
  EXPECT_THAT(read("r/report.html"), HasSubstr("the cow is dry"));
}

TEST_F(Running, TheManifestRepeatsTheRun) {
  write("it's noisy.muster", "probe noise = uniform(0, gain)\n");
  const std::string out =
      succeed(R"(muster run counter.muster --with "it's noisy" --scenario fast --seed 7 --record Cow.milk --out r)");
  const std::string manifest = read("r/run.json");
  EXPECT_EQ(jsonAt(manifest, "/version"), "1");
  EXPECT_EQ(jsonAt(manifest, "/parameters/gain"), "5");
  EXPECT_THAT(jsonAt(manifest, "/inputs/counter.muster"), testing::MatchesRegex("xxh3:[0-9a-f]{16}"));
  EXPECT_EQ(read("r/Cow.csv"), "step,id,milk\n0,1,0\n1,1,0.5\n2,1,1\n3,1,1.5\n");
  EXPECT_EQ(succeed(jsonAt(manifest, "/command") + " --out again && diff -r r again"), out);
}

TEST_F(Running, TheReportStandsAloneAndKeepsTextAsText) {
  const std::string report = succeed("muster run counter.muster --out r >/dev/null && cat r/report.html");
  for (const char* words :
       {"Counts &lt;b&gt;steps", "<h3>Total &lt;i&gt;</h3>", "<th>gain</th><td>1</td><td>What a step adds."})
    EXPECT_THAT(report, HasSubstr(words));
  for (const char* outside : {"<script", "src=", "href=", "url("}) EXPECT_THAT(report, Not(HasSubstr(outside)));
}

TEST_F(Running, AChartOfALongRunIsSmallAndKeepsItsPeak) {
  write("a.muster",
        "model A\nclock { duration = 100_000 steps }\nprobe x = if clock.step == 54_321 then 8000 else clock.step mod "
        "7\n");
  succeed("muster run a.muster --out r");
  EXPECT_LT(read("r/report.html").size(), 50'000);
  EXPECT_THAT(read("r/report.html"), HasSubstr(">8000</text>"));
}

TEST_F(Running, RecordsStatesAndPositionsAndShowsMissingValues) {
  write("moths.muster", R"(model Moths
grid { width = 3, height = 1 }
agent Moth {
  attribute mass: int? = if id == 1 then 2 else none
  states life { state egg; state adult; start -> egg -> adult }
  <<Show>> { value = mass }
}
agent Hawk extends Moth { states life { state larva; start -> larva -> end } }
agent Lamp { attribute watts: real? }
start {
  create Moth { position = vec(0, 0) }; create Moth { position = vec(1, 0) }; create Hawk { position = vec(2, 0) }
  apply <<Show>> { value = it.watts } to create Lamp { position = vec(1, 0) }
})");
  succeed("muster run moths.muster --steps 1 --out r --record Moth.life --record Lamp.position");
  EXPECT_EQ(read("r/Moth.csv"),
            "step,id,life,position_x,position_y\n0,1,egg,0,0\n0,2,egg,1,0\n0,3,larva,2,0\n"
            "1,1,adult,0,0\n1,2,adult,1,0\n1,3,,2,0\n");
  EXPECT_EQ(read("r/Lamp.csv"), "step,id,position_x,position_y\n0,4,1,0\n1,4,1,0\n");
  EXPECT_THAT(read("r/report.html"), HasSubstr("#bbbbbb"));
}

TEST_F(Running, MapsLieOverTheInputsWithNorthAtTheTop) {
  write("hill.muster", kHill);
  write("relief.asc", kRelief);
  succeed("muster run hill.muster --out r --record Goat.name");
  EXPECT_EQ(succeed("gdallocationinfo -valonly -geoloc r/cells.tif 700001 6600009"), "9\n");
  expectOutput("ogrinfo -al r/agents.gpkg", "POINT (700004 6600003)");
  EXPECT_THAT(read("r/report.html"), HasSubstr(R"(#102030 100%,white)"
                                               R"x()" d="M0 0h1")x"));
  EXPECT_THAT(read("r/report.html"), HasSubstr("&lt;Billy&gt; &amp; co"));
  // Lambert-93 has its origin, (700000, 6600000), at 3° E and 46.5° N.
  for (const char* words : {"Feature Count: 2", "2024/01/01 01:00:00", "POINT (3.0000522 46.500027", "<Billy> & co"})
    expectOutput("ogrinfo -al r/Goat.kml", words);
}

TEST_F(Running, AMapShowsHexagonsWholeMarksAndWhatComputedColoursMean) {
  write("hive.muster", R"(model Hive
grid { width = 4, height = 2, neighbourhood = hexagonal }
enum Store { honey, pollen }
cell {
  attribute store: Store = if position.x < 1 then honey else pollen
  <<Show>> { colour = [honey: "#e0a000", pollen: "#ffff80"][store]! }
}
agent Bee {
  attribute age: int = id
  function coat: text { if age < 3 { return "#aaaaaa" }; return "#333333" }
  <<Show>> { colour = coat, size = 20 }
}
start { for y in 0..1 { create 2 Bee { position = vec(0, y) } } })");
  succeed("muster run hive.muster --out r");
  const std::string page = read("r/report.html");
  for (const char* part : {"Cell: store<", "#e0a000\"></i>honey<", "Bee (4): age<", "#aaaaaa\"></i>1 to 2<",
                           "M0.25 1l.5-2", "M-0.25 7l.5-2",  // The odd row's cells lie further east,
                           "M135.0 77.9m", "M45.0 233.8m",   // as do its bees.
                           R"(viewBox="-152.0 -152.0)"})
    EXPECT_THAT(page, HasSubstr(part));
}

TEST_F(Running, ResultsReplaceAnEarlierRunAndNothingElse) {
  write("r/notes.txt", "mine");
  succeed("muster run counter.muster --out r --record Cow.milk && muster run counter.muster --out r --steps 1");
  EXPECT_EQ(succeed("ls r"), "notes.txt\nprobes.csv\nreport.html\nrun.json\n");

  write("r/Cow.csv", "mine");
  expectFailure("muster run counter.muster --out r --record Cow.milk", 2, "`r/Cow.csv`, which no run wrote");
  write("reader.muster", "data old from \"r/probes.csv\" { counted: int }\n");
  expectFailure("muster run counter.muster --out r --with reader", 2, "`r/probes.csv`, which the model reads");
  expectFailure("flock r muster run counter.muster --out r", 2, "another run is writing");
  EXPECT_EQ(read("r/Cow.csv"), "mine");
  EXPECT_EQ(read("r/probes.csv"), "step,counted\n0,0\n1,1\n");
}

TEST_F(Running, AClosedPipeEndsTheRunQuietlyUnlessItHasAFolderToFill) {
  const Outcome outcome = shell("muster run counter.muster --steps 1000000000000 | head -n 1; exit ${PIPESTATUS[0]}");
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_EQ(outcome.out + outcome.err, "step,counted\nready\n");
  expectOutput("muster run counter.muster --steps 50000 --out r | head -n 1; tail -n 1 r/probes.csv", "50000,50000");
}

TEST_F(Running, AFullDiskIsReported) {
  expectFailure("muster run counter.muster > /dev/full", 1, "No space left");
  expectFailure("muster check --format json counter.muster > /dev/full", 1, "No space left");
  expectFailure("ulimit -f 50; muster run counter.muster --engine interpreter --steps 90000 --out r > /dev/null", 1,
                "r/probes.csv");
  EXPECT_EQ(jsonAt(read("r/run.json"), "/status"), "failed");
}

TEST_F(Running, ACacheThatCannotBeWrittenOnlyCostsTime) {
  expectOutput("XDG_CACHE_HOME=$PWD/counter.muster muster run counter.muster --steps 100000 | tail -n 1",
               "100000,100000");
  expectOutput("env -u XDG_CACHE_HOME -u HOME muster run counter.muster", "3,3");
}

TEST_F(Running, AnInterruptedRunLeavesWholeResults) {
  const Outcome outcome = shell(
      "set -m; muster run counter.muster --steps 1000000000000 --out r > out.csv &\n"
      "until [ -s r/probes.csv ]; do sleep 0.01; done; kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  const std::string last = jsonAt(read("r/run.json"), "/last_step");
  EXPECT_THAT(outcome.err, HasSubstr("interrupted after step " + last));
  EXPECT_EQ(jsonAt(read("r/run.json"), "/status"), "interrupted");
  EXPECT_EQ(succeed("cmp out.csv r/probes.csv && tail -n 1 out.csv"), last + ',' + last + '\n');
}

TEST_F(Running, OnATerminalItShowsASummary) {
  const std::string screen = succeed("script -qec 'muster run counter.muster' /dev/null");
  EXPECT_THAT(screen, HasSubstr("Counter ran 3 steps in "));
  EXPECT_THAT(screen, testing::ContainsRegex("counted +3 +0 +3  ▁▃▆█"));
}

TEST_F(Running, EventsTellAnEditorEverything) {
  const Outcome outcome =
      shell("set -o pipefail; muster run counter.muster --events --set fails_at=1 | grep -v progress");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.err, "");
  const std::vector<std::string> events = split(outcome.out);
  ASSERT_EQ(events.size(), 5) << outcome.out;
  EXPECT_EQ(events[0], R"({"event":"log","step":0,"text":"ready"})");
  EXPECT_EQ(jsonAt(events[1], "/charts"), R"([{"title":"Total <i>","probes":["counted"]}])");
  EXPECT_EQ(jsonAt(events[2], "/rows"), R"([{"step":0,"time":null,"values":[0]}])");
  EXPECT_EQ(jsonAt(events[3], "/stack/0/line"), "12");
  EXPECT_EQ(jsonAt(events[4], "/status"), "failed");
  write("a.muster", "model A\nprobe x = y\n");
  EXPECT_EQ(jsonAt(split(shell("muster run a.muster --events").out).at(0), "/stack/0/name"), "unknown-name");
}

TEST_F(Running, AutoMovesToNativeCodeWithTheSameResultsAndThenStartsThere) {
  write("a.muster", R"(model A
    attribute x: real = 0
    step { for i in 1..20_000 { x = sin(x + uniform(0, 1)) } }
    probe last_x = x)");
  // It goes on until it has moved.
  succeed("muster run a.muster --events --steps 1000000000 | sed '/native/q' > events");
  const std::string moved = jsonAt(split(read("events")).back(), "/step");
  EXPECT_GT(std::stoi(moved), 0);
  std::string lastValue;
  for (const std::string& event : split(read("events")))
    if (jsonAt(event, "/event") == "rows") lastValue = event.substr(event.rfind('[') + 1);
  EXPECT_EQ(
      std::stod(lastValue),
      std::stod(csvColumn(succeed("muster run a.muster --engine interpreter --steps " + moved), "last_x").back()));
  EXPECT_EQ(jsonAt(succeed("muster run a.muster --events --steps 0 | tail -n 1"), "/engine"), "native");
}

TEST_F(Running, AutoKeepsListsAndCallStacksWhenItMovesWithinALoop) {
  write("a.muster", R"(model A
    function settle(trail: list<int>): int {
      var share = 0.5
      var marks = trail
      var passes = 0
      while share > 2e-8 {
        passes += 1
        share -= share * share
        if passes mod 10_000_000 == 0 { marks += [passes]; log "{marks}" }
      }
      return marks[passes]
    }
    start { log settle([7]) })");
  const Outcome moved = shell("muster run a.muster --steps 0");
  EXPECT_THAT(moved.err, HasSubstr("[7, 10000000, 20000000, 30000000, 40000000]"));
  EXPECT_THAT(moved.err, HasSubstr("this list runs from 1 to 5"));
  EXPECT_EQ(moved.err, shell("muster run a.muster --steps 0 --engine native").err);
}

TEST_F(Running, AKindsCostlyProbesGiveTheSameRowsAndErrorsOnAnyThreads) {
  write("a.muster", R"(model A
    param worst: int = 0
    plane { width = 20, height = 20 }
    agent Plot {
      attribute height: real = uniform(0, 1)
      step { if chance(0.1) { remove self } }
      probe likeness = sum(Plot, exp(-abs(it.height - height))) + 1 div (id - worst)
      probe tallest = max_by(Plot within 1, it.id)
      probe near = mean(Plot within 0.5, sin(it.height))
    }
    agent Garden extends Plot {}
    start { create 600 Plot; create 300 Garden })");
  succeed("muster run a.muster --steps 2 --out alone --disable-pass threads");
  succeed("muster run a.muster --steps 2 --out shared --threads 4");
  EXPECT_GT(split(read("alone/Plot.csv")).size(), 2000);
  EXPECT_EQ(read("shared/Plot.csv"), read("alone/Plot.csv"));
  EXPECT_THAT(shell("muster run a.muster --steps 2 --out failed --threads 4 --set worst=750").err,
              HasSubstr("Garden 750"));
}

TEST_F(Running, WhatAPrimitivePrintsStaysOutOfTheCsv) {
  write("a.hpp",
        "#include <cstdio>\n#include <muster/primitives.hpp>\nMUSTER_ACTION inline void shout() { std::puts(\"moo\"); "
        "}\n");
  write("a.muster", "model A\nuse \"a.hpp\"\nstart { shout }\nprobe one = 1\n");
  const Outcome outcome = shell("muster run a.muster");
  EXPECT_EQ(outcome.out, "step,one\n0,1\n");
  EXPECT_EQ(outcome.err, "moo\n");
}

TEST_F(Running, WhatAPrimitivePrintsStaysOutOfEveryOtherAnswer) {
  write("a.hpp", R"(#include <cstdio>
#include <muster/primitives.hpp>
inline const int greeting = std::puts("moo");
MUSTER_ACTION inline void shout() { std::puts("moo"); }
)");
  write("a.muster", R"(model A
use "a.hpp"
param a: int = 1
clock { duration = 1 step }
start { shout }
probe one = a
experiment e { vary a in 1..2 }
verify "v" { run 1 step }
)");
  for (const auto& [call, opening] : {std::pair{"test a.muster --format json", R"([{"file":)"},
                                      {"test a.muster", "a.muster\n  ok"},
                                      {"bench a.muster --runs 1", R"({"median_ms":)"},
                                      {"experiment a.muster e --out e --events", R"({"event":"progress")"}}) {
    const Outcome outcome = shell(std::string("muster ") + call);
    EXPECT_TRUE(outcome.out.starts_with(opening) && !outcome.out.contains("moo")) << outcome.out;
    EXPECT_NE(outcome.err.find("moo\n"), std::string::npos) << call;
  }
}

TEST_F(Running, DevelopersCanSeeTheCode) {
  EXPECT_NE(succeed("muster run counter.muster --print-ir"),
            succeed("muster run counter.muster --print-ir --set gain=7"));
  expectOutput("muster run counter.muster --print-passes", "=== After lowering");
  expectOutput("muster run counter.muster --print-assembly", "ret");
}

TEST_F(Running, BenchTakesSeeds1ToN) {
  write("noise.muster", "probe noise = uniform(0, 1)\nprobe name = \"x\"\n");
  const auto noise = [&](const char* seed) {
    return std::stod(
        csvColumn(succeed(std::string("muster run counter.muster --with noise --seed ") + seed), "noise").back());
  };
  const double one = noise("1"), two = noise("2");
  const std::string json = succeed("muster bench counter.muster --with noise --runs 2 --scenario fast");
  EXPECT_GT(std::stod(jsonAt(json, "/median_ms")), 0);
  EXPECT_GT(std::stod(jsonAt(json, "/compile_ms")), 0);
  EXPECT_EQ(jsonAt(json, "/probes/counted"), R"({"mean":15.0,"sd":0.0})");
  EXPECT_NEAR(std::stod(jsonAt(json, "/probes/noise/mean")), (one + two) / 2, 1e-12);
  EXPECT_NEAR(std::stod(jsonAt(json, "/probes/noise/sd")), std::abs(one - two) / std::sqrt(2), 1e-12);
  expectFailure("muster bench counter.muster --set fails_at=3 --engine interpreter", 1, "the cow is dry");
}

}  // namespace
}  // namespace muster::test
