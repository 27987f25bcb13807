#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <vector>

#include <caf/policy/unprofiled.hpp>
#include <caf/resumable.hpp>

namespace troupe {

// A policy for CAF's scheduler, with one queue for all workers. CAF's own takes the lock and wakes a worker for every
// actor, so a single ask changes cores at each of its twenty hops. Here jobs move in batches, and a worker is woken
// only for work that the others leave.
class BatchedSharing : public caf::policy::unprofiled {
 public:
  using Job = caf::resumable*;

  struct coordinator_data {  // NOLINT(readability-identifier-naming): CAF's name
    explicit coordinator_data(caf::scheduler::abstract_coordinator* /*coordinator*/) {}

    std::mutex mutex;
    std::condition_variable has_jobs;
    std::deque<Job> jobs;
  };

  struct worker_data {  // NOLINT(readability-identifier-naming): CAF's name
    explicit worker_data(caf::scheduler::abstract_coordinator* /*coordinator*/) {}

    std::vector<Job> taken;  // the next is last
    std::vector<Job> made;   // and not yet in the queue
  };

  template <class Coordinator>
  void central_enqueue(Coordinator* self, Job job) {
    std::vector<Job> jobs{job};
    share(d(self), jobs);
  }

  template <class Worker>
  void external_enqueue(Worker* self, Job job) {
    central_enqueue(self->parent(), job);
  }

  // The others start on a wide fork while it is still being sent.
  template <class Worker>
  void internal_enqueue(Worker* self, Job job) {
    d(self).made.push_back(job);
    if (d(self).made.size() >= largest_batch) share(d(self->parent()), d(self).made);
  }

  template <class Worker>
  void resume_job_later(Worker* self, Job job) {
    internal_enqueue(self, job);
  }

  template <class Worker>
  Job dequeue(Worker* self) {
    worker_data& own = d(self);
    if (own.taken.empty()) refill(d(self->parent()), own, self->parent()->num_workers());
    const Job job = own.taken.back();
    own.taken.pop_back();
    return job;
  }

  // These two are for a scheduler that has stopped.
  template <class Worker, class Visit>
  void foreach_resumable(Worker* self, Visit visit) {
    for (const std::vector<Job>* jobs : {&d(self).taken, &d(self).made})
      std::for_each(jobs->begin(), jobs->end(), visit);
  }

  template <class Coordinator, class Visit>
  void foreach_central_resumable(Coordinator* self, Visit visit) {
    for (std::deque<Job>& jobs = d(self).jobs; !jobs.empty(); jobs.pop_front()) visit(jobs.front());
  }

 private:
  static constexpr std::size_t largest_batch = 32;

  static void share(coordinator_data& shared, std::vector<Job>& jobs) {
    {
      const std::scoped_lock lock(shared.mutex);
      shared.jobs.insert(shared.jobs.end(), jobs.begin(), jobs.end());
    }
    jobs.clear();
    shared.has_jobs.notify_one();
  }

  // A part of a fair share, as jobs differ in length.
  static void refill(coordinator_data& shared, worker_data& own, std::size_t workers) {
    std::unique_lock lock(shared.mutex);
    std::deque<Job>& jobs = shared.jobs;
    jobs.insert(jobs.end(), own.made.begin(), own.made.end());
    own.made.clear();
    shared.has_jobs.wait(lock, [&] { return !jobs.empty(); });
    const auto end = jobs.begin() + static_cast<std::ptrdiff_t>(
                                        std::clamp<std::size_t>(jobs.size() / (4 * workers), 1, largest_batch));
    own.taken.assign(std::make_reverse_iterator(end), jobs.rend());
    jobs.erase(jobs.begin(), end);
    const bool any_left = !jobs.empty();
    lock.unlock();
    if (any_left) shared.has_jobs.notify_one();
  }
};

}  // namespace troupe
