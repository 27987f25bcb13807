#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>
#include <absl/hash/hash.h>

#include "messages/selector.hpp"

namespace troupe::kube {

// The hash of a namespace alone, or with a label's key, or with a whole label. A clash costs only a needless
// comparison.
using Shelf = std::size_t;

inline Shelf shelf_of(std::string_view ns, std::string_view key = {}, std::optional<std::string_view> value = {}) {
  const std::tuple label(ns, key, value.has_value(), value.value_or(""));
  return absl::Hash<decltype(label)>()(label);
}

// Finds the pods that a selector may match, without a look at the others. Pods are indexed only by the label keys that
// some selector has named.
template <class Item>
class PodLabelIndex {
 public:
  using Add = absl::FunctionRef<void(std::string_view ns, const SharedLabels& labels, const Item& item)>;
  // Calls `add` for every item that is in the index.
  using ListAll = absl::FunctionRef<void(Add add)>;

  void insert(std::string_view ns, const SharedLabels& labels, const Item& item) {
    visit_shelves(ns, labels, [&](Shelf shelf) { items_[shelf].insert(item); });
  }

  void erase(std::string_view ns, const SharedLabels& labels, const Item& item) {
    visit_shelves(ns, labels, [&](Shelf shelf) {
      const auto found = items_.find(shelf);
      if (found != items_.end() && found->second.erase(item) > 0 && found->second.empty()) items_.erase(found);
    });
  }

  // The shelves of the requirement that the fewest items meet. Nothing if the selector requires no label. Ties go to
  // the fewest `selectors_on`, as there may be no items yet.
  std::optional<std::vector<Shelf>> shelves_for(std::string_view ns, const Selector& selector, ListAll list_all,
                                                absl::FunctionRef<std::size_t(Shelf)> selectors_on) {
    const auto load_of = [&](const std::vector<Shelf>& shelves) {
      std::pair<std::size_t, std::size_t> load;
      for (const Shelf shelf : shelves) {
        if (const auto found = items_.find(shelf); found != items_.end()) load.first += found->second.size();
        load.second += selectors_on(shelf);
      }
      return load;
    };
    std::optional<std::vector<Shelf>> best;
    for (const Requirement& each : selector) {
      if (!index_for(each, list_all)) continue;
      std::vector<Shelf> shelves;
      if (each.test == Requirement::Test::Exists) shelves.push_back(shelf_of(ns, each.key));
      for (const std::string& value : each.values) shelves.push_back(shelf_of(ns, each.key, value));
      if (!best || load_of(shelves) < load_of(*best)) best = std::move(shelves);
    }
    return best;
  }

  void visit_items(const std::vector<Shelf>& shelves, absl::FunctionRef<void(const Item&)> visit) const {
    for (const Shelf shelf : shelves) {
      const auto found = items_.find(shelf);
      if (found == items_.end()) continue;
      for (const Item& item : found->second) visit(item);
    }
  }

  // Visits the shelves on which an item with these labels is.
  void visit_shelves(std::string_view ns, const SharedLabels& labels, absl::FunctionRef<void(Shelf)> visit) const {
    if (keys_.empty()) return;
    for (const auto& label : labels.items()) {
      const auto found = keys_.find(label->first);
      if (found == keys_.end()) continue;
      if (found->second.by_value) visit(shelf_of(ns, label->first, label->second));
      if (found->second.by_presence) visit(shelf_of(ns, label->first));
    }
  }

 private:
  static constexpr std::size_t max_keys = 256;  // none is ever dropped

  struct Indexed {
    bool by_value = false;
    bool by_presence = false;
  };

  // Returns whether the index can answer for the requirement.
  bool index_for(const Requirement& requirement, ListAll list_all) {
    const bool by_value = requirement.test == Requirement::Test::In;
    if (!by_value && requirement.test != Requirement::Test::Exists) return false;
    if (keys_.size() == max_keys && !keys_.contains(requirement.key)) return false;
    Indexed& indexed = keys_[requirement.key];
    if (!std::exchange(by_value ? indexed.by_value : indexed.by_presence, true)) {
      list_all([&](std::string_view ns, const SharedLabels& labels, const Item& item) {
        if (find_label(labels, requirement.key) != nullptr) insert(ns, labels, item);
      });
    }
    return true;
  }

  absl::flat_hash_map<std::string, Indexed> keys_;
  absl::flat_hash_map<Shelf, absl::flat_hash_set<Item>> items_;
};

}  // namespace troupe::kube
