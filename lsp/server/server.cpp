#include "lsp/server/server.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/write.hpp>
#include <csignal>
#include <mutex>
#include <thread>

#include "lsp/framing/framing.hpp"
#include "lsp/server/connection.hpp"

namespace muster::lsp {
namespace {

constexpr std::size_t kLongestMessage = std::size_t{512} << 20U;
// What a client may cost before it has shown the secret.
constexpr std::size_t kLongestGreeting = std::size_t{1} << 20U;
constexpr int kGreetingMilliseconds = 10'000;

constexpr int kQuietMilliseconds = 1000;  // Between looks at whether a silent client is still there.

/// Reading blocks only the calling thread, since the session has threads of its own.
template <class Stream>
int converse(Stream& input, Stream& output, auto connect) {
  std::mutex writing;
  auto connection = connect([&](const std::string& body) {
    const std::string header = headerFor(body.size());
    const std::scoped_lock lock(writing);
    asio::error_code gone;  // The reader finds that out too.
    asio::write(output, std::array{asio::buffer(header), asio::buffer(body)}, gone);
  });
  Framer framer;
  const auto readMore = [&] {
    pollfd more{input.native_handle(), POLLIN, 0};
    if (poll(&more, 1, connection.admitted() ? kQuietMilliseconds : kGreetingMilliseconds) == 0)
      return connection.admitted() && connection.clientLives();
    std::array<char, 65536> chunk;
    asio::error_code error;
    framer.append({chunk.data(), input.read_some(asio::buffer(chunk), error)});
    return !error || error == asio::error::interrupted;
  };
  for (bool open = true; open;) {
    using enum Framer::Frame::Kind;
    const auto [kind, text] = framer.next(connection.admitted() ? kLongestMessage : kLongestGreeting);
    if (kind == Skipped || kind == Broken) connection.refuse(std::string(text));
    open = kind == Message      ? connection.receive(text)
           : kind == Incomplete ? readMore()
                                : kind == Skipped && connection.admitted();
  }
  return connection.finish();
}

/// A client that has gone must not end the server. Unlike SIG_IGN, a handler is not passed on to children.
void surviveBrokenPipes() {
  std::signal(SIGPIPE, [](int) {});
}

int converseOnStdio(auto connect) {
  surviveBrokenPipes();
  asio::io_context context;
  asio::posix::stream_descriptor input(context, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
  asio::posix::stream_descriptor output(context, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  dup2(STDERR_FILENO, STDOUT_FILENO);  // What a library prints must not land inside a message.
  return converse(input, output, connect);
}

/// A connection of another protocol with the same framing, for which bytes that are no message are an empty one.
struct Listener {
  static bool admitted() { return true; }
  static bool clientLives() { return true; }
  bool receive(std::string_view body) const {
    hear(body);
    return true;
  }
  void refuse(std::string_view /*why*/) const { hear({}); }
  static int finish() { return 0; }

  std::function<void(std::string_view)> hear;
};

}  // namespace

int serveStdio() {
  return converseOnStdio([](Send send) { return Connection("", std::move(send)); });
}

void readStdioMessages(const std::function<void(const Send&)>& open,
                       const std::function<void(std::string_view)>& receive) {
  converseOnStdio([&](const Send& send) {
    open(send);
    return Listener{receive};
  });
}

int serveTcp(std::uint16_t port, std::string secret) {
  if (secret.empty()) throw std::invalid_argument("a server on a port needs a secret");
  surviveBrokenPipes();
  asio::io_context context;
  asio::ip::tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), port});
  fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  fmt::print("{}\n", acceptor.local_endpoint().port());
  std::fflush(stdout);
  for (;;) {
    asio::error_code error;
    asio::ip::tcp::socket socket = acceptor.accept(error);
    if (error) {  // Out of descriptors, until a silent client's time is up.
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      continue;
    }
    fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
    socket.set_option(asio::ip::tcp::no_delay(true), error);
    std::thread([secret, socket = std::move(socket)]() mutable {
      converse(socket, socket, [&](Send send) { return Connection(secret, std::move(send)); });
    }).detach();
  }
}

}  // namespace muster::lsp
