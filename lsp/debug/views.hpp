// Answers the requests that look at a stopped run, or set a value in it.
#pragma once

#include "lsp/debug/client.hpp"
#include "lsp/debug/debuggee.hpp"

namespace muster::debug {

/// Thrown by a request that must be asked again once the run has been replayed with its new watch.
struct NeedsReplay {};

/// How the client counts lines and columns, and names files.
struct Conventions {
  std::uint32_t firstLine = 1, firstColumn = 1;
  bool uris = false;
};

/// A client may name a file by its path or its URI.
std::string pathIn(const std::string& name);

class Views {
 public:
  Views(Debuggee& debuggee, Conventions conventions) : debuggee_(debuggee), conventions_(conventions) {}

  /// The references to variables last until the run moves.
  void forget() { holders_.clear(); }
  Json placeOf(SourceRange range) const;
  std::optional<FileId> fileOf(const Json& source) const;
  /// The text of something that is no file, such as the built-in library.
  Json source(const Json& arguments) const;

  /// `failure` is where an error has stopped the run.
  Json stackTrace(const Json& arguments, const simulation::RunError* failure) const;
  Json scopes(const Json& arguments);
  Json variables(const Json& arguments);
  Json evaluate(const Json& arguments);
  Json setVariable(const Json& arguments);
  Json dataBreakpointInfo(const Json& arguments);

 private:
  /// The locals of a frame, or the members of an agent.
  struct Holder {
    std::optional<std::size_t> frame;
    std::string kind;
    std::int64_t id = 0;
  };

  int referenceTo(Holder holder);
  const Holder& holderIn(const Json& arguments) const;
  std::vector<simulation::NamedText> valuesOf(const Holder& holder);
  Json variable(const simulation::NamedText& value);
  Holder scopeOf(const Json& arguments) const;
  std::size_t watchIn(const Holder& holder, const std::string& text, bool assigns);

  Debuggee& debuggee_;
  Conventions conventions_;
  std::vector<Holder> holders_;
};

}  // namespace muster::debug
