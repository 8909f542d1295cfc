#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <thread>

#include "interp/ir/passes.hpp"
#include "interp/ir/verify.hpp"
#include "interp/native/native.hpp"
#include "interp/vm/vm.hpp"
#include "tests/engines/harness.hpp"
#include "tests/support/support.hpp"

namespace muster::test {
namespace {

using ir::Word;

/// MUSTER_TEST_EFFORT=100 draws a hundred times as many programs.
int programsToDraw(int usually) {
  const char* effort = std::getenv("MUSTER_TEST_EFFORT");
  return usually * (effort ? std::stoi(effort) : 1);
}

std::vector<Behaviour> behavioursOf(const ir::Program& program, const ir::Engine& engine) {
  return {runOn(program, engine, {0, 1}), runOn(program, engine, {7, -3}), runOn(program, engine, {1L << 62, 18})};
}

std::vector<Behaviour> interpreted(const ir::Program& program) {
  return behavioursOf(program, *vm::makeEngine(program));
}

std::vector<std::unique_ptr<ir::Engine>> enginesFor(const ir::Program& program) {
  std::vector<std::unique_ptr<ir::Engine>> engines;
  engines.push_back(vm::makeEngine(program));
  for (int level = 0; level <= int(native::hostLevel()); ++level)
    engines.push_back(native::compile(program, {native::Level(level), false}));
  return engines;
}

TEST(RandomPrograms, EveryPassKeepsTheirBehaviour) {
  int failing = 0, widened = 0;
  const int count = programsToDraw(300);
  for (int seed = 0; seed < count && !HasFailure(); ++seed) {
    ir::Program program = randomProgram(seed);
    ir::verify(program);
    const std::vector<Behaviour> expected = interpreted(program);
    failing += !expected[1].succeeded;
    const std::vector<std::string> passes = ir::passNames();
    const std::string disabled = seed % 2 ? passes[seed / 2 % passes.size()] : "";
    std::size_t size = 0;
    ir::optimise(program, {disabled}, [&](std::string_view pass, const ir::Program& after) {
      widened +=
          std::exchange(size, after.functions[0].code.size()) < after.functions[0].code.size() && pass == "vectorise";
      ir::verify(after);
      EXPECT_TRUE(HasFailure() || interpreted(after) == expected) << "seed " << seed << ", after " << pass;
    });
  }
  EXPECT_GT(widened, count / 10) << "too few programs have a loop that runs in lanes";
  EXPECT_GT(failing, count / 20) << "too few programs exercise failures";
  EXPECT_LT(failing, count / 2) << "too few programs run to their end";
}

TEST(RandomPrograms, NativeCodeGivesTheBitsOfTheVmAtEveryLevel) {
  for (int seed = 0; seed < programsToDraw(36); ++seed) {
    ir::Program program = randomProgram(seed);
    const std::vector<Behaviour> expected = interpreted(program);
    if (seed % 4) ir::optimise(program, {});
    const native::Level level = std::min(native::Level(seed % 3), native::hostLevel());
    ASSERT_TRUE(behavioursOf(program, *native::compile(program, {level, false})) == expected) << "seed " << seed;
  }
}

TEST(RandomPrograms, KeepTheirBehaviourWhenHandedOverPartWay) {
  struct Counting final : ir::Engine {
    Counting(std::unique_ptr<ir::Engine> inner, int& calls) : inner(std::move(inner)), calls(&calls) {}
    bool call(ir::FunctionId function, Word* globals, ir::ThreadHeader& thread, Word* io) const override {
      ++*calls;
      return inner->call(function, globals, thread, io);
    }
    std::unique_ptr<ir::Engine> inner;
    int* calls;
  };
  int continued = 0;
  const int count = programsToDraw(300);
  for (int seed = 0; seed < count; ++seed) {
    ir::Program program = randomProgram(seed);
    if (seed % 4) ir::optimise(program, {});
    const auto engine = vm::makeYieldingEngine(program);
    int hostCalls = 0, calls = 0;
    const auto compile = [&](const ir::Program& rest) {
      ir::verify(rest);
      return std::make_unique<Counting>(seed % 7 ? vm::makeEngine(rest) : native::compile(rest, {.useCache = false}),
                                        calls);
    };
    const auto handOver = [&] {
      if (++hostCalls <= seed % 3) return;
      if (const auto busy = engine->takeBusyFunctions(); !busy.empty()) engine->handOver(program, busy, compile);
    };
    // The first run shows which functions are busy, the second changes engine at a host call, the third at once.
    const Behaviour expected = runOn(program, *engine, {7, -3});
    ASSERT_TRUE(runOn(program, *engine, {7, -3}, handOver) == expected) << "seed " << seed;
    continued += calls > 0;
    ASSERT_TRUE(behavioursOf(program, *engine) == interpreted(program)) << "seed " << seed;
  }
  EXPECT_GT(continued, count / 10) << "too few programs were handed over";
}

TEST(Engines, FloorKeepsSignsAndLargeValues) {
  const ir::Program program = parseProgram("function f x2 real exported\n x3 = floor x2\n return x3");
  for (const auto& engine : enginesFor(program))
    for (const double value : {-0.0, 0.3, -0.3, -2.0, 2.5, 0x1p52 - 0.5, -0x1p52 + 0.5, 0x1p52 + 1, -1e300, HUGE_VAL})
      EXPECT_EQ(runOn(program, *engine, {std::bit_cast<Word>(value)}).values[0],
                std::bit_cast<Word>(std::floor(value)));
}

TEST(Engines, LanesAreSummedInTheStatedOrderAndNeverFused) {
  const ir::Program program = parseProgram(R"(
    function f x2 real real exported
      rr3 = lane_numbers
      xx4 = to_real rr3
      xx5 = divide x2 xx4
      xx6 = minimum xx5 1000.1
      x7 = sum_lanes xx6
      x8 = multiply x2 10.0
      x9 = subtract x8 1.0
      return x7 x9)");
  const double sum = ((1000.1 + 0.1 / 4) + (0.1 / 2 + 0.1 / 6)) + ((0.1 + 0.1 / 5) + (0.1 / 3 + 0.1 / 7));
  for (const auto& engine : enginesFor(program))
    EXPECT_EQ(runOn(program, *engine, {std::bit_cast<Word>(0.1)}).values,
              (std::vector<Word>{std::bit_cast<Word>(sum), 0}));
}

TEST(Engines, AnOverflowGivesItsOperandsAndTheCallsAroundIt) {
  ir::Program program = parseProgram(R"(
    function main r2 int exported
      r3 = call outer r2 @1
      return r3
    function outer r2 int
      r3 = call inner r2 @2
      return r3
    function inner r2 int
      r3 = multiply_checked r2 4 @3
      return r3)");
  for (int round = 0; round < 2; ++round, ir::optimise(program, {})) {
    for (const auto& engine : enginesFor(program)) {
      EXPECT_EQ(runOn(program, *engine, {5}).values, std::vector<Word>{20});
      const Behaviour overflow = runOn(program, *engine, {1L << 61});
      EXPECT_FALSE(overflow.succeeded);
      EXPECT_EQ(overflow.values, (std::vector<Word>{1L << 61, 4, 0}));
      EXPECT_EQ(overflow.trace, (std::vector<std::string>{"@3", "@2", "@1"}));
    }
  }
}

TEST(Engines, RecursionStopsPastItsLimit) {
  ir::Program program = parseProgram(R"(
    function twice r2 exported
      call down r2 @1
      call down r2 @1
      return
    function down r2 counted
      r3 = subtract r2 1
      jump_unless r3 L0
      call again r3 @2
    L0:
      return
    function again r2
      call down r2
      return)");
  ir::optimise(program, ir::passNames());
  for (const auto& engine : enginesFor(program)) {
    EXPECT_TRUE(runOn(program, *engine, {ir::kRecursionLimit}).succeeded);
    const Behaviour tooDeep = runOn(program, *engine, {ir::kRecursionLimit + 1});
    EXPECT_FALSE(tooDeep.succeeded);
    EXPECT_NE(tooDeep.message.find("1,000 deep"), std::string::npos);
  }
}

TEST(NativeCode, UsesTheWidestVectorsOfItsLevel) {
  const ir::Program program = parseProgram(R"(
    function f r2 exported
      xx3 = load r2 0 *0 +0 f64 in a
      xx4 = multiply xx3 xx3
      store r2 0 xx4 *0 +0 f64 in a
      return)");
  const auto uses = [&](native::Level level, const char* name) {
    return native::assembly(program, level).find(name) != std::string::npos;
  };
  EXPECT_TRUE(uses(native::Level::Avx512, "%zmm"));
  EXPECT_TRUE(uses(native::Level::Avx2, "%ymm") && !uses(native::Level::Avx2, "%zmm"));
  EXPECT_TRUE(uses(native::Level::Sse2, "%xmm") && !uses(native::Level::Sse2, "%ymm"));
}

/// Counts, in each of some rows, the lanes below the first argument other than the second.
ir::Program countingLanes(int rows) {
  std::string text = R"(function f r2 r3 int exported
    rr4 = lane_numbers
    rr5 = less rr4 r2
    rr6 = not_equal rr4 r3
    rr7 = and rr5 rr6
    rr8 = copy 0
  )";
  for (int row = 0; row < rows; ++row) {
    const std::string more = "rr" + std::to_string(10 + row);
    text.append(more).append(" = add rr8 1\nrr8 = select rr7 ").append(more).append(" rr8\n");
  }
  return parseProgram(text + "r9 = sum_lanes rr8\nreturn r9");
}

TEST(NativeCode, CountsLanesRightlyWhetherOrNotTheyFitInBytes) {
  for (const int rows : {1, 31, 32, 300}) {
    const ir::Program program = countingLanes(rows);
    for (const auto& engine : enginesFor(program))
      for (const Word below : {-256L, -1L, 0L, 3L, 8L, 128L, 259L, 1L << 40})
        for (const Word skipped : {-254L, 2L, 258L}) {
          const Word lanes = std::clamp<Word>(below, 0, 8) - Word(skipped == 2 && below > 2);
          EXPECT_EQ(runOn(program, *engine, {below, skipped}).values, std::vector<Word>{rows * lanes}) << rows;
        }
  }
  EXPECT_EQ(native::assembly(countingLanes(3), native::Level::Avx2).find("%ymm"), std::string::npos);
}

ir::Program adding(int amount) {
  return parseProgram("function f r2 int exported\n r3 = add r2 " + std::to_string(amount) + "\n return r3");
}

TEST(NativeCache, IsFoundByContentAndLevel) {
  const ir::Program program = adding(1);
  EXPECT_EQ(native::loadCached(program), nullptr);
  native::compile(program, {.level = native::Level::Sse2});
  const std::unique_ptr<ir::Engine> cached = native::loadCached(adding(1), {.level = native::Level::Sse2});
  ASSERT_NE(cached, nullptr);
  EXPECT_EQ(runOn(program, *cached, {4}).values[0], 5);
  EXPECT_EQ(native::loadCached(adding(2), {.level = native::Level::Sse2}), nullptr);
  EXPECT_EQ(native::loadCached(program, {.level = native::Level::Avx2}), nullptr);
}

TEST(NativeCache, ADamagedFileIsCompiledAgain) {
  const ir::Program program = adding(3);
  native::compile(program);
  const std::vector<void (*)(std::string&)> damages{[](std::string& bytes) { bytes.clear(); },
                                                    [](std::string& bytes) { bytes.pop_back(); },
                                                    [](std::string& bytes) { bytes[bytes.size() / 2] ^= 1; }};
  for (const auto damage : damages) {
    for (const std::string& path : filesUnder(std::string(std::getenv("XDG_CACHE_HOME")) + "/muster/native", "")) {
      std::string bytes = readFile(path);
      if (!bytes.empty()) damage(bytes);
      std::ofstream(path) << bytes;
    }
    EXPECT_EQ(native::loadCached(program), nullptr);
    EXPECT_EQ(runOn(program, *native::compile(program), {4}).values[0], 7);
    EXPECT_NE(native::loadCached(program), nullptr);
  }
}

TEST(NativeCache, TakesWritersAtOnce) {
  const ir::Program program = randomProgram(1000);
  std::unique_ptr<ir::Engine> engines[2];
  std::thread other([&] { engines[0] = native::compile(program); });
  engines[1] = native::compile(program);
  other.join();
  EXPECT_TRUE(behavioursOf(program, *engines[0]) == interpreted(program));
  EXPECT_TRUE(behavioursOf(program, *engines[1]) == interpreted(program));
  EXPECT_NE(native::loadCached(program), nullptr);
}

}  // namespace
}  // namespace muster::test
