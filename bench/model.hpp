// What the harness tells a scheduler and hears from it, free of Protobuf.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace troupe::bench {

using Clock = std::chrono::steady_clock;

// The server broke a rule, refused something, went away or took too long.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr std::int64_t mib = std::int64_t{1} << 20;
inline constexpr std::int64_t gib = std::int64_t{1} << 30;

// A type whose amount is zero is left out on the wire.
struct Size {
  std::int64_t vcore = 0;   // thousandths of a core
  std::int64_t memory = 0;  // bytes
  std::int64_t pods = 0;
  std::int64_t gpu = 0;  // thousandths of a GPU

  bool operator==(const Size&) const = default;
  Size operator*(std::int64_t count) const { return {vcore * count, memory * count, pods * count, gpu * count}; }
  Size operator+(const Size& other) const {
    return {vcore + other.vcore, memory + other.memory, pods + other.pods, gpu + other.gpu};
  }
  Size operator-(const Size& other) const { return *this + other * -1; }
  bool fits_in(const Size& room) const {
    return vcore <= room.vcore && memory <= room.memory && pods <= room.pods && gpu <= room.gpu;
  }
};

struct Node {
  std::string id;
  Size capacity;
};

struct Application {
  std::string id;
  std::string queue;
  std::string user;
  std::optional<Size> gang;  // the total of its placeholders
  bool forced = false;       // it ran before the scheduler started
};

struct Ask {
  std::string application;
  std::string key;  // unique in the whole run
  Size size;
  std::string running_on;
  std::string task_group;
  bool placeholder = false;
  bool preemptable = false;
  bool may_preempt = false;
  std::optional<std::chrono::system_clock::time_point> created;
};

enum class ReleaseCause : std::uint8_t { Stopped, TimedOut, Preempted, Replaced };

struct Release {
  std::string application;
  std::string key;
  ReleaseCause cause = ReleaseCause::Stopped;
};

struct Placement {
  std::string key;
  std::string node;
};

enum class Stream : std::uint8_t { Nodes, Applications, Allocations };

// An encoded request or response.
struct Message {
  Stream stream = Stream::Nodes;
  std::string bytes;
};

struct Response {
  int nodes_accepted = 0;
  int applications_accepted = 0;
  int applications_completed = 0;
  std::vector<Placement> placements;
  std::vector<Release> releases;
  std::vector<std::string> rejections;  // as sentences
};

}  // namespace troupe::bench
