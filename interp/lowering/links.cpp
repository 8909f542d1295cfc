// Links. Only the sides that some code follows are kept (interp/runtime/networks.hpp).
#include <algorithm>

#include "interp/lowering/attributes.hpp"
#include "interp/lowering/code.hpp"
#include "interp/lowering/containers.hpp"
#include "interp/lowering/storage.hpp"
#include "interp/runtime/flows.hpp"
#include "interp/runtime/paths.hpp"
#include "lang/semantics/hierarchy.hpp"

namespace muster::lowering {
using runtime::Side;
namespace {

constexpr std::string_view kEnds[] = {"source", "target"};
enum End : std::uint8_t { Source, Target };

const model::Attribute& endOf(const Population& links, End end) {
  return *model::findMember(links.kind, &model::Kind::attributes, kEnds[end]);
}

const model::Kind* kindAt(const Population& links, End end) { return endOf(links, end).type->agent; }

const Column& endColumn(Context& context, const Population& links, End end) {
  return attributeColumn(context, links, endOf(links, end));
}

runtime::LinkColumns columnsOf(Context& context, const Population& links) {
  return {links.number, endColumn(context, links, Source).global, endColumn(context, links, Target).global};
}

/// The links of one population, seen from one side.
struct Direction {
  const Population& links;
  Side side;

  Key key(std::string_view purpose) const { return {purpose, links.kind, &kEnds[side == Side::Incoming]}; }
  const model::Kind* near() const { return kindAt(links, side == Side::Incoming ? Target : Source); }
  const model::Kind* far() const { return kindAt(links, side == Side::Incoming ? Source : Target); }
};

Direction directionOf(const Population& links, Side side) { return {links, links.kind->directed ? side : Side::Both}; }

const Column& spanColumn(Context& context, const Direction& direction, const Population& agents) {
  return columnOf(context, agents, direction.key("spans"), ir::Width::Int32,
                  sizeof(runtime::Span) / sizeof(std::int32_t));
}

const runtime::Adjacency& adjacencyOf(Context& context, const Direction& direction) {
  return context.memo<runtime::Adjacency>(direction.key("adjacency"), [&] {
    runtime::Adjacency adjacency{columnsOf(context, direction.links),
                                 direction.side,
                                 context.global(direction.key("adjacency"), runtime::AdjacencyArrayCount),
                                 std::vector(context.populations.size(), -1),
                                 {direction.links.number}};
    for (const Population* agents : context.populationsOf(direction.near()))
      adjacency.spans[agents->number] = spanColumn(context, direction, *agents).global;
    for (const model::Kind* kind : {direction.near(), direction.far()})
      for (const Population* agents : context.populationsOf(kind)) adjacency.populations.push_back(agents->number);
    adjacency.kept = {runtime::FarSlots};
    for (const runtime::AdjacencyArray array : {runtime::LinkSlots, runtime::FarPopulations})
      if (context.plan.holds(direction.key("arrays read"), {.number = array})) adjacency.kept.push_back(array);
    return adjacency;
  });
}

/// Calls `visit` with the address of each Adjacency that some code reads.
void forEachAdjacency(Context& context, const Population& links, const std::function<void(Scalar)>& visit) {
  if (links.kind->role != model::Kind::Role::Link) return;
  for (const Key& side : context.plan.members({"followed sides", links.kind}))
    visit(context.addressOf(&adjacencyOf(context, {links, Side(side.number)})));
}

void attachSlots(Context& context, const Population& links, Scalar begin, Scalar end) {
  forEachAdjacency(context, links,
                   [&](Scalar adjacency) { context.host<runtime::attachLinks>({adjacency, begin, end}); });
}

/// Set while new links wait to be attached all at once.
int batchGlobal(Context& context, const Population& links) { return context.global({"batch of links", links.kind}); }

/// One agent's links in one direction. Each question reads the arrays afresh.
class Links {
 public:
  Links(Context& context, const Direction& direction, const Instance& agent)
      : context_(context), direction_(direction), agent_(agent) {
    context.plan.note({"followed sides", direction.links.kind}, {.number = Word(direction.side)});
  }

