#include "runtime/kubernetes/shim/claim_writer.hpp"

#include <simdjson.h>

#include "runtime/base/log.hpp"
#include "runtime/kubernetes/devices/verbatim_update.hpp"
#include "runtime/kubernetes/devices/write_claims.hpp"

namespace troupe::kube {
namespace {

// By then the API server has given up a request that it was still working on.
constexpr Duration longest_request = std::chrono::seconds(60);
constexpr Duration pause_after_conflict = std::chrono::seconds(1);
constexpr Duration pause_after_denial = std::chrono::seconds(5);

bool has_version(const std::string& body, const std::string& version) {
  simdjson::dom::parser parser;
  std::string_view found;
  return parser.parse(body)["metadata"]["resourceVersion"].get(found) == simdjson::SUCCESS && found == version;
}

void add_holds(const std::vector<DevicePick>& picks, const std::string& pool, std::vector<DeviceHold>& holds) {
  for (const DevicePick& each : picks) {
    if (each.pool == pool && !each.admin_access) holds.push_back(each.hold);
  }
}

}  // namespace

void ClaimWriter::fence_off_earlier_writes() {
  std::map<std::string, const ResourceClaim*> suspects;
  for (const auto& [key, claim] : cache_.claims()) {
    if (claim.has_finalizer() && !claim.allocation) suspects.emplace(key, &claim);
  }
  for (const auto& [key, claim] : suspects) start({key, set_claim_finalizer(*claim, false)})->is_fence = true;
  fences_ = suspects.size();
  if (fences_ > 0) context_.timers.after(longest_request, [this] { end_fences(); });
}

void ClaimWriter::end_fences() {
  fences_ = 0;
  for (const TrackedPodPtr& tracked : std::exchange(behind_fences_, {})) context_.mark_dirty(tracked);
}

bool ClaimWriter::awaits_write(const std::string& claim, const TrackedPodPtr& tracked) {
  const UnderWayPtr* pending = find_in(under_way_, claim);
  if (pending != nullptr) (*pending)->waiting.insert(tracked);
  return pending != nullptr;
}

bool ClaimWriter::awaits_fences(const TrackedPodPtr& tracked) {
  if (fences_ > 0) behind_fences_.insert(tracked);
  return fences_ > 0;
}

void ClaimWriter::write(ClaimWrite write, const TrackedPodPtr& tracked) {
  start(std::move(write))->waiting.insert(tracked);
}

ClaimWriter::UnderWayPtr ClaimWriter::start(ClaimWrite write) {
  const std::string claim = write.claim;
  auto pending = std::make_shared<UnderWay>(UnderWay{std::move(write), version_of(claim)});
  under_way_.emplace(claim, pending);
  for (const DevicePick& each : pending->write.picks) {
    allocating_by_pool_[each.pool].insert(claim);
    context_.dirty_pools.insert(each.pool);
  }
  context_.mark_pools_dirty(claim);
  send(pending);
  return pending;
}

void ClaimWriter::send(const UnderWayPtr& pending) {
  context_.writes.add(WritePriority::Bind,
                      {[this, pending] { return make(pending); },
                       [this, pending](const Answer& answer) { return handle_answer(pending, answer); }});
}

bool ClaimWriter::goes_on_verbatim(const UnderWayPtr& pending, const Answer& answer) {
  Call& call = pending->write.call;
  std::optional<Call> next = answer.status == 422 ? verbatim_read(call) : std::nullopt;
  if (next) pending->patch = call;
  if (answer.ok() && call.method == Method::Get) next = verbatim_update(*pending->patch, answer.body);
  if (!next) return false;
  call = std::move(*next);
  send(pending);
  return true;
}

std::string ClaimWriter::version_of(const std::string& claim) const {
  const ResourceClaim* found = cache_.claim(claim);
  return found == nullptr ? "" : found->version;
}

bool ClaimWriter::is_current(const UnderWay& pending) const {
  const UnderWayPtr* found = find_in(under_way_, pending.write.claim);
  return found != nullptr && found->get() == &pending;
}

std::optional<Call> ClaimWriter::make(const UnderWayPtr& pending) {
  if (!is_current(*pending)) return std::nullopt;
  ClaimWrite& write = pending->write;
  if (write.wanted && !write.wanted()) {
    if (!pending->may_have_landed) {
      end_after({}, pending);
      return std::nullopt;
    }
    // Either this fails, as the allocation has landed, or it makes sure that it never will.
    if (!write.picks.empty()) write.call = set_claim_finalizer(*cache_.claim(write.claim), false);
    write.wanted = nullptr;
  }
  return write.call;
}

void ClaimWriter::handle_refusal(const UnderWayPtr& pending, const std::string& cause) {
  if (pending->write.refused) {
    pending->write.refused(cause);
  } else {
    log(Logger::Shim, LogLevel::Warning, "cannot write the ResourceClaim " + pending->write.claim + ": " + cause);
  }
  const Duration pause = pending->write.refused ? Duration() : pause_after_denial;
  end_after(pending->may_have_landed ? longest_request : pause, pending);
}

bool ClaimWriter::handle_answer(const UnderWayPtr& pending, const Answer& answer) {
  if (!is_current(*pending)) return true;
  const bool creates = pending->version.empty();
  if (answer.transient()) {
    pending->may_have_landed |= answer.status == 0 || answer.status >= 500;
    return false;
  }
  if (goes_on_verbatim(pending, answer)) return true;
  const bool is_ignored =
      answer.ok() && (pending->write.call.method == Method::Get || has_version(answer.body, pending->version));
  if (answer.ok() && !is_ignored) {
    // A claim that is created and deleted while the watch is down never shows.
    if (creates) end_after(longest_request, pending);
  } else if (answer.status == 409 || (answer.status == 404 && !creates)) {
    if (creates || !pending->may_have_landed) end_after(pause_after_conflict, pending);
  } else {
    handle_refusal(pending, is_ignored ? "the API server has ignored the change" : describe(answer));
  }
  return true;
}

void ClaimWriter::handle_change(const std::string& claim) {
  const UnderWayPtr* pending = find_in(under_way_, claim);
  if (pending != nullptr && (*pending)->version != version_of(claim)) end(UnderWayPtr(*pending));
}

void ClaimWriter::end_after(Duration delay, const UnderWayPtr& pending) {
  context_.timers.after(delay, [this, weak = std::weak_ptr(pending)] {
    if (const UnderWayPtr late = weak.lock(); late && is_current(*late)) end(late);
  });
}

void ClaimWriter::end(const UnderWayPtr& pending) {
  const std::string& claim = pending->write.claim;
  under_way_.erase(claim);
  for (const DevicePick& each : pending->write.picks) {
    std::set<std::string>& claims = allocating_by_pool_[each.pool];
    claims.erase(claim);
    if (claims.empty()) allocating_by_pool_.erase(each.pool);
    context_.dirty_pools.insert(each.pool);
  }
  context_.mark_pools_dirty(claim);
  for (const TrackedPodPtr& tracked : pending->waiting) context_.mark_dirty(tracked);
  if (!pending->is_fence || fences_ == 0) return;
  if (--fences_ == 0) end_fences();
}

bool ClaimWriter::is_releasing(const std::string& claim) const {
  const UnderWayPtr* pending = find_in(under_way_, claim);
  return pending != nullptr && (*pending)->write.releases;
}

std::vector<DeviceHold> ClaimWriter::holds_in(const std::string& pool) const {
  std::set<std::string> claims = cache_.claims_in(pool);
  if (const auto* allocating = find_in(allocating_by_pool_, pool))
    claims.insert(allocating->begin(), allocating->end());
  std::vector<DeviceHold> holds;
  for (const std::string& key : claims) {
    const std::optional<ClaimAllocation>& allocation = cache_.claim(key)->allocation;
    add_holds(allocation ? allocation->devices : under_way_.at(key)->write.picks, pool, holds);
  }
  return holds;
}

}  // namespace troupe::kube
