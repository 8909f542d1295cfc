// Checkpoints, edits to a running model, going back in time, and the editor's live protocol.
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "tests/cli/command_test.hpp"
#include "tests/support/conversation.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;
using Rows = std::map<int, std::string>;  ///< The values of each step, as JSON.

void addRows(Rows& rows, const std::string& event) {
  if (!event.starts_with(R"({"event":"rows")")) return;
  for (const std::string& row : jsonElements(event, "/rows"))
    rows[std::stoi(jsonAt(row, "/step"))] = jsonAt(row, "/values");
}

/// `muster run --live`, driven as an editor would.
class Editor {
 public:
  Editor(const std::string& folder, const std::string& options) : run_(folder, "run --live " + options) {}
  ~Editor() { EXPECT_EQ(run_.hangUp(), 0) << transcript; }

  /// Reads events up to one that holds these words.
  std::string await(const std::string& words) {
    for (;;) {
      const std::string event = run_.hear();
      transcript += event.substr(0, 300) + '\n';
      addRows(rows, event);
      if (event.starts_with(R"({"event":"state")")) state = event;
      if (event.starts_with(R"({"event":"cut")"))
        rows.erase(rows.upper_bound(std::stoi(jsonAt(event, "/step"))), rows.end());
      if (event.contains(words)) return event;
    }
  }

  std::string ask(const std::string& command, const std::string& members = "") {
    const std::string line = R"({"id":1,"command":")" + command + '"' + (members.empty() ? "" : ",") + members + '}';
    transcript += "> " + line + '\n';
    run_.say(line);
    return await(R"({"event":"reply")");
  }

  void step(int count) {
    ask("step", "\"count\":" + std::to_string(count));
    do await(R"({"event":"state")");
    while (jsonAt(state, "/status") == "playing");
  }

  void seek(int step) {
    EXPECT_EQ(jsonAt(ask("seek", "\"step\":" + std::to_string(step)), "/error"), "");
    await(R"({"event":"state")");
  }

  std::string evaluate(const std::string& expression, const std::string& agent = "") {
    const std::string reply =
        ask("evaluate", R"("expression":")" + expression + '"' + (agent.empty() ? "" : ",") + agent);
    return jsonAt(reply, "/text") + jsonAt(reply, "/error");
  }

  int at(const char* member) const { return std::stoi(jsonAt(state, std::string("/") + member)); }

  Rows rows;
  std::string state, transcript;

 private:
  Conversation run_;
};

const char* const kPond = R"(model Pond
param food: int = 1
clock { duration = 10 steps }
grid { width = 4, height = 2 }
cell { attribute depth: real = position.x }
agent Fish {
  attribute size: int = 0
  action grow { size += food }
  activity live { start -> grow -> end }
  states mood { state calm; state wild; start -> calm; calm -[size >= 2]-> wild }
  step { live }
}
start { create 2 Fish { position = vec(3, 1) } }
stop { log "dried up" }
probe mass = sum(Fish, it.size)
)";

class Live : public Command {
  void SetUp() override { write("pond.muster", kPond); }

 protected:
  void change(const std::string& script, const std::string& file = "pond.muster") const {
    succeed("sed -i '" + script + "' " + file);
  }
};

TEST_F(Live, ACheckpointGoesOnWithTheOptionsAndBitsOfItsRun) {
  change("s/size += food/size += food * random(1..99)/");
  const std::string whole = succeed("muster run pond.muster --set food=3 --seed 5");
  EXPECT_EQ(succeed("muster run pond.muster --set food=3 --seed 5 --steps 4 --checkpoint c\n"
                    "muster run pond.muster --restore c --checkpoint c --steps 7 --engine native | tail -n +2\n"
                    "muster run pond.muster --restore c --seed 5 | tail -n +2"),
            whole);
  expectFailure("muster run pond.muster --restore c --seed 1", 2, "the seed 5");
}