  Scalar begin() const { return spanWord(0); }
  Scalar end() const { return spanWord(1); }
  Instance link(Scalar entry) const { return {&direction_.links, read(runtime::LinkSlots, entry)}; }
  Scalar isThere(Scalar entry) const {
    return isRemovable(context_, direction_.links) ? isVisible(context_, link(entry)) : true;
  }
  Value far(Scalar entry) const {
    const Scalar population =
        context_.populationsOf(direction_.far()).size() > 1 ? read(runtime::FarPopulations, entry) : 0;
    return fromRegisters(context_, context_.agentType(direction_.far()), {population, read(runtime::FarSlots, entry)});
  }

 private:
  Scalar spanWord(int word) const {
    return assume(load(addressIn(context_, spanColumn(context_, direction_, *agent_.population), agent_.slot, word)), 0,
                  INT32_MAX);
  }

  Scalar read(runtime::AdjacencyArray array, Scalar entry) const {
    context_.plan.note(direction_.key("arrays read"), {.number = array});
    const Scalar base = context_.loadGlobal(adjacencyOf(context_, direction_).arrays + array);
    return assume(load({base, entry, ir::Width::Int32, context_.region({"adjacency"})}), 0, INT32_MAX);
  }

  Context& context_;
  Direction direction_;
  Instance agent_;
};

/// Calls `visit` with the entry of each link of that kind on that side of the agent.
void followLinks(Context& context, const Value& agent, const model::Kind* kind, Side side,
                 const std::function<void(const Links&, Scalar)>& visit) {
  dispatch(context, agent, [&](const Instance& instance) {
    for (const Population* population : context.populationsOf(kind)) {
      const Direction direction = directionOf(*population, side);
      if (!model::isA(instance.population->kind, direction.near())) continue;
      const Links links(context, direction, instance);
      forRange(links.begin(), links.end(),
               [&](Scalar entry) { when(links.isThere(entry), [&] { visit(links, entry); }); });
    }
  });
}

}  // namespace

void attachLink(Frame& frame, const Instance& link) {
  Context& context = frame.context;
  for (const End end : {Source, Target}) {
    const Scalar handle = load(addressIn(context, endColumn(context, *link.population, end), link.slot));
    failIf(!isVisible(context, fromStored(context, endOf(*link.population, end).type, {handle})),
           "{agent} has been removed, so it cannot be the `" + std::string(kEnds[end]) + "` of a new link", {handle});
  }
  when(context.loadGlobal(batchGlobal(context, *link.population)) == 0,
       [&] { attachSlots(context, *link.population, link.slot, link.slot + 1); });
}

void batchingLinks(Context& context, const analysis::Effects& effects, const Code& body) {
  std::vector<std::pair<const Population*, Scalar>> batches;
  for (const Population& links : context.populations) {
    const auto covers = [&](const model::Kind* kind) { return model::isA(links.kind, kind); };
    if (links.kind->role != model::Kind::Role::Link || !effects.removes.empty() || !context.model.watches.empty() ||
        std::none_of(effects.creates.begin(), effects.creates.end(), covers) ||
        std::any_of(effects.follows.begin(), effects.follows.end(), covers))
      continue;
    batches.emplace_back(&links, slotCount(context, links));
    context.storeGlobal(batchGlobal(context, links), true);
  }
  body();
  for (const auto& [links, first] : batches) {
    context.storeGlobal(batchGlobal(context, *links), false);
    attachSlots(context, *links, first, slotCount(context, *links));
  }
}

void forEachAttachedLink(Frame& frame, const Instance& agent, const Visit& visit) {
  Context& context = frame.context;
  for (const Population& population : context.populations) {
    if (population.kind->role != model::Kind::Role::Link) continue;
    for (const Side side :
         population.kind->directed ? std::vector{Side::Outgoing, Side::Incoming} : std::vector{Side::Both}) {
      const Direction direction{population, side};
      if (!model::isA(agent.population->kind, direction.near())) continue;
      // A link's `stop` block may create others, which moves the arrays.
      const Links links(context, direction, agent);
      forRange(0, links.end() - links.begin(), [&](Scalar place) {
        const Instance link = links.link(links.begin() + place);
        when(isVisible(context, link), [&] { visit(agentValue(context, link)); });
      });
    }
  }
}

void forEachLinked(Frame& frame, const model::Expr& call, const Visit& visit) {
  Context& context = frame.context;
  const Side side = call.text() == "outgoing" || call.text() == "successors" ? Side::Outgoing : Side::Incoming;
  const bool wantsLinks = call.text() == "outgoing" || call.text() == "incoming";
  followLinks(context, lower(frame, *call.operands[0]), call.kind(), side, [&](const Links& links, Scalar entry) {
    visit({call.type->element, (wantsLinks ? agentValue(context, links.link(entry)) : links.far(entry)).words});
  });
}

Value lowerPath(Frame& frame, const model::Expr& call) {
  Context& context = frame.context;
  const Scalar from = toStored(lower(frame, *call.operands[0]))[0], to = toStored(lower(frame, *call.operands[1]))[0];
  const Scalar search = context.readOnlyHost<runtime::startSearch>({from, to})[0];
  Scalar explored;
  const auto offer = [&](const Links& links, Scalar entry) {
    const Instance link = links.link(entry);
    Scalar cost = 1.0;
    if (call.operands.size() > 2 && call.operands[2]) {
      frame.constants.insert_or_assign(call.local(), agentValue(context, link));
      cost = toReal(lower(frame, *call.operands[2]).scalar());
    }
    context.readOnlyHost<runtime::offerLink>({search, handleOf(link), toStored(links.far(entry))[0], cost});
  };
  loopWhile([&] { return (explored = context.readOnlyHost<runtime::nextToExplore>({search})[0]) != 0; },
            [&] {
              const Value agent = fromStored(context, context.agentType(context.model.agent), {explored});
              followLinks(context, agent, call.kind(), Side::Outgoing, offer);
            });
  const Scalar path = context.readOnlyHost<runtime::finishSearch>({search})[0];
  return {call.type, {path != 0, path}};
}

void forEachInFlowOrder(Context& context, const model::Phase& phase, std::vector<const Population*> populations,
                        bool local, Scalar key, std::function<void(Scalar, const Instance&)> visit) {
  runtime::Flow flow{.upward = phase.form == model::Phase::Form::Up, .local = local};
  for (const Population* links : context.populationsOf(phase.along)) flow.links.push_back(columnsOf(context, *links));
  for (const Population* population : populations) flow.populations.push_back(population->number);
  const auto body = [&context, populations = std::move(populations), visit = std::move(visit)](const Scalars& given) {
    forRange(0, given[2], [&](Scalar place) {
      const Scalar handle = load({given[1], place, ir::Width::Int64, context.region({"flow order"}, true)});
      for (const Population* population : populations) {
        const Instance agent{population, assume(handle & UINT32_MAX, 0, INT32_MAX)};
        when(populations.size() == 1 ? true : (handle >> 32) == population->number, [&] { visit(given[0], agent); });
      }
    });
  };
  const ir::FunctionId function = context.function({"flow", &phase}, {}, {"phase", {3, ir::Type::Int}, {}, true}, body);
  const At at(phase.range);
  context.host<runtime::runFlow>({context.addressOf(context.keep(std::move(flow))), function, key});
}

void tidyLinks(Context& context) {
  for (const Population& links : context.populations)
    forEachAdjacency(context, links, [&](Scalar adjacency) { context.host<runtime::tidyLinks>({adjacency}); });
}

void renumberLinks(Frame& frame) {
  Context& context = frame.context;
  for (const Population& links : context.populations)
    forEachAdjacency(context, links, [&](Scalar adjacency) { context.host<runtime::renumberLinks>({adjacency}); });
}

}  // namespace muster::lowering
