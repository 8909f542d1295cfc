#include "interp/runtime/objects.hpp"

#include <mutex>
#include <set>

#include "interp/runtime/services.hpp"
#include "interp/runtime/world.hpp"

namespace muster::runtime {
namespace {

class Objects {
 public:
  explicit Objects(World& world) : world_(world) {
    destroyer_.services = &services();
    destroyer_.world = &world;
  }
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;

  ~Objects() {
    destroyRetired();
    for (const auto& [population, column] : columns_)
      for (Word slot = 0; slot < world_.count(population); ++slot)
        destroy(*column, world_.array<Word>(column->global)[slot]);
  }

  void adopt(const ObjectColumn* column) { columns_.insert({column->population, column}); }

  void retire(const ObjectColumn* column, Word object) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(phase_, world_.globals[PhaseSerial]) != world_.globals[PhaseSerial]) destroyRetired();
    retired_.emplace_back(column, object);
  }

 private:
  void destroy(const ObjectColumn& column, Word object) {
    if (object) column.functions.destroy(&destroyer_, &object);
  }

  void destroyRetired() {
    for (const auto& [column, object] : retired_) destroy(*column, object);
    retired_.clear();
  }

  World& world_;
  Thread destroyer_;
  std::set<std::pair<int, const ObjectColumn*>> columns_;
  std::mutex mutex_;
  std::vector<std::pair<const ObjectColumn*, Word>> retired_;
  Word phase_ = 0;
};

}  // namespace

void adoptObjects(Thread& thread, const ObjectColumn* column) { thread.world->part<Objects>().adopt(column); }

void retireObject(Thread& thread, const ObjectColumn* column, Word object) {
  thread.world->part<Objects>().retire(column, object);
}

}  // namespace muster::runtime
