// What the commands say to people. All but `print` goes to standard error.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "lang/base/diagnostic.hpp"

namespace muster::cli {

/// Writes an answer to standard output. A failure is reported when the program ends.
void print(std::string_view text);
/// One line, with any control characters made harmless.
void say(std::string_view line);
/// Says `muster: message`, and gives the status back.
int complain(std::string_view message, int status);

bool messagesInColour();
void showDiagnostics(std::span<const SourceFile* const> files, std::span<const Diagnostic> diagnostics);

/// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view noun);

/// Each line of the text, after that many spaces.
std::string indented(std::string_view text, int spaces);

}  // namespace muster::cli
