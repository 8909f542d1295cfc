#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "cli/run_output.hpp"
#include "cli/run_setup.hpp"
#include "interp/ir/print.hpp"
#include "interp/native/native.hpp"
#include "interp/run/results_folder.hpp"

namespace muster::cli {
namespace {

/// Lets Ctrl-C and its like end the run with the step that is under way, so
/// that the results are whole. If that step goes on too long, or at a second
/// Ctrl-C, the program ends at once with the rows that it has.
class Interruption : public run::Observer {
 public:
  Interruption() {
    struct sigaction action{};
    action.sa_flags = SA_RESTART | SA_RESETHAND;
    action.sa_handler = [](int number) { received_ = number; };
    // A signal that the caller ignores, as `nohup` does, stays ignored.
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
      if (std::signal(number, SIG_IGN) != SIG_IGN) sigaction(number, &action, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
  }

  void tick(const run::Progress& /*progress*/) override {
    if (received_ == 0 || ++ticksWaited_ < kTicksOfGrace) return;
    say("\nmuster: interrupted within a step; the rows before it are kept");
    endBy(received_);
  }

  static int received() { return received_; }

  /// A shell stops a loop only for a program that the signal itself has ended.
  static void endBy(int number) {
    std::fflush(nullptr);
    std::signal(number, SIG_DFL);
    std::raise(number);
  }

 private:
  static constexpr int kTicksOfGrace = 60;
  static inline std::atomic<int> received_ = 0;
  int ticksWaited_ = 0;
};

bool outputIsPipe() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

run::Recipe recipeOf(const RunOptions& options) {
  const ModelOptions& model = options.model;
  return {model.file,     model.scenario, model.settings, model.modules,
          model.schedule, options.steps,  options.seed,   options.recordings};
}

int refuse(const RunOptions& options, const project::Project& project, std::span<const Diagnostic> diagnostics) {
  if (options.events) {
    RunOutput output;
    EventPrinter(output, project.model()).refuse(diagnostics);
  } else {
    showDiagnostics(project.model().files, diagnostics);
  }
  return project.checked.wrongOverride ? kWrongCall : kFailure;
}

int execute(const RunOptions& options, const project::Project& project, simulation::CompileOptions compile) {
  const model::Model& model = project.model();
  ProgressPrinter progress(outputIsPipe());
  RunOutput output;
  if (options.printPasses)
    compile.observer = [&](std::string_view pass, const ir::Program& program) {
      output.pending += fmt::format("=== After {}\n{}", pass, ir::print(program));
    };
  const auto prepared = std::make_shared<run::PreparedModel>(project.checked.model, compile);
  showDiagnostics(model.files, prepared->inputs.warnings);
  if (options.onlyPrints()) {
    if (options.printIr) output.pending += ir::print(prepared->compiled->program());
    if (options.printAssembly) output.pending += native::assembly(prepared->compiled->program());
    output.flush();
    return kSuccess;
  }
  std::optional<run::ResultsFolder> results;
  if (!options.out.empty()) results.emplace(options.out, *prepared, recipeOf(options), project.dependencies);
  run::Engines engines(prepared, engineOf(options));

  CsvPrinter csv(output);
  EventPrinter events(output, model);
  run::History history;
  Interruption interruption;
  const bool summarises = !options.events && output.isTerminal();
  std::vector<run::Observer*> observers;
  if (results) observers.push_back(&*results);
  if (options.events) {
    observers.push_back(&events);
  } else {
    observers.insert(observers.end(), {&progress, summarises ? static_cast<run::Observer*>(&history) : &csv});
  }
  observers.push_back(&interruption);

  // `muster run --out results | head` still fills the folder, but a run whose
  // editor has gone is of no use.
  const auto abandoned = [&] { return output.closed && (!results || options.events); };
  run::Plan plan = planOf(options, model);
  plan.interrupted = [&] { return Interruption::received() != 0 || abandoned(); };
  const run::Ending ending = run::runModel(*prepared, engines, plan, observers);

  if (summarises && !ending.error) {
    output.pending = summaryOf(model.name, history, ending);
    output.pending += results ? fmt::format("The results are in {0}; open {0}/report.html.\n", printable(options.out))
                              : "Add --out results to keep every value, with charts and maps.\n";
    output.flush();
  }
  if (ending.error && !options.events) showRunError(project, *ending.error);
  if (ending.status == run::Status::Interrupted && Interruption::received() != 0 && !options.events)
    say(fmt::format("muster: interrupted after step {}", ending.progress.step));
  if (Interruption::received() != 0) Interruption::endBy(Interruption::received());
  if (ending.status == run::Status::Interrupted) Interruption::endBy(SIGPIPE);
  return ending.status == run::Status::Ok ? kSuccess : kFailure;
}

}  // namespace

int runModel(const RunOptions& options) {
  project::Loader loader;
  const project::Project project = loadProject(loader, options.model);
  if (hasErrors(project.checked.diagnostics)) return refuse(options, project, project.checked.diagnostics);
  showFaults(project);
  try {
    return execute(options, project, compileOptionsOf(options, project));
  } catch (const data::InputError& error) {
    return refuse(options, project, std::array{diagnosticOf(error)});
  } catch (const simulation::RunError& error) {
    // The constants are worked out before the run starts.
    if (options.events) {
      RunOutput output;
      EventPrinter(output, project.model()).end({.status = run::Status::Failed, .error = error});
    } else {
      showRunError(project, error);
    }
    return kFailure;
  }
}

}  // namespace muster::cli
