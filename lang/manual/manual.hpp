// The documentation of a model: a site that needs no server or script, and a draft of its ODD description.
#pragma once

#include <string>
#include <vector>

#include "lang/project/project.hpp"

namespace muster::manual {

inline constexpr std::string_view kOddFile = "odd.md";

struct File {
  std::string name;  ///< All the files lie in one folder.
  std::string content;
};

/// The model must have no errors. Nothing of it is run, and nothing is written.
std::vector<File> document(const project::Project& project);

/// True of a file that `document` made and that nobody has edited since.
bool isUntouched(std::string_view content);

}  // namespace muster::manual
