#include "runtime/kubernetes/api/collection.hpp"

#include <algorithm>
#include <vector>

#include <fmt/core.h>
#include <simdjson.h>

#include "runtime/kubernetes/api/foreign_text.hpp"

namespace troupe::kube {
namespace {

using namespace std::chrono_literals;

constexpr int page_size = 500;
// How long one watch request lasts. It is short, since it also bounds how long a dead watch goes unnoticed.
constexpr auto watch_length = 60s;
// Longer than the API server's own limit of a minute for a list, and than `watch_length`.
constexpr auto read_deadline = 75s;
// The API server refuses objects that nest more than 10,000 deep.
constexpr std::size_t max_depth = 10'240;
constexpr int max_skips_reported = 5;

std::string_view text_in(simdjson::simdjson_result<simdjson::dom::element> value) {
  std::string_view text;
  return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

struct Identity {
  explicit Identity(const simdjson::dom::element& object) {
    const auto metadata = object["metadata"];
    uid = text_in(metadata["uid"]);
    version = text_in(metadata["resourceVersion"]);
    key.append(text_in(metadata["namespace"])).append("/").append(text_in(metadata["name"]));
  }

  bool is_whole() const { return !uid.empty() && !key.ends_with('/'); }

  std::string_view uid;
  std::string_view version;
  std::string key;
};

}  // namespace

Collection::Known::Known(std::string_view key, std::string_view uid, std::string_view version, std::uint64_t list)
    : texts_(fmt::format("{}{}{}", key, uid, version)), key_size_(key.size()), uid_size_(uid.size()), list_(list) {}

Collection::Collection(std::string path, WatchHandler handler, std::uint32_t seed)
    : path_(std::move(path)), handler_(std::move(handler)), backoff_(100ms, 2s, seed) {}

Collection::~Collection() = default;

Call Collection::begin_call(Instant now) {
  began_ = now;
  error_event_.reset();
  skipped_ = 0;
  // The splitter and the parser are made anew, so that the buffers of one huge object are not kept.
  splitter_ = Splitter(listing_ ? Splitter::Form::Items : Splitter::Form::Lines);
  parser_ = std::make_unique<simdjson::dom::parser>();
  if (parser_->allocate(0, max_depth) != simdjson::SUCCESS) throw std::bad_alloc();

  std::string path = path_ + (path_.find('?') == std::string::npos ? '?' : '&');
  if (listing_) {
    path += fmt::format("limit={}", page_size);
    if (!next_page_.empty()) path += "&continue=" + url_escaped(next_page_);
  } else {
    path += fmt::format("watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                        watch_length.count(), url_escaped(version_));
  }
  return {.path = std::move(path), .deadline = read_deadline};
}

bool Collection::receive(std::string_view data) {
  splitter_.feed(data, [this](const std::string& document) {
    if (listing_) {
      read_item(document);
    } else if (!error_event_) {
      read_event(document);
    }
  });
  return !error_event_;
}

std::chrono::milliseconds Collection::end_call(const Answer& answer, Instant now) {
  if (answer.status == 404 && handler_.withdrawn) {
    withdrawn_ = true;
    begin_list();
    drop_unlisted();
    handler_.withdrawn();
    return 0ms;
  }
  return listing_ ? end_page(answer, now) : end_watch(error_event_.value_or(answer), now);
}

bool Collection::parse(const std::string& document, Element& parsed) {
  const simdjson::error_code error = parser_->parse(document).get(parsed);
  if (document.empty()) {
    skip(fmt::format("it is over the limit of {} MiB", Splitter::max_mib));
  } else if (error != simdjson::SUCCESS) {
    skip(simdjson::error_message(error));
  }
  return error == simdjson::SUCCESS;
}

void Collection::read_item(const std::string& document) {
  if (Element object; parse(document, object)) put(object);
}

void Collection::read_event(const std::string& document) {
  Element event;
  Element object;
  if (!parse(document, event)) return;
  if (event["object"].get(object) != simdjson::SUCCESS) {
    skip("the event has no object");
    return;
  }
  const std::string_view type = text_in(event["type"]);
  if (type == "ERROR") {
    std::int64_t code = 0;
    if (object["code"].get(code) != simdjson::SUCCESS || code < 400 || code > 599) code = 500;
    error_event_ = {static_cast<int>(code), std::string(text_in(object["message"]))};
    if (std::int64_t wait = 0; object["details"]["retryAfterSeconds"].get(wait) == simdjson::SUCCESS)
      error_event_->retry_after = std::chrono::seconds(std::clamp<std::int64_t>(wait, 0, 3600));
    return;
  }
  if (type == "ADDED" || type == "MODIFIED") {
    put(object);
  } else if (type == "DELETED") {
    remove(object);
  } else if (type != "BOOKMARK") {
    skip("the event's type is unknown");
  }
  if (const auto version = text_in(object["metadata"]["resourceVersion"]); !version.empty()) version_ = version;
}

void Collection::put(const Element& object) {
  const Identity identity(object);
  if (!identity.is_whole()) {
    skip("it has no UID or no name");
    return;
  }
  const auto before = known_.extract(identity.key);
  known_.emplace(identity.key, identity.uid, identity.version, list_);
  if (before && before.value().uid() != identity.uid) {
    report_gone(before.value());
  } else if (before && !identity.version.empty() && before.value().version() == identity.version) {
    return;
  }
  try {
    handler_.changed(object);
  } catch (const std::exception& error) {
    handler_.warn(fmt::format("{}: cannot use {}: {}", path_, one_line(identity.key), one_line(error.what())));
  }
}

void Collection::remove(const Element& object) {
  const Identity identity(object);
  if (!identity.is_whole()) {
    skip("it has no UID or no name");
  } else if (const auto removed = known_.extract(identity.key)) {
    report_gone(removed.value());
  }
}

void Collection::report_gone(const Known& known) const {
  const std::string key(known.key());
  const std::size_t slash = key.find('/');
  handler_.gone(std::string(known.uid()), key.substr(0, slash), key.substr(slash + 1));
}

void Collection::skip(std::string_view cause) {
  if (++skipped_ <= max_skips_reported) handler_.warn(fmt::format("{}: skipped an object: {}", path_, cause));
}

std::chrono::milliseconds Collection::end_page(const Answer& answer, Instant now) {
  if (!answer.ok()) {
    if (!answer.transient()) begin_list();
    return failed("list", answer, now);
  }
  const auto metadata = parser_->parse(splitter_.envelope())["metadata"];
  version_ = text_in(metadata["resourceVersion"]);
  if (version_.empty()) return failed("list", {.failure = "the answer is not a whole Kubernetes list"}, now);
  next_page_ = text_in(metadata["continue"]);
  if (next_page_.empty()) end_list();
  return 0ms;
}

std::chrono::milliseconds Collection::end_watch(const Answer& answer, Instant now) {
  // Only a watch that has lasted resets the backoff. One that ends at once, even without an error, must not cause a
  // busy loop.
  const bool held = now - began_ >= 1s && (answer.ok() || answer.status == 0 || error_event_);
  if (held) backoff_.reset();
  // 504 is the answer to a version ahead of the server's, as after a restore. What was skipped may have been a
  // deletion.
  const bool version_is_bad = answer.status == 400 || answer.status == 410 || answer.status == 504;
  if (version_is_bad || skipped_ > 0 || (error_event_ && answer.status != 429)) begin_list();
  if (!answer.ok()) return failed("watch", answer, now);
  return held ? 0ms : backoff_.next();
}

void Collection::begin_list() {
  listing_ = true;
  next_page_.clear();
  ++list_;
}

void Collection::end_list() {
  listing_ = false;
  drop_unlisted();
  handler_.synced();
}

void Collection::drop_unlisted() {
  std::vector<std::string> vanished;
  for (const Known& known : known_)
    if (known.list() != list_) vanished.emplace_back(known.key());
  std::sort(vanished.begin(), vanished.end());
  for (const std::string& key : vanished) report_gone(known_.extract(key).value());
}

std::chrono::milliseconds Collection::failed(std::string_view verb, const Answer& answer, Instant now) {
  if (reported_status_ != answer.status || now - reported_at_ >= 30s) {
    reported_status_ = answer.status;
    reported_at_ = now;
    const char* advice = answer.status == 403 ? " (the account needs the right to list and watch these)" : "";
    handler_.warn(fmt::format("cannot {} {}, trying again: {}{}", verb, path_, describe(answer), advice));
  }
  if (handler_.failed) handler_.failed(answer.status);
  return backoff_.next(answer.retry_after);
}

}  // namespace troupe::kube
