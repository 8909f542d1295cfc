// The Debug Adapter Protocol, on standard input and output. Messages may be of any shape: a bad one gets an error.
#pragma once

namespace muster::debug {

/// Serves one client, and ends the process as soon as that has gone, whatever the model is doing.
[[noreturn]] void serveDebugger();

}  // namespace muster::debug
