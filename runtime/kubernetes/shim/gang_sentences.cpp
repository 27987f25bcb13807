#include "runtime/kubernetes/shim/gang_sentences.hpp"

#include "runtime/wording/sentences.hpp"

namespace troupe::kube {

std::string placeholder_sentence(const Reason& reason) {
  return "A placeholder of its gang waits. " + sentence_of(reason);
}

std::string reserving_sentence(const TrackedGang& gang) {
  const Reason::Gang progress{static_cast<std::size_t>(gang.bound_placeholders().total()),
                              static_cast<std::size_t>(gang.lack_with({}).total())};
  return sentence_of({.code = Reason::Code::GangIncomplete, .gang = progress}) +
         (gang.reason ? " " + placeholder_sentence(*gang.reason) : "") +
         (gang.any_member_in(gang.roster[GangRoster::MemberState::Blocked])
              ? " One of its members cannot be placed yet."
              : "");
}

std::string hindrance_sentence(const Submission& submission) {
  using Stage = Submission::Stage;
  const TrackedGang* gang = submission.gang.get();
  if (gang == nullptr || (submission.stage != Stage::Reserving && submission.stage != Stage::Open)) return "";
  if (gang->gated > 0) return " Other members of its gang are behind scheduling gates.";
  return gang->refusal.empty() ? "" : " The API server refuses a placeholder of its gang: " + gang->refusal;
}

}  // namespace troupe::kube
