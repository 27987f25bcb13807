#include "tests/simulation/queue_trees.hpp"

#include <absl/strings/str_cat.h>

namespace troupe::simulation {
namespace {

std::string tree_of(const std::string& partition_settings, const std::string& queues, int group_limit,
                    const std::string& parent_settings, const std::string& children) {
  return absl::StrCat(
      "partitions:\n- placementrules: [{name: provided}, {name: tag, value: namespace, create: true, "
      "parent: {name: fixed, value: root.dyn}}]\n",
      partition_settings,
      "  queues:\n  - name: root\n    submitacl: '*'\n"
      "    properties: {preemption.delay: 500ms, quota.preemption.delay: 1s}\n    queues:\n",
      queues, "    - {name: dyn, parent: true, childtemplate: {resources: {max: {memory: 9}}}}\n", "    - {name: p",
      parent_settings, ", limits: [{groups: [staff], maxresources: {memory: ", group_limit, "}}], queues: [", children,
      "]}");
}

// Such as `, memory@east: 2`.
std::string flavored_amounts(Dice& dice, int most) {
  std::string amounts;
  for (const char* flavor : {"east", "west"}) {
    if (dice.percent(50)) absl::StrAppend(&amounts, ", memory@", flavor, ": ", dice.between(0, most));
  }
  return amounts;
}

// Its maximum and its guarantee never name the same flavor, so that they cannot conflict.
std::string flavored_quota(Dice& dice) {
  if (dice.percent(50)) return ", resources: {max: {memory: 12" + flavored_amounts(dice, 6) + "}}";
  const std::string plain = dice.one_of({"", "memory: 4, "});
  return absl::StrCat(", resources: {guaranteed: {", plain, "memory@east: ", dice.between(1, 3), "}",
                      dice.one_of({"", ", max: {memory@west: 2, gpu@west: 1}"}), "}");
}

std::string flavored_leaf(Dice& dice, const std::string& name) {
  std::string leaf = "{name: " + name + flavored_quota(dice);
  if (dice.percent(25)) leaf += ", limits: [{users: ['*'], maxresources: {memory: 8, vcore@east: 2}}]";
  if (dice.percent(35)) leaf += ", properties: {gang.placement: whole" + dice.one_of({"}", ", backfill: enabled}"});
  return leaf + "}";
}

std::string random_leaf(Dice& dice, const std::string& name) {
  std::string leaf = "{name: " + name;
  const int guaranteed = dice.percent(60) ? dice.between(2, 6) : 0;
  const int max = dice.percent(40) ? dice.between(6, 12) : 0;
  absl::StrAppend(&leaf, ", resources: {guaranteed: {memory: ", guaranteed, "}, max: {memory: ", max, "}}");
  if (dice.percent(20)) absl::StrAppend(&leaf, ", maxapplications: ", dice.between(1, 2));
  if (dice.percent(25)) {
    leaf += dice.one_of({", limits: [{users: [ann], maxresources: {memory: 4}}]",
                         ", limits: [{users: ['*'], maxapplications: 1}]",
                         ", limits: [{users: ['*'], maxresources: {memory: 6}}]"});
  }
  if (dice.percent(35)) {
    leaf += ", properties: {" +
            dice.one_of({"application.sort.policy: fair", "priority.offset: 2", "preemption.policy: disabled",
                         "application.unschedasks.backoff: 2, application.unschedasks.backoff.delay: 2s"}) +
            "}";
  } else if (dice.percent(35)) {
    leaf += ", properties: {gang.placement: whole" + dice.one_of({"}", ", backfill: enabled}"});
  }
  return leaf + "}";
}

}  // namespace

std::string random_tree(Dice& dice) {
  std::string settings = dice.percent(60) ? "  preemption: {quotapreemptionenabled: true}\n" : "";
  settings += dice.percent(30) ? "  nodesortpolicy: {type: binpacking}\n" : "  nodesortpolicy: {type: compact}\n";
  std::string queues = "    - " + random_leaf(dice, "a") + "\n";
  if (dice.percent(80)) queues += "    - " + random_leaf(dice, "b") + "\n";
  std::string children = dice.percent(20) ? "{name: x, queues: [{name: deep}]}" : random_leaf(dice, "x");
  if (dice.percent(80)) children += ", " + random_leaf(dice, "y");
  const int group_limit = dice.between(6, 12);
  return tree_of(settings, queues, group_limit,
                 dice.one_of({"", ", resources: {max: {memory: 12}}", ", properties: {preemption.policy: fence}"}),
                 children);
}

std::string flavored_tree(Dice& dice) {
  std::string settings = dice.percent(60) ? "  preemption: {quotapreemptionenabled: true}\n" : "";
  const std::string east = dice.one_of({"a", "a", "b"});
  const std::string west = dice.one_of({"{rack: b}", "{rack: b}", "{}"});
  absl::StrAppend(&settings, "  flavors: [{name: east, nodeSelector: {rack: ", east,
                  "}}, {name: west, nodeSelector: ", west, "}]\n");
  std::string queues = "    - " + flavored_leaf(dice, "a") + "\n";
  queues += "    - " + flavored_leaf(dice, "b") + "\n";
  std::string children = flavored_leaf(dice, "x");
  children += ", " + random_leaf(dice, "y");
  return tree_of(settings, queues, 12, dice.one_of({"", ", resources: {max: {memory@east: 6}}"}), children);
}

std::string batch_tree(Dice& dice) {
  const std::string bound = dice.one_of({"", "", ", resources: {max: {memory: 8}}", ", maxapplications: 4",
                                         ", limits: [{users: ['*'], maxresources: {memory: 8}}]"});
  const std::string queues = "    - {name: a, properties: {gang.placement: whole, backfill: enabled}" + bound +
                             "}\n    - " + random_leaf(dice, "b") + "\n";
  return tree_of(dice.one_of({"", "  nodesortpolicy: {type: binpacking}\n"}), queues, 12, "", "{name: x}, {name: y}");
}

std::string open_tree() { return tree_of("", "    - {name: a}\n    - {name: b}\n", 9999, "", "{name: x}, {name: y}"); }

std::string other_partition() { return "partitions: [{name: other, queues: [{name: root}]}]"; }

}  // namespace troupe::simulation
