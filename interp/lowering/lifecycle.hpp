// The creation, turns and removal of agents.
#pragma once

#include "interp/lowering/code.hpp"
#include "interp/lowering/space.hpp"
#include "interp/runtime/together.hpp"

namespace muster::lowering {

/// What a new agent is given. With neither a position nor a shape it is put at a random place.
struct Birth {
  std::optional<Point> position;
  Scalar shape;
  std::vector<std::pair<const model::Attribute*, Value>> values;
  bool hasRoom = false;  ///< Its slot is sure to be there already.
};

/// Emits the whole of a creation in place, and gives the agent's slot.
Scalar construct(Frame& frame, const Population& population, const Birth& birth);
/// Initial values, stereotypes, `start` blocks and machines, for an agent that is in place.
void initialise(Frame& frame, const Birth& birth);
/// The part of that which follows the initial values.
void startLife(Frame& frame);
/// The initial values of the attributes of the frame's agent, or of its stereotype.
void initialiseAttributes(Frame& frame, const model::Kind* kind, const Birth& birth);
void giveFirstValue(Frame& frame, const model::Attribute& attribute, const Value& value);
/// The `start` blocks and then the machines of the kind or stereotype.
void startBehaviour(Frame& frame, const model::Kind* kind);
void runBlocks(Frame& frame, const model::Kind* kind, std::vector<model::Block> model::Kind::* blocks);
const Population& populationOf(Context& context, const model::Kind* kind);

Value lowerCreate(Frame& frame, const model::Expr& creation);
void lowerCreateStatement(Frame& frame, const model::Expr& creation);
void removeAgent(Frame& frame, const Value& agent);
bool hasStopCode(const Population& population);
/// Its stereotypes' `stop` blocks, then its own.
void stopAgent(Frame& frame, const Instance& agent);
/// Leaves it visible, but takes away the rest of its turn and all later ones.
void markAgent(Context& context, const Instance& agent);

/// Has the world run `body` with these values when the queue is next emptied. `body` must own what it captures.
void defer(Frame& frame, runtime::Queue queue, const Key& key, const std::vector<Value>& values,
           std::function<void(Frame&, const std::vector<Value>&)> body);

// turns.cpp
bool hasTurn(Context& context, const Population& population);
void takeTurn(Frame& frame, const Instance& agent);
/// Runs the turn of a stereotype that the agent has.
void takePartTurn(Frame& frame, const Instance& agent, const Part& part);
void clearChannels(Context& context);

}  // namespace muster::lowering
