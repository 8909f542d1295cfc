// Finds the marked declarations of one parsed translation unit, and what is wrong with them.
#pragma once

#include <clang/Basic/SourceManager.h>

#include <optional>

#include "lang/primitives/catalogue.hpp"

namespace clang {
class Sema;
}  // namespace clang

namespace muster::primitives {

/// Adds to the catalogue what earlier units have not, and lists that in `unit.provides`.
void collectDeclarations(clang::Sema& sema, Unit& unit, Catalogue& catalogue);

/// The token at a location. Nothing when it is in no file.
std::optional<Place> placeAt(clang::SourceLocation location, const clang::SourceManager& sources);

}  // namespace muster::primitives
