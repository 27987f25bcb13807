#include "actors/planner/gangs/gang_preemption.hpp"

#include <algorithm>
#include <vector>

#include "actors/planner/gangs/gang_victim_search.hpp"

namespace troupe {
namespace {

// Gives quota back to an application until the end of its scope.
class QuotaCredit {
 public:
  QuotaCredit(ApplicationDraft& application, Resources amount) : application_(application), amount_(std::move(amount)) {
    application_.count_awaiting(amount_, -1);
  }
  QuotaCredit(const QuotaCredit&) = delete;
  QuotaCredit& operator=(const QuotaCredit&) = delete;
  ~QuotaCredit() { application_.count_awaiting(amount_, 1); }

 private:
  ApplicationDraft& application_;
  Resources amount_;
};

FailedPreemptions::Key key_of(const Ask& member, std::size_t members) {
  return {.leaf = member.queue, .kind = members, .own = member.id};
}

FailedPreemptions::Key key_of(const WaitingGang& waiting) {
  std::size_t members = 0;
  for (const Gang::Run& run : waiting.gang().runs) members += run.size();
  return key_of(waiting.as_one_ask(), members);
}

std::optional<QueuePreemption::Result> find_for(const Gang& gang, const Ask& whole, const ApplicationDraft& application,
                                                const FailedPreemptions::Key& key, const Rival* first_gang,
                                                QueuePreemption& preemption, Draft& draft) {
  const bool is_picky = std::ranges::any_of(
      gang.runs, [&](const Gang::Run& run) { return draft.filter_for(*run.front()->ask).depends_on_allocations(); });
  const auto search = [&](SearchContext& context) { return GangVictimSearch(context, gang).find(); };
  std::optional<QueuePreemption::Result> best;
  FlavorChoices choices = flavor_choices_of_gang(application, whole);
  FailedPreemptions::Key own_key = key;
  for (FlavorChoice& choice : choices) {
    if (choices.size() > 1) ++own_key.choice;
    if (preemption.has_failed(own_key) || !application.within_limits(*choice.charge)) continue;
    const Claim claim(draft, application.leaf(), whole, std::move(choice));
    QueuePreemption::keep_cheaper(best, preemption.find(claim, own_key, first_gang, is_picky, search));
  }
  return best;
}

// The quota that the gang's vacancies hold is not asked for a second time.
void preempt_for_repair(const ApplicationEntry& entry, QueuePreemption& preemption, Draft& draft) {
  const GangOffer& life = *entry.offer->gang.life;
  const FailedPreemptions::Key key = key_of(*life.members.front().ask, life.members.size());
  if (!has_any_claim(draft, draft.queue(entry.queue)) || preemption.has_failed(key)) return;
  Resources credit = life.credit;
  std::vector<const WaitingAsk*> members;
  for (const WaitingAsk& member : life.members) {
    credit -= held_for(member);
    if (!member.reservation.awaits_victims && !member.ask->parked) members.push_back(&member);
  }
  if (members.empty()) return;
  const Gang gang(entry, members);
  const Ask whole = gang.as_one_ask();
  ApplicationDraft application = draft.application(entry);
  std::optional<QueuePreemption::Result> result;
  if (const QuotaCredit credited(application, credit.positive()); application.within_limits(gang.total))
    result = find_for(gang, whole, application, key, nullptr, preemption, draft);
  if (!result) return;
  preemption.carry_out(application, *result);
  draft.stop();  // only its next offer has the credit
}

}  // namespace

bool may_preempt_for(const WaitingGang& waiting, const ApplicationDraft& application, const QueuePreemption& preemption,
                     Draft& draft) {
  return waiting.can_start() && !waiting.awaits_victims() && has_any_claim(draft, application.leaf()) &&
         !preemption.has_failed(key_of(waiting)) && waiting.is_within_bounds(draft) &&
         application.within_limits(waiting.gang().total) &&
         std::ranges::any_of(
             flavor_choices_of_gang(application, waiting.as_one_ask()), [&](const FlavorChoice& choice) {
               return Claim(draft, application.leaf(), waiting.as_one_ask(), choice).bar() == PreemptionBar::None;
             });
}

bool await_preemption(const WaitingGang& waiting, const ApplicationDraft& application,
                      const QueuePreemption& preemption, Triggers& triggers) {
  if (!waiting.can_start() || waiting.awaits_victims() || !waiting.as_one_ask().may_preempt) return true;
  return !preemption.await_claim(application.leaf(), waiting.gang().total, triggers) ||
         preemption.has_failed(key_of(waiting));
}

void preempt_for(const WaitingGang& waiting, ApplicationDraft& application, const Protection* protection,
                 QueuePreemption& preemption, Draft& draft) {
  if (!may_preempt_for(waiting, application, preemption, draft)) return;
  const Gang& gang = waiting.gang();
  const Rival* first_gang = protection == nullptr
                                ? nullptr
                                : protection->rival_for(protection->access_for(application, waiting.spokesman(),
                                                                               gang.total, waiting.deadline()));
  if (const auto result =
          find_for(gang, waiting.as_one_ask(), application, key_of(waiting), first_gang, preemption, draft))
    preemption.carry_out(application, *result);
}

bool preempts_only_with_its_gang(const Ask& ask, const ApplicationDraft& application) {
  const GangOffer* life = application.offer().gang.life.get();
  return ask.placeholder && life != nullptr && !life->started() && application.entry().spec->hard;
}

bool preempt_for_placeholders(ApplicationDraft& application, const Rival* first_gang, QueuePreemption& preemption,
                              Draft& draft) {
  if (!application.offer().gang.asked_in_full || !has_any_claim(draft, application.leaf())) return false;
  std::vector<const WaitingAsk*> members;
  for (const auto& chunk : application.offer().asks[Step::Ordinary]) {
    for (const WaitingAsk& each : chunk->items) {
      if (each.ask->placeholder && !each.reservation.awaits_victims) members.push_back(&each);
    }
  }
  const FailedPreemptions::Key key = key_of(*members.front()->ask, members.size());
  if (preemption.has_failed(key)) return false;
  const Gang gang(application.entry(), members);
  const Ask whole = gang.as_one_ask();
  if (!application.within_limits(gang.total)) return false;
  const auto result = find_for(gang, whole, application, key, first_gang, preemption, draft);
  if (!result) return false;
  preemption.carry_out(application, *result);
  draft.stop();  // the walk still lists them without their reservations
  return true;
}

Time preempt_for_repairs(QueuePreemption& preemption, Draft& draft, Time& not_before) {
  constexpr std::size_t gangs_in_every_plan = 16;
  constexpr Duration pause_between_large_tries = std::chrono::milliseconds(100);
  const ApplicationIndex& applications = draft.model().applications;
  const bool are_many = applications.urgent_gangs().size() > gangs_in_every_plan;
  if (are_many && draft.now() < not_before) return not_before;
  for (const ApplicationId id : applications.urgent_gangs()) {
    if (draft.stopped()) break;
    const ApplicationEntry& entry = applications.at(id);
    const GangOffer* life = entry.offer->gang.with_members();
    if (life != nullptr && life->started() && !entry.is_stopped()) preempt_for_repair(entry, preemption, draft);
  }
  if (are_many && !draft.decided() && !draft.stopped()) not_before = draft.now() + pause_between_large_tries;
  return draft.take_retry();
}

}  // namespace troupe
