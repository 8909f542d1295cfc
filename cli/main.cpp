// Reads the command line. This is the only file that knows CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstring>

#include "cli/commands.hpp"
#include "cli/messages.hpp"
#include "cli/reference.hpp"
#include "lang/base/diagnostic.hpp"
#include "lang/base/files.hpp"
#include "lang/base/text.hpp"

namespace muster::cli {
namespace {

/// CLI11 reads `010` as eight, and lets a number that is too large wrap round.
template <class Number>
CLI::Validator wholeNumber(Number least, Number greatest = std::numeric_limits<Number>::max()) {
  const auto fault = [=](std::string& text) -> std::string {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size() || number < least || number > greatest)
      return "`" + text + "` is not a whole number from " + std::to_string(least) + " to " + std::to_string(greatest);
    text = std::to_string(number);
    return "";
  };
  return {fault, ""};
}

/// CLI11's own `excludes` would list all these in the help.
void refuseClashes(const CLI::App& run) {
  const auto exclude = [&](const char* name, std::initializer_list<const char*> others) {
    for (const char* other : others)
      if (run.count(name) > 0 && run.count(other) > 0) throw CLI::ExcludesError(name, other);
  };
  exclude("--repeat", {"FILE", "--with", "--scenario", "--set", "--schedule", "--steps", "--seed", "--restore",
                       "--watch", "--live"});
  exclude("--live", {"--out", "--checkpoint"});
  exclude("--profile", {"--watch", "--live", "--repeat"});
}

class Commands {
 public:
  Commands() {
    app_.set_version_flag("--version", "muster " MUSTER_VERSION, "Print the version");
    app_.set_help_flag("-h,--help", "Print this help");
    app_.require_subcommand(0, 1);
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app_.get_formatter()->label("REQUIRED", "(needed)");
    app_.footer(
        "Example:\n  muster new wolf_sheep && muster run wolf_sheep/wolf_sheep.muster --out results\n\n"
        "`muster COMMAND --help` tells more.");
    addCheck();
    addRun();
    addTest();
    addDiagram();
    addListings();
    addBench();
    addExperiment();
    addWriters();
    addLsp();
    add("dap", "Serve an editor's debugger, by the Debug Adapter Protocol", "dap", serveDebugger);
    addReference();
  }

  int execute(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const CLI::ParseError& error) {
      throw std::invalid_argument(explain(error));
    }
    if (chosen_) return chosen_();
    std::fputs(app_.help().c_str(), stderr);
    return kWrongCall;
  }

 private:
  std::string explain(const CLI::ParseError& error) {
    const bool inCommand = !app_.get_subcommands().empty();
    const CLI::App& app = inCommand ? *app_.get_subcommands().front() : app_;
    const std::string help = "`muster " + (inCommand ? app.get_name() + " " : "") + "--help`";
    const std::vector<std::string> unknown = app_.remaining(true);
    if (unknown.empty()) return error.what() + ("; see " + help);

    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    for (const CLI::Option* option : app.get_options())
      if (option->nonpositional()) names.push_back(option->get_name());
    const std::string_view nearest = nearestName(unknown[0], std::vector<std::string_view>(names.begin(), names.end()));
    return "`" + unknown[0] + "` is not understood" + didYouMean(nearest, "see " + help);
  }

  CLI::App& add(const char* name, const char* purpose, const std::string& example, std::function<int()> action) {
    CLI::App& command = *app_.add_subcommand(name, purpose)->group("Commands");
    command.footer("Example:\n  muster " + example);
    examples_[&command] = "muster " + example;
    command.callback([this, action = std::move(action)] { chosen_ = action; });
    return command;
  }

  /// `names` is an option's, or an argument's in capitals.
  template <class Value>
  static CLI::Option* option(CLI::App& command, const char* names, Value& value, const char* shape, const char* help) {
    return command.add_option(names, value, help)->type_name(shape)->allow_extra_args(false);
  }

  void oneOf(CLI::Option* option, const std::vector<std::string_view>& choices) {
    choices_[option].assign(choices.begin(), choices.end());
    option->check([=](const std::string& text) -> std::string {
      return std::ranges::contains(choices, text) ? "" : "`" + text + "` is not " + listOfNames(choices, "or");
    });
  }

