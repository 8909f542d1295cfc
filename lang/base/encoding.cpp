#include "lang/base/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <optional>
#include <stdexcept>

namespace muster {
namespace {

std::optional<std::string> convert(std::string& bytes, const std::string& encoding) {
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (converter == reinterpret_cast<iconv_t>(-1)) {
    throw std::runtime_error(fmt::format("\"{}\" is not a known encoding", encoding));
  }
  std::string text;
  char* in = bytes.data();
  std::size_t inLeft = bytes.size();
  bool valid = true;
  while (inLeft > 0 && valid) {
    char piece[1 << 14];
    char* out = piece;
    std::size_t outLeft = sizeof piece;
    valid = iconv(converter, &in, &inLeft, &out, &outLeft) != static_cast<std::size_t>(-1) || errno == E2BIG;
    text.append(piece, out);
  }
  iconv_close(converter);
  if (!valid) return std::nullopt;
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

}  // namespace

std::string decodeText(std::string bytes, const std::string& encoding) {
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (wide || !encoding.empty()) {
    const std::string name = wide ? "UTF-16" : encoding;
    if (auto text = convert(bytes, name)) return std::move(*text);
    throw std::runtime_error(fmt::format("it is not valid {} text", name));
  }
  if (std::all_of(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte < 0x80; })) return bytes;
  if (auto text = convert(bytes, "UTF-8")) return std::move(*text);
  if (auto text = convert(bytes, "WINDOWS-1252")) return std::move(*text);
  throw std::runtime_error("it is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8");
}

}  // namespace muster
