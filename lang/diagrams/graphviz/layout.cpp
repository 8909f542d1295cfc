#include "lang/diagrams/graphviz/layout.hpp"

#include <gvc.h>

#include <algorithm>
#include <cstdio>
#include <deque>

namespace {

std::string complaints;

int noteComplaint(char* text) {
  complaints += text;
  return 0;
}

// GraphViz orders subgraphs by their ids, which by default are addresses. These ids follow the written order, so that
// a picture does not depend on what memory happened to be free. They are even, as unnamed things have the odd ones.
std::deque<std::string> graphNames;

bool isNamedGraph(int type, IDTYPE id) { return type == AGRAPH && id % 2 == 0; }

long idOf(void* state, int type, char* name, IDTYPE* id, int creates) {
  if (type != AGRAPH || !name) return AgIdDisc.map(state, type, name, id, creates);
  const auto place = std::size_t(std::ranges::find(graphNames, name) - graphNames.begin());
  if (place == graphNames.size()) graphNames.emplace_back(name);
  *id = 2 * (place + 1);
  return 1;
}

char* nameOf(void* state, int type, IDTYPE id) {
  return isNamedGraph(type, id) ? graphNames[id / 2 - 1].data() : AgIdDisc.print(state, type, id);
}

void releaseId(void* state, int type, IDTYPE id) {
  if (!isNamedGraph(type, id)) AgIdDisc.free(state, type, id);
}

Agraph_t* readGraph(std::string dot) {
  static Agiddisc_t ids{AgIdDisc.open, idOf, AgIdDisc.alloc, releaseId, nameOf, AgIdDisc.close, AgIdDisc.idregister};
  static Agdisc_t discipline{&AgMemDisc, &ids, &AgIoDisc};
  graphNames.clear();
  std::FILE* stream = fmemopen(dot.data(), dot.size(), "r");
  if (!stream) return nullptr;
  Agraph_t* graph = agread(stream, &discipline);
  std::fclose(stream);
  return graph;
}

}  // namespace

bool musterLayOut(const std::string& dot, const char* format, std::string& result) {
  complaints.clear();
  agseterrf(noteComplaint);
  agreseterrors();
  static GVC_t* const context = gvContext();
  Agraph_t* graph = readGraph(dot);
  char* picture = nullptr;
  unsigned size = 0;
  const bool laidOut = graph && gvLayout(context, graph, "dot") == 0;
  // Both calls can succeed after an error, such as an edge that could not be routed, and leave that part out.
  const bool drawn = laidOut && gvRenderData(context, graph, format, &picture, &size) == 0 && agerrors() < AGERR;
  result = drawn ? std::string(picture, size) : complaints;
  gvFreeRenderData(picture);
  if (laidOut) gvFreeLayout(context, graph);
  if (graph) agclose(graph);
  return drawn;
}
