#include "runtime/config/yaml_tree.hpp"

#include <algorithm>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <unordered_map>
#include <unordered_set>

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "messages/names.hpp"
#include "runtime/base/unicode.hpp"
#include "runtime/config/bounds.hpp"

namespace troupe::config {
namespace {

using Kind = YamlNode::Kind;

// Thrown from an event handler, which has no other way to stop the parser.
struct Refusal : std::runtime_error {
  Refusal(int line, const std::string& cause) : std::runtime_error(cause), line(line) {}
  int line;
};

Refusal too_many_nodes(int line) {
  return {line,
          fmt::format("the text is over the limit of {} YAML nodes, counted with aliases expanded", max_yaml_nodes)};
}

bool is_merge_key(const YamlNode& key) { return key.text == "<<" && !key.is_string; }

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::deque<YamlNode>& nodes, std::vector<const YamlNode*>& documents, ErrorList& errors)
      : nodes_(nodes), documents_(documents), report_(errors) {}

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a token that can begin no value, such as a stray comma, the parser yields empty documents for ever.
    if (mark.pos == document_start_) throw Refusal(mark.line + 1, "not valid YAML: unexpected character");
    document_start_ = mark.pos;
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(Kind::Null, mark, anchor);
    close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (!is_utf8(value))
      throw Refusal(mark.line + 1, fmt::format("{} is not UTF-8; save the text as UTF-8", excerpt(value)));
    YamlNode& node = open(Kind::Scalar, mark, anchor);
    node.text = value;
    node.is_string = tag == "!" || tag == "tag:yaml.org,2002:str";
    charge({.bytes = value.size()}, node.line);
    close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw Refusal(mark.line + 1, "an alias refers to the value that contains it");
    const Finished& target = found->second;
    check_depth(target.height, mark.line + 1);
    charge(target.size, mark.line + 1);
    attach(target);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Kind::List, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Kind::Map, mark, anchor);
  }
  void OnMapEnd() override {
    pair_up(*open_.back().node);
    close();
  }

 private:
  struct Size {
    std::size_t nodes = 0;
    std::size_t bytes = 0;
  };
  struct Open {
    YamlNode* node;
    YAML::anchor_t anchor;
    Size total_before;
    std::size_t height = 1;
  };
  struct Finished {
    const YamlNode* node;
    Size size;
    std::size_t height;
  };

  void charge(Size size, int line) {
    total_.nodes += size.nodes;
    total_.bytes += size.bytes;
    if (total_.nodes > max_yaml_nodes) throw too_many_nodes(line);
    if (total_.bytes > max_expanded_bytes) {
      throw Refusal(line, fmt::format("with aliases expanded, the text is over the limit of {} MiB",
                                      max_expanded_bytes / mebibyte));
    }
  }

  void check_depth(std::size_t height, int line) const {
    if (open_.size() + height > max_yaml_depth) {
      throw Refusal(line, fmt::format("YAML nesting is over the limit of {} levels (queues may have {})",
                                      max_yaml_depth, max_queue_depth));
    }
  }

  YamlNode& open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    YamlNode& node = nodes_.emplace_back(YamlNode{.kind = kind, .line = mark.line + 1, .column = mark.column});
    check_depth(1, node.line);
    open_.push_back({&node, anchor, total_});
    charge({.nodes = 1}, node.line);
    return node;
  }

  void close() {
    const Open last = open_.back();
    open_.pop_back();
    const Finished finished{
        last.node, {total_.nodes - last.total_before.nodes, total_.bytes - last.total_before.bytes}, last.height};
    if (last.anchor != YAML::NullAnchor) anchors_[last.anchor] = finished;
    attach(finished);
  }

  void attach(const Finished& child) {
    if (open_.empty()) {
      if (!child.node->is_null()) documents_.push_back(child.node);
      return;
    }
    open_.back().node->items.push_back(child.node);
    open_.back().height = std::max(open_.back().height, child.height + 1);
  }

  // Turns a map's alternating keys and values into entries. Its own keys outrank merged ones, wherever they stand.
  void pair_up(YamlNode& map) {
    const std::vector<const YamlNode*> items = std::exchange(map.items, {});
    std::unordered_set<std::string_view> keys;
    std::vector<const YamlNode*> sources;
    for (std::size_t at = 0; at + 1 < items.size(); at += 2) {
      const YamlNode& key = *items[at];
      const YamlNode* value = items[at + 1];
      if (key.kind != Kind::Scalar) {
        report_(key.line, "a key must be text, not null, a list or a map");
      } else if (!keys.insert(key.text).second) {
        report_(key.line, fmt::format("key {} is given twice", excerpt(key.text)));
      } else if (is_merge_key(key)) {
        sources = value->kind == Kind::List ? value->items : std::vector{value};
      } else {
        map.entries.push_back({&key, value});
      }
    }
    for (const YamlNode* source : sources) {
      if (source->kind != Kind::Map) report_(map.line, "a merge key (<<) takes a map or a list of maps");
      charge({.nodes = source->entries.size()}, map.line);  // nested merges copy an entry once per level
      for (const YamlNode::Entry& entry : source->entries) {
        if (keys.insert(entry.key->text).second) map.entries.push_back(entry);
      }
    }
  }

  std::deque<YamlNode>& nodes_;
  std::vector<const YamlNode*>& documents_;
  Reporter report_;
  std::vector<Open> open_;
  std::unordered_map<YAML::anchor_t, Finished> anchors_;
  Size total_;
  int document_start_ = -1;
};

