#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/flat_hash_set.h>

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

  // An object that the handler was given. It keeps its texts in one string, as there is one for every pod.
  class Known {
   public:
    Known(std::string_view key, std::string_view uid, std::string_view version, std::uint64_t list);

    std::string_view key() const { return std::string_view(texts_).substr(0, key_size_); }  // `namespace/name`
    std::string_view uid() const { return std::string_view(texts_).substr(key_size_, uid_size_); }
    std::string_view version() const { return std::string_view(texts_).substr(key_size_ + uid_size_); }
    std::uint64_t list() const { return list_; }  // The number of the last list that had the object.

   private:
    std::string texts_;
    std::uint32_t key_size_;
    std::uint32_t uid_size_;
    std::uint64_t list_;
  };

  struct ByKey {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    static std::string_view key_of(std::string_view key) { return key; }
    static std::string_view key_of(const Known& known) { return known.key(); }
    std::size_t operator()(const auto& one) const { return absl::Hash<std::string_view>()(key_of(one)); }
    bool operator()(const auto& left, const auto& right) const { return key_of(left) == key_of(right); }
  };

  bool parse(const std::string& document, Element& parsed);
  void read_item(const std::string& document);
  void read_event(const std::string& document);
  void put(const Element& object);
  void remove(const Element& object);
  void report_gone(const Known& known) const;
  void skip(std::string_view cause);

  std::chrono::milliseconds end_page(const Answer& answer, Instant now);
  std::chrono::milliseconds end_watch(const Answer& answer, Instant now);
  void end_list();
  void drop_unlisted();
  std::chrono::milliseconds failed(std::string_view verb, const Answer& answer, Instant now);

  std::string path_;
  WatchHandler handler_;
  Backoff backoff_;
  absl::flat_hash_set<Known, ByKey, ByKey> known_;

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
