#include "runtime/history/batch.hpp"

#include <array>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include "runtime/base/unicode.hpp"

namespace troupe::history {
namespace {

constexpr std::size_t bytes_a_statement = 1 << 18;
// It is indexed, and PostgreSQL refuses long keys. A name in Kubernetes has at most 253 bytes.
constexpr std::size_t max_pod_name_bytes = 512;

}  // namespace

void Rows::add(const std::string& row) {
  if (unclosed_.empty() || unclosed_.back().size() > bytes_a_statement) {
    unclosed_.emplace_back("[");
  } else {
    unclosed_.back() += ',';
  }
  // PostgreSQL cannot store a NUL. The first pair keeps an escaped backslash from being taken for an escape's start.
  unclosed_.back() += absl::StrReplaceAll(row, {{R"(\\)", R"(\\)"}, {R"(\u0000)", R"(\uFFFD)"}});
}

std::vector<std::string> Rows::texts() const {
  std::vector<std::string> texts = unclosed_;
  for (std::string& text : texts) text += ']';
  return texts;
}

template <class Fill>
void Batch::add_row(Rows& rows, const Fill& fill) {
  json_.array(fill);
  rows.add(json_.take());
  ++size;
}

void Batch::add(const Run& run) {
  add_row(runs, [&] {
    json_.value(run.id);
    for (const std::string* each : {&run.partition, &run.application, &run.queue, &run.user, &run.space})
      json_.value(*each);
    for (const Time time : {run.submitted, run.started, run.stopped, run.ended}) json_.value(time);
    json_.value(run.outcome);
    json_.value(run.cause);
    json_.value(run.pods);
    json_.value(run.evicted);
  });
  add_row(details, [&] {
    json_.value(run.id);
    json_.objects(run.timeline, [&](const Stretch& each) {
      json_.field("time", each.time);
      json_.field("state", each.state);
      json_.field("status", each.status);
      json_.put("reason", each.reason);
      json_.put("message", each.message);
    });
    json_.objects(run.parts, [&](const Part& each) {
      json_.field("taskGroup", each.task_group);
      json_.field("size", *each.size);
      json_.field("peak", each.peak);
      json_.field("seconds", each.seconds);
    });
    json_.value(run.topology);
    for (const std::int64_t number : std::initializer_list<std::int64_t>{
             run.is_gang, run.priority, run.max_runtime.count(), run.next_pod, run.timed_out, run.last_was_evicted}) {
      json_.value(number);
    }
    json_.objects(run.acts, [&](const Act& each) {
      json_.field("act", name_of(each.kind));
      json_.field("by", each.by);
      json_.field("time", each.time);
    });
  });
}

void Batch::add(RunId run, const Pod& pod) {
  static const PodEviction none;
  const PodEviction& eviction = pod.eviction ? *pod.eviction : none;
  const std::string_view full_name = pod.name.empty() ? pod.key : pod.name;
  const std::size_t slash = pod.name.find('/');
  const bool has_space = slash != std::string::npos;
  add_row(pods, [&] {
    json_.value(run);
    json_.value(pod.number);
    json_.value(pod.key);
    json_.value(has_space ? full_name.substr(0, slash) : "");
    json_.value(utf8_prefix(has_space ? full_name.substr(slash + 1) : full_name, max_pod_name_bytes));
    json_.value(pod.node);
    json_.value(pod.task_group);
    json_.value(*pod.charge);
    json_.value(pod.part);
    for (const Time time : {pod.asked, pod.started, pod.ended, pod.counted}) json_.value(time);
    json_.value(static_cast<int>(pod.is_stored_as_missing));
    json_.value(pod.ending);
    for (const std::string* each : {&eviction.cause, &eviction.application, &eviction.queue, &eviction.pod})
      json_.value(*each);
  });
}

// The ID is a digest of the names, so that a writer needs no answer from the database to know it.
std::int64_t Batch::add(const Series& names) {
  const std::array parts{names.partition, names.queue, names.user, names.space, names.type};
  std::string joined;
  for (const std::string_view each : parts) joined += fmt::format("{}:{}", each.size(), each);
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(std::vector<unsigned char>(joined.begin(), joined.end()).data(), joined.size(), digest.data());
  std::uint64_t bits = 0;
  for (std::size_t place = 0; place < sizeof bits; ++place) bits = bits << 8U | digest.at(place);
  const auto id = static_cast<std::int64_t>(bits >> 1U);
  add_row(series, [&] {
    json_.value(id);
    for (const std::string_view each : parts) json_.value(each);
  });
  return id;
}

void Batch::add_usage(std::int64_t grain, std::int64_t start, std::int64_t of_series, double seconds) {
  add_row(usage, [&] {
    for (const std::int64_t number : {grain, start, of_series}) json_.value(number);
    json_.value(seconds);
  });
}

}  // namespace troupe::history
