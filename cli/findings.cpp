#include "cli/findings.hpp"

#include <fmt/core.h>

#include "cli/messages.hpp"
#include "lsp/server/uri.hpp"

namespace muster::cli {
namespace {

template <class Test>
std::string percentEncoded(std::string_view text, const Test& needsEscape) {
  std::string encoded;
  for (const unsigned char byte : text)
    encoded += needsEscape(byte) ? fmt::format("%{:02X}", byte) : std::string(1, byte);
  return encoded;
}

/// Clang names files in full, but CI matches a finding to a file by its path in the repository.
std::string fromWorkingFolder(const std::string& path) {
  const std::string folder = project::identityOf(".") + '/';
  return path.starts_with(folder) ? path.substr(folder.size()) : path;
}

Json jsonResult(const Diagnostic& diagnostic, const Place& place) {
  Json::Members members = place.members();
  members.insert(members.end(), {{"severity", nameOf(diagnostic.severity)},
                                 {"code", describe(diagnostic.code).name},
                                 {"message", diagnostic.message}});
  return Json::object(members);
}

std::string gitHubAnnotation(const Diagnostic& diagnostic, const Place& place) {
  const auto endsMessage = [](unsigned char byte) { return byte == '%' || byte < ' '; };
  const auto endsProperty = [&](unsigned char byte) { return endsMessage(byte) || byte == ':' || byte == ','; };
  return fmt::format("::{} file={},line={},col={},endLine={},endColumn={},title={}::{}\n", nameOf(diagnostic.severity),
                     percentEncoded(place.file, endsProperty), place.line, place.column, place.endLine, place.endColumn,
                     describe(diagnostic.code).name, percentEncoded(diagnostic.message, endsMessage));
}

Json sarifResult(const Diagnostic& diagnostic, const Place& place) {
  const Json region = Json::object({{"startLine", place.line},
                                    {"startColumn", place.column},
                                    {"endLine", place.endLine},
                                    {"endColumn", place.endColumn}});
  const Json location =
      Json::object({{"artifactLocation", Json::object({{"uri", lsp::uriOfPath(place.file)}})}, {"region", region}});
  return Json::object({{"ruleId", describe(diagnostic.code).name},
                       {"ruleIndex", std::int64_t(diagnostic.code)},
                       {"level", nameOf(diagnostic.severity)},
                       {"message", Json::object({{"text", diagnostic.message}})},
                       {"locations", Json::array({Json::object({{"physicalLocation", location}})})}});
}

Json sarifLog(const std::vector<Json>& results) {
  std::vector<Json> rules;
  for (const CodeInfo& code : allCodes())
    rules.push_back(
        Json::object({{"id", code.name}, {"shortDescription", Json::object({{"text", code.explanation}})}}));
  const Json driver = Json::object({{"name", "muster"}, {"version", MUSTER_VERSION}, {"rules", Json::array(rules)}});
  const Json run = Json::object({{"tool", Json::object({{"driver", driver}})},
                                 {"columnKind", "unicodeCodePoints"},
                                 {"results", Json::array(results)}});
  return Json::object({{"version", "2.1.0"}, {"runs", Json::array({run})}});
}

}  // namespace

void Findings::add(const project::Project& project) {
  const std::vector<const SourceFile*>& files = project.model().files;
  TerminalRenderer renderer(files, messagesInColour());
  std::vector<std::string> identities;
  for (const SourceFile* file : files) identities.push_back(project::identityOf(file->path));
  files_.insert(identities.begin(), identities.begin() + std::ptrdiff_t(project.sources.size()));
  for (const Diagnostic& diagnostic : project.checked.diagnostics) {
    const auto file = std::size_t(diagnostic.range.file);
    if (!seen_.emplace(identities[file], diagnostic.range.begin, diagnostic.message).second) continue;
    ++(diagnostic.severity == Severity::Error ? errors : warnings);
    Place place(renderer, *files[file], diagnostic.range);
    if (file >= project.sources.size()) place.file = fromWorkingFolder(place.file);
    if (format_ == "text") std::fputs(renderer.render(diagnostic).c_str(), stderr);
    if (format_ == "json") results_.push_back(jsonResult(diagnostic, place));
    if (format_ == "sarif") results_.push_back(sarifResult(diagnostic, place));
    if (format_ == "github") print(gitHubAnnotation(diagnostic, place));
  }
}

void Findings::conclude() const {
  if (format_ == "json") return print(Json::array(results_).line());
  if (format_ == "sarif") return print(sarifLog(results_).line());
  if (files_.empty()) return;
  std::string found = errors > 0 ? counted(errors, "error") : "";
  if (warnings > 0) found += (errors > 0 ? " and " : "") + counted(warnings, "warning");
  say(fmt::format("{} in {}.", found.empty() ? "No faults" : found, counted(files_.size(), "file")));
}

}  // namespace muster::cli
