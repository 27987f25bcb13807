#include "runtime/wording/remedy.hpp"

#include <algorithm>
#include <array>
#include <map>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "messages/advice.hpp"
#include "runtime/wording/human_amounts.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe {
namespace {

using Phrases = std::vector<std::string>;

// Each takes the node's name. In the order of NodeRule.
constexpr auto rule_remedies = std::to_array<std::string_view>({
    "uncordon {}",
    "tolerate the taints of {}",
    "label {} to match its node selector",
    "label {} to match its node affinity",
    "give it volumes that {} can reach",
    "give it claims whose devices {} can reach",
    "mend its request for devices, so that it can be tried on {}",
    "give {} the devices that it asks for",
    "label {} to put it in the topology domain of its gang",
    "raise its quota on the flavor of {}",
    "free its host port or disk on {}",
    "end pods that have volumes attached to {}",
    "free the devices that it asks for on {}",
    "raise its quota of devices to cover those that it would get on {}",
    "loosen its topology spread to allow {}",
    "start a peer that it needs in the domain of {}",
    "move the peers that it avoids out of the domain of {}",
    "move the peers that avoid it out of the domain of {}",
});

// `a, b and c`.
std::string listed(const Phrases& phrases) {
  if (phrases.size() < 2) return phrases.empty() ? "" : phrases.front();
  return fmt::format("{} and {}", fmt::join(phrases.begin(), phrases.end() - 1, ", "), phrases.back());
}

std::string either(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ", or " + second;
}

std::string number_of(Amount count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// `4Gi memory and 2 vcore`.
std::string amounts_phrase(const Resources& amounts, Rounding rounding) {
  std::map<std::string_view, Amount> by_name;
  for (const auto& each : amounts) by_name.emplace(name_of(each.type()), each.amount());
  Phrases phrases;
  for (const auto& [type, amount] : by_name)
    phrases.push_back(fmt::format("{} {}", human_amounts(type, {{amount, rounding}}).front(), type));
  return listed(phrases);
}

// Every pod on Kubernetes asks for one of `pods`, which goes without saying.
std::string size_phrase(const Resources& size) {
  Resources shown;
  for (const auto& each : size) {
    if (each.amount() > 0 && (name_of(each.type()) != "pods" || size.size() == 1))
      shown.set(each.type(), each.amount());
  }
  return amounts_phrase(shown, Rounding::Up);
}

// What must change for one queue, user or group.
struct PartyRemedy {
  std::string party;
  Resources raised;
  Resources freed;
  std::optional<Reason::Gap> applications;

  std::string raising() const {
    Phrases values;
    if (!raised.empty()) values.push_back(amounts_phrase(raised, Rounding::Up));
    if (applications) values.push_back(number_of(applications->used + 1, "application"));
    return fmt::format("the limit for {} to {}", party, listed(values));
  }

  void add_freeing(bool is_alone, Phrases& phrases) const {
    const std::string limit = is_alone ? "it" : "the limit for " + party;
    if (!freed.empty()) phrases.push_back(fmt::format("free {} under {}", amounts_phrase(freed, Rounding::Up), limit));
    if (applications)
      phrases.push_back(fmt::format("end {} under {}", number_of(applications->missing(), "application"), limit));
  }
};

std::vector<PartyRemedy> by_party(const std::vector<Reason>& limits) {
  std::vector<PartyRemedy> parties;
  for (const Reason& limit : limits) {
    std::string party = limited_party(limit);
    if (parties.empty() || parties.back().party != party) parties.push_back({std::move(party)});
    const Reason::Gap& gap = *limit.gap;
    if (gap.resource) {
      parties.back().raised.set(*gap.resource, gap.used + gap.asked);
      parties.back().freed.set(*gap.resource, gap.missing());
    } else {
      parties.back().applications = gap;
    }
  }
  return parties;
}

// The advice for work that exceeds a limit by itself. Empty if no amount at all would pass.
std::string shrinking(const Advice& advice) {
  Resources at_most;
  for (const Reason& limit : advice.limits) {
    const Reason::Gap& gap = *limit.gap;
    if (!gap.resource || gap.used >= gap.limit) return {};
    at_most.limit_to({{*gap.resource, gap.limit - gap.used}});
  }
  return fmt::format("{} at most {}", advice.is_for_gang ? "shrink the gang to" : "ask for",
                     amounts_phrase(at_most, Rounding::Down));
}

std::string limits_remedy(const Advice& advice) {
  const std::vector<PartyRemedy> parties = by_party(advice.limits);
  Phrases raising;
  Phrases freeing;
  for (const PartyRemedy& each : parties) {
    raising.push_back(each.raising());
    each.add_freeing(parties.size() == 1, freeing);
  }
  const bool is_too_large = std::any_of(advice.limits.begin(), advice.limits.end(),
                                        [](const Reason& limit) { return limit.gap->asked > limit.gap->limit; });
  return either("raise " + listed(raising), is_too_large ? shrinking(advice) : listed(freeing));
}

Phrases node_changes(const NodeAdvice& advice) {
  const std::string& node = advice.node;
  Phrases changes;
  if (advice.condition)
    changes.push_back(fmt::format("bring {} back into service ({})", node, name_of(*advice.condition)));
  if (advice.drained) changes.push_back("undrain " + node);
  for (const NodeRule rule : advice.rules)
    changes.push_back(fmt::format(fmt::runtime(rule_remedies.at(static_cast<std::size_t>(rule))), node));
  if (!advice.at_most.empty()) changes.push_back("ask for at most " + amounts_phrase(advice.at_most, Rounding::Down));
  if (!advice.to_free.empty())
    changes.push_back(fmt::format("free {} on {}", amounts_phrase(advice.to_free, Rounding::Up), node));
  return changes;
}

std::string node_remedy(const NodeAdvice& advice, const Ask& ask) {
  std::string changes = listed(node_changes(advice));
  const std::string size = size_phrase(ask.size());
  if (!ask.required_node.empty()) {
    return changes.empty() ? fmt::format("provide the node {}, with {} free", ask.required_node, size) : changes;
  }
  if (advice.is_tied) return changes.empty() ? fmt::format("provide {} on a node that it is tied to", size) : changes;
  // A new node has no peers either.
  if (std::binary_search(advice.rules.begin(), advice.rules.end(), NodeRule::Affinity)) return changes;
  const std::string adding = fmt::format("add a node{} with {}", ask.traits ? " that it may use," : "", size);
  return advice.at_most.empty() ? either(changes, adding) : either(adding, changes);
}

std::string gang_remedy(const GangAdvice& advice, const Ask& member) {
  const char* noun = member.placeholder ? "more placeholder" : "more member";
  Phrases unplaced;
  for (const auto& [size, count] : advice.unplaced)
    unplaced.push_back(fmt::format("{} of {}", number_of(count, noun), size_phrase(*size)));
  std::string room = "room for " + (unplaced.empty() ? number_of(advice.waiting, noun) : listed(unplaced));
  if (!advice.topology.empty()) room += fmt::format(" within one {}", advice.topology);
  if (member.traits || !member.required_node.empty()) room += ", where their constraints allow";
  if (advice.fits_empty_nodes) return fmt::format("free or add {}, or make the gang smaller", room);
  return fmt::format("add nodes with {}, or make the gang smaller: it would not fit even if all other work ended",
                     room);
}

Phrases steps_of(const Advice& advice, const Ask& ask) {
  Phrases steps;
  if (!advice.limits.empty()) steps.push_back(limits_remedy(advice));
  if (advice.node) steps.push_back(node_remedy(*advice.node, ask));
  if (advice.limits_go_to_others) steps.emplace_back("raise its limits, which the work ahead of it will use up");
  if (advice.gang) steps.push_back(gang_remedy(*advice.gang, ask));
  return steps;
}

// The advice for an ask that waits only because resources are held for the first gang.
std::string held_room_remedy(const Reason& reason) {
  if (reason.held_for.empty()) return {};
  return fmt::format(
      "{} for the gang {} to start, or provide room and quota for both.",
      reason.estimated_start == never ? "Wait" : "Declare a troupe/maxRuntime that ends before then, wait",
      reason.held_for);
}

std::string rivals_note(const Advice& advice) {
  if (!advice.first_gang.empty()) return fmt::format(" The gang {} is first in line for the room.", advice.first_gang);
  if (advice.applications_ahead == 0) return {};
  return fmt::format(" In its queue, {} may go first.", number_of(advice.applications_ahead, "application"));
}

}  // namespace

std::string remedy_for(const SharedReason& shared) {
  const Reason& reason = *shared.reason;
  if (reason.code == Reason::Code::BackOff) {
    if (reason.until == never) return "The pod's events say why its bind fails.";
    return "Wait until then. To avoid the next back-off, raise the queue's application.unschedasks.backoff, or "
           "withdraw the asks that find no node.";
  }
  if (reason.code == Reason::Code::QueueStopped)
    return "Make the queue a leaf again, or submit the application to another.";
  if (reason.code == Reason::Code::Held) {
    return reason.queue.empty() ? "Run troupe release on the application."
                                : fmt::format("Take the property queue.held off the queue {}.", reason.queue);
  }
  if (!shared.advice) return {};
  const Phrases steps = steps_of(*shared.advice, *shared.ask);
  // The gang has declared more than it has asked for so far.
  if (steps.empty() && reason.code == Reason::Code::NeverFits && reason.gang)
    return "Add nodes, or make the gang smaller.";
  if (steps.empty()) return held_room_remedy(reason);
  std::string text = fmt::format("{}.{}", fmt::join(steps, ". Also "), rivals_note(*shared.advice));
  text.front() = absl::ascii_toupper(static_cast<unsigned char>(text.front()));
  return text;
}

}  // namespace troupe
