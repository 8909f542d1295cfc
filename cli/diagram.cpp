#include <fmt/core.h>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "lang/diagrams/diagrams.hpp"
#include "lang/diagrams/picture_files.hpp"

namespace muster::cli {

int diagram(const DiagramOptions& options) {
  const diagrams::PictureFormat& format = diagrams::pictureFormatOf(options.out);
  project::Loader loader;
  const project::Project project = loadProject(loader, options.model);
  const int status = showFaults(project);
  diagrams::Diagram chosen;
  try {
    chosen = diagrams::findDiagram(project.model(), options.name);
  } catch (const diagrams::DiagramError& error) {
    return complain(error.what(), kWrongCall);
  }
  const std::string picture =
      diagrams::render(diagrams::draw(project.model(), chosen, project.checked.diagnostics).dot, format.name);
  writeOutput(options.out, diagrams::withSignature(picture, format), project.dependencies,
              [&](std::string_view old) { return options.force || diagrams::hasSignature(old); });
  if (status != kSuccess) say(fmt::format("Drew {} all the same, with its faults marked.", options.out));
  return status;
}

}  // namespace muster::cli
