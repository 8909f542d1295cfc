#include "cli/run_setup.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "cli/messages.hpp"
#include "lang/base/codes.hpp"
#include "lang/base/terminal.hpp"

namespace muster::cli {
namespace {

int processorCount() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

bool saysWhenToStop(const RunOptions& options, const model::Model& model) {
  return options.steps || model.clock.duration || model.clock.until;
}

}  // namespace

simulation::CompileOptions compileOptionsOf(const RunOptions& options, const project::Project& project) {
  const model::Model& model = project.model();
  if (!project::isModel(*project.sources.back()))
    throw std::invalid_argument(
        fmt::format("`{}` is a module; give it a line such as `model Valley`, or add it to a model with --with",
                    options.model.file));
  if (!saysWhenToStop(options, model) && !options.onlyPrints() && !options.live && run::actsInSteps(model))
    throw std::invalid_argument(fmt::format(
        "`{}` does not say when to stop; add `clock {{ duration = 100 steps }}` to it, or run it with --steps 100",
        options.model.file));
  if (!options.recordings.empty() && options.out.empty() && !options.onlyPrints() && !options.live)
    throw std::invalid_argument("--record needs a folder to write in; add --out results");

  const std::vector<std::string> passes = simulation::passNames();
  for (const std::string& pass : options.disabledPasses)
    if (!std::ranges::contains(passes, pass))
      throw std::invalid_argument(
          fmt::format("there is no pass `{}`; the passes are {}", pass, fmt::join(passes, ", ")));

  simulation::CompileOptions compile{.pictures = !options.out.empty() || options.live,
                                     .disabledPasses = options.disabledPasses,
                                     .restores = options.live || options.watch || !options.restore.empty() ||
                                                 !options.repeat.empty() || !options.checkpoint.empty(),
                                     .inspects = options.live,
                                     .counts = options.live,
                                     .debugging = options.profile};
  for (const std::string& name : options.recordings) {
    const simulation::Recording recording = run::findRecording(model, name);
    const auto same = [&](const auto& old) { return old.kind == recording.kind && old.member == recording.member; };
    if (std::ranges::none_of(compile.recordings, same)) compile.recordings.push_back(recording);
  }
  return compile;
}

simulation::Simulation::Options settingsOf(const RunOptions& options, const model::Model& model) {
  return {.seed = options.seed.value_or(kDefaultSeed),
          .threads = options.threads > 0 ? options.threads : processorCount(),
          .lastStep = saysWhenToStop(options, model) || options.live ? options.steps : 0};
}

run::EngineChoice engineOf(const RunOptions& options) {
  if (options.engine == "auto") return run::EngineChoice::Auto;
  return options.engine == "native" ? run::EngineChoice::Native : run::EngineChoice::Interpreter;
}

Diagnostic diagnosticOf(const data::InputError& error) { return {Code::InvalidData, error.range, error.what()}; }

void showRunError(const model::Model& model, const simulation::RunError& error) {
  constexpr std::size_t kInnerFrames = 8, kOuterFrames = 4;
  const auto& stack = error.stack;
  const SourceRange place = stack.empty() ? SourceRange{} : stack.front().range;
  showDiagnostics(model.files, std::array{Diagnostic{Code::RunTimeError, place, error.what()}});
  say(fmt::format("      in step {}, for {}", error.step, error.agent.empty() ? "the world" : error.agent));
  TerminalRenderer renderer(model.files);
  for (std::size_t depth = 0; depth < stack.size(); ++depth) {
    if (depth == kInnerFrames && stack.size() > kInnerFrames + kOuterFrames + 1) {
      say(fmt::format("      ... {} more calls", stack.size() - kInnerFrames - kOuterFrames));
      depth = stack.size() - kOuterFrames;
    }
    say(fmt::format("      {} {} ({})", depth == 0 ? "in" : "called from", stack[depth].name,
                    renderer.place(stack[depth].range)));
  }
}

}  // namespace muster::cli
