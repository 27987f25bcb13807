#include "runtime/history/stored_rows.hpp"

#include <nlohmann/json.hpp>

namespace troupe::history {
namespace {

using Json = nlohmann::json;

template <class Read>
void read_json(const std::string& text, const Read& read) {
  try {
    read(Json::parse(text));
  } catch (const Json::exception&) {
    throw DatabaseError("a stored run is damaged");
  }
}

Shape shape_of(const Json& amounts) {
  Resources size;
  for (const auto& each : amounts.items()) {
    if (const auto type = intern_resource_type(each.key())) size.set(*type, each.value().get<std::int64_t>());
  }
  return std::make_shared<const Resources>(std::move(size));
}

}  // namespace

Run read_run(Row& row) {
  return {.id = row.number(),
          .partition = row.text(),
          .application = row.text(),
          .queue = row.text(),
          .user = row.text(),
          .space = row.text(),
          .submitted = row.time(),
          .started = row.time(),
          .stopped = row.time(),
          .ended = row.time(),
          .outcome = row.text(),
          .cause = row.text(),
          .pods = row.number(),
          .evicted = row.number()};
}

void read_details(Row& row, Run& run) {
  read_json(row.text(), [&](const Json& timeline) {
    for (const Json& each : timeline) {
      run.timeline.push_back({Time(Duration(each.at("time").get<std::int64_t>())), each.at("state"), each.at("status"),
                              each.value("reason", ""), each.value("message", "")});
    }
  });
  read_json(row.text(), [&](const Json& parts) {
    for (const Json& each : parts)
      run.parts.push_back({each.at("taskGroup"), shape_of(each.at("size")), each.at("peak"), each.at("seconds")});
  });
  run.topology = row.text();
  run.is_gang = row.number() != 0;
  run.priority = static_cast<std::int32_t>(row.number());
  run.max_runtime = Duration(row.number());
  run.next_pod = row.number();
  run.timed_out = row.number() != 0;
  run.last_was_evicted = row.number() != 0;
  read_json(row.text(), [&](const Json& acts) {
    for (const Json& each : acts) {
      if (const auto kind = act_named(each.at("act").get<std::string>()))
        run.acts.push_back({*kind, each.at("by"), Time(Duration(each.at("time").get<std::int64_t>()))});
    }
  });
}

StoredPod read_pod(Row& row) {
  StoredPod stored{.run = row.number()};
  Pod& pod = stored.pod;
  pod.number = row.number();
  pod.key = row.text();
  const std::string space = row.text();
  pod.name = space.empty() ? row.text() : space + '/' + row.text();
  pod.node = row.text();
  pod.task_group = row.text();
  read_json(row.text(), [&](const Json& charge) { pod.charge = shape_of(charge); });
  pod.part = static_cast<std::int32_t>(row.number());
  for (Time* time : {&pod.asked, &pod.started, &pod.ended, &pod.counted}) *time = row.time();
  pod.is_stored_as_missing = row.number() != 0;
  stored.ending = row.text();
  PodEviction eviction{row.text(), row.text(), row.text(), row.text()};
  if (!eviction.cause.empty()) pod.eviction = std::make_unique<PodEviction>(std::move(eviction));
  pod.is_stored = true;
  pod.changed = false;
  return stored;
}

}  // namespace troupe::history
