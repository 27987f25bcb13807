#include "runtime/wording/sentences.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "runtime/wording/human_amounts.hpp"

namespace troupe {
namespace {

using Code = Reason::Code;

struct ObstacleWords {
  std::string_view name;
  std::string_view of_nodes;  // after their number
};

constexpr auto state_words = std::to_array<ObstacleWords>({
    {"too-small", "too small"},
    {"drained", "drained"},
    {"full", "full"},
    {"reserved", "reserved for another ask"},
});

constexpr auto rule_words = std::to_array<ObstacleWords>({
    {"cordon", "cordoned"},
    {"taint", "with a taint that it does not tolerate"},
    {"node-selector", "outside its node selector"},
    {"node-affinity", "outside its node affinity"},
    {"volume", "out of reach of its volumes"},
    {"claim-reach", "out of reach of the devices that its claims have"},
    {"device-error", "ruled out by an error in its request for devices"},
    {"no-devices", "without the devices that it asks for"},
    {"gang-domain", "outside the topology domain of its gang"},
    {"flavor-quota", "of a flavor on which it has no quota left"},
    {"host-port", "with its host port or disk in use"},
    {"attach-limit", "at its limit of attached volumes"},
    {"devices-held", "with the devices that it asks for in use"},
    {"device-quota", "where the devices that it would get exceed a quota"},
    {"spread", "against its topology spread"},
    {"affinity", "without a peer that it needs"},
    {"anti-affinity", "with a peer that it avoids"},
    {"others-anti-affinity", "with a peer that avoids it"},
});

const ObstacleWords& words_for(const Obstacle& obstacle) {
  if (const auto* state = std::get_if<NodeState>(&obstacle)) return state_words.at(static_cast<std::size_t>(*state));
  return rule_words.at(static_cast<std::size_t>(std::get<NodeRule>(obstacle)));
}

// Formats the amounts of one sentence together, so that different ones do not look equal.
std::vector<std::string> quantities(const Reason::Gap& gap, const std::vector<RoundedAmount>& amounts) {
  return human_amounts(name_of(*gap.resource), amounts);
}

std::string spent_flavors(const Reason& reason) {
  return absl::StrJoin(reason.spent_flavors, ", ",
                       [](std::string* text, ResourceType type) { *text += name_of(type); });
}

std::string node_counts(const Reason& reason) {
  if (reason.nodes.empty()) return {};
  std::vector<std::string> parts;
  std::size_t total = 0;
  for (const auto& [obstacle, count] : reason.nodes) {
    parts.push_back(fmt::format("{} {}", count, words_for(obstacle).of_nodes));
    if (obstacle == Obstacle(NodeRule::Flavor) && !reason.spent_flavors.empty())
      parts.back() += fmt::format(" ({})", spent_flavors(reason));
    total += count;
  }
  return fmt::format(" Of {} {}: {}.", total, total == 1 ? "node" : "nodes", absl::StrJoin(parts, ", "));
}

std::string limit_sentence(const Reason& reason) {
  const Reason::Gap& gap = *reason.gap;
  if (!gap.resource) {
    return fmt::format("The limit on running applications for {} is {}, with {} running.", limited_party(reason),
                       gap.limit, gap.used);
  }
  // The sum is not shown, but is included so that rounding keeps it distinct from the limit.
  const auto shown = quantities(gap, {{gap.asked}, {gap.limit}, {gap.used}, {gap.used + gap.asked}});
  return fmt::format("It asks for {} {}, but the limit for {} is {}, with {} in use{}.", shown[0],
                     name_of(*gap.resource), limited_party(reason), shown[1], shown[2],
                     gap.held > 0 ? " or held for work that waits for its victims" : "");
}

std::string size_sentence(const Reason& reason) {
  if (reason.nodes.empty() && !reason.node.empty())
    return fmt::format("It requires the node {}, which is unknown.", reason.node);
  if (!reason.gap) return "No node is large enough for it.";
  if (reason.nodes.empty()) return "There are no nodes.";
  const Reason::Gap& gap = *reason.gap;
  const auto shown = quantities(gap, {{gap.asked}, {gap.limit}});
  return fmt::format("No node is large enough: it asks for {} {}, and {} has {}.", shown[0], name_of(*gap.resource),
                     reason.node.empty() ? "the largest" : "the closest, " + reason.node + ",", shown[1]);
}

std::string room_sentence(const Reason& reason) {
  if (!reason.gap) return "No node has room for it." + node_counts(reason);
  const Reason::Gap& gap = *reason.gap;
  const auto shown = quantities(gap, {{gap.asked}, {std::max<Amount>(gap.limit - gap.used, 0)}});
  return fmt::format("No node has room: it asks for {} {}, and the closest, {}, has {} free.{}", shown[0],
                     name_of(*gap.resource), reason.node, shown[1], node_counts(reason));
}

std::string start_estimate(const Reason& reason) {
  return reason.estimated_start == never ? "" : " The gang should start by " + clock_time(reason.estimated_start) + ".";
}

// The sentence for a gang that is placed all at once, or for an ask that waits behind one.
std::string whole_gang_sentence(const Reason& reason) {
  if (!reason.held_for.empty()) {
    return fmt::format("The room or quota that it could use is held for the gang {}.{}", reason.held_for,
                       start_estimate(reason));
  }
  const bool for_ever = reason.code == Code::NeverFits;
  const std::size_t waiting = reason.gang->needed - reason.gang->placed;
  if (reason.gang->of == Reason::Gang::Of::Replacements) {
    return fmt::format(
        "Its gang is degraded, and {} for the {} that it lacks.{}{}",
        for_ever ? "even nodes with no other work would have no room" : "goes first, but there is no room yet",
        waiting == 1 ? "member" : fmt::format("{} members", waiting), start_estimate(reason),
        reason.until == never
            ? ""
            : " If that lasts until " + clock_time(reason.until) + ", its other members are evicted.");
  }
  const char* noun = reason.gang->of == Reason::Gang::Of::Members ? "gang members" : "placeholders";
  if (!reason.gap) {
    return fmt::format("Its {} {} are placed together, and {}.{}", waiting, noun,
                       for_ever ? "would not all fit even on nodes with no other work" : "do not all fit now",
                       start_estimate(reason));
  }
  const Reason::Gap& gap = *reason.gap;
  const auto shown = quantities(gap, {{gap.asked}, {std::max<Amount>(gap.limit - gap.used, 0)}});
  if (for_ever) {
    return fmt::format("It can never fit: its {} ask for {} {} in all, but the cluster has {}.", noun, shown[0],
                       name_of(*gap.resource), shown[1]);
  }
  return fmt::format("Its {} are placed together and ask for {} {}, but the cluster has {} free.{}", noun, shown[0],
                     name_of(*gap.resource), shown[1], start_estimate(reason));
}

bool concerns_whole_gang(const Reason& reason) {
  return (reason.code == Code::NeverFits || reason.code == Code::NoRoom) && (reason.gang || !reason.held_for.empty());
}

std::string gang_sentence(const Reason& reason) {
  using enum Reason::Gang::Of;
  if (reason.gang->of == Arrivals) {
    return fmt::format("The gang needs {} members, and has {} so far.", reason.gang->needed, reason.gang->placed);
  }
  if (reason.gang->of != Placeholders) return "It waits for the members of its gang to be placed.";
  const std::string timeout = reason.until == never ? "" : " It times out at " + clock_time(reason.until) + ".";
  return fmt::format("The gang has {} of its {} placeholders.{}{}", reason.gang->placed, reason.gang->needed, timeout,
                     start_estimate(reason));
}

}  // namespace

std::string clock_time(Time time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S UTC", absl::FromUnixNanos(unix_nanos(time)), absl::UTCTimeZone());
}

std::string limited_party(const Reason& reason) {
  if (!reason.user.empty()) return fmt::format("user {} in queue {}", reason.user, reason.queue);
  if (!reason.group.empty()) return fmt::format("group {} in queue {}", reason.group, reason.queue);
  return "queue " + reason.queue;
}

std::string_view name_of(Code code) {
  constexpr auto names = std::to_array<std::string_view>(
      {"queue-max", "user-limit", "group-limit", "max-applications", "never-fits", "no-room", "constraints",
       "gang-incomplete", "awaiting-release", "back-off", "queue-stopped", "held", "cancelled", "next"});
  return names.at(static_cast<std::size_t>(code));
}

std::string_view name_of(const Obstacle& obstacle) { return words_for(obstacle).name; }

std::string sentence_of(const Act& act) {
  constexpr auto deeds = std::to_array<std::string_view>(
      {"It was held", "It was released", "It was cancelled", "It was promoted", "Its promotion was undone"});
  return fmt::format("{} by {} at {}.", deeds.at(static_cast<std::size_t>(act.kind)), act.by, clock_time(act.time));
}

std::string sentence_of(const Reason& reason) {
  if (concerns_whole_gang(reason)) {
    if (reason.spent_flavors.empty()) return whole_gang_sentence(reason);
    return fmt::format("{} It has too little quota to run wholly on {}.", whole_gang_sentence(reason),
                       spent_flavors(reason));
  }
  switch (reason.code) {
    case Code::NeverFits:
      return size_sentence(reason);
    case Code::NoRoom:
      return room_sentence(reason);
    case Code::Constraints:
      if (!reason.device_error.empty()) return fmt::format("Its devices cannot be chosen: {}.", reason.device_error);
      return "It may use no node that is large enough." + node_counts(reason);
    case Code::GangIncomplete:
      return gang_sentence(reason);
    case Code::AwaitingRelease:
      return reason.node.empty() ? "It waits for placeholders or preempted work to be released."
                                 : fmt::format("It waits for preempted work to leave the node {}.", reason.node);
    case Code::BackOff:
      if (reason.until == never) return "Its bind has failed, and it is tried again shortly.";
      return "Too many asks before it found no node, so it is not tried before " + clock_time(reason.until) + ".";
    case Code::QueueStopped:
      return fmt::format("The queue {} is no longer a leaf that gets scheduled.", reason.queue);
    case Code::Held:
      return reason.queue.empty() ? fmt::format("It is held by {}.", reason.user)
                                  : fmt::format("The queue {} is held.", reason.queue);
    case Code::Cancelled:
      return fmt::format("It was cancelled by {}.", reason.user);
    case Code::Next:
      return "Nothing is in its way, and it is about to be placed.";
    default:
      return limit_sentence(reason);
  }
}

}  // namespace troupe