  void addFormat(CLI::App& command, std::string& format) {
    oneOf(option(command, "--format", format, "text|json", "How to print the answer"), {"text", "json"});
  }

  static void addSeed(CLI::App& command, auto& seed) {
    option(command, "--seed", seed, "N", "Seed of the random numbers (default 1)")
        ->transform(wholeNumber<std::uint64_t>(0));
  }

  static void addPaths(CLI::App& command, std::vector<std::string>& paths) {
    command.add_option("PATH", paths, "Files, or folders to search")->type_name("")->required();
  }

  static void addModel(CLI::App& command, ModelOptions& model) {
    option(command, "FILE", model.file, "", "The model")->required();
    option(command, "--with", model.modules, "MODULE", "Add a module, by name or path");
  }

  static void addOverrides(CLI::App& command, ModelOptions& model) {
    addModel(command, model);
    option(command, "--scenario", model.scenario, "NAME", "Use one of the model's scenarios");
    option(command, "--set", model.settings, "NAME=VALUE", "Change a param or the path of some data");
    option(command, "--schedule", model.schedule, "TEXT", "Replace the model's schedules");
  }

  void addExecution(CLI::App& command) {
    option(command, "--steps", run_.steps, "N", "Stop after this step, whatever the clock's duration")
        ->transform(wholeNumber<std::int64_t>(0));
    addSeed(command, run_.seed);
    oneOf(option(command, "--engine", run_.engine, "NAME",
                 "auto (default), interpreter or native; the results are the same"),
          {"auto", "interpreter", "native"});
    option(command, "--threads", run_.threads, "N", "Most threads to use (default: one for each processor)")
        ->transform(wholeNumber(1, 1024));
    option(command, "--disable-pass", run_.disabledPasses, "NAME", "Leave out an optimisation")
        ->group("For developers");
  }

  void addCheck() {
    CLI::App& command = add("check", "Find the faults in models, without running them", "check models/ --deny-warnings",
                            [this] { return check(check_); });
    addPaths(command, check_.paths);
    oneOf(option(command, "--format", check_.format, "NAME",
                 "text (default), json, sarif, or github for its annotations"),
          {"text", "json", "sarif", "github"});
    command.add_flag("--fix", check_.fix, "First mend the faults that have one clear fix");
    command.add_flag("--deny-warnings", check_.denyWarnings, "Fail on warnings too");

    CLI::App& codes = add("explain", "Say what the code of a message means, with an example", "explain dead-end",
                          [this] { return cli::explain(code_); });
    const CLI::Option* code = option(codes, "CODE", code_, "", "The code; without it, all are listed");
    for (const CodeInfo& known : allCodes()) choices_[code].emplace_back(known.name);
  }

  void addTest() {
    CLI::App& command = add("test", "Run the `verify` blocks of models", "test models/ --junit report.xml",
                            [this] { return testModels(test_); });
    addPaths(command, test_.paths);
    option(command, "--only", test_.only, "TITLE", "Run just this test");
    addSeed(command, test_.seed);
    option(command, "--junit", test_.junit, "FILE", "Also write JUnit XML");
    oneOf(option(command, "--format", test_.format, "NAME", "text (default) or json"), {"text", "json"});
    command.add_flag("--coverage", test_.coverage, "List the nodes, states and arrows that no test reached");
    command.add_flag("--list", test_.list, "List the tests without running them")->excludes("--junit");
  }

