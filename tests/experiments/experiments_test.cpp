#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <set>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

constexpr std::string_view kWalk = R"(model Walk
param rate: real = 0 in 0..1
param size: int = 3 in 0..
param label: text = "a"
scenario slow { rate = 0.25 }
scenario fast { rate = 0.75 }
clock { duration = 3 steps }
attribute counter: int = 0 next counter + 1
attribute total: real = 0 next total + rate * uniform(0, 1)
probe count_now = counter
probe sum_now = total
probe share = 6 div size
probe named = label
)";

constexpr std::string_view kIshigami = R"(model Ishigami
param x1: real = 0
param x2: real = 0
param x3: real = 0
param idle: real = 0
const half_turn = 3.141592653589793
// Angles in a model are in whatever unit `atan2` gives.
const radian = atan2(1, 1) * 4 / half_turn
probe y = sin(x1 * radian) * (1 + 0.1 * x3 ^ 4) + 7 * sin(x2 * radian) ^ 2
probe line = 2 * x1 - x2
)";

class Experiment : public testing::Test {
 protected:
  void write(std::string_view model, std::string_view body) {
    folder.write("m.muster", fmt::format("{}\nexperiment e {{ {} }}\n", model, body));
  }

  Outcome run(const std::string& out, Texts options = {}) {
    options.insert(options.begin(), {"experiment", "m.muster", "e", "--out", out});
    return folder.muster(options);
  }

  /// Gives runs.csv.
  std::string finish(const std::string& out, const Texts& options = {}) {
    const Outcome outcome = run(out, options);
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    answer = outcome.out;
    return folder.read(out + "/runs.csv");
  }

  Outcome shell(const std::string& line) { return runShell(line, {.folder = folder.path()}); }

  /// The value, low and high of a line of the answer.
  std::vector<double> index(const std::string& start) const {
    const std::size_t at = answer.find("\n" + start + ",");
    if (at == std::string::npos) throw std::runtime_error(answer);
    const Texts fields = split(split(answer.substr(at + 1))[0], ',');
    return {std::stod(fields[3]), std::stod(fields[4]), std::stod(fields[5])};
  }

  TemporaryFolder folder;
  std::string answer;
};

TEST_F(Experiment, SweepsInExactDecimalsAndRecordsEveryStep) {
  write(kWalk, "vary rate in 0.1..0.3 by 0.1; vary size in [1, 2]; replicates = 2");
  const std::string runs = finish("out", {"--series", "--seed", "5"});
  EXPECT_EQ(split(runs)[0], "run,replicate,seed,rate,size,status,steps,count_now,sum_now,share,named");
  EXPECT_THAT(csvColumn(runs, "rate"),
              ElementsAre("0.1", "0.1", "0.1", "0.1", "0.2", "0.2", "0.2", "0.2", "0.3", "0.3", "0.3", "0.3"));
  EXPECT_THAT(split(runs)[4], testing::MatchesRegex("4,2,8,0.1,2,ok,3,3,0\\.[0-9]+,3,a"));
  const Texts sums = csvColumn(runs, "sum_now");
  EXPECT_EQ(std::set(sums.begin(), sums.end()).size(), 12);
  const std::string series = folder.read("out/series.csv");
  EXPECT_EQ(csvColumn(series, "step").size(), 48);
  EXPECT_EQ(csvColumn(series, "step"), csvColumn(series, "count_now"));
  EXPECT_THAT(folder.read("out/report.html"),
              testing::AllOf(HasSubstr("Over time"), HasSubstr("sum_now by rate"), HasSubstr("size = 2"),
                             HasSubstr("<td>0.1, 0.2, 0.3</td>")));
}

