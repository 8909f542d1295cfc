#include "lsp/framing/framing.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <charconv>
#include <optional>
#include <utility>

#include "lang/base/text.hpp"

namespace muster::lsp {
namespace {

constexpr std::size_t kLongestHeader = 8192;
constexpr std::string_view kHeaderEnd = "\r\n\r\n";

/// What follows a word, in any case, on its line of the header.
std::optional<std::string_view> valueAfter(std::string_view word, std::string_view header) {
  for (std::size_t place = 0; place + word.size() <= header.size(); ++place) {
    if (strncasecmp(&header[place], word.data(), word.size()) != 0) continue;
    const std::string_view rest = header.substr(place + word.size());
    return trimmed(rest.substr(0, rest.find('\n')));
  }
  return std::nullopt;
}

std::optional<std::size_t> contentLengthIn(std::string_view header) {
  const std::string_view digits = valueAfter("content-length:", header).value_or("");
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), length);
  return error == std::errc{} && end == digits.end() ? std::optional(length) : std::nullopt;
}

/// Old clients spell it `utf8`.
bool isInUtf8(std::string_view header) {
  const std::string_view charset = valueAfter("charset=", header).value_or("utf-8");
  return valueAfter("utf-8", charset) || valueAfter("utf8", charset);
}

}  // namespace

void Framer::append(std::string_view bytes) {
  received_.erase(0, std::exchange(done_, 0));
  received_.append(bytes);
}

Framer::Frame Framer::next(std::size_t longestMessage) {
  using enum Frame::Kind;
  const std::string_view unread = std::string_view(received_).substr(done_);
  const std::size_t headerEnd = unread.substr(0, kLongestHeader).find(kHeaderEnd);
  if (headerEnd == unread.npos)
    return unread.size() < kLongestHeader ? Frame{} : Frame{Broken, "a message's header does not end"};
  const std::size_t body = headerEnd + kHeaderEnd.size();
  const std::string_view header = unread.substr(0, headerEnd);
  const auto length = contentLengthIn(header);
  if (length && *length > longestMessage) return {Broken, "a message is longer than the limit"};
  if (length && unread.size() - body < *length) return {};
  done_ += body + length.value_or(0);
  if (!length) return {Skipped, "a message has no valid Content-Length"};
  return isInUtf8(header) ? Frame{Message, unread.substr(body, *length)} : Frame{Skipped, "a message is not in UTF-8"};
}

std::string headerFor(std::size_t size) { return fmt::format("Content-Length: {}{}", size, kHeaderEnd); }

}  // namespace muster::lsp
