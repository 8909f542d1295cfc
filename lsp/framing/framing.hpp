// Cuts a stream of bytes into the messages of the editor protocols, each of which follows a `Content-Length` header.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace muster::lsp {

class Framer {
 public:
  struct Frame {
    enum class Kind : std::uint8_t {
      Incomplete,  ///< More bytes are needed.
      Message,
      Skipped,  ///< A header was faulty, and the stream may go on after it.
      Broken,   ///< The stream cannot go on.
    };
    Kind kind = Kind::Incomplete;
    std::string_view text;  ///< A message's body, which lasts until `append`; or else what is wrong.
  };

  void append(std::string_view bytes);
  Frame next(std::size_t longestMessage);

 private:
  std::string received_;
  std::size_t done_ = 0;
};

/// What goes before a message of this size.
std::string headerFor(std::size_t size);

}  // namespace muster::lsp