TEST_F(Experiment, AnyRowIsRepeatedAloneOnAnyNumberOfWorkers) {
  struct Case {
    const char *example, *body, *probe;
    Texts params;
  };
  // These cover params that are given at run time, that size the space, and that are the radius of a search.
  for (const Case& each :
       {Case{"wolf_sheep", "vary regrowth in [5, 9]; vary size in [20, 30]", "grass", {"regrowth", "size"}},
        Case{
            "flocking", "vary sight in [3, 11]; vary alignment in 0.1..0.2 by 0.1", "order", {"sight", "alignment"}}}) {
    write(readFile(fmt::format("examples/{0}/{0}.muster", each.example)), each.body);
    const std::string name = each.example, runs = finish(name, {"--steps", "8", "--threads", "3"});
    EXPECT_EQ(finish(name + "1", {"--steps", "8", "--threads", "1", "--engine", "native"}), runs);
    for (std::size_t row = 0; row < 4; ++row) {
      Texts command = {"run", "m.muster", "--steps", "8", "--seed", csvColumn(runs, "seed")[row]};
      for (const std::string& param : each.params)
        command.insert(command.end(), {"--set", param + "=" + csvColumn(runs, param)[row]});
      EXPECT_EQ(csvColumn(folder.muster(command).out, each.probe).back(), csvColumn(runs, each.probe)[row])
          << name << row;
    }
  }
}

TEST_F(Experiment, SizesAndRadiiShareMachineCodeAndKeepTheirBits) {
  const std::pair<const char*, const char*> cases[] = {
      {"flocking", "vary sight in 2..14; design = latin_hypercube, samples = 24"},
      {"wolf_sheep", "vary size in 21..67 by 2"}};
  for (const auto& [example, body] : cases) {
    write(readFile(fmt::format("examples/{0}/{0}.muster", example)), body);
    const std::string name = example, runs = finish(name, {"--steps", "6", "--engine", "interpreter"});
    const Outcome native = shell(fmt::format(
        "XDG_CACHE_HOME=$PWD/{0}.cache muster experiment m.muster e --out {0}.native --steps 6 --engine native", name));
    EXPECT_EQ(folder.read(name + ".native/runs.csv"), runs) << native.err;
    // The cache keeps a file for each compilation.
    EXPECT_THAT(filesUnder(folder / (name + ".cache"), "").size(), testing::AllOf(testing::Ge(1), testing::Le(3)));
  }
}

TEST_F(Experiment, ComparesScenariosAndDataAndKeepsTextAsText) {
  folder.write("a.csv", "x\n1\n");
  folder.write("b.csv", "x\n2\n");
  write(std::string(kWalk) + "data t from \"a.csv\" { x: int }\nprobe both = t[1].x + rate",
        R"(vary scenario in [slow, fast]; vary t in ["a.csv", "b.csv"]; vary label in ["=<b>"])");
  const std::string runs = finish("out");
  EXPECT_THAT(csvColumn(runs, "both"), ElementsAre("1.25", "2.25", "1.75", "2.75"));
  EXPECT_THAT(csvColumn(runs, "label"), Each("'=<b>"));
  EXPECT_THAT(folder.read("out/report.html"), testing::AllOf(HasSubstr("=&lt;b&gt;"), testing::Not(HasSubstr("<b>"))));
  folder.write("b.csv", "x\n3\n");
  EXPECT_THAT(run("out").err, HasSubstr("the data has changed"));
}

TEST_F(Experiment, WorkersReadOneRasterWithoutDisturbingEachOther) {
  std::string grid = "ncols 500\nnrows 700\nxllcorner 0\nyllcorner 0\ncellsize 1\n";
  for (int cell = 0; cell < 500 * 700; ++cell) grid += fmt::format("{} ", cell / 500);
  folder.write("g.asc", grid);
  write("model M\nparam n: int = 0\nraster g from \"g.asc\"\nprobe total = sum(y in 0..699, g.at(vec(n, y))!)",
        "vary n in 1..8");
  EXPECT_THAT(csvColumn(finish("out", {"--threads", "4"}), "total"), Each("244650"));
}

TEST_F(Experiment, ALatinHypercubeHasOneSampleInEachStratum) {
  write(kWalk, "vary rate in 0..1; vary size in 1..20; design = latin_hypercube, samples = 20");
  const std::string runs = finish("out");
  std::set<int> rates, sizes;
  for (const std::string& rate : csvColumn(runs, "rate")) rates.insert(int(20 * std::stod(rate)));
  for (const std::string& size : csvColumn(runs, "size")) sizes.insert(std::stoi(size));
  EXPECT_EQ(rates.size(), 20);
  EXPECT_EQ(sizes.size(), 20);
}

