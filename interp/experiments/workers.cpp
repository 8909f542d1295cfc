#include "interp/experiments/workers.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "interp/run/stopwatch.hpp"
#include "lang/base/installation.hpp"

namespace muster::experiments {
namespace {

/// Runs that are quicker than this are queued at their worker, so that it never waits for the next.
constexpr double kQuickSeconds = 0.02;
constexpr std::size_t kQueueDepth = 8;
constexpr double kLingerSeconds = 0.0003;
const run::Stopwatch sinceStart;

std::string packed(const std::vector<std::string>& parts) {
  std::string bytes;
  for (const std::string& part : parts) bytes += fmt::format("{} {}", part.size(), part);
  return bytes;
}

std::vector<std::string> unpacked(std::string_view bytes) {
  std::vector<std::string> parts;
  while (!bytes.empty()) {
    const std::size_t start = bytes.find(' ') + 1;
    parts.emplace_back(bytes.substr(start, std::stoull(std::string(bytes.substr(0, start)))));
    bytes.remove_prefix(start + parts.back().size());
  }
  return parts;
}

std::string packed(const Task& task) {
  std::vector<std::string> parts = {std::to_string(task.run), std::to_string(task.seed)};
  parts.insert(parts.end(), task.values.begin(), task.values.end());
  return packed(parts);
}

Task taskIn(std::string_view bytes) {
  const std::vector<std::string> parts = unpacked(bytes);
  return {.run = std::stoll(parts[0]), .seed = std::stoull(parts[1]), .values = {parts.begin() + 2, parts.end()}};
}

std::string packed(const Outcome& outcome) {
  return packed(std::vector{std::to_string(outcome.steps), outcome.probes, outcome.series, outcome.error});
}

Outcome outcomeIn(std::string_view bytes) {
  std::vector<std::string> parts = unpacked(bytes);
  return {std::stoll(parts[0]), std::move(parts[1]), std::move(parts[2]), std::move(parts[3])};
}

/// A failure shows at the next `receiveFrom`.
void sendTo(int socket, const std::string& bytes) {
  const std::size_t size = bytes.size();
  const std::string framed = std::string(reinterpret_cast<const char*>(&size), sizeof size) + bytes;
  for (std::size_t sent = 0; sent < framed.size();) {
    const ssize_t count = ::send(socket, framed.data() + sent, framed.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    sent += std::max<ssize_t>(count, 0);
  }
}

bool fill(int socket, char* bytes, std::size_t size) {
  for (std::size_t filled = 0; filled < size;) {
    const ssize_t count = read(socket, bytes + filled, size - filled);
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    filled += std::max<ssize_t>(count, 0);
  }
  return true;
}

std::optional<std::string> receiveFrom(int socket) {
  std::size_t size = 0;
  if (!fill(socket, reinterpret_cast<char*>(&size), sizeof size)) return std::nullopt;
  std::string bytes(size, '\0');
  return fill(socket, bytes.data(), size) ? std::optional(std::move(bytes)) : std::nullopt;
}

/// Waking a process can take longer than a small run, and a calibration has only one under way at a time.
void lingerFor(std::span<pollfd> sockets) {
  for (const run::Stopwatch waited; waited.seconds() < kLingerSeconds && poll(sockets.data(), sockets.size(), 0) == 0;)
    sched_yield();
}

/// MPI's own wait keeps a core busy.
Cluster::Message awaitMessage(Cluster& cluster) {
  for (;; usleep(200))
    if (auto message = cluster.receive()) return std::move(*message);
}

}  // namespace

Workers::Workers(Performer& performer, int processes, bool fragile, Cluster* cluster)
    : performer_(performer), fragile_(fragile), cluster_(cluster), workers_(processes) {
  for (int rank = 1; cluster && rank < cluster->size(); ++rank) workers_.push_back({.rank = rank});
}

Workers::~Workers() {
  for (Worker& worker : workers_) stop(worker);
}

void Workers::start(Worker& worker) {
  int ends[2];
  const pid_t parent = getpid();
  std::fflush(nullptr);
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (worker.process = fork()) < 0)
    throw std::system_error(errno, std::generic_category(), "a worker cannot be started");
  if (worker.process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(ends[0]);
    dup2(STDERR_FILENO, STDOUT_FILENO);  // What a primitive prints is no part of the answer.
    pollfd orders{.fd = ends[1], .events = POLLIN};
    while (const auto bytes = getppid() == parent ? receiveFrom(ends[1]) : std::nullopt) {
      sendTo(ends[1], packed(performer_.perform(taskIn(*bytes))));
      lingerFor({&orders, 1});
    }
    std::_Exit(0);
  }
  close(ends[1]);
  worker.socket = ends[0];
}

int Workers::stop(Worker& worker) {
  int status = 0;
  if (worker.process <= 0) return status;
  kill(worker.process, SIGKILL);
  waitpid(std::exchange(worker.process, 0), &status, 0);
  close(std::exchange(worker.socket, -1));
  return status;
}

void Workers::send(Worker& worker, const Task& task) {
  if (worker.rank != 0) return cluster_->send(worker.rank, packed(task));
  if (worker.process == 0) start(worker);
  sendTo(worker.socket, packed(task));
}

void Workers::restart(Worker& worker) {
  stop(worker);
  for (const Task& task : worker.tasks) send(worker, task);
}

void Workers::accept(Worker& worker, const Outcome& outcome, const Deliver& deliver) {
  const double now = sinceStart.seconds();
  worker.depth = now - std::exchange(worker.lastHeard, now) < kQuickSeconds && worker.rank == 0 ? kQueueDepth : 1;
  deliver(worker.tasks.front(), outcome);
  worker.tasks.pop_front();
}

void Workers::hear(Worker& worker, const Deliver& deliver) {
  if (const auto bytes = receiveFrom(worker.socket)) {
    const Outcome outcome = outcomeIn(*bytes);
    accept(worker, outcome, deliver);
    if (fragile_ && !outcome.error.empty()) restart(worker);
    return;
  }
  // Someone may have killed it, so only a second death is held against the run.
  const int status = stop(worker);
  if (std::exchange(worker.suspect, worker.tasks.front().run) == worker.tasks.front().run) {
    const std::string how = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "without a signal";
    accept(worker,
           {.error = fmt::format("the run's process ended ({}); C++ code may have ended it, or memory run out", how)},
           deliver);
  }
  restart(worker);
}

void Workers::perform(const NextTask& next, const Deliver& deliver) {
  std::vector<pollfd> sockets(workers_.size());
  for (bool more = true;;) {
    for (std::size_t depth = 1; more && depth <= kQueueDepth; ++depth) {
      for (Worker& worker : workers_) {
        if (!more || worker.tasks.size() >= std::min(depth, worker.depth)) continue;
        std::optional<Task> task = next();
        if ((more = task.has_value())) send(worker, worker.tasks.emplace_back(std::move(*task)));
      }
    }
    if (std::ranges::all_of(workers_, [](const Worker& worker) { return worker.tasks.empty(); })) return;
    const std::optional<Cluster::Message> message = cluster_ ? cluster_->receive() : std::nullopt;
    if (message) accept(*std::ranges::find(workers_, message->rank, &Worker::rank), outcomeIn(message->bytes), deliver);
    for (std::size_t place = 0; place < workers_.size(); ++place)
      sockets[place] = {.fd = workers_[place].tasks.empty() ? -1 : workers_[place].socket, .events = POLLIN};
    if (!more && !cluster_) lingerFor(sockets);
    poll(sockets.data(), sockets.size(), message ? 0 : cluster_ ? 1 : -1);
    for (std::size_t place = 0; place < workers_.size(); ++place)
      if (sockets[place].revents != 0) hear(workers_[place], deliver);
  }
}

Cluster* joinCluster() {
  if (!std::getenv("PMIX_RANK")) return nullptr;
  return reinterpret_cast<Cluster* (*)()>(loadModule("cluster", "musterCluster"))();
}

void greetRanks(Cluster& cluster, const std::string& identity) {
  for (int greeted = 1; greeted < cluster.size(); ++greeted)
    if (const Cluster::Message message = awaitMessage(cluster); message.bytes != identity)
      throw std::runtime_error(fmt::format("rank {} sees another model, other data or another Muster", message.rank));
}

void dismissRanks(Cluster& cluster) {
  for (int rank = 1; rank < cluster.size(); ++rank) cluster.send(rank, "");
  cluster.finish();
}

void serveRankZero(Cluster& cluster, const std::string& identity, Workers& workers) {
  cluster.send(0, identity);
  for (std::string bytes; !(bytes = awaitMessage(cluster).bytes).empty();) {
    std::optional<Task> task = taskIn(bytes);
    workers.perform([&] { return std::exchange(task, std::nullopt); },
                    [&](const Task& /*task*/, const Outcome& outcome) { cluster.send(0, packed(outcome)); });
  }
  cluster.finish();
}

}  // namespace muster::experiments
