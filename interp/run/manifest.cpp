#include "interp/run/manifest.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "interp/data/csv_writer.hpp"

namespace muster::run {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormat = "muster-run";
constexpr int kVersion = 1;

std::string shellWord(const std::string& text) {
  const auto plain = [](unsigned char letter) { return std::isalnum(letter) || std::strchr("+,-./:=_", letter); };
  if (!text.empty() && std::ranges::all_of(text, plain)) return text;
  std::string quoted = "'";
  for (const char letter : text) quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return quoted + "'";
}

Json valueAt(const data::Column& column, std::size_t row) {
  if (isMissing(column, row)) return nullptr;
  switch (column.type) {
    case data::Column::Type::Bool: return column.integers[row] != 0;
    case data::Column::Type::Int: return column.integers[row];
    case data::Column::Type::Real: return column.reals[row];
    default: return data::valueText(column, row);
  }
}

Json jsonOf(const Recipe& recipe) {
  return {{"file", recipe.file},
          {"scenario", recipe.scenario},
          {"with", recipe.modules},
          {"set", recipe.settings},
          {"schedule", recipe.schedule ? Json(*recipe.schedule) : Json()},
          {"steps", recipe.steps ? Json(*recipe.steps) : Json()},
          {"seed", recipe.seed},
          {"record", recipe.recordings},
          {"restore", recipe.restore}};
}

Recipe recipeOf(const Json& json) {
  Recipe recipe{json.at("file"), json.at("scenario"), json.at("set"), json.at("with")};
  if (!json.at("schedule").is_null()) recipe.schedule = json["schedule"].get<std::string>();
  if (!json.at("steps").is_null()) recipe.steps = json["steps"].get<std::int64_t>();
  json.at("seed").get_to(recipe.seed);
  json.at("record").get_to(recipe.recordings);
  json.at("restore").get_to(recipe.restore);
  return recipe;
}

/// Each edit holds the files that it changed.
Json editsOf(const std::vector<Version>& versions) {
  Json edits = Json::array();
  for (std::size_t place = 1; place < versions.size(); ++place) {
    const Origin &before = versions[place - 1].prepared->origin, &after = versions[place].prepared->origin;
    Json changed = Json::object();
    for (const auto& [path, text] : after.texts)
      if (!before.texts.contains(path) || before.texts.at(path) != text) changed[path] = text;
    edits.push_back(
        {{"step", versions[place].step}, {"set", after.settings}, {"inputs", after.checksums}, {"sources", changed}});
  }
  return edits;
}

Json parseManifest(const std::string& text) {
  Json json = Json::parse(text);
  if (json.at("format").get<std::string>() != kFormat) throw std::invalid_argument("it is not the run.json of a run");
  if (json.at("version").get<int>() > kVersion) throw std::invalid_argument("a later version of Muster wrote it");
  return json;
}

std::string textOf(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string Recipe::json() const { return textOf(jsonOf(*this)); }

Recipe recipeIn(const std::string& json) {
  try {
    return recipeOf(Json::parse(json));
  } catch (const Json::exception&) {
    throw std::invalid_argument("it does not say how its run was started");
  }
}

std::string commandLineOf(const Recipe& recipe) {
  std::string line = "muster run " + shellWord(recipe.file);
  if (!recipe.scenario.empty()) line += " --scenario " + shellWord(recipe.scenario);
  for (const std::string& module : recipe.modules) line += " --with " + shellWord(module);
  for (const std::string& setting : recipe.settings) line += " --set " + shellWord(setting);
  if (recipe.schedule) line += " --schedule " + shellWord(*recipe.schedule);
  if (recipe.steps) line += fmt::format(" --steps {}", *recipe.steps);
  for (const std::string& recording : recipe.recordings) line += " --record " + shellWord(recording);
  if (!recipe.restore.empty()) line += " --restore " + shellWord(recipe.restore);
  return fmt::format("{} --seed {}", line, recipe.seed);
}

std::string Manifest::commandLine() const {
  return versions.size() > 1 ? "muster run --repeat run.json" : commandLineOf(recipe);
}

std::string Manifest::json(const Ending* ending) const {
  const PreparedModel& first = *versions.front().prepared;
  Json json = {{"format", kFormat},
               {"version", kVersion},
               {"muster", MUSTER_VERSION},
               {"model", first.model->name},
               {"folder", std::filesystem::current_path().native()},
               {"command", commandLine()}};
  json.update(jsonOf(recipe));
  json["parameters"] = Json::object();
  for (const data::Column& column : parameters.columns) json["parameters"][column.name] = valueAt(column, 0);
  json["inputs"] = first.origin.checksums;
  json["outputs"] = outputs;
  json["status"] = ending ? nameOf(ending->status) : "running";
  if (ending) json["last_step"] = ending->progress.step;
  if (ending && ending->error) json["error"] = ending->error->what();
  if (versions.size() > 1 || recipe.editable) json["sources"] = first.origin.texts;
  if (versions.size() > 1) json["edits"] = editsOf(versions);
  return textOf(json, 2) + "\n";
}

Repetition repetitionIn(const std::string& text) {
  try {
    const Json json = parseManifest(text);
    Repetition repetition{recipeOf(json), json.at("folder")};
    if (json.at("status") == "interrupted") repetition.interruptedAt = json.at("last_step").get<std::int64_t>();
    Origin origin;
    const auto addStage = [&](const Json& stage) {
      stage.at("set").get_to(origin.settings);
      stage.at("inputs").get_to(origin.checksums);
      for (const auto& [path, source] : stage.value("sources", decltype(origin.texts){})) origin.texts[path] = source;
      repetition.stages.push_back({stage.value("step", std::int64_t{0}), origin});
    };
    addStage(json);
    for (const Json& edit : json.value("edits", Json::array())) addStage(edit);
    return repetition;
  } catch (const Json::exception&) {
    throw std::invalid_argument("it is not the whole run.json of a run");
  }
}

std::vector<std::string> outputsListedIn(const std::string& json) {
  try {
    return parseManifest(json).at("outputs").get<std::vector<std::string>>();
  } catch (const std::exception&) {
    return {};
  }
}

bool beganFrom(const std::string& json, const std::string& checksum) {
  try {
    const Json manifest = parseManifest(json);
    return manifest.at("inputs").value(manifest.at("restore").get<std::string>(), "") == checksum;
  } catch (const std::exception&) {
    return false;
  }
}

std::string jsonValue(const data::Column& column, std::size_t row) { return textOf(valueAt(column, row)); }

}  // namespace muster::run
