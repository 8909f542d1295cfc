// experiments::Cluster on Open MPI, whose default is to end the job on any error.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include "interp/experiments/cluster.hpp"

namespace {

class MpiCluster final : public muster::experiments::Cluster {
 public:
  MpiCluster() {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int rank, const std::string& bytes) override {
    MPI_Send(bytes.data(), int(bytes.size()), MPI_BYTE, rank, 0, MPI_COMM_WORLD);
  }

  std::optional<Message> receive() override {
    int waiting = 0, count = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
    if (!waiting) return std::nullopt;
    MPI_Get_count(&status, MPI_BYTE, &count);
    Message message{status.MPI_SOURCE, std::string(count, '\0')};
    MPI_Recv(message.bytes.data(), count, MPI_BYTE, message.rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

  void finish() override { MPI_Finalize(); }

 private:
  int rank_ = 0, size_ = 1;
};

}  // namespace

extern "C" muster::experiments::Cluster* musterCluster() {
  static MpiCluster cluster;
  return &cluster;
}
