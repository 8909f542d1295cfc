// Shares runs among forked processes, and among the other ranks of an MPI job. A run can then crash, or use up its
// memory, and cost no other. The process that makes a Workers must have no other thread of Muster's.
#pragma once

#include <deque>
#include <functional>

#include "interp/experiments/cluster.hpp"
#include "interp/experiments/performer.hpp"

namespace muster::experiments {

class Workers {
 public:
  using NextTask = std::function<std::optional<Task>()>;
  using Deliver = std::function<void(const Task&, const Outcome&)>;

  /// With `fragile`, a process whose run has failed is replaced, since C++ may have damaged its memory.
  /// `cluster` may be null.
  Workers(Performer& performer, int processes, bool fragile, Cluster* cluster);
  Workers(const Workers&) = delete;
  ~Workers();

  /// Returns when `next` has no more and all outcomes are delivered, in the order in which they came.
  void perform(const NextTask& next, const Deliver& deliver);

 private:
  struct Worker {
    int rank = 0;  ///< 0 for a process on this machine.
    int process = 0, socket = -1;
    std::deque<Task> tasks;
    std::size_t depth = 1;  ///< How many tasks it is given at once.
    double lastHeard = 0;
    std::int64_t suspect = 0;  ///< The run during which its process last died.
  };

  void start(Worker& worker);
  int stop(Worker& worker);
  void send(Worker& worker, const Task& task);
  void restart(Worker& worker);
  void hear(Worker& worker, const Deliver& deliver);
  void accept(Worker& worker, const Outcome& outcome, const Deliver& deliver);

  Performer& performer_;
  bool fragile_;
  Cluster* cluster_;
  std::vector<Worker> workers_;
};

/// Null unless this is a rank that `mpirun` or `srun` started.
Cluster* joinCluster();
/// On rank 0: throws unless every rank has this identity.
void greetRanks(Cluster& cluster, const std::string& identity);
void dismissRanks(Cluster& cluster);
/// On another rank: performs what rank 0 sends until it is dismissed.
void serveRankZero(Cluster& cluster, const std::string& identity, Workers& workers);

}  // namespace muster::experiments
