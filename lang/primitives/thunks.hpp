// Writes the C++ that gives each primitive the form of muster/abi.hpp, by way of muster/thunks.hpp.
#pragma once

#include <string>
#include <string_view>

#include "lang/primitives/catalogue.hpp"

namespace muster::primitives {

/// The name under which a thunk is exported. `job` is `call`, `write` or a member of `ClassFunctions`.
std::string thunkSymbol(std::string_view job, std::string_view className, std::string_view member = "");

/// A source file that includes the unit's files. It has no thunks of its own when the unit provides nothing.
std::string thunkSource(const Catalogue& catalogue, const Unit& unit);

/// The lines that include the unit's files.
std::string includesOf(const Unit& unit);

}  // namespace muster::primitives
