#include "runtime/rest/troupe/device_routes.hpp"

#include <array>
#include <set>

#include "messages/devices/pool_use.hpp"
#include "messages/devices/pool_view.hpp"
#include "messages/support/overloaded.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/team_view.hpp"
#include "runtime/rest/troupe/troupe_json.hpp"
#include "runtime/wording/device_words.hpp"

namespace troupe {
namespace {

constexpr auto device_states =
    std::to_array<std::string_view>({"held", "shared", "unusable", "tainted", "blocked", "free"});

struct DeviceRow {
  const PoolView* pool;
  std::size_t place;
  std::vector<const PoolView::Hold*> holds;
  std::string_view state;

  const Device& device() const { return pool->pool.pool().devices[place]; }
  std::string_view node() const { return pool->pool.is_shared() ? std::string_view() : pool->node->name; }
  // Shared pools come last.
  auto rank() const { return std::tuple(node().empty(), node(), std::string_view(pool->pool.pool().key), place); }
};

std::string_view state_of(const DeviceRow& row, const PoolUse& use) {
  if (!row.holds.empty()) return use.is_taken(row.place) ? "held" : "shared";
  if (!row.pool->pool.pool().usable) return "unusable";
  if (!row.device().taints.empty()) return "tainted";
  return use.has_room_for(row.place, std::nullopt) ? "free" : "blocked";
}

std::vector<DeviceRow> rows_of(const PoolView& view) {
  std::vector<DeviceRow> rows;
  rows.reserve(view.pool.pool().devices.size());
  for (std::size_t place = 0; place < view.pool.pool().devices.size(); ++place) rows.push_back({&view, place});
  PoolUse use(*view.pool.matched);
  for (const PoolView::Hold& each : view.holds) {
    use.add(each.hold);
    if (const auto place = view.pool.matched->find(each.hold.device)) rows[*place].holds.push_back(&each);
  }
  for (DeviceRow& row : rows) row.state = state_of(row, use);
  return rows;
}

std::span<const std::string> claims_of(const Ask& ask) {
  return ask.traits && ask.traits->claims ? std::span(ask.traits->claims->ids) : std::span<const std::string>();
}

Query::Selection selection_of(const std::set<std::string>& names) {
  return {true, std::vector(names.begin(), names.end())};
}

// The parameters of the list.
class DeviceChoice {
 public:
  explicit DeviceChoice(const RouteCall& call) : node_(call.text("node")), search_(call.text("search")) {
    for (const std::string& word : words_of(call, "state")) {
      states_.insert(device_states.at(choice_of("state", word, device_states)));
    }
    if (const std::string name = call.text("application"); !name.empty()) read_application(call, name);
    if (node_.empty()) return;
    nodes_ = {true, std::vector{node_}};
    if (ask_partition(call, {.nodes = nodes_}).nodes.empty()) throw unknown("node", node_);
  }

  Query query() const { return {.device_pools = nodes_}; }

  bool keeps(const DeviceRow& row) const {
    const auto is_wanted = [&](const PoolView::Hold* each) { return claims_->contains(each->hold.claim); };
    const auto has_text = [&](std::string_view text) { return contains_ignoring_case(text, search_); };
    return (node_.empty() || row.pool->pool.reaches(row.place)) && (states_.empty() || states_.contains(row.state)) &&
           (!claims_ || std::ranges::any_of(row.holds, is_wanted)) &&
           (has_text(row.node()) || has_text(row.pool->pool.pool().key) || has_text(row.device().name) ||
            has_text(description_of(row.device())));
  }

 private:
  void read_application(const RouteCall& call, const std::string& name) {
    const PartitionView view = ask_partition(call, {.applications = {true, std::vector{name}}});
    if (view.applications.empty()) throw unknown("active application", name);
    claims_.emplace();
    std::set<std::string> nodes;
    for (const auto& [allocation, node] : view.applications.front()->allocations) {
      for (const std::string& claim : claims_of(*allocation.ask)) claims_->insert(claim);
      nodes.insert(node->name);
    }
    nodes_ = selection_of(nodes);
  }

