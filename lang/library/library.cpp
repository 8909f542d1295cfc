#include "lang/library/library.hpp"

#include <algorithm>

namespace muster::library {

const std::shared_ptr<const syntax::Tree>& tree() {
  static constexpr std::string_view kText =
#include "library_text.inc"
      ;
  static const auto parsed = syntax::parse({std::string(kPath), std::string(kText)});
  return parsed;
}

bool drawsAtRandom(std::string_view function) {
  static const auto draws = [] {
    const std::string& text = tree()->source.text;
    const std::size_t heading = text.find("\n// Random draws"), nextHeading = text.find("\n\n// ", heading);
    std::vector<std::string_view> names;
    for (const syntax::Node* node : tree()->root->children())
      if (heading < node->begin && node->begin < nextHeading) names.push_back(node->text());
    return names;
  }();
  return std::find(draws.begin(), draws.end(), function) != draws.end();
}

}  // namespace muster::library
