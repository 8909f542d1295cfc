#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "cli/events.hpp"
#include "cli/live.hpp"
#include "cli/messages.hpp"
#include "cli/run_setup.hpp"
#include "interp/ir/print.hpp"
#include "interp/native/native.hpp"
#include "interp/run/checksums.hpp"
#include "interp/run/results_folder.hpp"
#include "lang/base/files.hpp"

namespace muster::cli {
namespace fs = std::filesystem;
namespace {

/// Lets Ctrl-C and its like end the run with the step that is under way, so that the results are whole.
/// If that step goes on too long, or at a second Ctrl-C, the program ends at once with the rows that it has.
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
  }

  void tick(const run::Progress& /*progress*/) override {
    if (received_ == 0 || ++ticksWaited_ != kTicksOfGrace) return;
    say(patient ? "\nmuster: finishing; a second Ctrl-C would end it at once"
                : "\nmuster: interrupted within a step; the rows before it are kept");
    if (!patient) endBy(received_);
  }

  static int received() { return received_; }

  /// A shell stops a loop only for a program that the signal itself has ended.
  static void endBy(int number) {
    std::fflush(nullptr);
    std::signal(number, SIG_DFL);
    std::raise(number);
  }

  std::atomic<bool> patient = false;  ///< Something that is still to be written is worth any wait.

 private:
  static constexpr int kTicksOfGrace = 60;
  static inline std::atomic<int> received_ = 0;
  int ticksWaited_ = 0;
};

bool outputIsPipe() {
  struct stat status{};
  return fstat(STDOUT_FILENO, &status) == 0 && S_ISFIFO(status.st_mode);
}

/// Reads a manifest, goes to the folder in which its run was made, and takes its options.
run::Repetition beginRepetition(RunOptions& options) {
  run::Repetition repetition;
  try {
    repetition = run::repetitionIn(readFile(options.repeat));
  } catch (const std::invalid_argument& error) {
    throw FileError("repeat", options.repeat, error.what());
  }
  const run::Recipe& recipe = repetition.recipe;
  for (std::string* path : {&options.out, &options.checkpoint})
    if (!path->empty()) *path = fs::absolute(*path);
  if (fs::exists(fs::path(repetition.folder) / recipe.file)) fs::current_path(repetition.folder);
  for (const auto& [step, origin] : repetition.stages)
    for (const auto& [path, checksum] : origin.checksums)
      if (!origin.texts.contains(path) && run::checksumOf(path) != checksum)
        throw FileError("repeat", options.repeat, fmt::format("`{}` has changed or gone since that run read it", path));
  options.model = {recipe.file, recipe.scenario, recipe.settings, recipe.modules, recipe.schedule};
  options.steps = recipe.steps;
  options.seed = recipe.seed;
  options.restore = recipe.restore;
  if (options.recordings.empty() && !options.out.empty()) options.recordings = recipe.recordings;
  return repetition;
}

int printCode(ModelSource& source, RunOutput& output) {
  const RunOptions& options = source.options;
  const auto prepared = source.prepare(nullptr, [&](std::string_view pass, const ir::Program& program) {
    if (options.printPasses) output.pending += fmt::format("=== After {}\n{}", pass, ir::print(program));
  });
  if (options.printIr) output.pending += ir::print(prepared->compiled->program());
  if (options.printAssembly) output.pending += native::assembly(prepared->compiled->program());
  output.flush();
  return kSuccess;
}

/// One run from its start to its end.
class Run {
 public:
  Run(ModelSource& source, run::Repetition repetition, RunOutput& output, bool pipes)
      : source_(source),
        options_(source.options),
        repetition_(std::move(repetition)),
        output_(output),
        progress_(pipes) {
    const auto prepared = source.prepare(repetition_.stages.empty() ? nullptr : &repetition_.stages[0].origin);
    showDiagnostics(prepared->model->files, source.warnings());
    if (!options_.checkpoint.empty()) source.guardCheckpoint(options_.checkpoint);
    if (!options_.checkpoint.empty() && !options_.out.empty() &&
        run::ResultsFolder::mayWrite(options_.out, options_.checkpoint))
      throw std::invalid_argument(fmt::format(
          "the checkpoint `{}` would replace results of this run; choose another name", options_.checkpoint));
    run::Session::Options settings = source.sessionOptions(*prepared->model);
    if (options_.profile) settings.run.debugger = &profiler_.emplace(*prepared->model);
    session_.emplace(prepared, std::move(settings));
    if (!options_.out.empty()) results_.emplace(options_.out, *session_, source.recipe(*session_));
  }

  int execute() {
    CsvPrinter csv(output_);
    EventPrinter events(output_, model());
    run::History history;
    Interruption interruption;
    interruption.patient = !options_.checkpoint.empty();
    const bool summarises = !options_.events && output_.isTerminal();
    std::vector<run::Observer*> observers;
    if (results_) observers.push_back(&*results_);
    if (options_.events) {
      observers.push_back(&events);
    } else {
      observers.insert(observers.end(), {&progress_, summarises ? static_cast<run::Observer*>(&history) : &csv});
    }
    observers.push_back(&interruption);

    const run::Plan plan{.wantsLayers = results_.has_value(),
                         .interrupted =
                             [&] {
                               const bool ends = isInterrupted();
                               if (ends) interruption.patient = true;
                               return ends;
                             },
                         .beforeStep = [&] { beforeStep(); },
                         .afterStep =
                             [&] {
                               if (profiler_) profiler_->endStep();
                             },
                         .beforeStop =
                             [&] {
                               if (!options_.checkpoint.empty()) lastState_ = session_->simulation().snapshot();
                             }};
    const run::Ending ending = run::runModel(*session_, plan, observers);
    if (lastState_) source_.writeCheckpoint(*lastState_, *session_, options_.checkpoint);
    if (summarises && !ending.error) {
      output_.pending = summaryOf(model().name, history, ending);
      output_.pending += results_
                             ? fmt::format("The results are in {0}; open {0}/report.html.\n", printable(options_.out))
                             : "Add --out results to keep every value, with charts and maps.\n";
      output_.flush();
    }
    return conclude(ending);
  }

