#include "lsp/server/uri.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>

#include "lang/project/project.hpp"

namespace muster::lsp {

std::optional<std::string> pathOfUri(std::string_view uri) {
  if (!uri.starts_with("file:/")) return std::nullopt;
  uri.remove_prefix(5);
  if (uri.starts_with("//")) {
    const std::string_view host = uri.substr(2, uri.find('/', 2) - 2);
    if (!host.empty() && host != "localhost") return std::nullopt;
    uri.remove_prefix(2 + host.size());
  }
  std::string path;
  for (std::size_t place = 0; place < uri.size(); ++place) {
    const std::string_view digits = uri.substr(place + 1, 2);
    unsigned char byte = 0;
    const bool escaped = uri[place] == '%' && digits.size() == 2 &&
                         std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    path += escaped ? char(byte) : uri[place];
    if (escaped) place += 2;
  }
  if (path.empty() || path.contains('\0')) return std::nullopt;
  return project::pathBeside("/", path);
}

std::string uriOfPath(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    if ((byte < 0x80 && std::isalnum(byte)) || std::string_view("/-._~").find(char(byte)) != std::string_view::npos) {
      uri += char(byte);
    } else {
      uri += fmt::format("%{:02X}", byte);
    }
  }
  return uri;
}

}  // namespace muster::lsp
