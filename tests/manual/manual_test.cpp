#include <gtest/gtest.h>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

class Manual : public testing::Test {
 protected:
  void SetUp() override {
    folder_.write("rain.csv", "Rain (mm)\n3\n");
    folder_.write("parts/solar.muster", R"(// Panels for houses.
/// Makes <b>power</b> | light.
stereotype Solar on Animal { /// At noon.
  tag peak: real = 5 in 0..; constraint peak < 9, "too much" })");
    folder_.write("farm.muster", R"model(/// Sheep & wolves <script>alert(1)</script>.
model Farm
use "parts/solar.muster"
/// How many there are `at first`.
param flock: int = 20 in 1..
data weather from "rain.csv" { rain: real "Rain (mm)" }
grid { width = 5, height = 5, wrap = true }
abstract agent Animal { attribute energy: real = uniform(0, 9); test hungry = energy < 5 }
agent Sheep extends Animal { <<Solar>> { peak = 2 } }
agent sheep { }
agent index { }
agent Wolf extends Animal {
  action eat { remove pick(Sheep here where it.energy > 1); log "``` </pre>" }
  activity live { start -> hungry -[yes]-> eat -> end; hungry -[no]-> end }
  step { live }
}
start { create flock Sheep }
probe flock_size = count(Sheep)
)model");
    const Outcome outcome = folder_.muster({"doc", "farm.muster"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  TemporaryFolder folder_;
};

void expectIn(const std::string& text, const std::vector<const char*>& phrases) {
  for (const char* phrase : phrases) EXPECT_NE(text.find(phrase), std::string::npos) << phrase;
}

/// Every link and picture of every page leads to a file, and to an anchor in it.
void expectSoundLinks(const std::string& site) {
  int links = 0;
  for (const std::string& path : filesUnder(site, "")) {
    const std::string page = readFile(path);
    const bool markdown = path.ends_with(".md");
    const std::string opening = markdown ? "](" : "href=\"";
    for (std::size_t at = 0; (at = page.find(opening, at)) != std::string::npos; ++links) {
      at += opening.size();
      const std::vector<std::string> parts = split(page.substr(at, page.find(markdown ? ')' : '"', at) - at), '#');
      const std::string& file = parts[0];
      ASSERT_TRUE(exists(site + "/" + file)) << path << " -> " << file;
      if (parts.size() > 1) {
        EXPECT_NE(readFile(site + "/" + file).find("id=\"" + parts[1] + '"'), std::string::npos) << parts[1];
      }
    }
  }
  EXPECT_GT(links, 20);
}

TEST_F(Manual, DescribesEachPartOfTheModel) {
  expectIn(folder_.read("doc/index.html"),
           {"<code>flock</code></td><td><code>int</code></td><td><code>20</code></td><td><code>1..</code>",
            "How many there are <code>at first</code>.", "rain.csv", "Rain (mm)", "flock_size", "href=\"Wolf.html\""});
  expectIn(folder_.read("doc/Solar.html"), {"<code>peak</code>", "too much", "Carried by <a href=\"Sheep.html\">"});
  expectIn(folder_.read("doc/Wolf.html"), {"xlink:href=\"Animal.html#do_hungry\"", "<code>energy</code>"});
  expectIn(folder_.read("doc/modules.html"), {"parts/solar.muster", "Panels for houses."});
  expectIn(folder_.read("doc/sheep_2.html"), {"agent sheep"});
  expectSoundLinks(folder_ / "doc");
}

TEST_F(Manual, DraftsTheOddDescription) {
  const std::string odd = folder_.read("doc/odd.md");
  std::size_t reached = 0;
  for (const char* part : {"## 1. Purpose",
                           "TO WRITE",
                           "## 2. Entities",
                           "### `agent index`",
                           "Each has a position",
                           "the state variables of `Animal`",
                           "edges wrap around",
                           "## 3. Process",
                           "## 4. Design",
                           "`Wolf.live` decides by `hungry`",
                           "### Sensing",
                           "| `Wolf` | `Animal.energy` | `Sheep`, `Wolf` |",
                           "### Interaction",
                           "| `Wolf` | `Sheep` |",
                           "the initial values of `Animal.energy`",
                           "## 5. Initialisation",
                           "create flock Sheep",
                           "## 6. Input data",
                           "`rain.csv`",
                           "## 7. Submodels",
                           "(Wolf.live.svg)"}) {
    reached = odd.find(part, reached);
    ASSERT_NE(reached, std::string::npos) << part << '\n' << odd;
  }
}

TEST_F(Manual, KeepsTextAsTextAndNamesNoFolderOfThisComputer) {
  for (const std::string& path : filesUnder(folder_ / "doc", "")) {
    const std::string page = readFile(path);
    for (const std::string& forbidden : std::vector<std::string>{" <script>", "<b>power", folder_.path()})
      EXPECT_EQ(page.find(forbidden), std::string::npos) << path << ": " << forbidden;
  }
  expectIn(folder_.read("doc/Wolf.html"), {"``` &lt;/pre&gt;"});
  expectIn(folder_.read("doc/odd.md"), {R"(Sheep \& wolves \<script\>)", "``````muster\naction eat"});
}

TEST_F(Manual, NeverReplacesWhatSomeoneWrote) {
  const std::string mine = "My purpose.\n" + folder_.read("doc/odd.md");
  folder_.write("doc/odd.md", mine);
  EXPECT_EQ(folder_.muster({"doc", "farm.muster", "--set", "flock=77", "--force"}).status, 0);
  EXPECT_EQ(folder_.read("doc/odd.md"), mine);
  expectIn(folder_.read("doc/odd-new.md"), {"`77`"});

  folder_.write("doc/Wolf.html", "mine");
  EXPECT_EQ(folder_.muster({"doc", "farm.muster"}).status, 2);
  EXPECT_EQ(folder_.read("doc/Wolf.html"), "mine");
  expectIn(folder_.read("doc/index.html"), {"<code>77</code>"});
}

TEST_F(Manual, IsNotWrittenForAModelWithErrors) {
  folder_.write("bad.muster", "probe a = absent");
  EXPECT_EQ(folder_.muster({"doc", "bad.muster", "-o", "bad"}).status, 1);
  EXPECT_FALSE(exists(folder_ / "bad"));
}

TEST_F(Manual, CoversPrimitivesAndModulesOfTheExamples) {
  for (const char* name : {"sequia", "grid", "honeybees"}) {
    const Outcome outcome =
        runMuster({"doc", std::string("examples/") + name + "/" + name + ".muster", "-o", folder_ / name});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expectSoundLinks(folder_ / name);
  }
  expectIn(folder_.read("sequia/primitives.html"), {"<code>producer.hpp</code>", "which binds"});
  expectIn(folder_.read("honeybees/odd.md"), {"Its state machine `life` has the states `"});
  expectIn(folder_.read("grid/primitives.html"), {"Of the world", "load_flow.hpp"});
}

}  // namespace
}  // namespace muster::test
