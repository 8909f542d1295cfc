#include "lang/papyrus/import.hpp"

#include <fmt/core.h>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "interp/data/inputs.hpp"
#include "lang/base/files.hpp"

namespace muster::cli {

int importModel(const ImportOptions& options) {
  if (!options.out.ends_with(".muster"))
    throw std::invalid_argument(fmt::format("the name of a model ends in .muster, unlike `{}`", options.out));
  const papyrus::Import imported = papyrus::importModel(options.file, options.out, data::summariseRaster);
  writeOutput(options.out, imported.text, std::array{options.file}, [&](std::string_view) { return options.force; });
  for (const std::string& warning : imported.warnings) say(fmt::format("{}: warning: {}", options.file, warning));
  say(fmt::format("Wrote {}.", options.out));
  return kSuccess;
}

}  // namespace muster::cli
