#include "runtime/rest/yunikorn/allocation_log.hpp"

#include <string_view>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include "runtime/wording/sentences.hpp"

namespace troupe {
namespace {

// YuniKorn logs the message of the Kubernetes filter that refused a node. Empty if no one message stands for the rule.
std::string_view filter_phrase(NodeRule rule) {
  switch (rule) {
    case NodeRule::Cordon:
      return "node(s) were unschedulable";
    case NodeRule::Taint:
      return "node(s) had untolerated taint(s)";
    case NodeRule::NodeSelector:
    case NodeRule::NodeAffinity:
      return "node(s) didn't match Pod's node affinity/selector";
    case NodeRule::HostPort:
      return "node(s) didn't have free ports for the requested pod ports";
    case NodeRule::AttachLimit:
      return "node(s) exceed max volume count";
    case NodeRule::Spread:
      return "node(s) didn't match pod topology spread constraints";
    case NodeRule::Affinity:
      return "node(s) didn't match pod affinity rules";
    case NodeRule::AntiAffinity:
      return "node(s) didn't match pod anti-affinity rules";
    case NodeRule::OthersAntiAffinity:
      return "node(s) didn't satisfy existing pods anti-affinity rules";
    default:
      return {};
  }
}

std::vector<std::string_view> fixed_phrases(const Reason& reason) {
  if (reason.code == Reason::Code::QueueMax) return {"Not enough queue quota"};
  if (reason.is_quota()) return {"Not enough user quota"};
  std::vector<std::string_view> phrases;
  for (const auto& [obstacle, count] : reason.nodes) {
    const auto* rule = std::get_if<NodeRule>(&obstacle);
    const std::string_view phrase = rule == nullptr ? std::string_view() : filter_phrase(*rule);
    if (!phrase.empty() && (phrases.empty() || phrases.back() != phrase)) phrases.push_back(phrase);
  }
  return phrases;
}

}  // namespace

std::string allocation_log_message(const Reason& reason) {
  const std::vector<std::string_view> phrases = fixed_phrases(reason);
  if (phrases.empty()) return sentence_of(reason);
  return fmt::format("{}. {}", fmt::join(phrases, "; "), sentence_of(reason));
}

}  // namespace troupe
