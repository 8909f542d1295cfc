// A model's C++, compiled and loaded. Every function has the form that muster/abi.hpp describes.
#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lang/base/source.hpp"
#include "lang/primitives/catalogue.hpp"
#include "lang/primitives/include/muster/abi.hpp"

namespace muster::primitives {

struct ClassFunctions {
  abi::Word index = 0;              ///< Passed after an object of this class, so that a thunk can find its bases.
  abi::Function create = nullptr;   ///< () -> object
  abi::Function copy = nullptr;     ///< (object) -> object
  abi::Function destroy = nullptr;  ///< (object)
  abi::Function save = nullptr;     ///< (object) -> a Text of any bytes. Null when it is `unsavable`.
  abi::Function load = nullptr;     ///< (object, Text): fills a newly created object from what `save` gave.
  std::string unsavable;            ///< Why a checkpoint cannot store it, naming the class and the field.
  std::string layout;               ///< Objects and saved bytes pass between two libraries only where this is equal.
};

class Library {
 public:
  virtual ~Library() = default;
  virtual ClassFunctions classFunctions(std::string_view className) const = 0;
  /// Calls an operation or reads an attribute, on an object of exactly that class. No class means a free function.
  virtual abi::Function call(std::string_view className, std::string_view member) const = 0;
  /// (object, value): writes an attribute.
  virtual abi::Function write(std::string_view className, std::string_view attribute) const = 0;
};

/// The user's sources and headers and the libraries that they link, but not what CMake writes anew at each turn.
std::set<std::string> filesBuiltFrom(const Catalogue& catalogue);

/// Compiles the catalogue's files with their thunks, or takes them from the cache. Throws `std::runtime_error` if it
/// cannot. The code stays loaded until the process ends, so objects may outlive the library that made them.
/// `overlays` are the texts, if any, that the catalogue was read with.
std::unique_ptr<Library> loadLibrary(const Catalogue& catalogue, std::vector<SourceFile> overlays = {});

}  // namespace muster::primitives
