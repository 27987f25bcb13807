#include "runtime/kubernetes/volumes/shelves.hpp"

#include <algorithm>

namespace troupe::kube {
namespace {

// A node that passes has one of these.
Tags labels_for(const NodeChoice& reach) {
  Tags labels;
  for (const Selector& term : reach.any_of) {
    const auto needed = std::find_if(term.rbegin(), term.rend(), [](const Requirement& each) {
      return each.test == Requirement::Test::In && !each.of_name;
    });
    if (needed == term.rend()) return {{}};
    for (const std::string& value : needed->values) labels.emplace_back(needed->key, value);
  }
  return labels;
}

}  // namespace

void Shelves::add(const Item& item, const NodeChoice& reach) {
  for (const auto& label : labels_for(reach)) shelves_[label].insert(item);
}

void Shelves::remove(const Item& item, const NodeChoice& reach) {
  for (const auto& label : labels_for(reach)) {
    const auto shelf = shelves_.find(label);
    if (shelf != shelves_.end() && shelf->second.erase(item) > 0 && shelf->second.empty()) shelves_.erase(shelf);
  }
}

const Shelves::Item* Shelves::smallest(const Tags& node_labels, std::int64_t bytes,
                                       absl::FunctionRef<bool(const std::string&)> accepts) const {
  const Item* best = nullptr;
  const auto look_under = [&](const Tags::value_type& label) {
    const auto shelf = shelves_.find(label);
    if (shelf == shelves_.end()) return;
    const std::set<Item>& items = shelf->second;
    const auto found = std::find_if(items.lower_bound({bytes, ""}), items.end(),
                                    [&](const Item& item) { return accepts(item.second); });
    if (found != items.end() && (best == nullptr || *found < *best)) best = &*found;
  };
  look_under({});
  for (const auto& label : node_labels) look_under(label);
  return best;
}

}  // namespace troupe::kube
