// Jobs and catalogues as bytes, for the helper process and the cache.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lang/primitives/reader.hpp"

namespace muster::primitives {

/// What the helper is asked: to read one unit, or with none to list the request's units.
struct Job {
  Request request;
  std::vector<Unit> unit;
};

std::string encode(const Job& job);
std::string encode(const Catalogue& catalogue);

/// Nothing when the bytes are damaged.
std::optional<Job> decodeJob(std::string_view bytes);
std::optional<Catalogue> decodeCatalogue(std::string_view bytes);

}  // namespace muster::primitives
