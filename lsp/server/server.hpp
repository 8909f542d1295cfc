// The language server. Messages may be of any shape: a bad one gets an error, and the session goes on.
#pragma once

#include <cstdint>
#include <string>

#include "lsp/server/connection.hpp"

namespace muster::lsp {

/// Serves one client on standard input and output. Gives the exit status that the protocol asks for.
int serveStdio();

/// The same framing for another protocol. `open` is given the way to write, which lasts until the input has ended.
void readStdioMessages(const std::function<void(const Send&)>& open,
                       const std::function<void(std::string_view)>& receive);

/// Serves clients on 127.0.0.1 until the process is ended, and prints the port, which may be 0 for any, on standard
/// output. A client's first message must be `initialize`, with the secret as `initializationOptions.secret`.
/// Throws if the secret is empty or the port is taken.
int serveTcp(std::uint16_t port, std::string secret);

/// What the server starts as `muster lsp --helper`, so that GraphViz can neither crash nor stall it. It is a
/// primitives::Resident. A question is a picture format on one line, then DOT; the answer is the picture.
int serveHelper();

}  // namespace muster::lsp
