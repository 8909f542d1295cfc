// Muster beside hand-written C++, beside itself in other words, and on its two engines.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "tests/benchmarks/baselines/feeder_tree.hpp"
#include "tests/benchmarks/growth.hpp"

namespace muster::bench {
namespace {

using Names = std::vector<std::string>;

/// One of the three models on which frameworks are compared.
struct Classic {
  std::string name, file;
  Names probes;
  double budgets[3];  ///< Small, large and huge.
};
const Classic kWolfSheep{"wolfsheep", "wolf_sheep", {"sheep", "wolves", "grass"}, {1.2, 1, 1}};
const Classic kFlocking{"flocking", "flocking", {"polarisation"}, {0.45, 0.3, 0.5}};
const Classic kLife{"life", "life", {"living"}};
const Classic kSchelling{"schelling", "schelling", {"happy"}, {1.2, 1, 1}};

Command scenario(const std::string& size) { return size == "small" ? Command{} : Command{"--scenario", size}; }

/// The budget is against the yardstick where there is one.
void compareClassic(const std::string& figure, const Classic& model, const std::string& size, int runs,
                    const Command& options, double budget) {
  const std::string name = model.name + "-" + size;
  std::vector<Command> commands{musterBench(benchmarkModel(model.file), runs, scenario(size) + options),
                                baseline(name, runs), yardstick(name, runs)};
  if (commands.back().empty()) commands.pop_back();
  const std::vector<double> times = timeSideBySide(commands, runs, model.probes);
  printRatio(figure + ": Muster / baseline", times[0], times[1], "ms", times.size() == 2 ? atMost(budget) : Budget{});
  if (times.size() > 2) printRatio(figure + ": Muster / yardstick", times[0], times[2], "ms", atMost(budget));
}

void compareMemory(const Classic& model) {
  const auto peakOf = [](const Command& command) {
    run(command);  // Its native code is then cached, so LLVM is not loaded.
    return peakMebibytes(command);
  };
  const double used = peakOf(musterBench(benchmarkModel(model.file), 1, scenario("huge"))) -
                      peakOf(musterBench(benchmarkModel("trivial"), 1));
  const Command other = yardstick(model.name + "-huge", 1);
  printRatio(
      fmt::format("memory-{}: Muster above a trivial run / {}", model.name, other.empty() ? "baseline" : "yardstick"),
      used, peakMebibytes(other.empty() ? baseline(model.name + "-huge", 1) : other), "MiB", atMost(1.5));
}

void compare(const std::string& figure, const Command& first, const Command& second, int runs, const Names& probes,
             Budget budget) {
  const std::vector<double> times = timeSideBySide({first, second}, runs, probes);
  printRatio(figure, times[0], times[1], "ms", budget);
}

void compareFeeder() {
  using namespace ::baseline::tree;
  std::string buses = "id,p_kw,q_kvar\n", lines = "from,to,r_ohm,x_ohm\n";
  for (int bus = 0; bus < kBuses; ++bus) {
    buses += fmt::format("{},{},{}\n", bus, kKilowatts, kKilovars);
    if (bus > 0) lines += fmt::format("{},{},{},{}\n", supplierOf(bus), bus, kResistance, kReactance);
  }
  scratch().write("buses.csv", buses);
  scratch().write("lines.csv", lines);
  const Command options{"--steps", std::to_string(kSteps)};
  compare("feeder: Muster / baseline", musterBench(besideItsData("feeder"), 3, options), baseline("feeder", 3), 3,
          {"loss_kw", "lowest_pu"}, atMost(1.5));
}

/// Times a model with the text from `from` up to `to` replaced.
void compareWording(const std::string& name, const Classic& model, const std::string& from, const std::string& to,
                    const std::string& replacement) {
  std::string text = test::readFile(benchmarkModel(model.file));
  const std::size_t begin = text.find(from), end = text.find(to, begin);
  if (end == std::string::npos) throw std::runtime_error("the model no longer has the text to replace");
  const std::string reworded = scratch().write(name + ".muster", text.replace(begin, end - begin, replacement));
  const int runs = model.name == kLife.name ? 3 : 30;
  const Command size = scenario(model.name == kLife.name ? "small" : "large");
  compare(name + ": reworded / original", musterBench(reworded, runs, size),
          musterBench(benchmarkModel(model.file), runs, size), runs, model.probes, atMost(1.5));
}

void addWordings(std::vector<Benchmark>& benchmarks) {
  const auto add = [&](const std::string& name, const Classic& model, const char* from, const char* to,
                       const char* text) {
    benchmarks.push_back({name, [=] { compareWording(name, model, from, to, text); }});
  };
  add("wording-for", kSchelling, "content = count(", "if not content", R"(var alike = 0
    for other in Household within radius { if other.group == group { alike += 1 } }
    content = alike >= wanted
    )");
  add("wording-query", kFlocking, "let mates", "move_by", R"(let cohere = 0.03 * sum(Bird within sight, offset(it))
    let separate = -0.015 * sum(Bird within sight where distance(it) < 1, offset(it))
    let align = 0.05 * sum(Bird within sight, it.velocity)
    velocity = unit(velocity + (cohere + separate + align) / max(count(Bird within sight), 1))
    )");
  add("wording-if", kWolfSheep, "activity live", "step { live }", R"(action live {
    wander; tire; eat
    if starved { die } else if fertile { breed }
  }
  )");
  add("wording-cells-for", kLife, "let around", "alive = around", R"(var around = 0
    for other in neighbours { if other.alive { around += 1 } }
    )");
  add("wording-cells-let", kLife, "let around", "alive = around", R"(let near = neighbours
    let around = count(near where it.alive)
    )");
  add("wording-cells-within", kLife, "neighbours", " where", "Cell within 1");
  for (const auto& [rule, probe] :
       {std::pair<std::string, std::string>{"emerge", "trees"}, {"move", "altitude"}, {"harvest", "eaten"}}) {
    benchmarks.push_back({"profile-" + rule, [rule, probe] {
                            compare("profile-" + rule + ": stereotype / written out",
                                    musterBench(benchmarkModel(rule), 5),
                                    musterBench(benchmarkModel(rule + "_written"), 5), 5, {probe}, atMost(1.5));
                          }});
  }
}

void compareThreads() {
  const auto on = [](const char* threads, const std::string& model, int runs, const Command& options = {}) {
    return muster({"bench", benchmarkModel(model), "--runs", std::to_string(runs), "--threads", threads}) + options;
  };
  const Command large{"--set", "agents=200000"}, small{"--set", "agents=50", "--set", "passes=2", "--steps", "1000"};
  compare("threads, a compute-bound phase: one / two", on("1", "orbits", 3, large), on("2", "orbits", 3, large), 3,
          {"escaped"}, atLeast(1.7));
  compare("threads, a small phase: two / one", on("2", "orbits", 100, small), on("1", "orbits", 100, small), 100,
          {"escaped"}, atMost(1.05));
  for (const std::string part : {"next_values", "plain_phase", "subtrees", "branches", "probe_query"}) {
    const Command choice{"--set", "timed=" + part};
    compare(fmt::format("threads, {}: one / two", part), on("1", "rivers", 3, choice), on("2", "rivers", 3, choice), 3,
            {"result"}, atLeast(1.7));
  }
  const auto recording = [](const char* threads) {
    return timer({muster(
        {"run", benchmarkModel("surveys"), "--engine", "native", "--threads", threads, "--out", output("surveys")})});
  };
  const std::vector<double> times = inTurn({recording("1"), recording("2")});
  printRatio("threads, a probe of each agent: one / two", times[0], times[1], "ms", atLeast(1.7));
}

/// Whole commands with nothing cached, as after each edit.
void compareWait(const std::string& name, const std::string& model, const std::string& size, int rounds) {
  std::vector<std::function<double()>> engines;
  for (const char* engine : {"auto", "interpreter", "native"})
    engines.emplace_back(
        [=] { return coldMilliseconds(muster({"run", benchmarkModel(model), "--engine", engine}) + scenario(size)); });
  const std::vector<double> times = inTurn(engines, rounds);
  printRatio(fmt::format("wait-{}: auto / {}, the better engine", name, times[1] < times[2] ? "interpreter" : "native"),
             times[0], std::min(times[1], times[2]), "ms", atMost(1.2));
}

void compareCaching() {
  const Command command = muster({"run", "examples/sequia/sequia.muster"});
  run(command);
  const std::vector<double> times =
      inTurn({[&] { return wallMilliseconds(command); }, [&] { return coldMilliseconds(command); }}, 3);
  printRatio("cached-cpp: second run of Sequia / first", times[0], times[1], "ms", atMost(0.2));
}

void compareCheck() {
  const Command check = muster({"check", benchmarkModel("wolf_sheep")});
  const std::string loaded = run(check, {"LD_DEBUG=files"}).err;
  for (const char* library : {"libLLVM", "libclang", "libgdal"})
    if (loaded.contains(library)) throw std::runtime_error(fmt::format("it loads {}", library));
  const std::vector<double> times =
      inTurn({[&] { return wallMilliseconds(check); }, [] { return wallMilliseconds(muster({"--version"})); }}, 25);
  printRatio("check, which loads neither LLVM nor GDAL / --version", times[0], times[1], "ms");
}

}  // namespace