 private:
  const model::Model& model() const { return *session_->prepared()->model; }

  /// `muster run --out results | head` still fills the folder, but a run whose editor has gone is of no use.
  bool isAbandoned() const { return output_.closed && ((!results_ && options_.checkpoint.empty()) || options_.events); }

  bool isInterrupted() const {
    return Interruption::received() != 0 || isAbandoned() || repetition_.interruptedAt == session_->step();
  }

  void beforeStep() {
    // Better to learn now than at the end that the C++ objects cannot be saved.
    if (!options_.checkpoint.empty() && session_->step() == session_->firstStep() && !model().cppFiles.empty())
      simulation::encodeCheckpoint(session_->simulation().snapshot(), "");
    const auto& stages = repetition_.stages;
    for (std::size_t next;
         (next = session_->versions().size()) < stages.size() && stages[next].step == session_->step();)
      session_->edit(source_.prepare(&stages[next].origin));
    for (;;) {
      if (options_.watch && source_.hasChanged()) takeEdit();
      const double wait = pacer_.secondsToWait(options_.pace);
      if (wait <= 0 || isInterrupted()) break;
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(wait, 0.01)));
    }
    pacer_.noteStep(options_.pace);
    if (profiler_) profiler_->beginStep();
  }

  void takeEdit() {
    const EditOutcome outcome = applyEdit(source_, *session_);
    std::string news;
    if (outcome.status == "incoherent") news = "the run goes on as it was, because of " + outcome.message;
    if (outcome.status == "misfit") news = outcome.message + "; the run goes on as it was. Restart it to use that edit";
    if (outcome.status == "applied") {
      news = fmt::format("the edit applies after step {}", session_->step());
      if (!outcome.message.empty()) news += "; " + outcome.message;
      const auto& first = session_->versions().front().prepared->model->world->probes;
      for (const model::Probe* probe : model().world->probes)
        if (!std::ranges::contains(first, probe->name, &model::Probe::name))
          news += fmt::format("; the new probe `{}` is recorded only after a restart", probe->name);
    }
    if (!news.empty()) say((isatty(STDERR_FILENO) ? "\nmuster: " : "muster: ") + news);
  }

  int conclude(const run::Ending& ending) {
    if (profiler_) say(profileOf(model(), *profiler_));
    if (ending.error && !options_.events) showRunError(model(), *ending.error);
    if (ending.status == run::Status::Interrupted && Interruption::received() != 0 && !options_.events)
      say(fmt::format("muster: interrupted after step {}", ending.progress.step));
    if (Interruption::received() != 0) Interruption::endBy(Interruption::received());
    if (ending.status == run::Status::Interrupted && isAbandoned()) Interruption::endBy(SIGPIPE);
    return ending.error ? kFailure : kSuccess;
  }

  ModelSource& source_;
  const RunOptions& options_;
  run::Repetition repetition_;
  RunOutput& output_;
  ProgressPrinter progress_;
  run::Pacer pacer_;
  std::optional<run::Profiler> profiler_;
  std::optional<run::Session> session_;
  std::optional<run::ResultsFolder> results_;
  std::optional<simulation::Snapshot>
      lastState_;  ///< Written after the results, which a failure to do so must not cost.
};

int refuse(const FaultyModel& faulty, const RunOptions& options, RunOutput& output) {
  const project::Project& project = faulty.project;
  if (options.events || options.live) {
    EventPrinter events(output, project.model());
    events.sendFaults(project.checked.diagnostics);
    events.end({.status = run::Status::Failed, .error = faulty.error});
  } else {
    showDiagnostics(project.model().files, project.checked.diagnostics);
    if (faulty.error) showRunError(project.model(), *faulty.error);
  }
  return project.checked.wrongOverride ? kWrongCall : kFailure;
}

}  // namespace

int runModel(const RunOptions& given) {
  RunOptions options = given;
  if (!(options.pace >= 0)) throw std::invalid_argument("--pace needs a number of steps a second, such as 10 or 0.5");
  const run::Repetition repetition = options.repeat.empty() ? run::Repetition{} : beginRepetition(options);
  if (options.model.file.empty()) throw std::invalid_argument("name the model to run; see `muster run --help`");
  ModelSource source(options);
  const bool pipes = outputIsPipe();
  RunOutput output;
  try {
    if (options.onlyPrints()) return printCode(source, output);
    if (options.live) return runLive(source, output);
    Run run(source, repetition, output, pipes);
    try {
      return run.execute();
    } catch (const FileError& error) {
      return complain(error.what(), kFailure);
    }
  } catch (const FaultyModel& faulty) {
    return refuse(faulty, options, output);
  } catch (const simulation::Misfit& misfit) {
    return complain(fmt::format("cannot {} `{}`: {}", options.restore.empty() ? "write" : "restore",
                                options.restore.empty() ? options.checkpoint : options.restore, misfit.what()),
                    kWrongCall);
  }
}

}  // namespace muster::cli
