// The whole state of a run between two steps, with every part named as the model names it. Rewinding, checkpoints and
// editing a running model are all the same: take a snapshot, compile, restore.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace muster::runtime {
struct Origins;
}

namespace muster::simulation {

struct Snapshot {
  std::int64_t step = 0;
  std::uint64_t seed = 0;
  std::string bytes;
  std::vector<std::string_view> lent;  ///< The columns that `bytes` only points to: see Simulation::handOver.
  /// Copies of the C++ objects that cannot be stored as bytes. The library that made them must outlive these.
  std::vector<std::shared_ptr<void>> objects;
  std::string unsavable;  ///< Why there are such copies, naming the class and field.
  std::shared_ptr<runtime::Origins> origins;
};

/// The state does not suit the model. The message says what differs.
struct Misfit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An int of the snapshot is beyond what the model's own code can store, so it must be compiled without the pass
/// `narrow-storage`.
struct TooWide : Misfit {
  using Misfit::Misfit;
};

enum class Fit : std::uint8_t {
  Exact,   ///< The model has the same kinds, attributes, machines, stereotypes, space and data.
  Edited,  ///< New attributes take their initial values, and a machine whose state is gone starts again.
};

/// The bytes of a checkpoint file: versioned, compressed and with a checksum. `note` is the caller's own, such as the
/// run's settings. Throws Misfit for a snapshot that is `unsavable`.
std::string encodeCheckpoint(const Snapshot& snapshot, std::string_view note);
/// Throws Misfit, with the reason, for a file that is cut short, altered, of a later version or no checkpoint.
std::pair<Snapshot, std::string> decodeCheckpoint(std::string_view file);

}  // namespace muster::simulation
