#include "runtime/rest/act_json.hpp"

#include <algorithm>
#include <vector>

#include "runtime/wording/sentences.hpp"

namespace troupe {

void put_act(JsonWriter& json, const Act& act) {
  json.field("act", name_of(act.kind));
  json.field("by", act.by);
  json.field("time", act.time);
  json.field("message", sentence_of(act));
}

void put_acts(JsonWriter& json, const ActsPtr& acts) {
  if (!acts) return;
  std::vector<Act> latest;
  if (acts->of_hold) latest.push_back(*acts->of_hold);
  if (acts->of_order) latest.push_back(*acts->of_order);
  std::ranges::sort(latest, {}, &Act::time);
  json.put_objects("acts", latest, [&](const Act& each) { put_act(json, each); });
}

}  // namespace troupe
