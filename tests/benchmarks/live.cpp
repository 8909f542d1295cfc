// What watching a run costs, and how soon a saved edit takes effect.
#include <sys/mman.h>

#include <optional>
#include <thread>

#include "interp/run/stopwatch.hpp"
#include "tests/benchmarks/measure.hpp"
#include "tests/support/conversation.hpp"

namespace muster::bench {
namespace {

using test::Conversation;

std::string await(Conversation& editor, const std::string& words) {
  for (;;)
    if (std::string event = editor.hear(); event.substr(0, 200).find(words) != std::string::npos) return event;
}

/// Plays to the end, asking for the next frame as soon as one comes.
double playingMilliseconds(const std::string& options) {
  const std::string frame = R"({"id":1,"command":"frame","width":1000,"height":1000})";
  Conversation editor(".", "run --live " + options);
  editor.say(frame);
  await(editor, R"("event":"reply")");
  const run::Stopwatch stopwatch;
  editor.say(R"({"command":"play"})");
  editor.say(frame);
  for (std::string event; (event = editor.hear()).find(R"("status":"finished")") == std::string::npos;)
    if (event.starts_with(R"({"event":"reply")")) editor.say(frame);
  return 1000 * stopwatch.seconds();
}

void liveView() {
  const std::string options =
      benchmarkModel("flocking") + " --set birds=1000000 --set extent=7500 --set sight=15 --steps 60 --engine native";
  const auto headless = [&] {
    Conversation run(".", "run --events " + options);
    await(run, R"("event":"rows")");
    const run::Stopwatch stopwatch;
    await(run, R"("event":"end")");
    return 1000 * stopwatch.seconds();
  };
  const std::vector<double> times = inTurn({headless, [&] { return playingMilliseconds(options); }}, 3);
  printRatio("a million birds: headless / with the live view", times[0], times[1], "ms", atLeast(0.9));
}

/// Into new pages, which it gives back as an edit does. If it kept them, it would have the pages that each edit has
/// just used, and leave the next edit those that a virtual machine must first fetch from its host.
double copyingMilliseconds(const std::string& bytes) {
  if (bytes.empty()) return 0;
  const run::Stopwatch stopwatch;
  void* copy = mmap(nullptr, bytes.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (copy == MAP_FAILED) throw std::bad_alloc();
  std::ranges::copy(bytes, static_cast<char*>(copy));
  const double milliseconds = 1000 * stopwatch.seconds();
  munmap(copy, bytes.size());
  return milliseconds;
}

/// A snapshot takes at least as long as a copy of the state's bytes, which stands for it here.
void timeEdits(const std::string& title, const std::string& path, const std::string& options, std::size_t stateBytes) {
  const std::string text = test::readFile(path), model = scratch() / "edited.muster";
  std::optional<Conversation> editor;
  int edits = 0;
  // A new model is compiled in the background, which would slow whatever is timed next.
  const auto settle = [] { std::this_thread::sleep_for(std::chrono::milliseconds(700)); };
  const auto edit = [&] {
    scratch().write("edited.muster", text + "probe edits = " + std::to_string(++edits) + '\n');
    const run::Stopwatch stopwatch;
    editor->say(R"({"command":"step","count":0})");
    await(*editor, R"("status":"applied")");
    const double milliseconds = 1000 * stopwatch.seconds();
    settle();
    return milliseconds;
  };
  const auto firstEdit = [&] {
    scratch().write("edited.muster", text);
    editor.emplace(scratch().path(), "run --live edited.muster " + options);
    await(*editor, R"("event":"state")");
    settle();
    return edit();
  };
  const std::string state(stateBytes, 'x');
  const auto checkAndCopy = [&] { return copyingMilliseconds(state) + wallMilliseconds(muster({"check", model})); };
  const std::vector<double> first = inTurn({firstEdit, checkAndCopy}, 9), later = inTurn({edit, checkAndCopy}, 9);
  printRatio(title + ": a run's first edit / a check and a snapshot", first[0], first[1], "ms", atMost(2));
  printRatio(title + ": a later edit / a check and a snapshot", later[0], later[1], "ms", atMost(2));
}

void savedEdit() {
  timeEdits("wolfsheep-large", benchmarkModel("wolf_sheep"), "--scenario large", 0);
  // Each has an id and two attributes, and a state.
  timeEdits("a million machines", benchmarkModel("machine"), "", std::size_t{25} * 1'000'000);
  // Each has an id, a position, an attribute, a state and a timer, and a cell has a byte.
  timeEdits("a million foragers on cells", "tests/editor/models/foragers.muster", "", std::size_t{34} * 1'000'000);
}

}  // namespace

void addLiveBenchmarks(std::vector<Benchmark>& benchmarks) {
  benchmarks.insert(benchmarks.end(), {{"live-view", liveView}, {"live-edit", savedEdit}});
}

}  // namespace muster::bench
