#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/files.hpp"
#include "cli/messages.hpp"
#include "lang/base/encoding.hpp"
#include "lang/base/files.hpp"
#include "lang/format/format.hpp"

namespace muster::cli {
namespace {

int formatFile(const std::string& path, bool checkOnly) {
  if (!path.ends_with(".muster"))
    throw FileError("format", path,
                    std::filesystem::exists(path) ? "it is not a .muster file" : "there is no such file or folder");
  const auto tree = project::Loader().parse(path);
  if (hasErrors(tree->diagnostics)) {
    showDiagnostics(std::array{&tree->source}, tree->diagnostics);
    return kFailure;
  }
  const std::string text = format::formatted(*tree);
  if (text == tree->source.text) return kSuccess;
  if (!checkOnly) writeFileAtomically(path, encodeSourceLike(text, readFile(path)));
  say(fmt::format("{}: {}", path, checkOnly ? "not in the standard layout" : "formatted"));
  return checkOnly ? kFailure : kSuccess;
}

}  // namespace

int formatFiles(const FormatOptions& options) {
  int status = kSuccess;
  for (const std::string& path : sourcesNamedBy(options.paths)) {
    try {
      status = std::max(status, formatFile(path, options.check));
    } catch (const FileError& error) {
      status = complain(error.what(), kWrongCall);
    }
  }
  return status;
}

}  // namespace muster::cli
