// Turns the bytes of a file, as editors and spreadsheets save them, into UTF-8.
#pragma once

#include <string>

namespace muster {

/// Without an `encoding`: UTF-16 after its byte-order mark, else UTF-8, else Windows-1252. The mark is dropped.
/// Throws std::runtime_error, with a cause to put after the file's name, when the bytes are not such text.
std::string decodeText(std::string bytes, const std::string& encoding = {});

}  // namespace muster
