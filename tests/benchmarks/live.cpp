// What watching a run costs, and how soon a saved edit takes effect.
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

void savedEdit() {
  const std::string text = test::readFile(benchmarkModel("wolf_sheep")), model = scratch().write("edited.muster", text);
  Conversation editor(scratch().path(), "run --live edited.muster --scenario large");
  await(editor, R"("event":"state")");
  int edits = 0;
  const auto edit = [&] {
    scratch().write("edited.muster", text + "probe edits = " + std::to_string(++edits) + '\n');
    const run::Stopwatch stopwatch;
    editor.say(R"({"command":"step","count":0})");
    await(editor, R"("status":"applied")");
    return 1000 * stopwatch.seconds();
  };
  const std::vector<double> times = inTurn({edit, [&] { return wallMilliseconds(muster({"check", model})); }}, 15);
  printRatio("wolfsheep-large: a saved edit / muster check", times[0], times[1], "ms", atMost(2));
}

}  // namespace

void addLiveBenchmarks(std::vector<Benchmark>& benchmarks) {
  benchmarks.insert(benchmarks.end(), {{"live-view", liveView}, {"live-edit", savedEdit}});
}

}  // namespace muster::bench
