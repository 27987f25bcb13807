#include "runtime/history/recorder.hpp"

#include <algorithm>

#include "runtime/records/event_log.hpp"

namespace troupe::history {

template <class Change>
void Recorder::update(std::unique_ptr<RunTracker>& run, const Change& change) {
  ended_rows_ -= run->ended_pods();
  change(*run);
  ended_rows_ += run->ended_pods();
  if (!run->has_ended()) {
    changed_.insert(run.get());
    return;
  }
  changed_.erase(run.get());
  ended_.push_back(std::move(run));
  ++ended_rows_;
}

void Recorder::inherit(Inheritance inheritance) {
  last_id_ = std::max(last_id_, inheritance.last_id);
  if (inheritance.alive == Time()) return;
  inherited_until_ = inheritance.alive;
  is_in_grace_ = true;
  for (OpenRun& stored : inheritance.runs) {
    Name name{stored.run.partition, stored.run.application};
    auto run = std::make_unique<RunTracker>(std::move(stored), ledger_);
    run->interrupt(inheritance.alive);
    if (run->has_pods() && !interrupted_.contains(name) && !live_.contains(name)) {
      interrupted_.emplace(std::move(name), std::move(run));
    } else {
      update(run, [](RunTracker& idle) { idle.abandon(); });
    }
  }
}

void Recorder::interrupt(Time time) {
  for (auto& [name, run] : std::exchange(live_, {})) {
    run->interrupt(time);
    if (run->has_pods() && !interrupted_.contains(name)) {
      interrupted_.emplace(name, std::move(run));
    } else {
      update(run, [](RunTracker& idle) { idle.abandon(); });
    }
  }
  is_in_grace_ |= !interrupted_.empty();
  grace_ends_ = never;
}

void Recorder::take(const EventSlice& slice) {
  for (const EventBatch& batch : slice.event_batches) {
    if (is_in_grace_ && grace_ends_ == never) grace_ends_ = batch.time + grace;
    if (batch.subject) take(slice.partition, batch);
  }
  make_room();
}

void Recorder::take(const std::string& partition, const EventBatch& batch) {
  using Kind = EventRecord::Kind;
  records_.clear();
  batch.visit([this](const EventRecord& event, const Shape& resource) { records_.push_back({event, &resource}); });
  const auto take_records = [&](RunTracker& run) { run.take(batch, records_); };
  const Name name{partition, batch.subject->application};
  const bool is_submitted = records_.front().event.kind == Kind::Submitted;
  // It may have been rejected because its name is taken, so it must leave that run alone.
  if (is_submitted && records_.size() > 1 && records_[1].event.kind == Kind::Rejected) {
    std::unique_ptr<RunTracker> rejected = begin_run(name, batch);
    update(rejected, take_records);
    return;
  }
  const auto live = is_submitted ? live_.try_emplace(name).first : live_.find(name);
  if (live == live_.end() || records_.front().event.kind == Kind::Expired) return;
  std::unique_ptr<RunTracker>& run = live->second;
  if (!run) run = begin_run(name, batch);
  if (!interrupted_.empty()) settle_succession(name, run);
  sweep_due_ |= is_in_grace_;  // so that the time of an outage is counted for many pods at once
  update(run, take_records);
  if (!run) live_.erase(live);
}

std::unique_ptr<RunTracker> Recorder::begin_run(const Name& name, const EventBatch& batch) {
  const EventSubject& subject = *batch.subject;
  last_id_ = std::max(last_id_ + 1, unix_nanos(batch.time) / 1000);
  auto run = std::make_unique<RunTracker>(Run{.id = last_id_,
                                              .partition = name.first,
                                              .application = name.second,
                                              .queue = subject.queue,
                                              .user = subject.user,
                                              .space = subject.space,
                                              .submitted = batch.time,
                                              .is_gang = subject.is_gang,
                                              .max_runtime = subject.max_runtime,
                                              .topology = subject.topology},
                                          ledger_);
  // The pods of a second submission may have been counted under the first.
  if (is_in_grace_ && submitted_in_grace_.insert(name).second) run->count_back_to(inherited_until_);
  return run;
}

// An interrupted run goes on if the first pods to come under its name include one of its own.
void Recorder::settle_succession(const Name& name, std::unique_ptr<RunTracker>& run) {
  const auto is_ask = [](const Record& record) { return record.event.kind == EventRecord::Kind::Asked; };
  const auto earlier = interrupted_.find(name);
  if (earlier == interrupted_.end() || std::ranges::none_of(records_, is_ask)) return;
  const auto is_its_own = [&](const Record& each) { return is_ask(each) && earlier->second->has_pod(each.event.name); };
  if (std::ranges::any_of(records_, is_its_own)) {
    changed_.erase(run.get());
    run = std::move(earlier->second);
    run->count_back_to(inherited_until_);
  } else {
    update(earlier->second, [](RunTracker& over) { over.abandon(); });
  }
  interrupted_.erase(earlier);
}

void Recorder::advance(Time now) {
  if (is_in_grace_ && grace_ends_ <= now) end_grace();
  if (sweep_due_ || swept_ + sweep_interval <= now) sweep(now);
}

void Recorder::end_grace() {
  for (auto& [name, run] : std::exchange(interrupted_, {})) update(run, [](RunTracker& gone) { gone.abandon(); });
  for (auto& [name, run] : live_) {
    update(run, [](RunTracker& back) {
      back.end_missing_pods();
      back.count_back_to(never);
    });
  }
  is_in_grace_ = false;
  inherited_until_ = never;
  submitted_in_grace_.clear();
}

void Recorder::sweep(Time now) {
  for (Runs* runs : {&live_, &interrupted_}) {
    for (auto& [name, run] : *runs) {
      if (run->sweep(now)) changed_.insert(run.get());
    }
  }
  swept_ = now;
  sweep_due_ = false;
  make_room();
}

void Recorder::make_room() {
  if (ledger_.size() > std::max(buffer_, 2 * usage_after_coarsening_)) {
    ledger_.coarsen();
    usage_after_coarsening_ = ledger_.size();
  }
  // A run that is stored as open must be stored as ended, or the next process would count it again.
  for (; ended_rows_ > buffer_ && !ended_.empty(); ended_.pop_front()) {
    RunTracker& oldest = *ended_.front();
    const std::size_t pods = oldest.drop_ended_pods();
    const std::size_t rows = pods + (oldest.is_stored() ? 0 : 1);
    ended_rows_ -= pods + oldest.ended_pods() + 1;
    lost_ += static_cast<std::int64_t>(rows);
    forgotten_ = oldest.run().ended;
    if (oldest.is_stored()) to_close_.push_back(std::move(ended_.front()));
  }
  if (ended_rows_ <= buffer_ + excess_) return;
  for (RunTracker* run : changed_) {
    const std::size_t pods = run->drop_ended_pods();
    ended_rows_ -= pods;
    lost_ += static_cast<std::int64_t>(pods);
  }
  excess_ = ended_rows_;
}

std::unique_ptr<Batch> Recorder::take_batch(Time now) {
  auto batch = std::make_unique<Batch>();
  for (auto* runs : {&to_close_, &ended_}) {
    for (const auto& run : std::exchange(*runs, {})) run->move_changes_to(*batch);
  }
  for (RunTracker* run : std::exchange(changed_, {})) {
    const bool may_be_an_earlier_one = !run->has_pods() && !run->is_stored() &&
                                       interrupted_.contains(Name{run->run().partition, run->run().application});
    if (!may_be_an_earlier_one) run->move_changes_to(*batch);
  }
  ledger_.move_to(*batch, now);
  batch->alive = now;
  batch->swept = swept_;
  batch->forgotten = forgotten_;
  batch->lost = std::exchange(lost_, 0);
  ended_rows_ = excess_ = usage_after_coarsening_ = 0;
  return batch;
}

}  // namespace troupe::history
