// One client, as the transport sees it: bodies of messages go in and come out. One thread calls all of this.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace muster::lsp {

/// Writes one message. Any thread may call it.
using Send = std::function<void(const std::string& body)>;

class Session;

class Connection {
 public:
  /// With an empty secret any client is admitted.
  Connection(std::string secret, Send send);
  ~Connection();

  bool admitted() const { return secret_.empty(); }

  /// False once the process that `initialize` named has ended. Its input may still be open in a child of that process.
  bool clientLives() const;

  /// False when no more is to be read: after `exit`, or when the secret is wrong.
  bool receive(std::string_view body);

  /// Reports bytes that are no message.
  void refuse(std::string_view why);

  /// Answers what is still queued, and gives the exit status.
  int finish();

 private:
  std::string secret_;
  int client_ = 0;
  std::unique_ptr<Session> session_;
};

}  // namespace muster::lsp
