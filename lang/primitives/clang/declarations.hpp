// Finds the marked declarations of one parsed translation unit, and what is wrong with them.
#pragma once

#include <clang/Basic/SourceManager.h>

#include <optional>

#include "lang/primitives/catalogue.hpp"

namespace clang {
class CXXRecordDecl;
class NamedDecl;
class Sema;
}  // namespace clang

namespace muster::primitives {

/// Adds all that the unit declares. Repeats and clashes of names are left to Joining.
void collectDeclarations(clang::Sema& sema, const Unit& unit, Catalogue& catalogue);

std::string qualifiedNameOf(const clang::NamedDecl& declaration);
/// Whether code outside every class can write its name.
bool isNameable(const clang::NamedDecl& declaration);
bool isStandard(const clang::CXXRecordDecl* record, llvm::StringRef name);

/// The token at a location. Nothing when it is in no file.
std::optional<Place> placeAt(clang::SourceLocation location, const clang::SourceManager& sources);

}  // namespace muster::primitives
