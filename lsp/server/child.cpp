#include "lsp/server/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <optional>
#include <utility>

namespace muster::lsp {
namespace {

constexpr std::size_t kLongestLine = std::size_t{64} << 20U;
constexpr int kNotStarted = 127;

/// Gives the child's id, or -1. `ends` gets our ends of its input, output and errors.
pid_t spawn(const std::vector<std::string>& command, const std::string& folder, std::array<int, 3>& ends) {
  std::vector<char*> arguments;
  for (const std::string& argument : command) arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  std::array<int, 3> theirs{};
  for (std::size_t stream = 0; stream < ends.size(); ++stream) {
    int pipe[2];
    if (pipe2(pipe, O_CLOEXEC) != 0) return -1;
    ends[stream] = pipe[stream == STDIN_FILENO ? 1 : 0];
    theirs[stream] = pipe[stream == STDIN_FILENO ? 0 : 1];
  }
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (std::size_t stream = 0; stream < theirs.size(); ++stream) dup2(theirs[stream], int(stream));
    if (chdir(folder.c_str()) == 0) execv(arguments[0], arguments.data());
    _exit(kNotStarted);
  }
  for (const int end : theirs) close(end);
  fcntl(ends[STDIN_FILENO], F_SETFL, O_NONBLOCK);
  return child;
}

void readLines(pollfd& stream, std::string& pending, const std::function<void(std::string_view)>& onLine) {
  char chunk[65536];
  const ssize_t count = read(stream.fd, chunk, sizeof chunk);
  if (count <= 0) return void(close(std::exchange(stream.fd, -1)));
  for (const char letter : std::string_view(chunk, std::size_t(count))) {
    if (letter != '\n') pending += letter;
    if (letter == '\n' || pending.size() > kLongestLine) onLine(std::exchange(pending, {}));
  }
}

}  // namespace

Child::Child(std::vector<std::string> command, std::string folder)
    : command_(std::move(command)), folder_(std::move(folder)) {}

void Child::tell(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  unsent_ += text;
  if (input_ < 0 || unsent_.empty()) return;
  if (const ssize_t count = write(input_, unsent_.data(), unsent_.size()); count > 0)
    unsent_.erase(0, std::size_t(count));
}

void Child::closeInput() {
  const std::scoped_lock lock(mutex_);
  if (input_ >= 0) close(std::exchange(input_, -1));
}

int Child::run(const std::stop_token& stop, const std::function<void(std::string_view)>& onLine) {
  using Clock = std::chrono::steady_clock;
  std::array<int, 3> ends{-1, -1, -1};
  const pid_t child = spawn(command_, folder_, ends);
  {
    const std::scoped_lock lock(mutex_);
    input_ = ends[STDIN_FILENO];
  }
  const std::stop_callback onStop(stop, [this] { closeInput(); });
  std::array<pollfd, 2> streams{{{ends[STDOUT_FILENO], POLLIN, 0}, {ends[STDERR_FILENO], POLLIN, 0}}};
  std::array<std::string, 2> pending;
  std::optional<Clock::time_point> deadline;
  int status = W_EXITCODE(kNotStarted, 0);
  for (bool ended = child < 0, quiet = false; !ended || !quiet;) {
    tell("");
    if (stop.stop_requested() && !deadline) deadline = Clock::now() + std::chrono::seconds(1);
    if (!ended && deadline && Clock::now() > *deadline) kill(child, SIGKILL);
    ended = ended || waitpid(child, &status, WNOHANG) == child;
    const bool closed = streams[0].fd < 0 && streams[1].fd < 0;
    quiet = poll(streams.data(), streams.size(), ended ? 0 : closed ? 1 : 100) <= 0;
    for (std::size_t which = 0; which < streams.size() && !quiet; ++which)
      if (streams[which].revents != 0) readLines(streams[which], pending[which], onLine);
  }
  closeInput();
  for (std::size_t which = 0; which < streams.size(); ++which) {
    if (streams[which].fd >= 0) close(streams[which].fd);
    if (!pending[which].empty()) onLine(pending[which]);
  }
  return status;
}

}  // namespace muster::lsp
