// What the checker's tests share.
#pragma once

#include "lang/semantics/check.hpp"

namespace muster::test {

/// One source for each text, the last being the main file.
semantics::Input inputOf(const std::vector<std::string>& texts);
inline semantics::Checked checkText(const std::string& text) { return semantics::check(inputOf({text})); }

/// A line for each diagnostic: `code|the text that it underlines`.
std::string summaryOf(const semantics::Checked& checked);
/// The same with the messages, for the output of a test that fails.
std::string messagesOf(const semantics::Checked& checked);

/// How a model breaks the promises of lang/semantics/code.hpp; empty when it keeps them all.
std::string brokenPromises(const model::Model& model);

/// The texts of the models that need no other file: the cases that expect no fault, and the shared models if present.
std::vector<std::string> soundModels();

/// One case of a file in tests/semantics/cases, whose first lines explain the marks.
struct Case {
  std::string title, text, expected;
  std::vector<std::string> says;
  bool fixable = false, lints = false;
};
std::vector<Case> readCases();

}  // namespace muster::test
