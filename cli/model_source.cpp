#include "cli/model_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/files.hpp"
#include "cli/run_setup.hpp"
#include "interp/run/checksums.hpp"
#include "lang/base/encoding.hpp"
#include "lang/base/files.hpp"
#include "lang/base/terminal.hpp"
#include "lang/primitives/library.hpp"

namespace muster::cli {
namespace fs = std::filesystem;
namespace {

constexpr double kSecondsBetweenLooks = 0.01;

std::string firstErrorOf(const project::Project& project, const std::optional<simulation::RunError>& early) {
  TerminalRenderer renderer(project.model().files);
  if (early) return early->stack.empty() ? early->what() : renderer.place(early->stack[0].range) + ": " + early->what();
  const Diagnostic& first = *std::ranges::find(project.checked.diagnostics, Severity::Error, &Diagnostic::severity);
  return renderer.place(first.range) + ": " + first.message;
}

std::vector<SourceFile> textsOf(const run::Origin* origin) {
  std::vector<SourceFile> texts;
  if (origin)
    for (const auto& [path, text] : origin->texts) texts.push_back({path, text});
  return texts;
}

}  // namespace

FaultyModel::FaultyModel(project::Project faulty, std::optional<simulation::RunError> early)
    : std::runtime_error(firstErrorOf(faulty, early)), project(std::move(faulty)), error(std::move(early)) {}

ModelSource::ModelSource(RunOptions given) : options(std::move(given)) {
  if (options.restore.empty()) return;
  run::Recipe saved;
  try {
    auto [snapshot, note] = simulation::decodeCheckpoint(readFile(options.restore, SIZE_MAX));
    saved = run::recipeIn(note);
    checkpoint_ = std::make_shared<const simulation::Snapshot>(std::move(snapshot));
  } catch (const FileError&) {
    throw;
  } catch (const std::exception& error) {
    throw FileError("restore", options.restore, error.what());
  }
  if (options.seed && options.seed != saved.seed)
    throw FileError("restore", options.restore,
                    fmt::format("its run has the seed {}, which cannot change", saved.seed));
  if (options.steps && *options.steps < checkpoint_->step)
    throw FileError("restore", options.restore,
                    fmt::format("it is at step {}, which is past --steps", checkpoint_->step));
  options.seed = saved.seed;
  ModelOptions& model = options.model;
  if (!model.schedule) model.schedule = saved.schedule;
  if (model.scenario.empty()) model.scenario = saved.scenario;
  if (model.modules.empty()) model.modules = saved.modules;
  std::erase_if(saved.settings, [&](const std::string& old) {
    return std::ranges::contains(model.settings, nameSetBy(old), nameSetBy);
  });
  model.settings.insert(model.settings.begin(), saved.settings.begin(), saved.settings.end());
}

std::shared_ptr<run::PreparedModel> ModelSource::prepare(const run::Origin* origin, const ir::PassObserver& observer) {
  // Taken before the files are read, so that a save during the reading counts as a further change.
  loaded_ = stamps();
  project::Project project = load(origin);
  if (std::exchange(dependencies_, project.dependencies) != project.dependencies) loaded_ = stamps();
  if (hasErrors(project.checked.diagnostics)) throw FaultyModel(project);
  simulation::CompileOptions compile = compileOptionsOf(options, project);
  compile.observer = observer;
  try {
    const auto prepared = std::make_shared<run::PreparedModel>(project.checked.model, compile, textsOf(origin));
    if (compile.restores || !options.out.empty()) prepared->origin = originOf(project, prepared->inputs, origin);
    warnings_ = project.checked.diagnostics;
    warnings_.insert(warnings_.end(), prepared->inputs.warnings.begin(), prepared->inputs.warnings.end());
    return prepared;
  } catch (const data::InputError& error) {
    project.checked.diagnostics.push_back(diagnosticOf(error));
    throw FaultyModel(project);
  } catch (const simulation::RunError& error) {
    throw FaultyModel(project, error);
  }
}

std::shared_ptr<const run::PreparedModel> ModelSource::variantOf(const run::PreparedModel& twin,
                                                                 std::optional<semantics::WatchRequest> watch) {
  const project::Project project = load(&twin.origin, [&](project::Request& request) {
    request.catalogue = [&](const std::vector<std::string>&) { return twin.model->catalogue; };
    request.checkData = false;
    if (watch) request.watches = {*watch};
  });
  if (hasErrors(project.checked.diagnostics)) throw FaultyModel(project);
  if (watch && !project.model().watches[0].error.empty()) throw std::invalid_argument(project.model().watches[0].error);
  return std::make_shared<run::PreparedModel>(project.checked.model,
                                              simulation::CompileOptions{.restores = true, .debugging = !watch}, twin);
}

bool ModelSource::hasChanged() {
  if (sinceLook_.seconds() < kSecondsBetweenLooks) return false;
  sinceLook_ = {};
  const Stamps now = stamps();
  // A file that is still being written differs from one look to the next.
  return std::exchange(lastSeen_, now) == now && now != loaded_;
}

run::Session::Options ModelSource::sessionOptions(const model::Model& model) const {
  return {.engine = engineOf(options), .run = settingsOf(options, model), .checkpoint = checkpoint_};
}

run::Recipe ModelSource::recipe(const run::Session& session) const {
  const ModelOptions& model = options.model;
  return {model.file,
          model.scenario,
          session.prepared()->origin.settings,
          model.modules,
          model.schedule,
          options.steps,
          options.seed.value_or(kDefaultSeed),
          options.recordings,
          options.restore,
          options.watch || options.live};
}

void ModelSource::guardCheckpoint(const std::string& path) const {
  guardOutput(path, dependencies_, [](std::string_view old) {
    try {
      return !simulation::decodeCheckpoint(old).second.empty();
    } catch (const simulation::Misfit&) {
      return false;
    }
  });
}

void ModelSource::writeCheckpoint(const simulation::Snapshot& snapshot, const run::Session& session,
                                  const std::string& path) const {
  writeFileAtomically(path, simulation::encodeCheckpoint(snapshot, recipe(session).json()));
}

ModelSource::Stamps ModelSource::stamps() const {
  Stamps found;
  std::error_code absent;
  for (const std::string& path : dependencies_)
    found.emplace_back(fs::last_write_time(path, absent), fs::file_size(path, absent));
  return found;
}

project::Project ModelSource::load(const run::Origin* origin, const std::function<void(project::Request&)>& adjust) {
  ModelOptions model = options.model;
  if (origin) model.settings = origin->settings;
  const std::vector<SourceFile> texts = textsOf(origin);
  if (project::isCppPath(model.file)) throw FileError("run", model.file, "it is C++; name the model that uses it");
  project::Request request = requestFor(loader_, model);
  for (const SourceFile& text : texts) request.overlays.push_back(&text);
  if (adjust) adjust(request);
  return loader_.load(request);
}

run::Origin ModelSource::originOf(const project::Project& project, const data::Inputs& inputs,
                                  const run::Origin* given) const {
  run::Origin origin{given ? given->settings : options.model.settings};
  for (const auto& source : project.sources) origin.texts[source->source.path] = source->source.text;
  for (const std::string& path : project.dependencies) {
    if (!project::isCppPath(path)) continue;
    if (given && given->texts.contains(path)) {
      origin.texts[path] = given->texts.at(path);
    } else if (fs::is_regular_file(path)) {
      origin.texts[path] = decodeSource(readFile(path));
    }
  }
  for (const auto& [path, text] : origin.texts) origin.checksums[path] = run::checksumOfText(text);
  for (const std::string& path : inputs.files) origin.checksums[path] = run::checksumOf(path);
  if (!project.model().cppFiles.empty())
    for (const std::string& path : primitives::filesBuiltFrom(*project.model().catalogue))
      if (!origin.texts.contains(path)) origin.checksums[path] = run::checksumOf(path);
  if (!options.restore.empty()) origin.checksums[options.restore] = run::checksumOf(options.restore);
  return origin;
}

EditOutcome applyEdit(ModelSource& source, run::Session& session) {
  try {
    const auto prepared = source.prepare();
    const run::Origin& latest = session.versions().back().prepared->origin;
    if (prepared->origin.checksums == latest.checksums && prepared->origin.settings == latest.settings) return {};
    return {"applied", session.edit(prepared)};
  } catch (const simulation::Misfit& misfit) {
    return {"misfit", misfit.what()};
  } catch (const simulation::RunError& error) {
    return {"misfit", error.what()};
  } catch (const std::exception& error) {
    return {"incoherent", error.what()};
  }
}

}  // namespace muster::cli
