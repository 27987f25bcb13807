#pragma once

#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/engine/core.hpp"
#include "runtime/grpc/codec/encoder.hpp"

namespace troupe {

// Sits between the actors and the gRPC streams. Notices wait here until a stream sends them, and streams wait here
// before they read more requests. Actors' mailboxes have no bound, so this is the source of back-pressure.
class Outbox : public NoticeSink {
 public:
  struct Bounds {
    std::size_t inputs_under_way = 16'384;
    std::size_t unsent_notices = 500'000;
    std::size_t bytes_under_way = std::size_t{32} << 20U;  // as the requests had on the wire
    std::size_t unsent_bytes = std::size_t{128} << 20U;    // of the text that the notices keep alive
  };

  struct Batch {
    std::string partition;
    std::vector<Notice> notices;
    std::uint64_t registration = 0;
    std::size_t bytes = 0;
  };

  struct Stream {
    Topic topic;
    std::uint64_t number = 0;
  };

  Outbox() = default;
  explicit Outbox(Bounds bounds) : bounds_(bounds) {}

  void take(Notices notices) override;
  void start_over() override;
  // Logs the reason and ends the process. The shim loads its state into the restarted one.
  void fail(const std::string& reason) override;

  // A topic's notices go to the newest of its open streams.
  Stream open(Topic topic);
  bool has_open_stream();
  // Closes the stream. With `flush`, it is still given the notices that are waiting now.
  void close(Stream stream, bool flush);
  // Waits for the stream's next batch. Returns nothing once the stream is closed.
  std::optional<Batch> next(Stream stream);
  // Takes back the notices that a broken stream could not send.
  void put_back(Topic topic, Batch batch);

  // Another thread may stand in for a stream's writer, which then sleeps on. It may only begin while the writer waits
  // in `next` and no input is under way. If it leaves work unfinished, the writer is given a batch with no notices.
  bool begin_standing_in(Stream stream);
  std::deque<Batch> take_waiting(Stream stream);
  void end_standing_in(Stream stream, bool unfinished);

  // These block until they succeed or `give_up` says so, and return whether they succeeded.
  bool await_room(const std::function<bool()>& give_up);
  bool await_inputs_so_far(const std::function<bool()>& give_up);
  // Counts inputs as under way. Call it before they are submitted.
  void count_inputs(std::size_t inputs, std::size_t bytes = 0);

 private:
  enum class Writer : std::uint8_t { Busy, Waiting, StoodInFor, Needed };
  struct OpenStream {
    std::uint64_t number = 0;
    Writer writer = Writer::Busy;
    std::optional<std::size_t> batches_left;  // once it is closing
  };
  struct Load {
    std::uint64_t last_input = 0;
    std::size_t bytes = 0;
  };
  struct Lane {
    std::deque<Batch> batches;
    std::vector<OpenStream> streams;
    std::condition_variable changed;

    // Returns null for a stream that is closed.
    OpenStream* find(Stream stream);
    bool goes_to(Stream stream) const { return !streams.empty() && streams.back().number == stream.number; }
    bool has_a_stand_in() const { return !streams.empty() && streams.back().writer == Writer::StoodInFor; }
  };

  Lane& lane(Topic topic) { return lanes_.at(static_cast<std::size_t>(topic)); }
  Batch take_first(Lane& own);
  bool await(const std::function<bool()>& ready, const std::function<bool()>& give_up);

  Bounds bounds_;
  std::mutex mutex_;
  std::array<Lane, 3> lanes_;
  std::condition_variable progress_;
  std::uint64_t streams_opened_ = 0;
  std::uint64_t registration_ = 0;
  std::uint64_t inputs_taken_ = 0;
  std::uint64_t inputs_done_ = 0;
  std::size_t unsent_ = 0;
  std::size_t unsent_bytes_ = 0;
  // The actors report only how many inputs are done, so the oldest are taken to be those.
  std::deque<Load> loads_;
  std::size_t bytes_under_way_ = 0;
};

}  // namespace troupe
