// The comments `// muster-allow: code`, each of which silences a warning on the next line of code.
#pragma once

#include "lang/syntax/tree.hpp"

namespace muster::project {

/// Removes the warnings that are silenced. `sources` are by FileId.
void dropAllowedWarnings(std::vector<Diagnostic>& diagnostics,
                         const std::vector<std::shared_ptr<const syntax::Tree>>& sources);

/// A warning for each such comment that names no code.
std::vector<Diagnostic> misspeltAllowances(const std::vector<std::shared_ptr<const syntax::Tree>>& sources);

}  // namespace muster::project
