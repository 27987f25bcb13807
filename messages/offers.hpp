#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "messages/act.hpp"
#include "messages/application_state.hpp"
#include "messages/gang.hpp"
#include "messages/node.hpp"
#include "messages/ordering.hpp"
#include "messages/past_use.hpp"
#include "messages/queue_settings.hpp"
#include "messages/reasons.hpp"
#include "messages/support/priority_counts.hpp"
#include "messages/support/sorted_chunks.hpp"

// An offer is an immutable snapshot of what an application or a queue uses and waits for. Offers travel up the queue
// tree, and the planner reads them in place of the actors' own state.
namespace troupe {

// A step is one stage of a plan, with its own list of asks. The planner tries the steps in this order, and the first
// that decides anything ends the plan.
enum class Step : std::uint8_t {
  // Asks that have reserved a node.
  Reserved,
  Relocation,  // real asks that need the planner to choose their placeholder, or another node
  WholeGang,   // lists no asks, only the applications whose placeholders are ready to be placed together
  Ordinary,    // all pending asks, including the reserved ones, which may still preempt
};

inline constexpr std::array all_steps{Step::Reserved, Step::Relocation, Step::WholeGang, Step::Ordinary};

template <class Value>
class PerStep {
 public:
  Value& operator[](Step step) { return values_[static_cast<std::size_t>(step)]; }
  const Value& operator[](Step step) const { return values_[static_cast<std::size_t>(step)]; }

 private:
  std::array<Value, all_steps.size()> values_{};
};

struct ResourceTotals {
  Resources allocated;  // including placeholders and unconfirmed releases
  Resources pending;
  Resources preempting;  // the part of `allocated` that is under notice or being evicted
  Resources leaving;     // the part of `allocated` that will soon be free, whoever ends it
  Resources awaiting;    // the part of `pending` that waits for its victims
  Resources on_hold;     // the part of `pending` whose applications are held
  Resources off_nodes;   // the part of `allocated` that is quota but no room, as of vacancies with no node

  // Replaces `before`, which was added earlier, with `after`.
  void exchange(const ResourceTotals& before, const ResourceTotals& after);
};

// An ask's reservation, as its application knows it.
struct ReservedNode {
  NodeRef node;  // null if there is none
  Time since;
  bool awaits_victims = false;
};

struct WaitingAsk {
  AskPtr ask;
  ReservedNode reservation;
  bool caused_preemption = false;
  bool caused_scale_up = false;
};

struct AskOrder {
  bool operator()(const WaitingAsk& left, const WaitingAsk& right) const { return goes_before(*left.ask, *right.ask); }
};

struct RankedApplication;

// A summary of a set of waiting asks. If the summary cannot be placed, none of them can, so the planner skips the set.
struct DemandSummary {
  Shape smallest;  // no ask has less of any type; null if there are no asks
  Time oldest = never;
  bool any_requires_node = false;
  bool any_may_preempt = false;
  bool any_without_scale_up = false;
  bool any_application_started = false;  // such an application is not stopped by `maxapplications`

  void add(const WaitingAsk& waiting);
  void add(const RankedApplication& application);
  void add(const DemandSummary& other);
};

using AskChunks = ChunkList<WaitingAsk, DemandSummary>;

// An allocated placeholder that no real ask has claimed yet.
struct IdlePlaceholder {
  AskPtr ask;
  NodeRef node;
};

// A task group with held asks. A real ask is held while its task group has placeholders: it waits to replace one of
// them, and does not compete for free room.
struct GroupOffer {
  std::string name;
  std::size_t idle_placeholders = 0;
  AskChunks held;
  // For asks with constraints, which only the planner can check, and for a gang whose members swap together.
  ChunkList<IdlePlaceholder, NoSummary> idle_for_planner;
};

// The room and quota that a gang keeps for a while after it has lost a member.
struct Vacancy {
  AskPtr ask;    // what holds them
  AskPtr model;  // the lost member, or one like it
  NodeRef node;  // null if it holds no room
  bool holds_quota = false;
  Time until;

  Allocation allocation() const { return {ask, ask->created, ask->created}; }
};

// What the planner needs to know of a gang with GangRules.
struct GangOffer {
  enum class Phase : std::uint8_t {
    Gathering,  // too few members exist or have placeholders, or those placeholders still wait
    Ready,      // `members` are to be placed together
    Swapping,   // `members` are to take their placeholders' places together
    Started,    // `members` are to replace lost ones, ahead of other work
  };

