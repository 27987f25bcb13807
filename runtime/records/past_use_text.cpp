#include "runtime/records/past_use_text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "runtime/base/json_writer.hpp"

namespace troupe {
namespace {

void write_past_use(JsonWriter& json, PastUse use, Time now) {
  if (!use.current.empty()) use.set_current(Resources(use.current), now);
  json.object([&] {
    json.field("halfLife", use.half_life.count());
    json.field("time", use.as_of);
    json.key("average").object([&] {
      for (const auto& [type, average] : use.averages) json.field(name_of(type), average);
    });
    json.put("current", use.current);
  });
}

bool is_worth_saving(const PastUse& use, Time now) { return !use.current.empty() || !use.has_faded(now); }

void put_queue_past(JsonWriter& json, const QueuePast& past, Time now) {
  if (is_worth_saving(past.own, now)) write_past_use(json.key("own"), past.own, now);
  if (past.users.empty()) return;
  json.key("users").object([&] {
    for (const auto& chunk : past.users) {
      for (const UserPastPtr& each : chunk->items) {
        if (is_worth_saving(each->use, now)) write_past_use(json.key(each->user), each->use, now);
      }
    }
  });
}

PastUse past_use_in(const nlohmann::json& saved) {
  PastUse use{Duration(saved.at("halfLife").get<std::int64_t>()), Time(Duration(saved.at("time").get<std::int64_t>()))};
  if (use.half_life <= Duration() || use.as_of < Time()) throw BadPastUse("it has a negative time", false);
  for (const auto& each : saved.at("average").items()) {
    if (const auto type = intern_resource_type(each.key())) use.averages.emplace_back(*type, each.value());
  }
  for (const auto current = saved.value("current", nlohmann::json::object()); const auto& each : current.items()) {
    if (const auto type = intern_resource_type(each.key())) use.current.set(*type, each.value().get<std::int64_t>());
  }
  return use;
}

std::shared_ptr<const QueuePast> queue_past_in(const nlohmann::json& saved) {
  auto past = std::make_shared<QueuePast>();
  if (saved.contains("own")) past->own = past_use_in(saved.at("own"));
  if (!saved.contains("users")) return past;
  auto users = std::make_shared<Chunk<UserPastPtr, NoSummary>>();
  for (const auto& each : saved.at("users").items())
    users->items.push_back(std::make_shared<const UserPast>(UserPast{each.key(), past_use_in(each.value())}));
  past->users.push_back(std::move(users));
  return past;
}

}  // namespace

std::string past_use_text(const PastUseTables& tables, Time now) {
  JsonWriter json;
  json.object([&] {
    json.field("version", past_use_version);
    json.key("partitions").object([&] {
      for (const auto& table : tables) {
        json.key(table.first).object([&] {
          for (const auto& queue : table.second)
            json.key(queue.first).object([&] { put_queue_past(json, *queue.second, now); });
        });
      }
    });
  });
  return json.take();
}

PastUseTables read_past_use(std::string_view text) {
  try {
    const auto saved = nlohmann::json::parse(text);
    if (const int version = saved.at("version"); version > past_use_version) {
      throw BadPastUse(fmt::format("it has version {}, from a newer Troupe, and this one reads up to version {}",
                                   version, past_use_version),
                       true);
    }
    PastUseTables tables;
    for (const auto& partition : saved.at("partitions").items()) {
      for (const auto& queue : partition.value().items())
        tables[partition.key()][queue.key()] = queue_past_in(queue.value());
    }
    return tables;
  } catch (const nlohmann::json::exception&) {
    throw BadPastUse("it is damaged", false);
  }
}

}  // namespace troupe