  void addRun() {
    CLI::App& command =
        add("run", "Run a model; print its probes as CSV, or a summary on a terminal",
            "run wolf_sheep.muster --set first_wolves=20 --seed 7 --out results", [this] { return runModel(run_); });
    addOverrides(command, run_.model);
    addExecution(command);
    command.get_option("FILE")->required(false);
    option(command, "--out", run_.out, "DIR", "Write tables, maps and report.html in this folder");
    option(command, "--record", run_.recordings, "KIND.ATTRIBUTE", "Log it at every step, in the --out folder");
    command.add_flag("--watch", run_.watch, "Apply each saved edit of the model at the next step");
    option(command, "--pace", run_.pace, "STEPS_PER_SECOND", "Go no faster than this");
    option(command, "--checkpoint", run_.checkpoint, "FILE", "Save the state at the end, or at Ctrl-C");
    option(command, "--restore", run_.restore, "FILE", "Go on from a checkpoint");
    option(command, "--repeat", run_.repeat, "RUN.JSON", "Make a run again, with its edits; in place of FILE");
    command.add_flag("--profile", run_.profile, "Show the time by phase, operation and diagram node");
    command.add_flag("--live", run_.live, "Take an editor's commands on standard input")->group("For developers");
    command.add_flag("--events", run_.events, "Print JSON lines for an editor, in place of CSV")
        ->group("For developers");
    command.add_flag("--print-ir", run_.printIr, "Print the optimised IR and stop")->group("For developers");
    command.add_flag("--print-passes", run_.printPasses, "Print the IR after each pass and stop")
        ->group("For developers");
    command.add_flag("--print-assembly", run_.printAssembly, "Print the machine code and stop")
        ->group("For developers");
    command.parse_complete_callback([&command] { refuseClashes(command); });
  }

  void addBench() {
    CLI::App& command =
        add("bench", "Time several runs, with one seed after another",
            "bench flocking.muster --scenario large --runs 100 --threads 1", [this] { return bench(run_, runs_); });
    addOverrides(command, run_.model);
    option(command, "--runs", runs_, "N", "How many runs (default 10)")->transform(wholeNumber(1, 1'000'000));
    addExecution(command);
  }

  void addExperiment() {
    CLI::App& command =
        add("experiment", "Perform the runs of an experiment, or finish those in a folder",
            "experiment ants.muster scent --out scent --series", [this] { return experiment(run_, experiment_); });
    addOverrides(command, run_.model);
    option(command, "NAME", experiment_.name, "", "The experiment")->required();
    option(command, "--out", run_.out, "DIR", "Write runs.csv and report.html in this folder")->required();
    command.add_flag("--series", experiment_.series, "Also keep the probes of every step");
    addExecution(command);
    command.add_flag("--events", run_.events, "Print progress as JSON lines, for an editor")->group("For developers");
  }

  void addDiagram() {
    CLI::App& command = add("diagram", "Draw a UML diagram", "diagram wolf_sheep.muster Sheep.live -o live.svg",
                            [this] { return diagram(diagram_); });
    addModel(command, diagram_.model);
    option(command, "NAME", diagram_.name, "", "classes (default), schedule, or an activity or state machine");
    option(command, "-o,--out", diagram_.out, "OUT", "A .svg, .png, .pdf or .dot file")->required();
    command.add_flag("--force", diagram_.force, "Replace OUT even if Muster did not draw it");

    CLI::App& doc = add("doc", "Write a model's documentation, and draft its ODD description",
                        "doc wolf_sheep.muster -o site", [this] { return document(doc_); });
    addOverrides(doc, doc_.model);
    option(doc, "-o,--out", doc_.out, "DIR", "The folder to write into; by default doc");
    doc.add_flag("--force", doc_.force, "Replace pages that were edited, or that Muster did not write");
  }

  void addListings() {
    CLI::App& primitives =
        add("primitives", "List what the nodes of a diagram may call", "primitives sequia.muster --agent Producer",
            [this] { return listPrimitives(primitives_); });
    addModel(primitives, primitives_.model);
    option(primitives, "--agent", primitives_.agent, "KIND", "Only what this kind may call");
    addFormat(primitives, primitives_.format);

    CLI::App& modules = add("modules", "List the modules that --with can add, with their params and data",
                            "modules town.muster", [this] { return listModules(modules_); });
    option(modules, "PATH", modules_.path, "", "A model, or its folder (default: this one)");
    addFormat(modules, modules_.format);
  }

  void addWriters() {
    CLI::App& create = add("new", "Start a model from a copy of an example", "new wolf_sheep my_model",
                           [this] { return newModel(new_); });
    CLI::Option* example = option(create, "EXAMPLE", new_.example, "", "The example to copy");
    option(create, "DIR", new_.folder, "", "Where to put it (default: a folder of the example's name)");
    create.add_flag("--list", new_.list, "List the examples")->excludes(example);
    addFormat(create, new_.format);

    CLI::App& import = add("import", "Turn a DSL3S model from Papyrus into Muster", "import Life.uml -o life.muster",
                           [this] { return importModel(import_); });
    option(import, "FILE", import_.file, "", "The .uml file")->required();
    option(import, "-o,--out", import_.out, "OUT", "The .muster file to write")->required();
    import.add_flag("--force", import_.force, "Replace OUT if it exists");

    CLI::App& format = add("fmt", "Lay out models in the standard way", "fmt --check models/",
                           [this] { return formatFiles(format_); });
    addPaths(format, format_.paths);
    format.add_flag("--check", format_.check, "Change nothing, and fail if a file would change");
  }

