// Between the protocol's addresses and UTF-16 positions, and the files and offsets of a snapshot.
#pragma once

#include "lsp/server/session.hpp"

namespace muster::lsp {

Json rangeJson(const LineMap& lines, std::uint32_t begin, std::uint32_t end);
inline Json rangeJson(const LineMap& lines, syntax::Span span) { return rangeJson(lines, span.begin, span.end); }
Json positionJson(const LineMap& lines, std::uint32_t offset);
std::uint32_t offsetOf(const LineMap& lines, const Json& position);

/// The address by which the client knows a file.
std::string uriOf(Workspace& workspace, const std::string& path);

inline std::string documentUri(const Json& params) { return params.at("textDocument").at("uri"); }

/// An analysis, in the client's terms.
struct View {
  Workspace& workspace;
  AnalysisPointer analysis;

  const features::Snapshot& snapshot() const { return analysis->snapshot; }
  /// False for the built-in library.
  bool isFile(FileId file) const { return !analysis->identities.at(std::size_t(file)).empty(); }
  std::string uri(FileId file) const { return uriOf(workspace, features::fileOf(snapshot(), file).path); }
  const LineMap& linesOf(FileId file) const;
  Json range(SourceRange range) const { return rangeJson(linesOf(range.file), range.begin, range.end); }
  Json location(SourceRange place) const { return {{"uri", uri(place.file)}, {"range", range(place)}}; }
  Json diagnostic(const Session& session, const Diagnostic& diagnostic) const;
  Json workspaceEdit(std::span<const TextEdit> edits) const;
};

/// A WorkspaceEdit with the version of each text, if the client takes those, so that it can refuse one that is stale.
Json withVersions(Session& session, Json edit);

/// One file of an analysis.
struct FileView : View {
  FileId file{};

  bool isSource() const { return features::isSource(snapshot(), file); }
  const LineMap& lines() const { return linesOf(file); }
  features::Cursor at(const Json& position) const { return {snapshot(), file, offsetOf(lines(), position)}; }
  SourceRange rangeOf(const Json& range) const;
};

/// How long a request is worth putting aside while C++ is being read.
enum class Patience : std::uint8_t { None, FirstReading, EveryReading };

/// Empty for C++ that no model uses.
std::optional<FileView> viewOf(Session& session, const std::string& uri, Patience patience);

/// Empty for any C++.
std::optional<FileView> sourceViewOf(Session& session, const Json& params, Patience patience);

/// What else an excerpt must hold, given the document's text and the offset of the request's position.
using InterestAt = std::function<project::Interest(std::string_view text, std::uint32_t offset)>;

/// An excerpt around the request's position, when that is quicker to have than the whole model.
std::optional<FileView> excerptViewOf(Session& session, const Json& params, const InterestAt& interestAt = {});

int symbolKindOf(features::Category category);
int completionKindOf(features::Category category);
/// The name of a semantic token type.
std::string_view tokenTypeOf(features::Category category);

}  // namespace muster::lsp
