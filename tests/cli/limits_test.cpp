// Past each limit of docs/limits.md, the refusal is clear, and comes within a little memory and processor time.
#include <cstdlib>

#include "tests/cli/command_test.hpp"

namespace muster::test {
namespace {

struct Excess {
  const char* model;  ///< A shell line that prints all but its first line.
  const char* words;
  const char* command = "run m.muster --steps 1";
  int status = 1;
};

const Excess kExcesses[] = {
    {"truncate -s 300M big.muster", "limit of 256 MiB", "check big.muster", 2},
    {"truncate -s 65M big.uml", "limit of 64 MiB", "import big.uml -o out.muster", 2},
    {R"(for i in {1..1100}; do echo "use \"$((i + 1)).muster\"" > $i.muster; done; echo 'use "1.muster"')",
     "over 1000 deep"},
    {"echo probe a = $(printf '(%.0s' {1..99999}) 1 $(printf ')%.0s' {1..99999})", "more than 500 deep"},
    {"echo probe a = 1 $(printf '+1%.0s' {1..99999})", "more than 500 deep"},
    {"echo agent A0; for i in {1..9999}; do echo agent A$i extends A$((i - 1)); done", "at most 100 deep"},
    {"for i in {1..9999}; do echo const c$i = c$((i + 1)); done; echo const c10000 = 1", "too many definitions wait"},
    {"echo attribute p0: int = 0; for i in {1..60}; do echo probe p$i = p$((i - 1)) + p$((i - 1)); done", "too large"},
    {"echo 'action f { }'; echo 'activity a { start -> n1'; "
     "for i in {1..999}; do echo node n$i = 'f();' n$i '->' n$((i + 1)); done; echo 'node n1000 = f(); n1000 -> end }'",
     "limit is 500 nodes", "diagram m.muster a -o a.svg"},
    {"echo 'agent Sheep'; echo 'start { create 10_000_000_000 Sheep }'", "limit is 500000000 of one kind"},
    {"echo 'agent Sheep { attribute a: real = uniform(0, 1) }'; echo 'start { create 400_000_000 Sheep }'", "memory"},
    {"echo 'grid { width = 100000, height = 100000 }'", "limit is 500000000 in all"},
    {"echo 'attribute a: list<int> = 1..10_000_000_000'", "more than 200000000 items"},
    {"echo 'function f(n: int): int = f(n + 1) + 1'; echo 'probe a = f(0)'", "more than 1,000 deep"},
    {R"(seq 999999 > t.csv; truncate -s 2G t.csv; echo 'data t from "t.csv" { a: text "1" }')", "limit of 1024 MiB"},
    {R"(seq -s, -f c%.0f 500000 > t.csv; echo 'data t from "t.csv" { c1: int }')", "limit of 20000 columns"},
    {"printf '%s\\n' 'param a: int = 1' 'clock { duration = 1 step }' 'experiment e { vary a in 1..10_000_000_000 }'",
     "limit is 100000000", "experiment m.muster e --out e", 2},
    {R"(printf 'Content-Length: 999999999\r\n\r\n' > message)", "longer than the limit", "lsp < message >&2"},
};

TEST_F(Command, RefusesWhatIsPastALimitQuickly) {
  if (std::getenv("MUSTER_SANITIZED")) GTEST_SKIP() << "a sanitizer needs more address space than the cap allows";
  for (const Excess& excess : kExcesses) {
    SCOPED_TRACE(excess.model);
    succeed(std::string("{ echo model M; ") + excess.model + "; } > m.muster");
    expectFailure(std::string("ulimit -t 5 -d 1000000; muster ") + excess.command, excess.status, excess.words);
  }
}

}  // namespace
}  // namespace muster::test
