// Checks a model given as text, as the command and the editor do.
#pragma once

#include "lang/project/project.hpp"

namespace muster::test {

inline project::Project checked(std::string text) {
  const SourceFile source{"unsaved.muster", std::move(text)};
  return project::Loader().load({.path = source.path, .overlays = {&source}});
}

/// The code of each diagnostic, in order and parted by spaces.
inline std::string codesOf(const project::Project& project) {
  std::string codes;
  for (const Diagnostic& diagnostic : project.checked.diagnostics)
    codes += (codes.empty() ? "" : " ") + std::string(describe(diagnostic.code).name);
  return codes;
}

}  // namespace muster::test
