// The order of a run as a UML sequence diagram. GraphViz has no such layout, so every part is placed here, in points.
#include <fmt/core.h>

#include <algorithm>

#include "lang/diagrams/canvas.hpp"

namespace muster::diagrams {
namespace {

using namespace model;
using Form = Phase::Form;

constexpr double kLetter = 6.6, kRow = 30, kInset = 10, kHeadHeight = 32, kPointsPerInch = 72;
constexpr std::size_t kLongestText = 48;

double widthOf(std::string_view text) { return kLetter * double(std::min(lengthOf(text), kLongestText + 1)); }

struct Message {
  std::size_t lifeline;
  std::string text;
  SourceRange range;
  double y;
};

/// A combined fragment: a frame with its operator in the corner, and operands parted by dashed lines.
struct Fragment {
  std::string word;
  SourceRange range;
  int depth;
  double top, bottom = 0;
  std::vector<std::pair<double, std::string>> operands;  // Where each begins, and its guard.
};

class ScheduleDrawing {
 public:
  ScheduleDrawing(Canvas& canvas, const Model& model) : canvas_(canvas), model_(model) {}

  void run() {
    lifelines_ = {nullptr, model_.world};
    for (const Start* start : model_.starts) send(model_.world, fmt::format("start {}", start->name), start->nameRange);
    frame("loop", "each step", {}, [&] {
      const Kind& world = *model_.world;
      const bool next =
          std::any_of(world.attributes.begin(), world.attributes.end(), [](const Attribute* one) { return one->next; });
      if (next || !world.steps.empty() || !world.machines.empty()) send(&world, "turn", {});
      for (const Schedule* schedule : model_.schedules) {
        if (schedule->name.empty()) {
          plan(schedule->phase);
        } else {
          frame("seq", std::string(schedule->name), schedule->nameRange, [&] { plan(schedule->phase); });
        }
      }
      if (!world.probes.empty()) send(&world, "record probes", {});
    });
    if (!model_.world->stops.empty()) send(model_.world, "stop", {});
    place();
    draw();
  }

 private:
  void send(const Kind* kind, std::string text, SourceRange range) {
    if (messages_.size() > kMostEdges) return;  // The canvas will refuse it.
    const auto lifeline = std::size_t(std::find(lifelines_.begin(), lifelines_.end(), kind) - lifelines_.begin());
    if (lifeline == lifelines_.size()) lifelines_.push_back(kind);
    messages_.push_back({lifeline, std::move(text), range, y_ += kRow});
  }

  template <class Body>
  void frame(std::string word, std::string guard, SourceRange range, const Body& body) {
    const std::size_t place = fragments_.size();
    y_ += 14;
    fragments_.push_back({std::move(word), range, depth_, y_, 0, {{y_, std::move(guard)}}});
    y_ += 14;
    deepest_ = std::max(deepest_, ++depth_);
    body();
    --depth_;
    fragments_[place].bottom = y_ += 14;
  }

  void nextOperand(std::size_t fragment, std::string guard) {
    y_ += 14;
    fragments_[fragment].operands.emplace_back(y_, guard);
    if (!guard.empty()) y_ += 14;
  }

  void plan(const Phase& phase) {
    const std::size_t place = fragments_.size();
    const std::string text(phase.text);
    const auto children = [&] {
      for (const Phase& child : phase.children) plan(child);
    };
    switch (phase.form) {
      case Form::Sequence: return children();
      case Form::Every: return frame("opt", "every " + text, phase.range, children);
      case Form::Repeat: return frame("loop", text + " times", phase.range, children);
      case Form::Parallel:
        return frame("par", "", phase.range, [&] {
          for (const Phase& child : phase.children) {
            if (&child != &phase.children.front()) nextOperand(place, "");
            plan(child);
          }
        });
      case Form::If: {
        const Phase& otherwise = phase.children.back();
        const bool alternative =
            phase.children.size() > 1 && !(otherwise.form == Form::Sequence && otherwise.children.empty());
        return frame(alternative ? "alt" : "opt", text, phase.range, [&] {
          plan(phase.children.front());
          if (alternative) nextOperand(place, "else");
          if (alternative) plan(otherwise);
        });
      }
      default: return planActors(phase);
    }
  }

  void planActors(const Phase& phase) {
    constexpr std::string_view kManners[] = {"", "shuffled", "together", "down", "up"};
    std::string manner(kManners[std::size_t(phase.form)]);
    if (phase.along) manner += fmt::format(" along {}", phase.along->name);
    const bool grouped = phase.actors.size() > 1;
    const auto sendAll = [&] {
      for (const Actor& actor : phase.actors) {
        if (!actor.kind) continue;
        const std::string what = actor.operation ? fmt::format("{}()", actor.operation->name) : "turn";
        send(actor.kind, grouped || manner.empty() ? what : fmt::format("{} {{{}}}", what, manner),
             grouped ? actor.range : phase.range);
      }
    };
    grouped ? frame("par", manner + ", as one group", phase.range, sendAll) : sendAll();
  }

  std::string titleOf(const Kind* kind) const {
    if (!kind) return "scheduler";
    if (kind == model_.world) return "world";
    return fmt::format("{}: {}", kind->role == Kind::Role::Stereotype ? "«stereotype» " : "", kind->name);
  }

