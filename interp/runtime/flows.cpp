#include "interp/runtime/flows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>

#include "interp/runtime/origins.hpp"
#include "interp/runtime/stopwatch.hpp"
#include "interp/runtime/texts.hpp"
#include "interp/runtime/threads.hpp"

namespace muster::runtime {
namespace {

constexpr Word kGroupsPerThread = 4;
/// Of this many runs of a phase, one tries the way that was slower, in case that has changed.
constexpr Word kRunsBetweenTrials = 64;

using Handles = std::vector<Word>;

/// The agents that act, in groups that may run at once, and the trunk that the groups hang from.
struct Division {
  Handles trunk;
  std::vector<Handles> groups;
};

/// The agents that act and all that links join them through, each after its predecessors.
class Graph {
 public:
  Graph(World& world, const Flow& flow) : world_(world), flow_(flow), firstNode_{0} {
    acts_.resize(world.layout.populations.size());
    for (const int population : flow.populations) acts_[population] = true;
    std::vector<bool> involved = acts_;
    forEachArc(
        [&](Word source, Word target) { involved[populationOf(source)] = involved[populationOf(target)] = true; });
    for (std::size_t population = 0; population < involved.size(); ++population)
      firstNode_.push_back(firstNode_.back() + (involved[population] ? world.count(Word(population)) : 0));

    firstArc_.resize(firstNode_.back() + 2);
    forEachArc([&](Word, Word target) { ++firstArc_[nodeOf(target) + 2]; });
    std::partial_sum(firstArc_.begin(), firstArc_.end(), firstArc_.begin());
    predecessors_.resize(firstArc_.back());
    forEachArc([&](Word source, Word target) { predecessors_[firstArc_[nodeOf(target) + 1]++] = source; });

    progress_.resize(firstNode_.back());
    for (const int population : flow.populations)
      for (Word slot = 0; slot < world.count(population); ++slot) place(handleOf(population, slot));
  }

  Handles order() const {
    Handles order;
    forEachActor([&](Word agent) { order.push_back(agent); });
    return order;
  }

  /// Two activations can touch the same thing only if they are linked, or are linked to the same agent. So the children
  /// of one agent stay together, in the trunk or in one group, and so do the parents of one.
  Division divide(Word groups) const {
    const Word limit = Word(sorted_.size()) / groups + 1;
    std::vector<Word> weight(progress_.size(), 1);
    forEachArc([&](Word source, Word target) {
      if (parentsOf(target).size() > 1) weight[nodeOf(source)] = limit + 1;
    });
    for (auto agent = sorted_.rbegin(); agent != sorted_.rend(); ++agent)
      for (const Word parent : parentsOf(*agent))
        weight[nodeOf(parent)] = std::min(weight[nodeOf(parent)] + weight[nodeOf(*agent)], limit + 1);
    constexpr Word kTrunk = -1;
    std::vector<Word> groupOf(progress_.size()), groupBelow(progress_.size());
    Word filling = 0, filled = 0;
    for (const Word agent : sorted_) {
      const Word node = nodeOf(agent);
      const bool root = parentsOf(agent).empty();
      const Word inherited = root ? kTrunk : groupBelow[nodeOf(parentsOf(agent)[0])];
      groupBelow[node] = weight[node] > limit || inherited != kTrunk ? inherited : filling;
      groupOf[node] = root ? groupBelow[node] : inherited;
      if (groupBelow[node] == inherited || (filled += weight[node]) < limit) continue;
      ++filling;
      filled = 0;
    }
    Division division{{}, std::vector<Handles>(filling + 1)};
    forEachActor([&](Word agent) {
      const Word group = groupOf[nodeOf(agent)];
      (group == kTrunk ? division.trunk : division.groups[group]).push_back(agent);
    });
    return division;
  }

 private:
  enum class Progress : std::uint8_t { Unseen, Waiting, Placed };
  struct Waiter {
    Word agent;
    std::span<const Word> parents;  ///< Those that it has yet to wait for.
  };

  void forEachArc(const std::function<void(Word, Word)>& visit) const {
    for (const LinkColumns& links : flow_.links)
      forEachLink(world_, links, [&](Word, Word source, Word target) { visit(source, target); });
  }

  void forEachActor(const std::function<void(Word)>& visit) const {
    for (std::size_t place = 0; place < sorted_.size(); ++place)
      if (const Word agent = sorted_[flow_.upward ? sorted_.size() - 1 - place : place]; acts_[populationOf(agent)])
        visit(agent);
  }

  Word nodeOf(Word agent) const { return firstNode_[populationOf(agent)] + slotOf(agent); }

  std::span<const Word> parentsOf(Word agent) const {
    const Word node = nodeOf(agent);
    return std::span(predecessors_).subspan(firstArc_[node], firstArc_[node + 1] - firstArc_[node]);
  }

  void meet(Word agent) {
    Progress& progress = progress_[nodeOf(agent)];
    if (progress == Progress::Waiting) failOnCycle(agent);
    if (progress == Progress::Placed) return;
    progress = Progress::Waiting;
    waiting_.push_back({agent, parentsOf(agent)});
  }

  /// A search in depth, with a stack of its own so that any depth will do.
  void place(Word agent) {
    for (meet(agent); !waiting_.empty();) {
      Waiter& waiter = waiting_.back();
      if (!waiter.parents.empty()) {
        meet(std::exchange(waiter.parents, waiter.parents.subspan(1)).front());
        continue;
      }
      progress_[nodeOf(waiter.agent)] = Progress::Placed;
      sorted_.push_back(waiter.agent);
      waiting_.pop_back();
    }
  }

