#pragma once

#include <string_view>
#include <tuple>

#include "actors/planner/walk/walk.hpp"

namespace troupe {

// Pairs a real ask with a placeholder on a node that it may use or, failing that, finds it room elsewhere.
class RelocationStep : public StepHandler {
 public:
  explicit RelocationStep(Draft& draft) : draft_(draft) {}
  Verdict consider(ApplicationDraft& application, const WaitingAsk& waiting) override;

 private:
  using Search =
      std::tuple<ApplicationId, std::string_view, std::string_view, const Resources*, std::uint64_t, std::uint64_t>;

  void give_up_an_overfilling_placeholder(ApplicationDraft& application, const Ask& ask);
  const IdlePlaceholder* placeholder_on_a_fit_node(ApplicationDraft& application, const Ask& ask,
                                                   const NodeFilter& filter);

  Draft& draft_;
  Search failed_;  // the last search that failed, as the next ask is often the same
};

}  // namespace troupe
