// Quick looks at data files, for checking and completion. A text table is read no further than its first rows.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lang/base/diagnostic.hpp"
#include "lang/semantics/model.hpp"

namespace muster::data {

/// The column headings of a declaration's file, as written there. Empty when it cannot be read.
std::vector<std::string> headingsOf(const model::Table& table);

/// The files whose change could change a model's data. For a path with `*` they are its folder and all that match.
std::vector<std::string> filesBehind(const model::Model& model);

/// What is wrong with the tags of a declaration, if anything is.
std::optional<std::string> faultInReading(const model::Reading& reading);

/// Holds each `data` and `raster` declaration against its file: `missing-file`, `unknown-column` and `invalid-data`.
/// The model may have errors.
std::vector<Diagnostic> checkDeclarations(const model::Model& model);

}  // namespace muster::data
