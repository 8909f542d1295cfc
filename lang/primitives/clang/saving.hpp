// Works out how a checkpoint stores the objects of a class.
#pragma once

#include "lang/primitives/clang/declarations.hpp"

namespace muster::primitives {

/// Fills in `savedParts`, `unsavable` and `layout`.
void describeSaving(const clang::CXXRecordDecl& record, Class& bound);

}  // namespace muster::primitives
