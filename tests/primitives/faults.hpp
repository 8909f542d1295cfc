// One fault a line. Each comment gives its code, the text that is underlined and some of its words.
// clang-format off
#include <muster/primitives.hpp>

struct Plain {};

class Members {
  MUSTER_ACTION void hidden();                            // invalid-primitive at hidden: is not public
  enum class Inner { one };

 protected:
  MUSTER_ATTRIBUTE int guarded;                           // invalid-primitive at guarded: is not public

 public:
  MUSTER_TEST bool changing();                            // invalid-primitive at changing: must be `const`
  MUSTER_TEST int counting() const;                       // invalid-primitive at counting: must give `bool`
  MUSTER_FUNCTION double drifting();                      // invalid-primitive at drifting: must be `const`
  MUSTER_FUNCTION void empty() const;                     // invalid-primitive at empty: gives no value
  MUSTER_FUNCTION int* pointer() const;                   // invalid-primitive at pointer: cannot receive `int *`
  MUSTER_FUNCTION Inner inner() const;                    // invalid-primitive at inner: cannot receive
  MUSTER_FUNCTION int fill(std::span<int> out) const;     // invalid-primitive at out: only an action changes state
  MUSTER_TEST bool bite(Members& other) const;            // invalid-primitive at other: only an action changes state
  MUSTER_ACTION void twice(int);                          // invalid-primitive at twice: is overloaded
  void twice(double);
  MUSTER_ACTION void wide(long double x);                 // invalid-primitive at x: cannot pass `x` as `long double`
  MUSTER_ACTION void out(std::vector<int>& xs);           // invalid-primitive at xs: a std::span for a list to write
  MUSTER_ACTION void copied(Members other);               // invalid-primitive at other: a reference to a bound class
  MUSTER_ACTION void fixed(std::span<int, 3> xs);         // invalid-primitive at xs: cannot pass
  MUSTER_ACTION void unbound(Plain& plain);               // invalid-primitive at unbound: no marked member
  MUSTER_ACTION void draw(muster::Context context);       // invalid-primitive at context: `muster::Context&`
  MUSTER_ACTION void many(int, ...);                      // invalid-primitive at many: are not fixed
  template <class T> MUSTER_ACTION void any(T);           // invalid-primitive at any: is a template
  MUSTER_ACTION int field;                                // invalid-primitive at field: is not a function
  MUSTER_ATTRIBUTE int method();                          // invalid-primitive at method: must be a field
  MUSTER_ATTRIBUTE static int shared;                     // invalid-primitive at shared: neither static
  MUSTER_ATTRIBUTE int bits : 3;                          // invalid-primitive at bits: bit-field
  MUSTER_ATTRIBUTE std::string_view view;                 // invalid-primitive at view: cannot be of type
  MUSTER_ATTRIBUTE std::vector<std::string_view> views;   // invalid-primitive at views: cannot be of type
  MUSTER_ATTRIBUTE std::optional<std::optional<int>> two; // invalid-primitive at two: cannot be of type
};

// What it inherits is not reported a second time.
struct Heir : Members {};

struct Left { MUSTER_ACTION void turn(); };
struct Right { MUSTER_ACTION void turn(); };
struct Both : Left, Right {};                             // invalid-primitive at Both: inherits `turn` more than once
struct Hider : Left { void turn(int); };                  // invalid-primitive at turn: hides the primitive

MUSTER_ATTRIBUTE int global;                              // invalid-primitive at global: must be a field
MUSTER_ACTION void again(int);                            // invalid-primitive at again: is overloaded
MUSTER_ACTION void again(double);
namespace north { MUSTER_ACTION void rain(); }
namespace south { MUSTER_ACTION void rain(); }            // invalid-primitive at rain: is taken already

MUSTER_ACTION void typo(dubble x);                        // cpp-error at dubble: unknown type name
inline void body() { missing(); }                         // cpp-error at missing: undeclared identifier
inline void deep() { std::vector<int>().emplace_back(Plain()); }  // cpp-error at emplace_back: no matching function
