#include "interp/run/manifest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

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

}  // namespace

std::string Recipe::commandLine() const {
  std::string line = "muster run " + shellWord(file);
  if (!scenario.empty()) line += " --scenario " + shellWord(scenario);
  for (const std::string& module : modules) line += " --with " + shellWord(module);
  for (const std::string& setting : settings) line += " --set " + shellWord(setting);
  if (schedule) line += " --schedule " + shellWord(*schedule);
  if (steps) line += fmt::format(" --steps {}", *steps);
  for (const std::string& recording : recordings) line += " --record " + shellWord(recording);
  return fmt::format("{} --seed {}", line, seed);
}

std::string Manifest::json(const Ending* ending) const {
  Json values = Json::object(), checksums = Json::object();
  for (const data::Column& column : parameters.columns) values[column.name] = valueAt(column, 0);
  for (const auto& [path, checksum] : inputs) checksums[path] = checksum.empty() ? Json() : Json("xxh3:" + checksum);
  Json json = {{"format", kFormat},
               {"version", kVersion},
               {"muster", MUSTER_VERSION},
               {"model", modelName},
               {"folder", std::filesystem::current_path().native()},
               {"command", recipe.commandLine()},
               {"file", recipe.file},
               {"scenario", recipe.scenario.empty() ? Json() : Json(recipe.scenario)},
               {"with", recipe.modules},
               {"set", recipe.settings},
               {"schedule", recipe.schedule ? Json(*recipe.schedule) : Json()},
               {"steps", recipe.steps ? Json(*recipe.steps) : Json()},
               {"seed", recipe.seed},
               {"record", recipe.recordings},
               {"parameters", values},
               {"inputs", checksums},
               {"outputs", outputs},
               {"status", ending ? nameOf(ending->status) : "running"}};
  if (ending) json["last_step"] = ending->progress.step;
  if (ending && ending->error) json["error"] = ending->error->what();
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string checksumOf(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  if (!file) return {};
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  std::vector<char> block(1 << 16);
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get()))
    XXH3_64bits_update(state.get(), block.data(), count);
  return std::ferror(file.get()) ? "" : fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

std::vector<std::string> outputsListedIn(const std::string& json) {
  try {
    const Json manifest = Json::parse(json);
    if (manifest.at("format").get<std::string>() != kFormat || manifest.at("version").get<int>() > kVersion) return {};
    return manifest.at("outputs").get<std::vector<std::string>>();
  } catch (const Json::exception&) {
    return {};
  }
}

std::string jsonValue(const data::Column& column, std::size_t row) {
  return valueAt(column, row).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace muster::run