  void addLsp() {
    CLI::App& command = add("lsp", "Serve an editor, by the Language Server Protocol", "lsp --stdio",
                            [this] { return helper_ ? serveLanguageHelper() : serveLanguage(port_); });
    CLI::Option* port = option(command, "--port", port_, "N",
                               "Listen on 127.0.0.1 (0: any free port) for a client that knows MUSTER_LSP_SECRET")
                            ->transform(wholeNumber<std::uint16_t>(0));
    command.add_flag("--helper", helper_)->group("");
    command.add_flag("--stdio")->description("Talk over standard input and output (default)")->excludes(port);
  }

  void addReference() {
    CLI::App& command = add("reference", "Print the manual page, or the completions for a shell",
                            "reference bash > ~/.local/share/bash-completion/completions/muster", [this] {
                              choices_[app_.get_subcommand("new")->get_option("EXAMPLE")] = exampleNames();
                              return printReference(describe(app_), referenceForm_);
                            });
    oneOf(option(command, "FORM", referenceForm_, "", "man, bash, zsh or fish")->required(),
          {"man", "bash", "zsh", "fish"});
  }

  CommandHelp describe(const CLI::App& app) {
    CommandHelp help{.name = app.get_name(), .purpose = app.get_description(), .example = examples_[&app]};
    for (const CLI::Option* option : app.get_options()) {
      if (option->get_group().empty()) continue;
      OptionHelp entry{.purpose = option->get_description(),
                       .choices = choices_[option],
                       .required = option->get_required(),
                       .repeats = option->get_expected_max() > 1};
      for (const std::string& name : option->get_snames()) entry.names.push_back("-" + name);
      for (const std::string& name : option->get_lnames()) entry.names.push_back("--" + name);
      if (option->get_expected_min() > 0)
        entry.value = entry.names.empty() ? option->get_name() : option->get_type_name();
      (entry.names.empty() ? help.arguments : help.options).push_back(entry);
    }
    for (const CLI::App* command : app.get_subcommands({})) help.commands.push_back(describe(*command));
    return help;
  }

  CLI::App app_{"Muster checks, draws and runs agent-based models.", "muster"};
  std::function<int()> chosen_;
  std::map<const CLI::App*, std::string> examples_;
  std::map<const CLI::Option*, std::vector<std::string>> choices_;
  std::string referenceForm_;
  CheckOptions check_;
  TestOptions test_;
  std::string code_;
  RunOptions run_;
  int runs_ = 10;
  ExperimentOptions experiment_;
  DiagramOptions diagram_;
  DocOptions doc_;
  PrimitivesOptions primitives_;
  ModulesOptions modules_;
  NewOptions new_;
  ImportOptions import_;
  FormatOptions format_;
  std::optional<std::uint16_t> port_;
  bool helper_ = false;
};

int execute(int count, char** arguments) {
  try {
    return Commands().execute(count, arguments);
  } catch (const std::invalid_argument& error) {
    return complain(error.what(), kWrongCall);
  } catch (const FileError& error) {
    return complain(error.what(), kWrongCall);
  } catch (const std::bad_alloc&) {
    return complain("there is not enough memory", kFailure);
  } catch (const std::exception& error) {
    return complain(error.what(), kFailure);
  }
}

}  // namespace
}  // namespace muster::cli

int main(int count, char** arguments) {
  using namespace muster::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // A write past a limit on file size then fails as on a full disk.
  int status = execute(count, arguments);
  if (std::fflush(nullptr) != 0 || std::ferror(stdout))
    status = complain(std::string("cannot write the output: ") + std::strerror(errno), kFailure);
  // A compiler may still be at work on another thread, and nothing is to wait for it.
  std::_Exit(status);
}