  /// All labels stand between the first two lifelines, so that none crosses a line.
  void place() {
    double labels = 60;
    for (const Message& message : messages_) labels = std::max(labels, widthOf(message.text));
    for (const Fragment& fragment : fragments_)
      for (const auto& operand : fragment.operands) labels = std::max(labels, widthOf(operand.second) + kInset);
    x_ = {0, labels + 2 * kInset};
    for (std::size_t i = 2; i < lifelines_.size(); ++i)
      x_.push_back(x_.back() + (headWidth(i - 1) + headWidth(i)) / 2 + 2 * kInset);
  }

  double headWidth(std::size_t lifeline) const { return 1.1 * widthOf(titleOf(lifelines_[lifeline])) + 30; }

  static std::string at(double x, double y) { return fmt::format(R"(pos="{:.1f},{:.1f}")", x, -y); }
  static std::string sized(double width, double height) {
    return fmt::format("fixedsize=true, width={:.3f}, height={:.3f}", width / kPointsPerInch, height / kPointsPerInch);
  }

  std::string point(double x, double y) {
    std::string name = fmt::format("p{}", points_++);
    canvas_.line(fmt::format("{} [shape=point, style=invis, width=0, {}];", name, at(x, y)));
    return name;
  }

  void dashes(double left, double top, double right, double bottom, std::string_view role) {
    const std::string from = point(left, top), to = point(right, bottom);
    canvas_.line(fmt::format(R"({} -> {} [class={}, style=dashed, arrowhead=none, color="#9aa5b1"];)", from, to, role));
  }

  void write(double left, double y, std::string_view text) {
    const double width = widthOf(text) + kInset;
    canvas_.line(fmt::format(
        R"(p{} [class=label, shape=plain, style="", fontsize=11, {}, label=<<table border="0" cellspacing="0" cellpadding="0" width="{:.0f}"><tr><td align="left">{}</td></tr></table>>];)",
        points_++, at(left + width / 2, y), width, plain(text, kLongestText)));
  }

  void draw(const Fragment& fragment) {
    constexpr double kTabWidth = 38, kTabHeight = 18;
    const double inset = kInset * (deepest_ - fragment.depth);
    const double left = -kTabWidth - inset, right = x_.back() + 2 * kInset + inset;
    const std::string name = fmt::format("fragment-{}", &fragment - fragments_.data());
    canvas_.node(
        name, {.id = name, .role = "fragment", .name = fragment.word, .range = fragment.range},
        fmt::format(R"(shape=box, style="", label="", {}, {})", sized(right - left, fragment.bottom - fragment.top),
                    at((left + right) / 2, (fragment.top + fragment.bottom) / 2)));
    canvas_.line(
        fmt::format(R"(p{} [class=operator, shape=box, fontsize=10, fillcolor="{}", label=<<b>{}</b>>, {}, {}];)",
                    points_++, colour::kGrey, fragment.word, sized(kTabWidth, kTabHeight),
                    at(left + kTabWidth / 2, fragment.top + kTabHeight / 2)));
    for (const auto& [top, guard] : fragment.operands) {
      if (top > fragment.top) dashes(left, top, right, top, "divider");
      if (!guard.empty()) write(kInset, top + 11, "[" + guard + "]");
    }
  }

  void draw() {
    canvas_.line("graph [layout=nop, splines=false];");
    for (std::size_t i = 0; i < lifelines_.size(); ++i) {
      const Kind* kind = lifelines_[i];
      const std::string name = !kind ? "the scheduler" : std::string(kind->name);
      const bool declared = kind && !kind->builtIn;
      const std::string_view fill = i < 2                                  ? colour::kGrey
                                    : kind->role == Kind::Role::Stereotype ? colour::kViolet
                                    : kind == model_.cell                  ? colour::kGreen
                                                                           : colour::kBlue;
      canvas_.node(
          "lifeline " + name,
          {.id = kind ? "lifeline-" + name : "scheduler",
           .role = "lifeline",
           .name = name,
           .range = declared ? kind->nameRange : SourceRange{},
           .symbol = kind},
          fmt::format(R"(shape=box, fillcolor="{}", label=<{}>, {}, {})", fill, plain(titleOf(kind), kLongestText),
                      sized(headWidth(i), kHeadHeight), at(x_[i], -kHeadHeight / 2)));
      dashes(x_[i], 0, x_[i], y_ + 16, "life");
    }
    for (const Fragment& fragment : fragments_) draw(fragment);
    for (const Message& message : messages_) {
      const std::string from = point(0, message.y), to = point(x_[message.lifeline], message.y);
      canvas_.edge(from, to,
                   {.id = fmt::format("message-{}", &message - messages_.data()),
                    .role = "message",
                    .name = message.text,
                    .range = message.range,
                    .symbol = lifelines_[message.lifeline]},
                   "arrowhead=normal");
      write(kInset, message.y - 9, message.text);
    }
  }

  Canvas& canvas_;
  const Model& model_;
  std::vector<const Kind*> lifelines_;  // The scheduler's is null.
  std::vector<double> x_;
  std::vector<Message> messages_;
  std::vector<Fragment> fragments_;
  double y_ = 0;
  int depth_ = 0, deepest_ = 0, points_ = 0;
};

}  // namespace

void drawSchedule(Canvas& canvas, const Model& model) { ScheduleDrawing(canvas, model).run(); }

}  // namespace muster::diagrams