TEST_F(Experiment, IshigamiGivesItsKnownIndices) {
  write(kIshigami,
        "vary x1 in -half_turn..half_turn; vary x2 in -half_turn..half_turn; vary x3 in -half_turn..half_turn\n"
        "design = sobol, samples = 2048");
  finish("out");
  for (const auto& [name, known] : std::map<std::string, double>{{"y,x1,first_order", 0.314},
                                                                 {"y,x2,first_order", 0.442},
                                                                 {"y,x3,first_order", 0},
                                                                 {"y,x1,total", 0.558},
                                                                 {"y,x2,total", 0.442},
                                                                 {"y,x3,total", 0.244}}) {
    const std::vector<double> found = index(name);
    EXPECT_NEAR(found[0], known, 0.02) << name;
    EXPECT_TRUE(found[1] < known && known < found[2] && found[2] - found[1] < 0.2) << answer;
  }
  EXPECT_EQ(folder.read("out/indices.csv"), answer);
}

TEST_F(Experiment, MorrisFindsTheSlopesOfALine) {
  write(kIshigami, "vary x1 in 0..1; vary x2 in 0..3; vary idle in 0..1; design = morris, samples = 10");
  EXPECT_EQ(split(finish("out")).size(), 41);
  for (const auto& [name, known] : std::map<std::string, double>{
           {"line,x1,mu", 2}, {"line,x2,mu", -3}, {"line,x2,mu_star", 3}, {"line,x2,sigma", 0}, {"y,idle,mu_star", 0}})
    EXPECT_NEAR(index(name)[0], known, 1e-12) << name;
}

TEST_F(Experiment, CalibratesAndResumesASearch) {
  write("model M\nparam a: real = 0\nparam n: int = 1\nprobe y = (a - 0.37) ^ 2 + 1 / (n - 5) ^ 2 + 9 div n",
        "vary a in -1..1; vary n in 0..9; maximise -(y + n); samples = 150");
  run("out");
  const std::string best = folder.read("out/best.csv"), runs = folder.read("out/runs.csv");
  EXPECT_NEAR(std::stod(csvColumn(best, "a")[0]), 0.37, 1e-3);
  EXPECT_EQ(csvColumn(best, "n")[0], "2");
  EXPECT_LE(split(runs).size(), 151);
  folder.write("out/runs.csv", runs.substr(0, runs.size() / 2));
  run("out");
  EXPECT_EQ(folder.read("out/runs.csv"), runs);
}

TEST_F(Experiment, FailedRunsAreMarkedAndTheRestGoOn) {
  folder.write("p.hpp", R"(#include <muster/primitives.hpp>
    extern "C" int raise(int);
    MUSTER_ACTION inline void risk(int size) { if (size == 2) __builtin_trap(); if (size == 4) raise(9); })");
  write(std::string(kWalk) + "use \"p.hpp\"\nstep { risk(size) }", "vary size in 0..5");
  const Outcome outcome = run("out", {"--threads", "1"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(csvColumn(folder.read("out/runs.csv"), "status"),
              ElementsAre("failed", "ok", "failed", "ok", "failed", "ok"))
      << outcome.err;
  for (const char* cause : {"m.muster:12:", "crashed", "ended (Killed)", "muster run m.muster --set size=2 --seed 3"}) {
    EXPECT_THAT(folder.read("out/failures.csv"), HasSubstr(cause));
    EXPECT_THAT(folder.read("out/report.html"), HasSubstr(cause));
  }
}

TEST_F(Experiment, ARunThatFailsWithinAMoveLeavesNothingToTheNext) {
  write(R"(model Drawn
param spoiled: bool = false
clock { duration = 1 steps }
plane { width = 20, height = 20 }
agent Food { attribute size: real = 1 }
agent Ant { <<Move>> { source = Food.size, scope = 30, weight = 10 } }
start {
  create Ant { position = vec(10, 10) }
  if spoiled {
    create Food { position = vec(1, 1), size = 5 }
    create Food { position = vec(19, 19), size = 1e308 }
  } else {
    create Food { position = vec(7, 7) }
  }
}
probe east = sum(Ant, it.position.x))",
        "vary spoiled in [true, false]");
  EXPECT_EQ(run("out", {"--threads", "1"}).status, 1);
  EXPECT_THAT(split(folder.read("out/runs.csv")),
              ElementsAre(testing::_, "1,1,1,true,failed,1,", "2,1,2,false,ok,1,7"));
}

TEST_F(Experiment, ChartsLeaveOutFailedRunsAndInfinities) {
  write(R"(model Uneven
param size: int = 1
clock { duration = 2 steps }
step { expect size < 900 }
probe shown = size
probe ratio = 1 / (size - 1))",
        "vary size in [1, 2, 3, 900]");
  EXPECT_EQ(run("out", {"--series"}).status, 1);
  const std::string report = folder.read("out/report.html");
  const std::string charts = report.substr(report.find("Over time"));
  EXPECT_THAT(charts, HasSubstr("<h3>ratio by size</h3>"));
  EXPECT_THAT(charts.substr(0, charts.find("Last values")), testing::Not(testing::ContainsRegex("nan|inf|size = 900")));
}

