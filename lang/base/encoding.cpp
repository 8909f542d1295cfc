#include "lang/base/encoding.hpp"

#include <fmt/core.h>
#include <iconv.h>
#include <utf8proc.h>

#include <optional>
#include <stdexcept>

namespace muster {
namespace {

std::optional<std::string> convert(std::string& bytes, const std::string& encoding, const char* target = "UTF-8") {
  const iconv_t converter = iconv_open(target, encoding.c_str());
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

/// It does not stop at the first other byte, so that the compiler can take many at once.
bool isAscii(std::string_view bytes) {
  unsigned char all = 0;
  for (const unsigned char byte : bytes) all |= byte;
  return all < 0x80;
}

/// Null for UTF-8, and for a file that mixes it with something else, where a guess would garble the sound part.
const char* legacyEncodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  if (isAscii(bytes)) return nullptr;
  const char* found = nullptr;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (static_cast<unsigned char>(bytes[at]) < 0x80) continue;
    utf8proc_int32_t code = 0;
    if (utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(&bytes[at]), std::ssize(bytes) - at, &code) > 0)
      return nullptr;
    found = "WINDOWS-1252";
  }
  return found;
}

}  // namespace

std::string decodeSource(std::string bytes) {
  const char* encoding = legacyEncodingOf(bytes);
  std::optional<std::string> text = encoding ? convert(bytes, encoding) : std::nullopt;
  return std::move(text ? *text : bytes);
}

std::string encodeSourceLike(std::string text, std::string_view oldBytes) {
  const char* encoding = legacyEncodingOf(oldBytes);
  const std::optional<std::string> bytes = encoding ? convert(text, "UTF-8", encoding) : std::nullopt;
  if (!bytes) return text;
  const std::size_t markSize = std::string_view(encoding).starts_with("UTF-16") ? 2 : 0;
  return std::string(oldBytes.substr(0, markSize)) + *bytes;
}

std::string decodeText(std::string bytes, const std::string& encoding) {
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (wide || !encoding.empty()) {
    const std::string name = wide ? "UTF-16" : encoding;
    if (auto text = convert(bytes, name)) return std::move(*text);
    throw std::runtime_error(fmt::format("it is not valid {} text", name));
  }
  if (isAscii(bytes)) return bytes;
  if (auto text = convert(bytes, "UTF-8")) return std::move(*text);
  if (auto text = convert(bytes, "WINDOWS-1252")) return std::move(*text);
  throw std::runtime_error("it is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8");
}

}  // namespace muster
