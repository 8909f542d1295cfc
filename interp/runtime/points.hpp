// The places in a model at which a debugger can stop, or a diagram counts.
#pragma once

#include <string>
#include <vector>

#include "lang/semantics/model.hpp"

namespace muster::runtime {

/// Code that is written once for each kind has a Point for each, with the same range.
struct Point {
  enum class Form : std::uint8_t {
    Phase,
    Statement,  ///< Also a `next` value.
    Node,
    State,       ///< As it is entered, before its `entry`.
    Edge,        ///< Only counted.
    Transition,  ///< As it fires, before the exits.
    Change,      ///< Just after a watched attribute took another value.
  };
  Form form = Form::Statement;
  SourceRange range;
  std::string frame;                      ///< What a call stack calls the code around it.
  const model::Symbol* symbol = nullptr;  ///< The Node, State or Attribute.

  // For the runtime: where the frame's words are, and the function of each watch that has a meaning here.
  int population = 0;
  std::vector<const model::Local*> locals;
  std::vector<std::pair<std::size_t, std::uint32_t>> watches;
};

}  // namespace muster::runtime