TEST(KeptCheckpoint, StillOpens) {
  const Outcome outcome = runMuster({"run", "tests/cli/kept.muster", "--restore", "tests/cli/kept.checkpoint"});
  EXPECT_EQ(outcome.out + outcome.err,
            "step,time,visits,route,resting,savings\n"
            "4,2024-01-04T00:00:00,8,4,0,6\n5,2024-01-05T00:00:00,10,5,0,7.5\n6,2024-01-06T00:00:00,12,6,2,9\n");
}

TEST_F(Live, CtrlCLeavesACheckpoint) {
  succeed(
      "set -m; muster run pond.muster --steps 100000 --pace 200 --checkpoint c > first.csv &\n"
      "until [ -s first.csv ]; do sleep 0.01; done; kill -INT $!; wait $!; [ $? = 130 ]");
  EXPECT_EQ(read("first.csv") + succeed("muster run pond.muster --restore c --steps 3000 | tail -n +2"),
            succeed("muster run pond.muster --steps 3000"));
}

TEST_F(Live, ACheckpointThatCannotBeUsedIsRefused) {
  succeed("muster run pond.muster --steps 4 --checkpoint c && head -c -3 c > short");
  std::string altered = read("c");
  altered[altered.size() / 2] ^= 1;
  write("altered", altered);
  write("notes.txt", "mine");
  for (const std::string file : {"short", "altered", "notes.txt", "absent"})
    expectFailure("muster run pond.muster --restore " + file, 2, '`' + file + "`: ");
  expectFailure("muster run pond.muster --restore c --seed 2", 2, "the seed 1");
  expectFailure("muster run pond.muster --restore c --steps 3", 2, "at step 4");
  expectFailure("muster run pond.muster --checkpoint notes.txt", 2, "may hold your work");
  expectFailure("muster run pond.muster --checkpoint notes.txt/c --out r", 1, "cannot write `notes.txt/c`");
  EXPECT_EQ(jsonAt(read("r/run.json"), "/last_step"), "10");
  for (const std::string result : {"new/probes.csv", "./new/run.json", "new"})
    expectFailure("muster run pond.muster --out new/ --checkpoint " + result, 2, "would replace results");
  succeed("muster run pond.muster --out new --checkpoint new/state");
  expectFailure("muster run pond.muster --checkpoint pond.muster", 2, "an input");
  change("s/size: int/size: real/");
  expectFailure("muster run pond.muster --restore c", 2, "size");
}

