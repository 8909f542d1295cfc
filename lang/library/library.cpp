#include "lang/library/library.hpp"

namespace muster::library {

const std::shared_ptr<const syntax::Tree>& tree() {
  static constexpr std::string_view kText =
#include "library_text.inc"
      ;
  static const auto parsed = syntax::parse({std::string(kPath), std::string(kText)});
  return parsed;
}

}  // namespace muster::library
