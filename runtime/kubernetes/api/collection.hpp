#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_map.h>

#include "runtime/kubernetes/api/backoff.hpp"
#include "runtime/kubernetes/api/call.hpp"
#include "runtime/kubernetes/api/splitter.hpp"
#include "runtime/kubernetes/api/watch.hpp"

namespace simdjson::dom {
class parser;  // NOLINT(readability-identifier-naming)
}

namespace troupe::kube {

// The rules of listing and watching one collection. Its owner repeats: begin a call, pass on its data, end it, wait.
class Collection {
 public:
  using Instant = std::chrono::steady_clock::time_point;

  Collection(std::string path, WatchHandler handler, std::uint32_t seed);
  ~Collection();

  Call begin_call(Instant now);
  // Takes the next piece of the response. Returns false if the call should be ended.
  bool receive(std::string_view data);
  // Ends the call, and returns how long to wait before the next.
  std::chrono::milliseconds end_call(const Answer& answer, Instant now);
  // The next call starts a new list. Nothing more of the call under way may be passed on.
  void begin_list();
  // Whether the watch has ended for good.
  bool withdrawn() const { return withdrawn_; }

 private:
  using Element = simdjson::dom::element;

  struct Known {
    std::string uid;
    std::string version;
    std::uint64_t list = 0;  // The number of the last list that had the object.
  };

  bool parse(const std::string& document, Element& parsed);
  void read_item(const std::string& document);
  void read_event(const std::string& document);
  void put(const Element& object);
  void remove(const Element& object);
  void report_gone(const std::string& key, const std::string& uid) const;
  void skip(std::string_view cause);

  std::chrono::milliseconds end_page(const Answer& answer, Instant now);
  std::chrono::milliseconds end_watch(const Answer& answer, Instant now);
  void end_list();
  void drop_unlisted();
  std::chrono::milliseconds failed(std::string_view verb, const Answer& answer, Instant now);

  std::string path_;
  WatchHandler handler_;
  Backoff backoff_;
  absl::flat_hash_map<std::string, Known> known_;  // By "namespace/name".

  bool listing_ = true;
  bool withdrawn_ = false;
  std::uint64_t list_ = 0;
  std::string next_page_;
  std::string version_;

  // The state of the call under way.
  Instant began_;
  Splitter splitter_{Splitter::Form::Items};
  std::unique_ptr<simdjson::dom::parser> parser_;
  std::optional<Answer> error_event_;
  int skipped_ = 0;

  // The last failure that was reported.
  std::optional<int> reported_status_;
  Instant reported_at_;
};

}  // namespace troupe::kube
