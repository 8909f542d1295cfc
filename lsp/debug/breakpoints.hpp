// Where a run is to stop or to log: at lines, at nodes and states by name, and when an attribute changes.
#pragma once

#include <map>

#include "lsp/debug/debuggee.hpp"

namespace muster::debug {

struct Breakpoint {
  std::string condition;
  std::string message;  ///< Makes it a logpoint. Braces hold expressions.
  std::vector<SourceRange> places;
  std::string attribute;  ///< In place of `places`, with the agent's kind and id.
  std::string kind;
  std::int64_t agent = 0;
  bool named = false;  ///< Its places were found by a name.
};

std::optional<FileId> fileAt(const model::Model& model, const std::string& path);
/// The point that a line stands for. Lines and columns count from 0, and columns in UTF-16.
std::optional<SourceRange> placeOnLine(const Debuggee& debuggee, FileId file, std::uint32_t line, std::uint32_t column);
/// Of the nodes and states of that name.
std::vector<SourceRange> placesNamed(const Debuggee& debuggee, std::string_view name);

class Breakpoints {
 public:
  /// Replaces those of a group, such as a file.
  void set(Debuggee& debuggee, const std::string& group, const std::vector<Breakpoint>& breakpoints);
  /// Why to stop, in the protocol's words, if at all. `log` hears of logpoints, and of a condition that has no value,
  /// which stops the run unless it is a logpoint's.
  std::optional<std::string> hit(Debuggee& debuggee, const Point& point, int depth,
                                 const std::function<void(const std::string&)>& log) const;

 private:
  struct Armed {
    Breakpoint breakpoint;
    SourceRange place;
    std::optional<std::size_t> condition, message;
  };
  std::map<std::string, std::vector<Armed>> groups_;
};

}  // namespace muster::debug
