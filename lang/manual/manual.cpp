#include "lang/manual/manual.hpp"

#include <fmt/core.h>

#include "lang/base/cache.hpp"
#include "lang/manual/describer.hpp"

namespace muster::manual {
namespace {

constexpr std::string_view kSealStart = "<!-- Written by muster doc: ";

/// A comment in HTML, SVG and Markdown alike, with the digest of all that comes before it.
std::string sealOf(std::string_view content) { return fmt::format("{}{} -->\n", kSealStart, digestOf(content)); }

}  // namespace

std::vector<File> document(const project::Project& project) {
  const Describer describer(project);
  std::vector<File> files = sitePages(describer);
  for (File& picture : describer.pictures()) files.push_back(std::move(picture));
  files.push_back({std::string(kOddFile), oddDescription(describer)});
  for (File& file : files) file.content += sealOf(file.content);
  return files;
}

bool isUntouched(std::string_view content) {
  const std::size_t seal = content.rfind(kSealStart);
  return seal != std::string_view::npos && content.substr(seal) == sealOf(content.substr(0, seal));
}

}  // namespace muster::manual
