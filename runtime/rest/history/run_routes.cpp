#include "runtime/rest/history/run_routes.hpp"

#include <array>

#include <absl/strings/numbers.h>

#include "runtime/engine/gateway.hpp"
#include "runtime/rest/act_json.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/history/history_call.hpp"
#include "runtime/rest/history/run_account.hpp"
#include "runtime/rest/history/team_history.hpp"
#include "runtime/rest/listing.hpp"

namespace troupe::history {
namespace {

constexpr auto outcomes =
    std::to_array<std::string_view>({"active", "completed", "preempted", "timed-out", "never-ran", "cancelled",
                                     "removed", "interrupted", "failed", "rejected"});
constexpr std::int64_t most_other_runs = 10;
constexpr std::uint64_t largest_offset = 1'000'000'000;

std::int64_t offset_of(const Page& page) { return static_cast<std::int64_t>(std::min(page.offset, largest_offset)); }
std::int64_t limit_of(const Page& page) { return static_cast<std::int64_t>(page.limit); }

void put_run(JsonWriter& json, const Run& run) {
  json.field("id", run.id);
  json.field("applicationID", run.application);
  json.field("queueName", run.queue);
  json.field("user", run.user);
  json.field("namespace", run.space);
  json.field("outcome", run.outcome.empty() ? "active" : run.outcome);
  json.put("cause", run.cause);
  json.field("submissionTime", run.submitted);
  json.put("startTime", run.started);
  json.put("stopTime", run.stopped);
  json.put("finishedTime", run.ended);
  json.field("pods", run.pods);
  json.field("evicted", run.evicted);
}

void put_sizes(JsonWriter& json, const Run& run) {
  json.field("gang", run.is_gang);
  json.field("priority", run.priority);
  json.put("maxRuntime", std::max(run.max_runtime, Duration()).count());
  json.put("topology", run.topology);
  json.key("sizes").objects(run.parts, [&](const Part& each) {
    json.field("taskGroup", each.task_group);
    json.field("size", *each.size);
    json.field("peak", each.peak);
    json.field("seconds", each.seconds);
  });
}

void put_preemptor(JsonWriter& json, const PodEviction& eviction) {
  if (eviction.application.empty()) return;
  json.key("for").object([&] {
    json.field("applicationID", eviction.application);
    json.field("queueName", eviction.queue);
    json.field("pod", eviction.pod);
  });
}

void put_pod(JsonWriter& json, const StoredPod& stored, const TeamMemberPtr& member) {
  const Pod& pod = stored.pod;
  json.field("key", pod.key);
  json.field("pod", pod.name);
  json.put("nodeID", pod.node);
  json.field("taskGroup", pod.task_group);
  json.field("placeholder", pod.is_placeholder());
  json.field("resource", *pod.charge);
  json.field("requestTime", pod.asked);
  json.put("allocationTime", pod.started);
  json.put("endTime", pod.ended);
  json.put("ending", stored.ending);
  if (!pod.eviction) return;
  PodEviction eviction = *pod.eviction;
  hide_others(eviction, member);
  json.field("cause", eviction.cause);
  put_preemptor(json, eviction);
}

void put_life(JsonWriter& json, RunReader& reader, const Run& run, Time now, const TeamMemberPtr& member) {
  constexpr std::size_t most_evictions = 100;
  std::vector<EvictedPods> evictions = reader.evictions_of(run.id);
  for (EvictedPods& each : evictions) hide_others(each.eviction, member);
  json.field("account", account_of(run, evictions, reader.endings_of(run.id), now));
  evictions.resize(std::min(evictions.size(), most_evictions));
  json.key("evictions").objects(evictions, [&](const EvictedPods& each) {
    json.field("message", sentence_of(each));
    json.field("pods", each.count);
    json.put("time", each.time);
    put_preemptor(json, each.eviction);
  });
  json.put_objects("acts", run.acts, [&](const Act& each) { put_act(json, each); });
  json.key("timeline").objects(run.timeline, [&](const Stretch& each) {
    json.field("time", each.time);
    json.field("state", each.state);
    json.field("status", each.status);
    if (each.reason.empty()) return;
    json.key("reason").object([&] {
      json.field("code", each.reason);
      json.field("message", each.message);
    });
  });
}

HttpResponse run_detail(Source& source, const RouteCall& call, HttpError missing,
                        std::function<std::optional<Run>(RunReader&)> find) {
  const Page page = Page::native(call, "podOffset");
  const bool only_evicted = call.flag("evicted").value_or(false);
  const Time now = call.gateway.core().now();
  return answer(
      source, call, Keeper::Need::Runs,
      [page, only_evicted, now, member = call.request.member, missing = std::move(missing), find = std::move(find)](
          Database& database, JsonWriter& json) {
        RunReader reader(database, spaces_of(member));
        std::optional<Run> run = find(reader);
        if (!run) throw HttpError(missing);
        hide_others(*run, member);
        put_run(json, *run);
        put_sizes(json, *run);
        put_life(json, reader, *run, now, member);
        const PodPage pods = reader.pods_of(run->id, only_evicted, offset_of(page), limit_of(page));
        json.key("podList").object([&] {
          json.field("total", pods.total);
          json.key("items").objects(pods.pods, [&](const StoredPod& each) { put_pod(json, each, member); });
        });
        std::vector<Run> others = reader.list({run->partition, run->application}, 0, most_other_runs + 1).runs;
        std::erase_if(others, [&](const Run& each) { return each.id == run->id || run->application.empty(); });
        json.key("otherRuns").objects(others, [&](const Run& each) { put_run(json, each); });
      });
}

}  // namespace

HttpResponse run_list(Source& source, const RouteCall& call) {
  RunFilter filter{.partition = call.path.at("partition"),
                   .application = call.text("application"),
                   .queue = queue_parameter(call),
                   .user = call.text("user"),
                   .space = call.text("namespace"),
                   .search = call.text("search"),
                   .evicted = call.flag("evicted"),
                   .ended = call.flag("ended"),
                   .since = time_parameter(call, "since").value_or(Time()),
                   .before = saturated(call.number("before").value_or(0))};
  for (const std::string& word : words_of(call, "outcome")) {
    const std::size_t choice = choice_of("outcome", word, outcomes);
    filter.outcomes.emplace_back(choice == 0 ? "" : outcomes.at(choice));
  }
  const Page page = Page::native(call);
  const bool with_sizes = call.flag("sizes").value_or(false);
  return answer(source, call, Keeper::Need::Runs,
                [filter, page, with_sizes, member = call.request.member](Database& database, JsonWriter& json) {
                  RunReader reader(database, spaces_of(member));
                  RunPage found = reader.list(filter, offset_of(page), limit_of(page));
                  if (with_sizes) reader.add_details(found.runs);
                  json.field("total", found.total);
                  json.field("more", found.has_more);
                  json.key("items").objects(found.runs, [&](const Run& run) {
                    put_run(json, run);
                    if (with_sizes) put_sizes(json, run);
                  });
                });
}

HttpResponse run_by_id(Source& source, const RouteCall& call) {
  RunId id = 0;
  if (!absl::SimpleAtoi(call.path.at("run"), &id)) throw unknown("run", call.path.at("run"));
  return run_detail(
      source, call, unknown("run", call.path.at("run")),
      [partition = call.path.at("partition"), id](RunReader& reader) { return reader.find(partition, id); });
}

HttpResponse run_of_application(Source& source, const RouteCall& call) {
  const std::string name = named(call, "application");
  if (name.empty()) throw unknown("run of", name);
  return run_detail(source, call, unknown("run of", name),
                    [partition = call.path.at("partition"), name, time = time_parameter(call, "at").value_or(Time())](
                        RunReader& reader) { return reader.find(partition, name, time); });
}

HttpResponse pod_list(Source& source, const RouteCall& call) {
  const std::string text = call.text("search");
  if (text.empty()) throw HttpError(HttpError::bad_request, "search must give a part of a pod's name");
  const Page page = Page::native(call);
  const bool is_exact = call.flag("exact").value_or(false);
  return answer(source, call, Keeper::Need::Runs,
                [partition = call.path.at("partition"), text, page, is_exact, member = call.request.member](
                    Database& database, JsonWriter& json) {
                  json.key("items").objects(
                      RunReader(database, spaces_of(member)).find_pods(partition, text, limit_of(page), is_exact),
                      [&](const FoundPod& each) {
                        json.field("run", each.pod.run);
                        json.field("applicationID", each.application);
                        put_pod(json, each.pod, member);
                      });
                });
}

}  // namespace troupe::history