void check_size(std::string_view text) {
  if (text.size() > max_text_bytes) {
    throw Refusal(0, fmt::format("the text is over the limit of {} MiB", max_text_bytes / mebibyte));
  }
  // The parser buffers all tokens of a bracketed value before its first event, so the events would count too late.
  const auto node_starts = std::count_if(text.begin(), text.end(),
                                         [](char letter) { return letter == '[' || letter == '{' || letter == ','; });
  if (std::cmp_greater(node_starts, max_yaml_nodes)) throw too_many_nodes(0);
}

// yaml-cpp overlooks an unclosed quote if the last line is blank, and takes the rest of the text for one value.
std::string with_last_line_filled(std::string_view text) {
  const std::string_view trimmed = text.substr(0, text.find_last_not_of(" \t") + 1);
  return trimmed.ends_with('\n') ? std::string(trimmed) + '#' : std::string(text);
}

// YAML counts a bare carriage return as a line break. yaml-cpp does not, and takes all after a `#` for one comment.
std::string with_line_feeds(std::string_view text) {
  std::string lines(text);
  if (text.find('\n') == std::string_view::npos) std::replace(lines.begin(), lines.end(), '\r', '\n');
  return lines;
}

// Each document may begin with a byte order mark, as when `cat` has joined several files. yaml-cpp skips only the
// first.
std::string without_byte_order_marks(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\n\xEF\xBB\xBF", "\n"}, {"\r\xEF\xBB\xBF", "\r"}});
}

// The parser's own messages rarely name what a person did wrong; the line itself often shows it.
std::string syntax_problem(const YAML::Exception& error, std::string_view text) {
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return "a quote is never closed";
  if (error.msg == YAML::ErrorMsg::ALIAS_NOT_FOUND) return "a lone * must be written in quotes";
  if (error.msg.starts_with(YAML::ErrorMsg::INVALID_UNICODE)) {
    return R"(a \u escape is no whole character; write the character itself, or use \U with eight digits)";
  }
  const std::string_view line = line_of(text, error.mark.line + 1);
  if (line.starts_with('\t')) return "the line is indented with a tab; use spaces";
  if (line.find('\r') != std::string_view::npos)
    return "lines end in a bare carriage return; save them with LF or CRLF";
  const std::string message = excerpt(error.msg);  // it may end in a piece of the input
  return message.substr(1, message.size() - 2) + (line.empty() ? "" : ", at or before " + excerpt(line));
}

}  // namespace

std::string_view line_of(std::string_view text, int number) {
  for (; number > 1; --number) {
    const auto end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  text = text.substr(0, text.find('\n'));
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

const YamlNode& YamlNode::operator[](std::string_view key) const {
  static const YamlNode absent;
  for (const Entry& entry : entries) {
    if (entry.key->text == key) return *entry.value;
  }
  return absent;
}

YamlTree::YamlTree(std::string_view bytes, ErrorList& errors) {
  try {
    check_size(bytes);
    const std::optional<std::string> decoded = decode_text(bytes);
    if (!decoded) throw Refusal(0, std::string(undecodable_text));
    text_ = without_byte_order_marks(*decoded);
    std::istringstream stream(with_last_line_filled(with_line_feeds(text_)));
    YAML::Parser parser(stream);
    std::vector<const YamlNode*> documents;
    TreeBuilder builder(nodes_, documents, errors);
    while (parser.HandleNextDocument(builder)) {
    }
    documents_ = std::move(documents);
  } catch (const Refusal& refusal) {
    errors.add(refusal.line, {}, refusal.what());
  } catch (const YAML::Exception& error) {
    errors.add(error.mark.line + 1, {}, "not valid YAML: " + syntax_problem(error, text_));
  }
}

}  // namespace troupe::config
