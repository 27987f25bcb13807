#include "runtime/rest/team_view.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "messages/advice.hpp"
#include "messages/preemption_report.hpp"
#include "messages/start_estimate.hpp"

namespace troupe {
namespace {

// Replaces a shared value, if there is one, with a changed copy.
template <class Value, class Change>
void change_copy(std::shared_ptr<const Value>& shared, const Change& change) {
  if (!shared) return;
  auto copy = std::make_shared<Value>(*shared);
  change(*copy);
  shared = std::move(copy);
}

class ViewNarrower {
 public:
  ViewNarrower(const TeamMember& member, const std::function<std::vector<ApplicationSummary>()>& summaries)
      : member_(member), summaries_(summaries) {}

  void narrow(PartitionView& view) {
    const auto is_hidden = [&](const auto& each) { return !member_.sees(space_of(*each.spec)); };
    std::erase_if(view.application_summaries, is_hidden);
    std::erase_if(view.usage, is_hidden);
    for (auto* list : {&view.applications, &view.history}) {
      std::erase_if(*list, [&](const ApplicationViewPtr& each) { return is_hidden(*each); });
    }
    for (ApplicationViewPtr& each : view.applications) change_copy(each, [&](ApplicationView& copy) { narrow(copy); });
    for (NodeViewPtr& each : view.nodes) change_copy(each, [&](NodeView& copy) { narrow(copy); });
    for (NodeSummary& each : view.node_summaries) narrow(each.room);
    std::erase_if(view.explanations, [&](const Explanation& each) { return !sees_application(each.application); });
    for (Explanation& each : view.explanations) {
      for (SharedReason& reason : each.reasons) narrow(reason);
      change_copy(each.start, [&](StartEstimate& start) { hide(start.application); });
    }
  }

 private:
  bool sees_application(const std::string& name) {
    if (!visible_) {
      visible_.emplace();
      for (const ApplicationSummary& each : summaries_()) {
        if (member_.sees(space_of(*each.spec))) visible_->insert(each.spec->name);
      }
    }
    return visible_->contains(name);
  }

  // A pod belongs to its own namespace, even in an application of another.
  bool sees(const Ask& ask) {
    const std::string pod = pod_name_of(ask);
    return pod.empty() ? !ask.foreign && sees_application(ask.application) : sees_object(member_, pod);
  }

  void hide(std::string& application) {
    if (!application.empty() && !sees_application(application)) application = hidden_name;
  }

  void narrow(ReasonPtr& reason) {
    if (reason && !reason->held_for.empty()) change_copy(reason, [&](Reason& copy) { hide(copy.held_for); });
  }

  void narrow(ApplicationView& application) {
    const auto is_hidden = [&](const AllocationView& each) { return !sees(*each.allocation.ask); };
    std::erase_if(application.allocations, is_hidden);
    std::erase_if(application.in_flight, is_hidden);
    const std::vector<ReasonPtr> reasons = std::exchange(application.reasons, {});
    const std::vector<WaitingAsk> asks = std::exchange(application.asks, {});
    for (std::size_t place = 0; place < asks.size(); ++place) {
      if (!sees(*asks[place].ask)) continue;
      application.asks.push_back(asks[place]);
      if (!reasons.empty()) narrow(application.reasons.emplace_back(reasons.at(place)));
    }
  }

  void narrow(NodeView& node) {
    std::erase_if(node.allocations, [&](const Allocation& each) { return !sees(*each.ask); });
    narrow(node.room);
  }

  // The reservation stays, as it decides the node's state.
  void narrow(NodeRoom& room) {
    for (Reservation& each : room.reservations) {
      if (!sees(*each.ask)) each.ask = std::make_shared<const Ask>(Ask{.key = hidden_name, .shape = each.ask->shape});
    }
  }

  void narrow(SharedReason& shared) {
    narrow(shared.reason);
    std::erase_if(shared.holders, [&](const Holder& each) { return !sees_application(each.application); });
    change_copy(shared.advice, [&](Advice& advice) { hide(advice.first_gang); });
    change_copy(shared.preemption, [&](PreemptionReport& report) {
      for (auto& [shield, each] : report.shielded) hide(each.application);
      for (PreemptionReport::Leaving& each : report.leaving) {
        if (!sees_object(member_, each.pod)) each.pod = hidden_name;
        if (!sees_application(each.application)) each.application.clear();
      }
    });
  }

  const TeamMember& member_;
  const std::function<std::vector<ApplicationSummary>()>& summaries_;
  std::optional<absl::flat_hash_set<std::string>> visible_;
};

}  // namespace

std::string_view space_of(const ApplicationSpec& spec) {
  const std::string* space = find_label(spec.tags, "namespace");
  return space == nullptr ? std::string_view() : *space;
}

bool sees_object(const TeamMember& member, std::string_view name) {
  const std::size_t slash = name.find('/');
  return member.sees(slash == std::string_view::npos ? std::string_view() : name.substr(0, slash));
}

void narrow_view(PartitionView& view, const TeamMember& member,
                 const std::function<std::vector<ApplicationSummary>()>& summaries) {
  if (!member.has_all_spaces) ViewNarrower(member, summaries).narrow(view);
}

ReasonPtr without_other_applications(const ReasonPtr& reason) {
  ReasonPtr shown = reason;
  if (shown && !shown->held_for.empty()) change_copy(shown, [](Reason& copy) { copy.held_for = hidden_name; });
  return shown;
}

// A name can hold any text, so all that follows it goes too.
std::string without_other_applications(std::string_view text) {
  for (const std::string_view lead : {" for the gang ", " for the application "}) {
    if (const std::size_t place = text.find(lead); place != std::string_view::npos)
      return without_other_applications(text.substr(0, place)).append(lead) + hidden_name +
             (text.ends_with('.') ? "." : "");
  }
  return std::string(text);
}

}  // namespace troupe
