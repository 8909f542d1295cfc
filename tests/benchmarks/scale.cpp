// How time, instructions and memory grow with the job.
#include <fmt/format.h>

#include <chrono>

#include "tests/benchmarks/measure.hpp"

namespace muster::bench {
namespace {

Command runNatively(const std::string& model, const Command& options = {}) {
  return muster({"run", model, "--engine", "native", "--threads", "1"}) + options;
}

Command steps(int count) { return {"--steps", std::to_string(count)}; }

/// After a first run, which caches its native code.
double peakOfCached(const Command& command, const Command& length = {}) {
  run(command + steps(1));
  return peakMebibytes(command + length);
}

/// The difference between a run of three steps and a run of one leaves out starting and compiling.
double instructionsPerTurn(const Command& command, double agents) {
  instructions(command + steps(1));
  return (instructions(command + steps(3)) - instructions(command + steps(1))) / 2 / agents;
}

void measureQueries() {
  const Command small = runNatively(benchmarkModel("crowd")), large = small + Command{"--scenario", "million"};
  printRatio("scale-query, instructions a turn: 1,000,000 agents / 100,000", instructionsPerTurn(large, 1e6),
             instructionsPerTurn(small, 1e5), "", atMost(1.2));
  const double trivial = peakOfCached(runNatively(benchmarkModel("trivial")));
  printRatio("scale-query, memory an agent: 1,000,000 agents / 100,000", (peakOfCached(large) - trivial) * 0x1p20 / 1e6,
             (peakOfCached(small) - trivial) * 0x1p20 / 1e5, "B", atMost(1.2));
}

void measureRaster() {
  constexpr int kSide = 4000;
  std::string grid = fmt::format("ncols {0}\nnrows {0}\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n", kSide);
  for (int cell = 0; cell < kSide * kSide; ++cell)
    grid += fmt::format("{}.5{}", cell % 97, (cell + 1) % kSide ? ' ' : '\n');
  scratch().write("relief.asc", grid);
  const test::TemporaryFolder cache;
  const Command command = Command{"env", "XDG_CACHE_HOME=" + cache.path()} +
                          muster({"run", besideItsData("raster"), "--out", scratch() / "raster"});
  for (const char* which : {"first", "second"})
    printRatio(fmt::format("scale-raster, 4,000 by 4,000, {} run: peak / the attribute", which), peakMebibytes(command),
               8.0 * kSide * kSide / 0x1p20, "MiB", atMost(3));
}

/// Writes the same hundred roads of 1,000 m, each cut into this many pieces.
std::string writeRoads(int pieces) {
  std::vector<std::string> features;
  for (int road = 0; road < 100; ++road) {
    for (int piece = 0; piece < pieces; ++piece) {
      features.push_back(fmt::format(
          R"({{"type":"Feature","properties":{{}},"geometry":{{"type":"LineString","coordinates":[[{0},{2}],[{1},{2}]]}}}})",
          500'000 + 1000 * piece / pieces, 500'000 + 1000 * (piece + 1) / pieces, 4'000'000 + 10 * road));
    }
  }
  return scratch().write(
      fmt::format("roads{}.geojson", pieces),
      fmt::format(
          R"({{"type":"FeatureCollection","crs":{{"type":"name","properties":{{"name":"EPSG:32631"}}}},"features":[{}]}})",
          fmt::join(features, ",\n")));
}

void measureLayer() {
  const auto over = [](int pieces) {
    return musterBench(besideItsData("layer"), 3, {"--set", "roads=" + writeRoads(pieces)});
  };
  const std::vector<double> times = timeSideBySide({over(100), over(1)}, 3, {});
  printRatio("scale-layer, Emerge and Move: 10,000 features / 100", times[0], times[1], "ms", atMost(3));
}

void measureStates() {
  constexpr int kAgents = 2000;
  const auto perTurn = [&](int states) {
    std::string machine;
    for (int state = 0; state < states; ++state)
      machine += fmt::format("state s{0} {{ do {{ work += {0} }} }}\ns{0} -[chance(0.5)]-> s{1}\n", state,
                             (state + 1) % states);
    const std::string model = fmt::format(
        "model Ring\nagent Runner {{\nattribute work: real = 0\nstates ring {{\nstart -> s0\n{}}}\n}}\n"
        "start {{ create {} Runner }}\nschedule {{ repeat 200 {{ Runner }} }}\n",
        machine, kAgents);
    return instructionsPerTurn(runNatively(scratch().write("ring.muster", model)), 200.0 * kAgents);
  };
  printRatio("scale-states, instructions a turn: 200 states / 5", perTurn(200), perTurn(5), "", atMost(1.3));
}

void measureChain() {
  const std::string model = benchmarkModel("chain");
  const std::vector<double> times =
      timeSideBySide({musterBench(model, 3, {"--set", "length_of_chain=1000000"}), musterBench(model, 3)}, 3, {});
  printRatio("scale-chain, up and down: 1,000,000 deep / 100,000", times[0], times[1], "ms", atMost(15));
}

struct Recorded {
  double mebibytes, seconds, rows;
};

/// The folder is removed, since it holds gigabytes.
Recorded recordPremises(const Command& options) {
  const test::TemporaryFolder folder;
  const auto start = std::chrono::steady_clock::now();
  const double peak = peakMebibytes(runNatively(benchmarkModel("premises"), Command{"--out", folder.path()} + options));
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  return {peak, taken.count(), std::stod(test::runShell("cat *.csv | wc -l", {.folder = folder.path()}).out)};
}

void measurePremises() {
  const auto report = [](const char* figure, const Command& options, int shorter, int longer) {
    recordPremises(options + steps(1));
    const Recorded brief = recordPremises(options + steps(48 * shorter)),
                   whole = recordPremises(options + steps(48 * longer));
    printRatio(fmt::format("scale-premises, {}, peak: {} days ({:.0f} million rows in {:.0f} s) / {}", figure, longer,
                           whole.rows / 1e6, whole.seconds, shorter),
               whole.mebibytes, brief.mebibytes, "MiB", atMost(1.1));
  };
  report("streets half-hourly and premises daily", {"--record", "Bus.load_a"}, 30, 365);
  report("premises half-hourly", {"--record", "Premise.demand_kw"}, 1, 7);
}

void measureCompiling() {
  const auto compile = [](int kinds) {
    std::string model = "model Zoo\nclock { duration = 1 step }\ngrid { width = 20, height = 20 }\n";
    for (int kind = 0; kind < kinds; ++kind) {
      model += fmt::format(
          "agent Kind{0} {{\nattribute energy: real = {0}\nstep {{\nwander\nenergy += count(Kind{1} here) - 1\n"
          "if energy < 0 {{ remove self }} else if chance(0.1) {{ create Kind{0} }}\n}}\n}}\nstart {{ create 2 Kind{0} "
          "}}\n",
          kind, (kind + 1) % kinds);
    }
    const test::TemporaryFolder cache;
    return numberIn(run(musterBench(scratch().write("zoo.muster", model), 1), {"XDG_CACHE_HOME=" + cache.path()}).out,
                    {"compile_ms"});
  };
  printRatio("scale-compile, to native code: 1,000 kinds / 100", compile(1000), compile(100), "ms", atMost(13));
}

void measureTurnover() {
  const Command command = runNatively(benchmarkModel("turnover"));
  printRatio("memory-agents, peak: ten million agents / 1 GiB",
             peakOfCached(command + Command{"--set", "agents=10000000"}, steps(3)), 1024, "MiB", atMost(1));
  printRatio("memory-agents, births and deaths: 2,000 steps / 100", peakOfCached(command, steps(2000)),
             peakOfCached(command, steps(100)), "MiB", atMost(1.1));
}

}  // namespace

void addScaleBenchmarks(std::vector<Benchmark>& benchmarks) {
  benchmarks.insert(benchmarks.end(), {{"memory-agents", measureTurnover},
                                       {"scale-query", measureQueries},
                                       {"scale-raster", measureRaster},
                                       {"scale-layer", measureLayer},
                                       {"scale-states", measureStates},
                                       {"scale-chain", measureChain},
                                       {"scale-compile", measureCompiling},
                                       {"scale-premises", measurePremises}});
}

}  // namespace muster::bench
