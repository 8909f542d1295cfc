// Messages between the ranks of an MPI job. Open MPI is in the module interp/cluster, opened only under `mpirun`.
#pragma once

#include <optional>
#include <string>

namespace muster::experiments {

class Cluster {
 public:
  struct Message {
    int rank;
    std::string bytes;
  };

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual void send(int rank, const std::string& bytes) = 0;
  /// Does not wait.
  virtual std::optional<Message> receive() = 0;
  /// A rank that ends without this ends the whole job.
  virtual void finish() = 0;

 protected:
  ~Cluster() = default;
};

}  // namespace muster::experiments