TEST_F(Live, WatchTakesGoodEditsOnlyAndTheRunCanBeRepeated) {
  write("gain.hpp", "#include <muster/primitives.hpp>\nMUSTER_FUNCTION inline int gain() { return 1; }\n");
  change("s/+= food/+= gain/; $a use \"gain.hpp\"");
  const Outcome outcome = shell(R"(set -m
    muster run pond.muster --watch --pace 300 --steps 1000000 --out r > out.csv 2> err &
    edit() { sed -i "$1" "$2"; until grep -q "$3" err; do sleep 0.01; done; cat err >> said; : > err; }
    until [ -s out.csv ]; do sleep 0.01; done
    edit 's/+= gain/+= gian/' pond.muster 'as it was'
    edit 's/gian/gain/; s/width = 4/width = 5/' pond.muster 'Restart'
    edit 's/width = 5/width = 4/; s/+= gain/+= 10 * gain/; s/depth/bed/; $a probe fish = count(Fish)' pond.muster 'applies'
    edit 's/return 1/return 1000/' gain.hpp 'applies'
    kill -INT $!; wait $!; cat said >&2)");
  EXPECT_THAT(outcome.err, HasSubstr("because of pond.muster:8:"));
  EXPECT_THAT(outcome.err, HasSubstr("the values of `Cell.depth` are dropped"));
  EXPECT_THAT(outcome.err, HasSubstr("`fish` is recorded only after a restart"));
  const std::vector<std::string> masses = csvColumn(read("out.csv"), "mass");
  const auto gainIn = [&](int step) { return std::stoi(masses.at(step)) - std::stoi(masses.at(step - 1)); };
  const int first = std::stoi(jsonAt(read("r/run.json"), "/edits/0/step")),
            second = std::stoi(jsonAt(read("r/run.json"), "/edits/1/step"));
  EXPECT_THAT((std::vector{gainIn(first), gainIn(first + 1), gainIn(second), gainIn(second + 1)}),
              testing::ElementsAre(2, 20, 20, 20'000));
  EXPECT_THAT(read("r/report.html"), HasSubstr(">edit</text>"));
  EXPECT_EQ(succeed("echo broken > pond.muster; cd r; muster run --repeat run.json"), read("out.csv"));
}

TEST_F(Live, WatchTakesAChangeInAnyFileOfATable) {
  write("years/2020.csv", "mm\n1\n");
  write("rain.muster", "model Rain\ndata rain from \"years/*.csv\" { mm: int }\nprobe all = sum(rain, it.mm)\n");
  shell(R"(set -m
    muster run rain.muster --watch --pace 300 --steps 9000 > out.csv &
    await() { until grep -q ",$1$" out.csv || ! kill -0 $!; do sleep 0.01; done; }
    await 1; printf 'mm\n20\n' > new; mv new years/2021.csv
    await 21; printf 'mm\n3\n' > years/2020.csv
    await 23; kill -INT $!; wait $!)");
  EXPECT_EQ(csvColumn(read("out.csv"), "all").back(), "23");
}

TEST_F(Live, ARefusedEditLeavesTheRunRepeatable) {
  shell(R"(set -m
    muster run pond.muster --watch --pace 300 --steps 9000 --out r > out.csv 2> err &
    until [ -s out.csv ]; do sleep 0.01; done
    echo broken >> pond.muster; until [ -s err ]; do sleep 0.01; done
    kill -INT $!; wait $!)");
  EXPECT_EQ(succeed("muster run --repeat r/run.json"), read("out.csv"));
}

TEST_F(Live, GoingOnFromACheckpointKeepsTheEarlierRows) {
  const std::string first = succeed("muster run pond.muster --steps 3 --checkpoint c --out r");
  expectFailure("muster run pond.muster --restore c --out r", 2, "steps up to 3");
  EXPECT_EQ(read("r/probes.csv"), first);
  succeed("muster run pond.muster --restore c --steps 4 --out later");
  succeed("muster run pond.muster --restore c --steps 5 --out later --checkpoint c");
  expectFailure("muster run pond.muster --restore c --out later", 2, "steps up to 5");
}

TEST_F(Live, RepeatRefusesOnceAnInputHasChanged) {
  const std::string out = succeed("muster run pond.muster --set food=2 --steps 3 --out r");
  EXPECT_EQ(succeed("muster run --repeat r/run.json"), out);
  change("s/size += food/size -= food/");
  expectFailure("muster run --repeat r/run.json", 2, "`pond.muster` has changed");
  expectFailure("muster run --repeat r/probes.csv", 2, "not the whole run.json");
}

TEST_F(Live, TheProfileFindsTheSlowNode) {
  change("s/size += food/for i in 1..100_000 { size += i mod 2 }/");
  const std::string profile = shell("muster run pond.muster --profile --engine interpreter").err;
  for (const char* line : {R"(phase
 +(9[0-9]|100)\..%)",
                           R"((9[0-9]|100)\..% +(9[0-9]|100)\..%  [^(]*grow  \(pond.muster:8:)",
                           R"((9[0-9]|100)\..% +[0-9]\..%  [^(]*live: grow  \(pond.muster:9:)"})
    EXPECT_THAT(profile, testing::ContainsRegex(line));
}

TEST_F(Live, TheProfileTellsPhasesApart) {
  const std::string slow = "for i in 1..100_000 { expect i > 0 }";
  write("a.muster", "model A\nagent Fish { action swim { " + slow + " } }\nstart { create Fish }\nstep { " + slow +
                        " }\nschedule { Fish.swim }");
  const std::string profile = shell("muster run a.muster --steps 10 --profile --engine interpreter").err;
  for (const char* phase : {"%  Fish.swim  (a.muster:5:12)", "%  the world's turn"})
    EXPECT_THAT(profile, HasSubstr(phase));
}

TEST_F(Live, AnEditorSeesTheMapTheAgentsAndTheDiagrams) {
  Editor editor(path(), "pond.muster");
  editor.ask("follow", R"("kind":"Fish","agent":2)");
  editor.step(3);
  const std::string frame = editor.ask("frame", R"("width":400,"height":400)");
  EXPECT_EQ(jsonAt(frame, "/layers/0/cells/colours"), "[0,17,33,50,0,17,33,50]");
  EXPECT_EQ(jsonAt(frame, "/layers/1/marks/x"), "[350.0,350.0]");
  EXPECT_EQ(jsonAt(frame, "/followed/y"), "50.0");
  EXPECT_EQ(jsonAt(frame, "/states"), R"([{"kind":"Fish","machine":"mood","state":"wild","agents":2}])");
  EXPECT_THAT(frame, HasSubstr(R"("form":"node","name":"grow","all":6,"followed":3)"));
  const std::string zoomed = editor.ask("frame", R"("width":400,"height":400,"box":[-0.5,-0.5,1.5,1.5])");
  EXPECT_EQ(jsonAt(zoomed, "/layers/0/cells/colours"), "[0,17,0,17]");
  EXPECT_EQ(jsonAt(zoomed, "/layers/1/marks/id"), "[]");

  EXPECT_THAT(editor.ask("inspect", R"("kind":"Fish","agent":1)"), HasSubstr(R"({"name":"size","text":"3"})"));
  EXPECT_EQ(jsonAt(editor.ask("inspect", R"("kind":"Fish","agent":9)"), "/values"), "null");
  EXPECT_EQ(editor.evaluate("count(Fish) * 10 + food"), "21");
  EXPECT_EQ(editor.evaluate("size + id", R"("kind":"Fish","agent":2)"), "5");
  EXPECT_THAT(editor.evaluate("fod"), HasSubstr("food"));
  EXPECT_THAT(editor.evaluate("1 div (food - 1)"), HasSubstr("zero"));
  EXPECT_EQ(jsonAt(editor.ask("profile"), "/error"), "");
  for (const auto& [command, members] : {std::pair{"dance", ""},
                                         {"seek", R"("step":4)"},
                                         {"seek", R"("step":"x")"},
                                         {"step", "]"},
                                         {"inspect", R"("kind":"Frog")"},
                                         {"frame", R"("width":0)"},
                                         {"set", R"("set":["food=x"])"}})
    EXPECT_NE(jsonAt(editor.ask(command, members), "/error"), "") << command << ' ' << members;
  editor.ask("play");
  editor.await("finished");
  EXPECT_EQ(editor.rows[10], "[20]");
  EXPECT_THAT(editor.transcript, HasSubstr("dried up"));
}

TEST_F(Live, GoingBackShowsThePastAndPlayingOnUsesTheLatestModel) {
  Editor editor(path(), "pond.muster");
  editor.step(4);
  change("s/size += food/size += 10 * food/");
  editor.step(2);
  editor.ask("set", R"("set":["food=10"])");
  editor.step(1);
  for (const auto& [step, mass] : {std::pair{5, "28"}, {2, "4"}, {7, "248"}, {0, "0"}, {6, "48"}}) {
    editor.seek(step);
    EXPECT_EQ(editor.evaluate("sum(Fish, it.size)"), mass);
  }
  editor.seek(7);
  editor.ask("export", R"("folder":"r")");
  EXPECT_THAT(csvColumn(read("r/probes.csv"), "mass"),
              testing::ElementsAre("0", "2", "4", "6", "8", "28", "48", "248"));
  EXPECT_EQ(succeed("muster run --repeat r/run.json"), read("r/probes.csv"));
  editor.seek(1);
  editor.step(1);
  EXPECT_EQ(editor.rows, (Rows{{0, "[0]"}, {1, "[2]"}, {2, "[202]"}}));
  EXPECT_EQ(editor.at("reached"), 2);
}

TEST_F(Live, CountsBeginAgainAfterASeek) {
  Editor editor(path(), "pond.muster");
  editor.step(7);
  editor.seek(5);
  editor.step(1);
  EXPECT_EQ(jsonAt(editor.ask("frame", R"("width":80,"height":40)"), "/counts/0/all"), "2");
}

TEST_F(Live, TheEditorHearsThatAFaultyEditIsWithdrawn) {
  Editor editor(path(), "pond.muster");
  editor.step(1);
  change("s/+= food/+= fod/");
  editor.await("incoherent");
  change("s/+= fod/+= food/");
  EXPECT_EQ(jsonAt(editor.await(R"({"event":"edit")"), "/status"), "withdrawn");
}

TEST_F(Live, AnEditNamesTheValuesThatItDrops) {
  Editor editor(path(), "pond.muster");
  const auto messageAfter = [&](const std::string& script) {
    change(script);
    const std::string event = editor.await(R"({"event":"edit")");
    EXPECT_EQ(jsonAt(event, "/status"), "applied");
    return jsonAt(event, "/message");
  };
  editor.step(2);
  EXPECT_EQ(messageAfter("s/+= food/+= 2 * food/"), "");
  EXPECT_THAT(messageAfter("s/size/length/g; s/mood/temper/"), HasSubstr("`Fish.mood` and `Fish.size` are dropped"));
  EXPECT_EQ(editor.evaluate("sum(Fish, it.length)"), "0");
  EXPECT_EQ(messageAfter("s/wild/cross/g"), "");
  EXPECT_EQ(messageAfter("s/calm/quiet/g"), "those that were in `calm` begin their machine again");
  EXPECT_EQ(
      messageAfter(
          "s/step { live }/&; <<Fin>>; <<Show>> { colour = \"red\" }/; $a stereotype Fin { attribute wear: int = 0 }"),
      "");
  EXPECT_EQ(messageAfter("s/Fin/Tail/; s/; <<Show>>.*//"), "the values of `Fin.wear` are dropped");
}

TEST_F(Live, AFailedRunCanBeMendedAndAnEndlessTurnEndsWithTheEditor) {
  change("s/create 2 Fish/create (count(Fish) - 1) Fish/; s/size += food/size += 6 div (3 - clock.step)/");
  Editor editor(path(), "pond.muster");
  editor.await("failed");
  change("s/(count(Fish) - 1)/1/");
  editor.step(9);
  EXPECT_EQ(jsonAt(editor.state, "/status") + jsonAt(editor.state, "/step"), "failed2");
  change("s/3 - clock.step/1/");
  editor.step(1);
  EXPECT_EQ(editor.rows[3], "[15]");
  change("s/size += 6 div (1)/for i in 1..10_000_000_000_000 { size = random(1..2) }/");
  editor.ask("play");
  editor.await("playing");
}

TEST_F(Live, ValuesThatTheEditedCodeCouldNotStoreAreKept) {
  change("s/size += food/size = 100_000 * clock.step/");
  Editor editor(path(), "pond.muster");
  editor.step(2);
  change("s/size = 100_000 .* }/size = if size > 100_000 then size else 1 }/");
  editor.step(2);
  editor.seek(3);
  EXPECT_EQ(editor.rows[4], "[400000]");
  EXPECT_EQ(editor.evaluate("sum(Fish, it.size)"), "400000");
  editor.ask("checkpoint", R"("file":"c")");
  EXPECT_THAT(succeed("muster run pond.muster --restore c"), testing::EndsWith("10,400000\n"));
}

TEST_F(Live, AnErrorNamesItsRowOfDataAfterARewindAndAnEdit) {
  write("fish.csv", "span\n9\n4\n");
  write("tank.muster", R"(model Tank
data fish from "fish.csv" { span: int }
agent Fish { attribute span: int; attribute pace: int = 0; step { pace = 12 div (span - clock.step) } }
start { for row in fish { create Fish { span = row.span } } }
)");
  Editor editor(path(), "tank.muster");
  editor.step(2);
  change("s/12 div/24 div/", "tank.muster");
  editor.step(1);
  editor.seek(2);
  editor.ask("play");
  EXPECT_THAT(editor.await(R"("event":"error")"), HasSubstr("Fish 2 came from row 2 of `fish` (`fish.csv`, line 3)"));
}

TEST_F(Live, ALargeRunAtFullSpeedEstimatesItsCountsAndKeepsItsResults) {
  change("s/create 2 /create 100_000 /; s/10 steps/200 steps/; s/size += food/size += 1 + 0 div (151 - clock.step)/");
  Editor editor(path(), "pond.muster --engine interpreter");
  editor.step(150);
  EXPECT_EQ(editor.rows[150], "[15000000]");
  const std::string frame = editor.ask("frame");
  EXPECT_EQ(jsonAt(frame, "/estimated"), "true");
  EXPECT_EQ(jsonAt(frame, "/counts/0/all"), "15000000");
  editor.seek(140);
  EXPECT_EQ(jsonAt(editor.ask("frame"), "/estimated"), "false");
  editor.ask("play");
  EXPECT_EQ(jsonAt(editor.await(R"("event":"error")"), "/stack/0/name"), "Fish.grow");
}

class Disturbed : public Live, public testing::WithParamInterface<std::string> {};

TEST_P(Disturbed, ARunEqualsAPlainOne) {
  const std::string name = GetParam().substr(GetParam().rfind('/') + 1);
  ASSERT_EQ(runProgram({"cp", "-r", GetParam().substr(0, GetParam().rfind('/')) + "/.", path()}).status, 0);
  Rows plain;
  for (const std::string& event : split(succeed("muster run --events --engine interpreter " + name + " --steps 30")))
    addRows(plain, event);

  std::mt19937 random(name.size());
  Rows seen;
  std::string restore;
  for (const std::string engine : {"interpreter", "native", "auto"}) {
    Editor editor(path(), name + " --steps 30 --engine " + engine + restore);
    editor.await(R"({"event":"state")");
    const int first = editor.at("step");
    for (int move = 0; move < 12; ++move) {
      switch (random() % 7) {
        case 0: editor.seek(first + int(random() % (editor.at("reached") - first + 1))); break;
        case 1: succeed("echo // >> " + name); break;
        case 2: editor.evaluate("uniform(0, 1)"); break;
        case 3: editor.ask("frame", "\"width\":" + std::to_string(100 + move)); break;
        default: editor.step(1 + int(random() % 3));
      }
      for (const auto& [step, values] : editor.rows)
        ASSERT_EQ(seen[step] = values, plain[step]) << "step " << step << '\n' << editor.transcript;
    }
    if (engine == "auto") editor.step(30);
    seen.insert(editor.rows.begin(), editor.rows.end());
    ASSERT_EQ(jsonAt(editor.ask("checkpoint", R"("file":"c")"), "/error"), "");
    restore = " --restore c";
  }
  EXPECT_EQ(seen, plain);
}

INSTANTIATE_TEST_SUITE_P(BySeeksEditsCheckpointsAndEngines, Disturbed,
                         testing::Values("tests/conformance/cases/churn.muster",
                                         "tests/conformance/cases/vacancies.muster", "examples/ants/ants.muster",
                                         "examples/flocking/flocking.muster", "examples/schelling/schelling.muster",
                                         "examples/predator_prey/predator_prey.muster",
                                         "examples/commuters/commuters.muster", "examples/sequia/sequia.muster"));

}  // namespace
}  // namespace muster::test
