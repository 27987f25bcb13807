#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/act.hpp"
#include "messages/application_state.hpp"
#include "messages/reasons.hpp"

// A compact record of what happened in a partition. The runtime turns it into events, metrics and histories.
namespace troupe {

// The application that an event is about. It copies the names from the spec, so that old events keep no tags alive.
struct EventSubject {
  std::string application;
  std::string queue;
  std::string user;
  std::string group;  // the one it is charged to, if any
  std::string space;  // its namespace, if it has one
  // What a replay of it needs.
  bool is_gang = false;
  Duration max_runtime{};
  std::string topology;
};

using EventSubjectPtr = std::shared_ptr<const EventSubject>;

struct ApplicationSpec;
struct ApplicationView;

EventSubjectPtr subject_of(const ApplicationSpec& spec, std::string queue, std::string group = {});

// One fact, which may stand for several events: an allocation concerns its application, node, user and group.
struct EventRecord {
  enum class Kind : std::uint8_t {
    // The subject enters a state; in the order of ApplicationState.
    Submitted,
    Accepted,
    Running,
    Completing,
    Completed,
    Failing,
    Failed,
    Resuming,
    Rejected,
    Expired,
    // About the subject. It joins or leaves its queue, is linked to a group, or is stopped by a `maxapplications`.
    Joined,
    Left,
    Linked,
    Unlinked,
    GroupCharged,
    GroupDischarged,
    QueueCountReached,
    QueueCountFreed,
    UserCountReached,
    UserCountFreed,
    // The subject's gang falls below its minimum, as `note` says, or regains it.
    GangDegraded,
    GangRepaired,
    // `note` acted on the subject, `waited` ago; in the order of Act::Kind.
    HeldBy,
    ReleasedBy,
    CancelledBy,
    PromotedBy,
    DemotedBy,
    // For the history alone: these stand for no event.
    Waits,       // the batch's reason is now the first for which the subject's asks wait
    Charged,     // quotas now count the allocation `name` as the record's resources
    Restored,    // the allocation `name` has run for `waited` already
    EvictedFor,  // the victim `name` makes way for the pod `pod` of the application `note` in the queue `place`
    // About the subject's ask `name`, on the node `place`.
    Asked,  // `waited` ago, in the task group `note`, with any priority as `place`
    AskDropped,
    AskTimedOut,
    HeldBack,
    FitsAgain,
    Reserved,
    Unreserved,
    Allocated,
    Grew,
    Shrank,
    Noticed,  // to be evicted in the time `place`, for the reason `note`
    CalledOff,
    QuotaVictim,   // for the reason `note`
    OtherVictim,   // the same, for a decision from before a restart or an overrun limit
    RepairVictim,  // evicted because its gang could not be repaired
    Victim,        // preempted by the ask `note` of the application and queue `place`
    Outgrown,
    Stopped,
    Preempted,
    TimedOut,
    Replaced,
    Lost,
    FailedToStart,
    // About the node `place`.
    NodeAdded,
    NodeOpened,
    NodeClosed,
    NodeResized,
    NodeRemoved,
    ForeignCame,
    ForeignWent,
    // About the queue `place`.
    QueueAdded,
    QueueRemoved,
    DynamicQueueAdded,
    DynamicQueueRemoved,
    MaxChanged,
    GuaranteeChanged,
    TypeChanged,
    QuotaEnforced,
    UserLimitSet,
    UserLimitCleared,
    GroupLimitSet,
    GroupLimitCleared,
  };
  static constexpr std::size_t kinds = static_cast<std::size_t>(Kind::GroupLimitCleared) + 1;
  static constexpr Kind entering(ApplicationState state) { return static_cast<Kind>(state); }
  static constexpr Kind doing(Act::Kind act) {
    return static_cast<Kind>(static_cast<int>(Kind::HeldBy) + static_cast<int>(act));
  }

  Kind kind{};
  std::string_view name;
  std::string_view place;
  std::string_view note;
  std::optional<Duration> waited;  // how long the wait was, if the scheduler made this allocation or start
  std::string_view pod;            // the name of the ask's pod, if it has one
  bool placeholder = false;
};

static_assert(EventRecord::entering(ApplicationState::Expired) == EventRecord::Kind::Expired);
static_assert(EventRecord::doing(Act::Kind::Demote) == EventRecord::Kind::DemotedBy);

// Event records that share a time and a subject. Each is packed into 32 bytes plus its texts. Records in a row about
// one ask share its key and its pod's name.
class EventBatch {
 public:
  Time time;
  EventSubjectPtr subject;  // null for nodes and queues
  ReasonPtr reason;         // the reason, if the records are about a wait that begins or ends

  bool empty() const { return records_.empty(); }
  std::size_t size() const { return records_.size(); }
  void reserve(std::size_t count) { records_.reserve(count); }
  void add(const EventRecord& record, Shape resource = nullptr);
  // Gives back the spare room, if that is worth a copy.
  void compact();

  // Calls `visitor(const EventRecord&, const Shape&)` for each record, in order. The resources may be null.
  template <class Visitor>
  void visit(const Visitor& visitor) const {
    std::string_view rest = texts_;
    const auto next = [&rest](std::size_t size) { return std::exchange(rest, rest.substr(size)).substr(0, size); };
    std::string_view name;
    std::string_view pod;
    for (const Record& record : records_) {
      if (!record.repeats) {
        name = next(record.name);
        pod = next(record.pod);
      }
      visitor(EventRecord{record.kind, name, next(record.place), next(record.note),
                          record.timed ? std::optional(record.waited) : std::nullopt, pod, record.placeholder},
              record.resource);
    }
  }

 private:
  static constexpr unsigned size_bits = 13;
  static constexpr unsigned place_size_bits = 15;  // a queue's path may be longer than a name

  struct Record {
    EventRecord::Kind kind : 7;
    bool repeats : 1;  // it has the name and pod of the record before it
    bool timed : 1;
    bool placeholder : 1;
    std::uint64_t name : size_bits;  // the sizes of its texts
    std::uint64_t place : place_size_bits;
    std::uint64_t note : size_bits;
    std::uint64_t pod : size_bits;
    Duration waited;
    Shape resource;
  };

  static_assert(sizeof(Record) == 32);

  bool repeats(const EventRecord& record) const;
  std::size_t append(std::string_view text, unsigned bits);

  std::vector<Record> records_;
  std::string texts_;
  std::size_t last_name_at_ = 0;  // in `texts_`
};

// How long one part of a round took.
struct Timing {
  enum class Of : std::uint8_t { Round, Plan, Commit, VictimSearch };

  Of of{};
  Duration took{};
};

// A partition at the end of a round.
struct PartitionTotals {
  Time started;
  Resources capacity;
  Resources allocated;
  Resources pending;
  std::size_t allocations = 0;
  std::size_t running_applications = 0;
  std::size_t waiting_applications = 0;
};

// What a partition has recorded since it last sent notices.
struct RoundRecords {
  std::vector<EventBatch> event_batches;
  std::vector<std::shared_ptr<const ApplicationView>> finished;  // the applications that have completed or failed
  std::vector<Timing> timings;
  std::size_t inputs = 0;
  std::size_t decisions = 0;
  Duration serial_time{};                 // time spent in the partition's own actor, which cannot be spread over cores
  std::optional<PartitionTotals> totals;  // if a round has ended
  bool last = false;                      // the partition is gone
};

}  // namespace troupe
