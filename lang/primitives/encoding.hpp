// Requests and catalogues as bytes, for the helper process and the cache.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lang/primitives/reader.hpp"

namespace muster::primitives {

std::string encode(const Request& request);
std::string encode(const Catalogue& catalogue);

/// Nothing when the bytes are damaged.
std::optional<Request> decodeRequest(std::string_view bytes);
std::optional<Catalogue> decodeCatalogue(std::string_view bytes);

}  // namespace muster::primitives
