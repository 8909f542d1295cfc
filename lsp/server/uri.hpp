// Between `file:` addresses and paths.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace muster::lsp {

/// Absolute and lexically normal. Empty for any other scheme, such as that of an untitled document.
std::optional<std::string> pathOfUri(std::string_view uri);

std::string uriOfPath(std::string_view path);  ///< A relative path gives a relative address.

}  // namespace muster::lsp
