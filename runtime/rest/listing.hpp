#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "messages/views.hpp"
#include "runtime/rest/route.hpp"

// Filters, orders and pages of lists. They are worked out here, on summaries, so that the partition only copies.
namespace troupe {

struct Page {
  std::uint64_t offset = 0;
  std::uint64_t limit = std::numeric_limits<std::uint64_t>::max();

  // YuniKorn's lists are whole by default, and Troupe's never.
  static Page compatible(const RouteCall& call);
  static Page native(const RouteCall& call, const std::string& offset_name = "offset");

  // Leaves only the page's items, in order. Returns how many there were.
  template <class Item, class Before>
  std::size_t cut(std::vector<Item>& items, const Before& before) const {
    const std::size_t total = items.size();
    const std::size_t first = std::min(offset, total);
    const auto end = items.begin() + static_cast<std::ptrdiff_t>(first + std::min(limit, total - first));
    std::partial_sort(items.begin(), end, items.end(), before);
    items.erase(end, items.end());
    items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(first));
    return total;
  }
};

// The index of `word` among the `choices`, in any letter case. Throws a 400 if it is none of them.
std::size_t choice_of(std::string_view parameter, const std::string& word, std::span<const std::string_view> choices);
// A parameter's values, which commas separate.
std::vector<std::string> words_of(const RouteCall& call, const std::string& parameter);

// Whether `text` contains `search`, in any letter case.
bool contains_ignoring_case(std::string_view text, std::string_view search);

// These lists point into the view that they are made from.
template <class Row>
struct Listing {
  std::size_t total = 0;
  std::vector<Row> rows;
};

// Selects nodes by the parameters `search`, `schedulable`, `state`, `free` and `atLeast`. The view needs its node
// summaries.
Listing<const NodeSummary*> choose_nodes(const PartitionView& view, const RouteCall& call, const Page& page);

struct ApplicationRow {
  explicit ApplicationRow(const ApplicationSummary& live);
  explicit ApplicationRow(const ApplicationView& ended);

  const ApplicationSpec* spec;
  std::string_view queue;
  const ApplicationOffer* offer = nullptr;  // of a live one
  const ApplicationView* record = nullptr;  // of one that has ended
  ApplicationState state;
  std::string_view status;  // what it is really doing
  Time submitted;
  Time finished = never;
  std::size_t allocations = 0;
  std::size_t waiting_asks = 0;
  std::optional<GangStrength> members;  // of a gang with GangRules that has started
};

// The parameters that all lists of applications take.
class ApplicationFilter {
 public:
  // `default_order` is a value of the parameter `sort`.
  ApplicationFilter(const RouteCall& call, std::string_view default_order);

  // Reads the parameters `state`, `status` and `ended`, which only Troupe's own routes take in this form.
  void read_states(const RouteCall& call);
  void keep_states(std::vector<ApplicationState> states) { states_ = std::move(states); }
  void keep_leaf(std::string path) { leaf_ = std::move(path); }

  // The query for the view that `choose` needs.
  Query query() const;
  Listing<ApplicationRow> choose(const PartitionView& view, const Page& page) const;
  bool keeps(ApplicationState state) const;

 private:
  enum class Order : std::uint8_t { Submitted, Id, Queue, User, Status, Allocations, Waiting };

  bool keeps(const ApplicationRow& row) const;
  bool goes_before(const ApplicationRow& left, const ApplicationRow& right) const;

  std::vector<ApplicationState> states_;  // an empty list or text keeps all
  std::vector<std::string_view> statuses_;
  std::optional<bool> ended_;
  std::optional<bool> waiting_;
  std::optional<Reason::Code> reason_;
  std::string subtree_;
  std::string leaf_;
  std::string user_;
  std::string space_;
  std::string search_;
  Order order_ = Order::Submitted;
  bool descending_ = false;
};

}  // namespace troupe