  GangRulesPtr rules;
  Phase phase = Phase::Gathering;
  bool admits_others = false;  // whether the application's pods that are no members may be placed
  // Members that run and are not leaving, and idle placeholders. Once it has started, one of them may be evicted alone
  // if the others still make up the minimum.
  Headcount present;
  GangStrength strength;  // before it has started, `present` counts the members and placeholders that exist

  std::vector<WaitingAsk> members;  // in the order of their IDs; when Ready, with the waiting placeholders
  Resources total;                  // of `members`
  Resources credit;                 // the quota that it holds, and gives up as `members` are placed

  std::vector<Vacancy> vacancies;
  Time last_recovered_start;  // of the members that ran when the scheduler started, if there were any
  // With replacements waiting: since when, and who is evicted if they wait too long.
  Time waiting_since = never;
  std::vector<AskPtr> survivors;

  bool started() const { return phase == Phase::Started; }
  bool has_member(const Ask& ask) const;
  // Whether the planner sees to it before any other work.
  bool goes_first() const;
};

// An allocation that is under notice of eviction.
struct NoticedAllocation {
  AskPtr ask;
  NodeRef node;
  EvictionPtr eviction;
};

// How far an application's placeholders have got. A whole gang is one whose placeholders are placed all at once.
struct GangProgress {
  std::size_t placed = 0;    // placeholders
  std::size_t waiting = 0;   // placeholders
  std::size_t swapping = 0;  // real asks whose placeholder has been released for them
  Time deadline = never;
  bool declared = false;  // the application gave the placeholders' total
  bool has_topology = false;
  // The asks for the whole declared total have arrived.
  bool asked_in_full = false;
  std::shared_ptr<const GangOffer> life;  // null unless it has GangRules
  NodeRef anchor;                         // with a topology: the node of a member or placeholder, if any has one

  // Null unless it is a gang with GangRules that has members to place.
  const GangOffer* with_members() const { return life && !life->members.empty() ? life.get() : nullptr; }
  // Whether asks wait that may only be placed together.
  bool waits_whole(const QueuePolicy& policy) const;
  // Whether, of those, enough have arrived.
  bool is_ready() const { return asked_in_full || with_members() != nullptr; }
};

struct ApplicationOffer {
  ApplicationId id{};
  ApplicationState state = ApplicationState::New;
  Time since;
  ResourceTotals resources;
  Resources real;  // allocated, without placeholders
  std::size_t allocations = 0;
  bool holds_queue_slot = false;  // it counts towards its queues' `maxapplications`
  bool holds_user_slot = false;   // it counts towards its user's and its group's
  Time backoff_until;
  PriorityCounts priorities;  // of all waiting asks, including the held ones
  PerStep<AskChunks> asks;
  DemandSummary summary;  // of the ordinary step
  std::vector<GroupOffer> groups;
  GangProgress gang;
  std::vector<NoticedAllocation> noticed;  // oldest first
  Duration runtime_limit = no_limit;       // under its queue's rules
  Time ends = never;                       // when that runs out
  bool backfilled = false;                 // it was lent room that was set aside for a waiting gang
  bool overran = false;                    // it ran past `ends`, and was released for that gang
  ActsPtr acts;                            // null if nobody has acted on it
  // Null unless it is held. Its asks are then in no line, but a gang that has started may still become whole.
  ReasonPtr hold;

  // Whether it has asks that compete with those of others.
  bool is_in_line() const { return !hold && !priorities.empty(); }
  Time promoted() const { return acts ? acts->promoted() : Time(); }
};

using ApplicationOfferPtr = std::shared_ptr<const ApplicationOffer>;

struct RankedApplication {
  ApplicationRank rank;
  ApplicationOfferPtr offer;
};

using ApplicationChunks = ChunkList<RankedApplication, DemandSummary>;

struct QueueOffer;
using QueueOfferPtr = std::shared_ptr<const QueueOffer>;

struct QueueOffer {
  QueueId id{};
  QueueSettingsPtr settings;
  Quota quota;
  ResourceTotals resources;
  Resources headroom;  // what is left under its own maximum
  std::uint64_t running = 0;
  PriorityCounts priorities;  // of a leaf's asks, or of a parent's children
  Time quota_deadline = never;
  PerStep<bool> has_asks;                        // that the step may be able to do something for
  PerStep<ApplicationChunks> applications;       // of a leaf, in order
  ChunkList<QueueOfferPtr, NoSummary> children;  // those of a parent in which asks wait, by ID
  std::shared_ptr<const QueuePast> past;         // null unless it or its parent has a half-life

  std::int32_t priority() const { return queue_priority(settings->policy, priorities); }
  std::vector<const QueueOffer*> waiting_children() const;
};

}  // namespace troupe
