#include "interp/run/prepared_model.hpp"

#include <fmt/core.h>

#include "interp/run/stopwatch.hpp"
#include "lang/base/text.hpp"
#include "lang/semantics/hierarchy.hpp"
#include "lang/semantics/symbols.hpp"

namespace muster::run {
namespace {

template <class Named>
const Named* findNamed(const std::vector<const Named*>& candidates, std::string_view name, std::string_view absence) {
  std::vector<std::string_view> names;
  for (const Named* candidate : candidates) {
    if (candidate->name == name) return candidate;
    names.push_back(candidate->name);
  }
  throw std::invalid_argument(fmt::format("{} `{}`{}", absence, name, didYouMean(nearestName(name, names))));
}

bool callsOperations(const model::Phase& phase) {
  return std::ranges::any_of(phase.actors, &model::Actor::operation) ||
         std::ranges::any_of(phase.children, callsOperations);
}

bool hasTurn(const model::Kind* kind) {
  const auto acts = [](const model::Application* applied) { return applied->stereotype->name != "Show"; };
  return !kind->steps.empty() || !kind->machines.empty() || std::ranges::any_of(kind->applications, acts) ||
         std::ranges::any_of(kind->attributes, &model::Attribute::next);
}

}  // namespace

PreparedModel::PreparedModel(std::shared_ptr<const model::Model> checked, const simulation::CompileOptions& options,
                             const std::vector<SourceFile>& overlays)
    : model(std::move(checked)),
      sharedInputs(std::make_shared<const data::Inputs>(data::loadInputs(*model))),
      inputs(*sharedInputs) {
  const Stopwatch stopwatch;
  if (!model->cppFiles.empty()) library = primitives::loadLibrary(*model->catalogue, overlays);
  compiled = std::make_unique<simulation::CompiledModel>(*model, inputs, library.get(), options);
  compileSeconds = stopwatch.seconds();
}

PreparedModel::PreparedModel(std::shared_ptr<const model::Model> checked, const simulation::CompileOptions& options,
                             const PreparedModel& twin)
    : model(std::move(checked)),
      sharedInputs(twin.sharedInputs),
      inputs(*sharedInputs),
      library(twin.library),
      compiled(std::make_unique<simulation::CompiledModel>(*model, inputs, library.get(), options)),
      origin(twin.origin) {}

PreparedModel::PreparedModel(const PreparedModel& twin, std::unique_ptr<simulation::CompiledModel> variant)
    : model(twin.model),
      sharedInputs(twin.sharedInputs),
      inputs(*sharedInputs),
      library(twin.library),
      compiled(std::move(variant)) {}

simulation::Recording findRecording(const model::Model& model, const std::string& name) {
  const std::size_t dot = name.find('.');
  if (dot == std::string::npos)
    throw std::invalid_argument(fmt::format("--record needs `Kind.attribute`, but has `{}`", name));
  std::vector<const model::Kind*> kinds = model.kinds;
  std::erase(kinds, model.world);
  const model::Kind* kind = findNamed(kinds, name.substr(0, dot), "--record: the model has no kind");
  const std::string member = name.substr(dot + 1);
  const bool placed = model::isPlacedAgent(*kind);
  if (member == "position" && model.space && placed) return {kind};
  std::vector<const model::Symbol*> members;
  std::ranges::copy(model::allMembers(kind, &model::Kind::attributes), std::back_inserter(members));
  std::ranges::copy(model::allMembers(kind, &model::Kind::machines), std::back_inserter(members));
  return {kind, findNamed(members, member,
                          fmt::format("--record: `{}` has no attribute, channel or state machine", kind->name))};
}

bool actsInSteps(const model::Model& model) {
  const auto calls = [](const model::Schedule* schedule) { return callsOperations(schedule->phase); };
  return std::ranges::any_of(model.kinds, hasTurn) || std::ranges::any_of(model.schedules, calls) ||
         !model.lateApplications.empty();
}

}  // namespace muster::run