TEST_F(Experiment, AChartPlacesTextThatRunsCsvGuards) {
  write(kWalk, R"(vary label in ["-a", "b"])");
  finish("out");
  // The first of two names lies a quarter of the way along the axis.
  EXPECT_THAT(folder.read("out/report.html"), HasSubstr(R"(cx="203.5")"));
}

TEST_F(Experiment, AChangeBesideTheNamedFileIsAChangeOfData) {
  folder.write("wells.mif", "Version 300\nDelimiter \",\"\nColumns 1\n  depth Integer\nData\nPoint 1 1\n");
  folder.write("wells.mid", "3\n");
  write(R"(model Wells
data wells from "wells.mif" { depth: int; crs = "none" }
probe deepest = wells[1].depth)",
        "replicates = 1");
  EXPECT_THAT(csvColumn(finish("out"), "deepest"), ElementsAre("3"));
  EXPECT_EQ(shell("muster run m.muster --out r && muster run --repeat r/run.json").status, 0);
  folder.write("wells.mid", "4\n");
  EXPECT_THAT(run("out").err, HasSubstr("the data has changed"));
  EXPECT_THAT(shell("muster run --repeat r/run.json").err, HasSubstr("`wells.mif` has changed"));
}

TEST_F(Experiment, NothingIsLostToAKillOrAFullDisk) {
  write(kWalk, "vary rate in 0.1..0.5 by 0.1; vary label in [\"two\\nlines\"]; replicates = 600");
  const Texts options = {"--series", "--engine", "interpreter", "--threads", "3"};
  const std::string runs = finish("whole", options), series = folder.read("whole/series.csv");
  const std::string command = "muster experiment m.muster e --out out --series --engine interpreter --threads 3";
  const Outcome full = shell("ulimit -f 50; " + command);
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("the finished runs are safe"));
  EXPECT_TRUE(folder.read("out/series.csv").ends_with("\"\n"));
  for (const int bytes : {40'000, 90'000})
    shell(fmt::format("{} & while kill -0 $! && (($(stat -c %s out/runs.csv) < {})); do :; done; kill -9 $!; wait",
                      command, bytes));
  shell("truncate -s -9 out/runs.csv");  // Tears a row within its quotes.
  EXPECT_THAT(run("out", options).err, HasSubstr("Going on after"));
  EXPECT_TRUE(folder.read("out/runs.csv") == runs);
  EXPECT_TRUE(folder.read("out/series.csv") == series);
}

TEST_F(Experiment, RunsWhoseLinesWereDeletedAreMadeAgain) {
  write(kWalk, "vary size in 0..3; replicates = 3");
  const auto files = [&] {
    const Outcome outcome = run("out", {"--series"});
    return fmt::format("{}{}{}{}", outcome.status, folder.read("out/runs.csv"), folder.read("out/series.csv"),
                       folder.read("out/failures.csv"));
  };
  const std::string whole = files();
  for (const char* loss : {"sed -i '2d;7d' runs.csv", "rm series.csv", "rm failures.csv", "sed -i /^8,/d series.csv"}) {
    shell(std::string("cd out && ") + loss);
    EXPECT_EQ(files(), whole) << loss;
  }
  shell("sed -i '5a my note' out/runs.csv");
  const std::string noted = folder.read("out/runs.csv");
  EXPECT_THAT(run("out", {"--series"}).err, HasSubstr("has been edited"));
  EXPECT_EQ(folder.read("out/runs.csv"), noted);
}

