#include "runtime/rest/listing.hpp"

#include <array>
#include <span>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/node_status.hpp"
#include "runtime/rest/team_view.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe {
namespace {

constexpr std::uint64_t default_page_size = 100;
constexpr std::uint64_t max_page_size = 10'000;

constexpr auto status_names =
    std::to_array<std::string_view>({"running", "degraded", "reserving", "waiting", "idle", "completing", "failing",
                                     "resuming", "completed", "failed", "rejected"});
constexpr auto order_names =
    std::to_array<std::string_view>({"submitted", "id", "queue", "user", "status", "allocations", "waiting"});

Reason::Code reason_code(const std::string& word) {
  std::vector<std::string_view> names;
  for (int code = 0; code <= static_cast<int>(Reason::Code::Next); ++code) {
    names.push_back(name_of(static_cast<Reason::Code>(code)));
  }
  return static_cast<Reason::Code>(choice_of("reason", word, names));
}

std::size_t count_of(const AskChunks& asks) {
  std::size_t count = 0;
  for (const auto& chunk : asks) count += chunk->items.size();
  return count;
}

std::string_view status_of(const ApplicationRow& row) {
  using enum ApplicationState;
  for (const auto& [state, status] : {std::pair{Completing, "completing"},
                                      {Failing, "failing"},
                                      {Resuming, "resuming"},
                                      {Completed, "completed"},
                                      {Failed, "failed"},
                                      {Rejected, "rejected"}}) {
    if (row.state == state) return status;
  }
  if (row.members && row.members->degraded()) return "degraded";
  if (row.allocations > row.offer->gang.placed) return "running";
  if (row.allocations > 0) return "reserving";
  return row.waiting_asks > 0 ? "waiting" : "idle";
}

template <class List, class Value>
bool lists(const List& list, const Value& value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

}  // namespace

Page Page::compatible(const RouteCall& call) {
  return {call.number("offset").value_or(0), call.number("limit").value_or(Page().limit)};
}

Page Page::native(const RouteCall& call, const std::string& offset_name) {
  const Page page{call.number(offset_name).value_or(0), call.number("limit").value_or(default_page_size)};
  if (page.limit <= max_page_size) return page;
  throw HttpError(HttpError::bad_request, fmt::format("limit is at most {}; use offset for the rest", max_page_size));
}

std::size_t choice_of(std::string_view parameter, const std::string& word, std::span<const std::string_view> choices) {
  const std::string wanted = absl::AsciiStrToLower(absl::StripAsciiWhitespace(word));
  for (std::size_t place = 0; place < choices.size(); ++place) {
    if (lower_case(choices[place]) == wanted) return place;
  }
  throw HttpError(HttpError::bad_request,
                  fmt::format("{} must be one of {}, not {}", parameter, fmt::join(choices, ", "), excerpt(word)));
}

std::vector<std::string> words_of(const RouteCall& call, const std::string& parameter) {
  return absl::StrSplit(call.text(parameter), ',', absl::SkipWhitespace());
}

bool contains_ignoring_case(std::string_view text, std::string_view search) {
  const auto alike = [](unsigned char left, unsigned char right) {
    return absl::ascii_tolower(left) == absl::ascii_tolower(right);
  };
  return search.empty() || std::search(text.begin(), text.end(), search.begin(), search.end(), alike) != text.end();
}

Listing<const NodeSummary*> choose_nodes(const PartitionView& view, const RouteCall& call, const Page& page) {
  const std::string search = call.text("search");
  const std::optional<bool> schedulable = call.flag("schedulable");
  std::vector<NodeStatus::State> states;
  for (const std::string& word : words_of(call, "state"))
    states.push_back(static_cast<NodeStatus::State>(choice_of("state", word, node_state_names)));
  const std::string free_type = call.text("free");
  const Amount least_free = call.number("atLeast").value_or(1);
  const auto has_enough = [&](const Resources::Entry& each) {
    return each.amount() >= least_free && name_of(each.type()) == free_type;
  };
  Listing<const NodeSummary*> list;
  for (const NodeSummary& each : view.node_summaries) {
    if (schedulable && *schedulable != node_status(each.room).schedulable()) continue;
    if (!states.empty() && !lists(states, node_status(each.room).state)) continue;
    if (!free_type.empty() &&
        !(std::ranges::any_of(each.room.free, has_enough) && node_status(each.room).schedulable()))
      continue;
    if (contains_ignoring_case(each.node->name, search)) list.rows.push_back(&each);
  }
  list.total = page.cut(list.rows, [](auto* left, auto* right) { return left->node->name < right->node->name; });
  return list;
}

ApplicationRow::ApplicationRow(const ApplicationSummary& live)
    : spec(live.spec.get()),
      queue(live.queue->path),
      offer(live.offer.get()),
      state(offer->state),
      submitted(offer->since),
      allocations(offer->allocations),
      waiting_asks(count_of(offer->asks[Step::Ordinary]) + offer->gang.swapping) {
  for (const GroupOffer& group : offer->groups) waiting_asks += count_of(group.held);
  if (const auto& life = offer->gang.life; life && life->started()) members = life->strength;
  status = status_of(*this);
}

ApplicationRow::ApplicationRow(const ApplicationView& ended)
    : spec(ended.spec.get()),
      queue(ended.queue),
      record(&ended),
      state(ended.state),
      submitted(ended.since),
      finished(ended.state_log.back().first) {
  status = status_of(*this);
}

ApplicationFilter::ApplicationFilter(const RouteCall& call, std::string_view default_order)
    : waiting_(call.flag("waiting")),
      user_(call.text("user")),
      space_(call.text("namespace")),
      search_(call.text("search")) {
  if (const std::string path = call.text("queue"); !path.empty()) subtree_ = checked_queue_path(path);
  if (const std::string code = call.text("reason"); !code.empty()) reason_ = reason_code(code);
  std::string order = call.text("sort");
  if (order.empty()) order = default_order;
  descending_ = order.starts_with('-');
  order_ = static_cast<Order>(choice_of("sort", order.substr(descending_ ? 1 : 0), order_names));
}

void ApplicationFilter::read_states(const RouteCall& call) {
  ended_ = call.flag("ended");
  for (const std::string& word : words_of(call, "status")) {
    statuses_.push_back(status_names.at(choice_of("status", word, status_names)));
  }
  for (const std::string& word : words_of(call, "state")) {
    states_.push_back(static_cast<ApplicationState>(choice_of("state", word, application_state_names)));
  }
}

Query ApplicationFilter::query() const {
  const auto may_keep = [&](bool live) {
    const auto is_such = [&](ApplicationState state) { return is_live(state) == live; };
    return ended_ != live && (states_.empty() || std::any_of(states_.begin(), states_.end(), is_such));
  };
  return {.application_summaries = may_keep(true),
          .waiting_for = reason_,
          .history = may_keep(false) && !reason_ && waiting_ != true};
}

Listing<ApplicationRow> ApplicationFilter::choose(const PartitionView& view, const Page& page) const {
  Listing<ApplicationRow> list;
  const auto add = [&](const ApplicationRow& row) {
    if (keeps(row)) list.rows.push_back(row);
  };
  for (const ApplicationSummary& each : view.application_summaries) add(ApplicationRow(each));
  for (const ApplicationViewPtr& each : view.history) add(ApplicationRow(*each));
  list.total = page.cut(list.rows, [&](const ApplicationRow& one, const ApplicationRow& other) {
    return descending_ ? goes_before(other, one) : goes_before(one, other);
  });
  return list;
}

bool ApplicationFilter::keeps(ApplicationState state) const { return states_.empty() || lists(states_, state); }

bool ApplicationFilter::keeps(const ApplicationRow& row) const {
  const std::string& user = row.spec->user.name;
  return keeps(row.state) && (statuses_.empty() || lists(statuses_, row.status)) &&
         (!waiting_ || *waiting_ == (row.waiting_asks > 0)) && (leaf_.empty() || row.queue == leaf_) &&
         (subtree_.empty() || is_at_or_below(row.queue, subtree_)) && (user_.empty() || user == user_) &&
         (space_.empty() || space_of(*row.spec) == space_) &&
         (contains_ignoring_case(row.spec->name, search_) || contains_ignoring_case(row.queue, search_) ||
          contains_ignoring_case(user, search_));
}

bool ApplicationFilter::goes_before(const ApplicationRow& left, const ApplicationRow& right) const {
  const auto key = [&](const ApplicationRow& row) -> std::pair<std::string_view, std::size_t> {
    switch (order_) {
      case Order::Id:
        return {row.spec->name, 0};
      case Order::Queue:
        return {row.queue, 0};
      case Order::User:
        return {row.spec->user.name, 0};
      case Order::Status:
        return {row.status, 0};
      case Order::Allocations:
        return {{}, row.allocations};
      case Order::Waiting:
        return {{}, row.waiting_asks};
      case Order::Submitted:
        break;
    }
    return {};
  };
  return std::forward_as_tuple(key(left), left.submitted, left.spec->name, left.finished) <
         std::forward_as_tuple(key(right), right.submitted, right.spec->name, right.finished);
}

}  // namespace troupe
