#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "lang/diagrams/diagrams.hpp"

namespace muster::cli {
namespace {

using namespace std::string_view_literals;

/// A comment in each picture shows that Muster drew it, and so may draw over it.
constexpr std::string_view kSignature = "Drawn by Muster";

struct Format {
  std::string_view name;
  std::string_view comment;
  std::string_view before;  ///< The comment goes before the last of these, or else at the end.
};

constexpr Format kFormats[] = {
    {"svg", "<!-- Drawn by Muster -->\n"},
    {"dot", "// Drawn by Muster\n"},
    {"pdf", "% Drawn by Muster\n", "startxref"},
    // A whole chunk: its length, its type, a keyword with its text, and their checksum.
    {"png", "\0\0\0\x17tEXtComment\0Drawn by Muster\xB5\x6B\xDF\x27"sv, "\0\0\0\0IEND"sv},
};

const Format& formatOf(const std::string& path) {
  std::string extension = std::filesystem::path(path).extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
  for (const Format& format : kFormats)
    if (extension == fmt::format(".{}", format.name)) return format;
  throw std::invalid_argument(fmt::format("a diagram's name ends in .svg, .png, .pdf or .dot, unlike `{}`", path));
}

}  // namespace

int diagram(const DiagramOptions& options) {
  const Format& format = formatOf(options.out);
  project::Loader loader;
  const project::Project project = loadProject(loader, options.model);
  const int status = showFaults(project);
  diagrams::Diagram chosen;
  try {
    chosen = diagrams::findDiagram(project.model(), options.name);
  } catch (const diagrams::DiagramError& error) {
    return complain(error.what(), kWrongCall);
  }
  std::string picture =
      diagrams::render(diagrams::draw(project.model(), chosen, project.checked.diagnostics).dot, format.name);
  picture.insert(std::min(picture.rfind(format.before), picture.size()), format.comment);
  writeOutput(options.out, picture, project.dependencies,
              [&](std::string_view old) { return options.force || old.find(kSignature) != std::string_view::npos; });
  if (status != kSuccess) say(fmt::format("Drew {} all the same, with its faults marked.", options.out));
  return status;
}

}  // namespace muster::cli
