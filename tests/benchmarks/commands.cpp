// The commands that work on a model's text, start-up, tests and experiments, each beside a peer.
#include <fmt/format.h>

#include "tests/benchmarks/growth.hpp"

namespace muster::bench {
namespace {

/// `{0}` is the number of each copy, from 1, and `{1}` that of the next.
std::string copies(int count, std::string_view pattern) {
  std::string text;
  for (int copy = 1; copy <= count; ++copy) text += fmt::format(fmt::runtime(pattern), copy, copy + 1);
  return text;
}

std::string modelOfKinds(int kinds) {
  return scratch().write("kinds.muster", "model Kinds\nclock { duration = 1 step }\n" + copies(kinds, R"(
agent Kind{0} {{
  attribute energy: real = {0}
  test hungry = energy < 5
  action eat {{ energy += min(3, energy / 2) }}
  action rest {{ if energy > 9 {{ energy -= 1 }} else {{ energy *= 0.9 }} }}
  activity live {{
    start -> hungry
    hungry -[yes]-> eat -> end
    hungry -[no]-> rest -> end
  }}
  step {{ live }}
}}
start {{ create 10 Kind{0} }}
)"));
}

std::string sameKindsInCpp(int kinds) {
  return scratch().write("kinds.cpp", "double min(double, double);\n" + copies(kinds, R"(
struct Kind{0} {{
  double energy = {0};
  bool hungry() const {{ return energy < 5; }}
  void eat() {{ energy += min(3, energy / 2); }}
  void rest() {{ if (energy > 9) energy -= 1; else energy *= 0.9; }}
  void live() {{
    if (hungry()) eat();
    else rest();
  }}
  void step() {{ live(); }}
}};
Kind{0} herd{0}[10];
)"));
}

Contest checking(int kinds) {
  return {timer({muster({"check", modelOfKinds(kinds)})}),
          timer({{MUSTER_CXX, "-fsyntax-only", sameKindsInCpp(kinds)}})};
}

Contest formatting(int kinds) {
  return {timer({muster({"fmt", modelOfKinds(kinds)})}), timer({{"clang-format-22", sameKindsInCpp(kinds)}})};
}

Contest listingPrimitives(int classes) {
  const std::string header =
      scratch().write("classes.hpp", "#include <muster/primitives.hpp>\n" +
                                         copies(classes,
                                                "struct Herd{0} {{\n  MUSTER_ATTRIBUTE double mass = {0};\n"
                                                "  MUSTER_ACTION void grow(double by) {{ mass += by; }}\n}};\n"));
  return {coldTimer(printing(muster({"primitives", header}), "grow")),
          timer({{MUSTER_CXX, "-fsyntax-only", "-std=c++23", "-I", "lang/primitives/include", header}})};
}

/// A run after an edit to one of a model's C++ sources, beside compiling that one.
Contest editingPrimitives(int sources) {
  const auto write = [](int number, int value) {
    return scratch().write(
        fmt::format("source{}.cpp", number),
        fmt::format("#include <muster/primitives.hpp>\nMUSTER_FUNCTION int give{}() {{ return {}; }}\n", number,
                    value));
  };
  std::string model = "model Edited\nprobe given = give0\n", path;
  for (int number = sources - 1; number >= 0; --number) model += fmt::format("use \"{}\"\n", path = write(number, 0));
  const Command command = printing(muster({"run", scratch().write("edited.muster", model), "--steps", "0"}), "0,0");
  const auto edited = [write, command] {
    static int edits = 0;
    write(0, ++edits);
    return wallMilliseconds(command);
  };
  return {edited, timer({{MUSTER_CXX, "-O2", "-std=c++23", "-I", "lang/primitives/include", "-c", path, "-o",
                          output("source.o")}})};
}

Contest importing(int animats) {
  const std::string uml = scratch().write(
      "animats.uml",
      R"(<xmi:XMI xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:D="http:///schemas/DSL3S/_x/29"
  xmlns:uml="http://www.eclipse.org/uml2/4.0.0/UML"><uml:Model><packagedElement xmi:type="uml:Class" xmi:id="s" name="S"/>)" +
          copies(animats, R"(
<packagedElement xmi:type="uml:Class" xmi:id="a{0}" name="Animal{0}"/>
<packagedElement xmi:type="uml:Class" xmi:id="e{0}" name="Energy{0}"/>
<packagedElement xmi:type="uml:Association" memberEnd="x{0} y{0}">
  <ownedEnd xmi:id="x{0}" type="a{0}"/><ownedEnd xmi:id="y{0}" type="e{0}"/>
</packagedElement>)") +
          R"(</uml:Model><D:Simulation base_Class="s" spaceWidth="9" spaceHeight="9"/>)" +
          copies(animats,
                 R"(<D:Animat base_Class="a{0}" initNum="5"/><D:Attribute base_Class="e{0}" initValue="2"/>)") +
          "</xmi:XMI>");
  return {timer({muster({"import", uml, "-o", output("imported.muster")})}),
          timer({{"xmllint", "--format", uml, "--output", output("formatted.uml")}})};
}

/// The graph that Muster would lay out.
std::string dotFile(const std::string& model, const std::string& diagram) {
  const std::string path = scratch() / (diagram + ".dot");
  run(muster({"diagram", model, diagram, "--force", "-o", path}));
  return path;
}

Contest drawing(const std::string& model, const std::string& diagram, const std::string& format) {
  return {timer({muster({"diagram", model, diagram, "-o", output("picture." + format)})}),
          timer({{"dot", "-T" + format, dotFile(model, diagram), "-o", output("picture")}})};
}

std::string longActivity(int decisions) {
  return scratch().write("activity.muster",
                         fmt::format("activity plan {{\n{}node ask{} = log 0\nask{} -> end\nstart -> ask1\n}}\n",
                                     copies(decisions,
                                            "node ask{0} = chance(0.5)\nnode act{0} = log {0}\n"
                                            "ask{0} -[yes]-> act{0} -> ask{1}\nask{0} -[no]-> ask{1}\n"),
                                     decisions + 1, decisions + 1));
}

std::string longMachine(int states) {
  return scratch().write(
      "machine.muster",
      fmt::format("states life {{\n{}state stage{}\nstart -> stage1\n}}\n",
                  copies(states, "state stage{0}\nstage{0} -[chance(0.5)]-> stage{1}\n"), states + 1));
}

Contest documenting(int kinds) {
  const std::string model = modelOfKinds(kinds), activity = dotFile(model, "Kind1.live");
  return {timer({muster({"doc", model, "-o", output("site")})}),
          timer({Command{"dot", "-Tsvg", dotFile(model, "classes")} + Command(kinds, activity)})};
}

Contest documentingExample(const std::string& name, const std::string& diagram) {
  const std::string model = fmt::format("examples/{0}/{0}.muster", name);
  return {timer({muster({"doc", model, "-o", output("site")})}),
          timer({{"dot", "-Tsvg", dotFile(model, "classes"), dotFile(model, diagram), dotFile(model, "schedule")}})};
}

std::string growingHerd(const std::string& more) {
  return scratch().write("herd.muster", R"(model Herd
param gain: real = 1 in 0..2
param loss: real = 0.1 in 0..1
clock { duration = 100 steps }
agent Cow { attribute mass: real = 0; step { mass += uniform(0, gain) - loss * mass } }
start { create 2000 Cow }
probe mass = sum(Cow, it.mass)
)" + more);
}

Contest testing(int tests) {
  const std::string model = growingHerd(copies(tests, "verify \"growth {0}\" {{ run 100 steps; expect mass > 0 }}\n"));
  return {timer({muster({"test", model})}), timer({musterBench(model, tests, {"--engine", "interpreter"})})};
}

/// Beside as many plain runs as the experiment makes.
Feature experimenting(const std::string& design, int size, const std::string& tags) {
  return {"design-" + design, "muster bench", size, [tags](int samples) -> Contest {
            const std::string model = growingHerd(fmt::format("experiment study {{ {} = {} }}\n", tags, samples));
            const Command command = muster({"experiment", model, "study", "--threads", "1", "--out", output("study")});
            run(command + Command{"--engine", "native"});  // Both sides then find their code in the cache.
            const int runs = int(test::split(test::readFile(output("study/runs.csv"))).size()) - 1;
            return {timer({command}), timer({printing(musterBench(model, runs), "median_ms")})};
          }};
}

Contest firstNativeRun(int /*size*/) {
  const std::string source = scratch().write("trivial.cpp", "#include <cstdio>\nint main() { std::puts(\"step\"); }\n");
  return {coldTimer(muster({"run", benchmarkModel("trivial"), "--engine", "native"})),
          timer({{MUSTER_CXX, "-O2", source, "-o", output("trivial")}, {output("trivial")}})};
}

Feature startingUp(const std::string& name, const Command& arguments) {
  return {"start-" + name, "dot -V", 0,
          [arguments](int /*size*/) -> Contest { return {timer({muster(arguments)}), timer({{"dot", "-V"}})}; }};
}

}  // namespace

void addCommandBenchmarks(std::vector<Benchmark>& benchmarks) {
  const std::string ranges = "vary gain in 0..2; vary loss in 0..1; ";
  addFeatures(
      benchmarks,
      {startingUp("version", {"--version"}),
       startingUp("check", {"check", "examples/sugarscape/sugarscape.muster"}),
       startingUp("run", {"run", benchmarkModel("trivial")}),
       {"start-native", "g++", 0, firstNativeRun},
       {"command-check", "g++ -fsyntax-only", 300, checking},
       {"command-fmt", "clang-format", 100, formatting},
       {"command-primitives", "g++ -fsyntax-only", 100, listingPrimitives},
       {"command-edit-cpp", "g++ -c", 2, editingPrimitives},
       {"command-import", "xmllint", 500, importing},
       {"command-test", "muster bench", 10, testing},
       {"diagram-classes", "dot", 20, [](int kinds) { return drawing(modelOfKinds(kinds), "classes", "svg"); }},
       {"diagram-activity", "dot", 20, [](int size) { return drawing(longActivity(size), "plan", "svg"); }},
       {"diagram-states", "dot", 20, [](int size) { return drawing(longMachine(size), "life", "svg"); }},
       {"diagram-png", "dot", 4, [](int size) { return drawing(longActivity(size), "plan", "png"); }},
       {"diagram-pdf", "dot", 4, [](int size) { return drawing(longActivity(size), "plan", "pdf"); }},
       {"doc-kinds", "dot", 10, documenting},
       {"doc-sugarscape", "dot", 0, [](int /*size*/) { return documentingExample("sugarscape", "Forager.live"); }},
       {"doc-epidemic", "dot", 0, [](int /*size*/) { return documentingExample("epidemic", "Person.health"); }},
       experimenting("factorial", 10, "vary gain in 0.2..2 by 0.2; replicates"),
       experimenting("latin-hypercube", 100, ranges + "design = latin_hypercube, samples"),
       experimenting("sobol", 32, ranges + "design = sobol, samples"),
       experimenting("morris", 40, ranges + "design = morris, samples"),
       experimenting("calibration", 20, ranges + "minimise abs(mass - 5000); samples")});
}

}  // namespace muster::bench