  [[noreturn]] void failOnCycle(Word agent) const {
    constexpr Word kMostNamed = 30;
    std::string route = identify(world_, agent);
    Word length = 1;
    for (auto waiter = waiting_.rbegin(); waiter->agent != agent; ++waiter)
      if (length++ < kMostNamed) route += " -> " + identify(world_, waiter->agent);
    if (length > kMostNamed) route += fmt::format(" -> {} more", length - kMostNamed);
    throw Failure(fmt::format("`{}` cannot put the agents in order, because their links form a cycle: {} -> {}{}",
                              flow_.upward ? "up" : "down", route, identify(world_, agent),
                              originsText(world_, latestLinksOfCycle(agent))));
  }

  /// The one that closed it comes first.
  Handles latestLinksOfCycle(Word agent) const {
    constexpr std::size_t kMostLinks = 4;
    std::map<Word, Word> parentOf{{waiting_.back().agent, agent}};
    for (auto waiter = waiting_.rbegin(); waiter->agent != agent; ++waiter) parentOf[waiter[1].agent] = waiter->agent;
    Handles found;
    for (const LinkColumns& links : flow_.links) {
      forEachLink(world_, links, [&](Word slot, Word source, Word target) {
        if (const auto arc = parentOf.find(target); arc != parentOf.end() && arc->second == source)
          found.push_back(handleOf(links.population, slot));
      });
    }
    std::ranges::reverse(found);
    found.resize(std::min(found.size(), kMostLinks));
    return found;
  }

  World& world_;
  const Flow& flow_;
  std::vector<bool> acts_;
  std::vector<Word> firstNode_, firstArc_;
  Handles predecessors_, sorted_;
  std::vector<Progress> progress_;
  std::vector<Waiter> waiting_;
};

/// What is known of a phase while its agents and links stay as they are.
struct Sweep {
  std::vector<Word> stamp;
  Handles order;
  Division division;
  Word runs = 0;
  double secondsAlone = 0, secondsShared = 0;
};

struct Sweeps {
  explicit Sweeps(World& /*world*/) {}
  std::mutex mutex;
  std::map<const Flow*, Sweep> ofFlow;
};

Sweep& sweepOf(World& world, const Flow& flow) {
  std::vector<Word> stamp;
  const auto addToStamp = [&](int population) {
    const Word removed = world.globals[world.layout.populations[population].removed];
    stamp.insert(stamp.end(), {world.count(population), removed, world.compactions[population]});
  };
  for (const int population : flow.populations) addToStamp(population);
  for (const LinkColumns& links : flow.links) addToStamp(links.population);
  Sweeps& sweeps = world.part<Sweeps>();
  const std::scoped_lock lock(sweeps.mutex);
  Sweep& sweep = sweeps.ofFlow[&flow];
  if (sweep.stamp != stamp) sweep = {std::move(stamp), Graph(world, flow).order()};
  return sweep;
}

Arguments argumentsFor(Word key, const Handles& agents) {
  return {key, std::bit_cast<Word>(agents.data()), Word(agents.size())};
}

/// After a failure, only the agents that come before the failing one still run, as one of them may fail too.
void runDivided(Thread& thread, const Sweep& sweep, bool upward, Word function, Word key) {
  const Division& division = sweep.division;
  std::vector<Arguments> first{argumentsFor(key, division.trunk)}, second;
  for (const Handles& group : division.groups) second.push_back(argumentsFor(key, group));
  if (upward) std::swap(first, second);
  std::optional<Thread> earliest;
  auto end = sweep.order.end();
  for (std::vector<Arguments>* stage : {&first, &second}) {
    for (std::size_t call = 0; earliest && call < stage->size(); ++call) {
      auto& [own, handles, count] = (*stage)[call];
      const Word* const agents = std::bit_cast<const Word*>(handles);
      Word before = 0;
      for (auto agent = sweep.order.begin(); agent != end && before < count; ++agent)
        before += *agent == agents[before];
      count = before;
    }
    for (const Share& share : callOnThreads(thread, function, *stage)) {
      if (!share.failed) continue;
      const auto place = std::find(sweep.order.begin(), end, share.thread.activation.agent);
      if (place == end) continue;
      end = place;
      earliest = share.thread;
    }
  }
  if (earliest) failAs(thread, *earliest);
}

}  // namespace

void runFlow(Thread& thread, const Flow* flow, Word function, Word key) {
  World& world = *thread.world;
  Sweep& sweep = sweepOf(world, *flow);
  // Subtrees that are mixed in memory slow each other down, so only a trial shows whether threads pay.
  const bool worthTrying = flow->local && world.threads > 1 && sweep.secondsAlone >= kSecondsWorthSharing;
  const bool shared =
      worthTrying && (sweep.secondsShared < sweep.secondsAlone) != (++sweep.runs % kRunsBetweenTrials == 2);
  if (shared && sweep.division.groups.empty())
    sweep.division = Graph(world, *flow).divide(kGroupsPerThread * world.threads);
  const Stopwatch stopwatch;
  if (shared) {
    runDivided(thread, sweep, flow->upward, function, key);
  } else {
    callOrFail(thread, function, argumentsFor(key, sweep.order));
  }
  (shared ? sweep.secondsShared : sweep.secondsAlone) = stopwatch.seconds();
}

}  // namespace muster::runtime