  std::string node_;
  std::string search_;
  std::set<std::string_view> states_;
  std::optional<std::set<std::string>> claims_;
  Query::Selection nodes_{true};
};

// The allocations that use the claims that hold some devices.
class ClaimUsers {
 public:
  ClaimUsers(const RouteCall& call, const std::vector<DeviceRow>& rows) {
    std::set<std::string> nodes;
    for (const DeviceRow& row : rows) {
      for (const PoolView::Hold* each : row.holds) {
        for (const NodeRef& node : each->nodes) nodes.insert(node->name);
      }
    }
    if (!nodes.empty()) view_ = ask_partition(call, {.nodes = selection_of(nodes)});
    for (const NodeViewPtr& node : view_.nodes) {
      for (const Allocation& each : node->allocations) {
        for (const std::string& claim : claims_of(*each.ask))
          users_[claim].emplace(display_name_of(*each.ask), User{each.ask.get(), node->node.get()});
      }
    }
  }

  void put(JsonWriter& json, std::string_view claim) {
    json.key("pods").objects(users_[claim], [&](const auto& each) {
      json.field("pod", each.first);
      json.put("applicationID", each.second.ask->application);
      json.field("nodeID", each.second.node->name);
    });
  }

 private:
  struct User {
    const Ask* ask;
    const NodeIdentity* node;
  };

  PartitionView view_;
  std::map<std::string_view, std::multimap<std::string, User>> users_;  // by claim, and then by name
};

void put_claim(JsonWriter& json, const DeviceHold& hold, bool is_shown = true) {
  json.field("claim", is_shown ? hold.claim : hidden_name);
  if (!hold.share) return;
  json.key("share").object([&] {
    for (const auto& [name, amount] : *hold.share) json.field(name, capacity_text(amount));
  });
}

void put_device(JsonWriter& json, const DeviceRow& row, ClaimUsers& users, const TeamMemberPtr& member) {
  const Device& device = row.device();
  json.put("nodeID", row.node());
  json.field("pool", row.pool->pool.pool().key);
  json.field("name", device.name);
  json.field("description", description_of(device));
  json.field("state", row.state);
  json.key("attributes").object([&] {
    for (const auto& [name, value] : device.attributes) {
      json.key(name);
      std::visit(Overloaded{[&](const Version& version) { json.value(version.text); },
                            [&](const auto& plain) { json.value(plain); }},
                 value);
    }
  });
  json.key("capacity").object([&] {
    for (const auto& [name, capacity] : device.capacity) json.field(name, capacity_text(capacity.amount));
  });
  json.key("taints").objects(device.taints, [&](const Taint& taint) {
    json.field("key", taint.key);
    json.field("value", taint.value);
    json.field("effect", taint.effect);
  });
  json.key("claims").objects(row.holds, [&](const PoolView::Hold* each) {
    put_claim(json, each->hold, !member || sees_object(*member, each->hold.claim));
    users.put(json, each->hold.claim);
  });
}

}  // namespace

HttpResponse device_list(const RouteCall& call) {
  const Page page = Page::native(call);
  const DeviceChoice filter(call);
  const PartitionView view = ask_partition(call, filter.query());
  Listing<DeviceRow> list;
  for (const auto& pool : view.device_pools) {
    for (DeviceRow& row : rows_of(*pool)) {
      if (filter.keeps(row)) list.rows.push_back(std::move(row));
    }
  }
  list.total =
      page.cut(list.rows, [](const DeviceRow& left, const DeviceRow& right) { return left.rank() < right.rank(); });
  ClaimUsers users(call, list.rows);
  return json_answer([&](JsonWriter& json) {
    write_listing(json, list, [&](const DeviceRow& row) { put_device(json, row, users, call.request.member); });
  });
}

HeldDevices::HeldDevices(const RouteCall& call, std::span<const AllocationView* const> allocations) {
  std::set<std::string> nodes;
  for (const AllocationView* each : allocations) {
    if (!claims_of(*each->allocation.ask).empty()) nodes.insert(each->node->name);
  }
  if (!nodes.empty()) view_ = ask_partition(call, {.device_pools = selection_of(nodes)});
  for (const auto& pool : view_.device_pools) {
    for (std::size_t place = 0; place < pool->holds.size(); ++place)
      holds_.emplace(pool->holds[place].hold.claim, std::pair(pool.get(), place));
  }
}

void HeldDevices::put(JsonWriter& json, const Ask& allocation) const {
  std::vector<std::pair<const PoolView*, std::size_t>> held;
  for (const std::string& claim : claims_of(allocation)) {
    for (auto [each, end] = holds_.equal_range(claim); each != end; ++each) held.push_back(each->second);
  }
  json.put_objects("devices", held, [&](const auto& each) {
    const DeviceHold& hold = each.first->holds[each.second].hold;
    json.field("pool", each.first->pool.pool().key);
    json.field("name", hold.device);
    put_claim(json, hold);
  });
}

}  // namespace troupe