TEST_F(Experiment, NoHeadingIsRepeated) {
  write(R"(model M
    param seed: int = 1
    clock { start = 2025-01-01, step = 1 day, duration = 1 day }
    agent A { attribute time: int = 2 }
    probe status = seed)",
        "vary seed in [7]");
  EXPECT_EQ(finish("out"), "run,replicate,seed,seed_2,status,steps,status_2\n1,1,1,7,ok,1,7\n");
  folder.muster({"run", "m.muster", "--record", "A.time", "--out", "one"});
  EXPECT_EQ(split(folder.read("one/A.csv"))[0], "step,time,id,time_2");
}

TEST_F(Experiment, RefusesWhatWouldOverwriteOrNeverEnd) {
  write(kWalk, "replicates = 2");
  const std::string runs = finish("out");
  folder.write("mine/runs.csv", "mine");
  const auto expectRefusal = [](const Outcome& outcome, const char* cause) {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  };
  expectRefusal(run("mine"), "not of this experiment");
  expectRefusal(run("out", {"--seed", "2"}), "another choice of --seed");
  expectRefusal(folder.muster({"experiment", "m.muster", "f", "--out", "x"}), "it has `e`");
  write(kWalk, "vary rate in 0..1 by 0.5");
  expectRefusal(run("out"), "the model has changed");
  expectRefusal(run("x", {"--set", "rate=1"}), "varies `rate`");
  write(kWalk, "vary rate in 0..1 by 0.000000001");
  expectRefusal(run("x"), "the limit is");
  EXPECT_EQ(folder.read("out/runs.csv") + folder.read("mine/runs.csv"), runs + "mine");
}

TEST_F(Experiment, MpiRanksGiveTheSameRowsAndResumeAfterALostRank) {
  write(kWalk, "vary rate in 0.1..0.5 by 0.1; replicates = 600");
  const std::string runs = finish("whole", {"--engine", "interpreter"});
  // Each rank notes its process, so that the test ends only its own.
  const std::string job =
      "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca pml ob1 --mca oob_tcp_if_include lo -n 3 "
      "sh -c 'echo $$ > rank$PMIX_RANK; exec muster experiment m.muster e --out out --engine interpreter'";
  const Outcome lost =
      shell(job + " & while kill -0 $! && ! grep -qs ^20, out/runs.csv; do :; done; kill -9 $(< rank2); wait $!");
  EXPECT_NE(lost.status, 0);
  EXPECT_LT(folder.read("out/runs.csv").size(), runs.size()) << lost.err;
  const Outcome resumed = shell(job);
  EXPECT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_TRUE(folder.read("out/runs.csv") == runs);
}

TEST_F(Experiment, TheManualsSlurmScriptRunsAndCanBeRequeued) {
  const std::string manual = readFile("docs/experiments.md");
  const auto block = [&](const std::string& opening) {
    const std::size_t start = manual.find('\n', manual.find(opening)) + 1;
    return manual.substr(start, manual.find("```", start) - start);
  };
  folder.write("pond.muster", block("```muster file=pond"));
  folder.write("job.sh", block("```sh"));
  folder.write("hosts", "localhost slots=3\n");
  const std::string job =
      "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_orte_default_hostfile=hosts "
      "OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_oob_tcp_if_include=lo sh job.sh";
  const std::string alone = folder.muster({"experiment", "pond.muster", "causes", "--out", "alone"}).out;
  EXPECT_EQ(shell(job).out, alone);
  shell("truncate -s 2000 causes/runs.csv");
  EXPECT_THAT(shell(job).err, HasSubstr("Going on after"));
  EXPECT_EQ(folder.read("causes/runs.csv"), folder.read("alone/runs.csv"));
}

}  // namespace
}  // namespace muster::test
