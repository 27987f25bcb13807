#include "actors/planner/model/node_cursor.hpp"

#include <random>

#include <doctest/doctest.h>

#include "tests/support/amounts.hpp"

namespace troupe {
namespace {

TEST_CASE("a cursor finds what a search from the start finds, and looks at few nodes") {
  constexpr NodeSlot count = 300;
  std::mt19937 random(1);
  std::vector<std::string> names(count);
  std::vector<bool> passes(count);
  NodeTree tree;
  ChangeLog<NodeSlot> changes;
  const Resources size = amounts("memory:1");
  const auto change = [&](NodeSlot slot, bool may_pass) {
    tree.erase(slot);
    if (random() % 10 != 0) tree.insert(slot, static_cast<double>(random() % 4), size, ~DomainMask{0});
    passes[slot] = may_pass;
    changes.add(slot);
  };
  for (NodeSlot slot = 0; slot < count; ++slot) {
    tree.set_name(slot, names[slot] = std::to_string(slot));
    change(slot, slot % 5 == 0);
  }
  NodeCursor cursor;
  std::uint64_t version = 0;
  int looks = 0;
  constexpr int searches = 5000;
  for (int search = 1; search <= searches; ++search) {
    const auto found = cursor.first(tree, changes, count, version, size, ~DomainMask{0}, [&](NodeSlot slot) -> bool {
      ++looks;
      return passes[slot];
    });
    REQUIRE(found == tree.first(size, ~DomainMask{0}, [&](NodeSlot slot) -> bool { return passes[slot]; }));
    if (found) change(*found, random() % 2 == 0);
    for (int left = search % 250 == 0 ? 100 + search / 10 : 1; left > 0; --left)
      change(random() % count, left % 2 == 0 || random() % 3 == 0);
    if (search % 333 == 0) passes[++version] = true;
  }
  CHECK(looks < 10 * searches);
}

}  // namespace
}  // namespace troupe
