#include "lang/primitives/encoding.hpp"

#include <nlohmann/json.hpp>

namespace muster {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFile, path, text)
}  // namespace muster

namespace muster::primitives {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Request, files, overlays, projectFlags)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, file, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, kind, name, element, writable, spelling)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Parameter, name, type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Member, role, name, owner, qualifiedName, doc, parameters, type, takesContext,
                                   readOnly, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedPart, type, offset, savesItself)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Class, name, doc, ancestors, members, unbindable, place, savedParts, unsavable,
                                   layout)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Enum, name, doc, values, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fault, code, message, place, omitted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unit, files, compileFlags, linkFlags, provides, inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, request, unit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, path, system, stamp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Catalogue, classes, enums, functions, faults, dependencies, units, inputs)

namespace {

// CBOR, because paths and C++ files need not be valid UTF-8, which JSON text requires.
std::string bytesOf(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

template <class T>
std::optional<T> decode(std::string_view bytes) {
  try {
    return nlohmann::json::from_cbor(bytes).get<T>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string encode(const Job& job) { return bytesOf(job); }
std::string encode(const Catalogue& catalogue) { return bytesOf(catalogue); }
std::optional<Job> decodeJob(std::string_view bytes) { return decode<Job>(bytes); }
std::optional<Catalogue> decodeCatalogue(std::string_view bytes) { return decode<Catalogue>(bytes); }

}  // namespace muster::primitives