void addSpeedBenchmarks(std::vector<Benchmark>& benchmarks) {
  for (const Classic* model : {&kWolfSheep, &kFlocking, &kSchelling}) {
    const double* budget = model->budgets;
    for (const std::string size : {"small", "large", "huge"}) {
      const std::string name = "native-" + model->name + "-" + size;
      benchmarks.push_back({name, [=] { compareClassic(name, *model, size, size == "huge" ? 3 : 100, {}, *budget); }});
      ++budget;
    }
    const std::string name = "vm-" + model->name;
    benchmarks.push_back({name, [=] { compareClassic(name, *model, "large", 30, {"--engine", "interpreter"}, 15); }});
    benchmarks.push_back({"memory-" + model->name, [=] { compareMemory(*model); }});
  }
  const auto add = [&](const std::string& name, const std::string& model, int runs, const Names& probes,
                       double budget) {
    benchmarks.push_back({name, [=] {
                            compare(name + ": Muster / baseline", musterBench(model, runs), baseline(name, runs), runs,
                                    probes, atMost(budget));
                          }});
  };
  add("life", benchmarkModel("life"), 3, {"living"}, 1.5);
  add("diffusion", benchmarkModel("diffusion"), 3, {"unevenness"}, 1.5);
  add("ants", benchmarkModel("ants"), 100, {"gathered", "loaded"}, 1.5);
  add("epidemic", benchmarkModel("epidemic"), 3, {"immune"}, 1.5);
  add("machine", benchmarkModel("machine"), 3, {"eaten"}, 1.5);
  add("primitive-call", benchmarkModel("calls"), 3, {"result"}, 3);
  benchmarks.push_back({"feeder", compareFeeder});
  addWordings(benchmarks);
  benchmarks.push_back({"engines", [] {
                          compare("engines, on arithmetic: VM / native",
                                  musterBench(benchmarkModel("orbits"), 3, {"--engine", "interpreter"}),
                                  musterBench(benchmarkModel("orbits"), 3), 3, {"escaped"}, atLeast(8));
                        }});
  benchmarks.push_back({"threads", compareThreads});
  for (const std::string size : {"small", "large", "huge"})
    benchmarks.push_back({"wait-" + size, [=] { compareWait(size, "wolf_sheep", size, size == "huge" ? 3 : 15); }});
  benchmarks.push_back({"wait-long-steps", [] { compareWait("long-steps", "flocking", "huge", 3); }});
  benchmarks.push_back({"wait-long-start", [] { compareWait("long-start", "epidemic", "small", 5); }});
  benchmarks.push_back({"wait-long-loop", [] { compareWait("long-loop", "settling", "small", 5); }});
  benchmarks.push_back({"cached-cpp", compareCaching});
  benchmarks.push_back({"check", compareCheck});
}

}  // namespace muster::bench
