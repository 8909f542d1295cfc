#include "cli/messages.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "lang/base/terminal.hpp"

namespace muster::cli {

void print(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void say(std::string_view line) { std::fputs((printable(line) + '\n').c_str(), stderr); }

int complain(std::string_view message, int status) {
  say(fmt::format("muster: {}", message));
  return status;
}

bool messagesInColour() {
  const char *plain = std::getenv("NO_COLOR"), *terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) && !(plain && *plain) && terminal && terminal != std::string_view("dumb");
}

void showDiagnostics(std::span<const SourceFile* const> files, std::span<const Diagnostic> diagnostics) {
  TerminalRenderer renderer(files, messagesInColour());
  for (const Diagnostic& diagnostic : diagnostics) std::fputs(renderer.render(diagnostic).c_str(), stderr);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string indented(std::string_view text, int spaces) {
  std::string lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    lines += std::string(spaces, ' ') + printable(line) + '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

}  // namespace muster::cli
