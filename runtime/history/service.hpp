#pragma once

#include <memory>

#include "runtime/history/source.hpp"

namespace troupe::history {

// Runs a Keeper on threads of its own. A database that hangs holds up only those, and the process can still end.
class Service final : public Source {
 public:
  // Throws std::runtime_error if the store is a file that cannot be used.
  explicit Service(const Options& options);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  // Stores what is left, if the store takes it within a few seconds.
  ~Service() override;

  RecordSink& sink() { return *keeper_; }
  // Makes this process the one that writes, once it has a shim. `now` is the scheduler's time.
  void begin(Time now);
  // Stores what is left ahead of the end, so that a successor may take over at once.
  void hand_over();
  const Keeper& keeper() const override { return *keeper_; }
  std::string read(Keeper::Need need, Keeper::Read read) override;

 private:
  class Worker;

  // Returns whether the store has taken all changes within that time.
  bool write(Keeper::Need need, Duration patience);

  bool has_handed_over_ = false;
  std::shared_ptr<Keeper> keeper_;
  std::unique_ptr<Worker> recorder_;
  std::unique_ptr<Worker> writer_;
  std::unique_ptr<Worker> reader_;
};

}  // namespace troupe::history
