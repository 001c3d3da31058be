// A chain grows from a line op, by the nodes that make what it reads and read what it makes. It runs where its last
// member stood.

#include <algorithm>

#include "argand/graph/compiler/chained.h"
#include "argand/graph/compiler/passes.h"

namespace argand::detail {
namespace {

bool share_a_buffer(const std::unordered_map<std::size_t, int>& a, const std::unordered_map<std::size_t, int>& b) {
  return std::ranges::any_of(a, [&](const auto& entry) { return b.contains(entry.first); });
}

class LineFusion {
 public:
  explicit LineFusion(GraphData& graph) : graph_(graph), own_(graph.nodes.size()), is_gone_(graph.nodes.size()) {
    for (std::size_t at = 0; at < own_.size(); ++at) {
      own_[at].add(graph, graph.nodes[at]);
      all_.add(graph, graph.nodes[at]);
    }
  }

  void run() {
    for (std::size_t at = 0; at < own_.size(); ++at) {
      if (!is_gone_[at] && line_op_of(graph_, graph_.nodes[at])) grow_from(at);
    }
    for (std::size_t at = 0; Node & node : std::exchange(graph_.nodes, {})) {
      if (!is_gone_[at++]) graph_.nodes.push_back(std::move(node));
    }
  }

 private:
  using Members = std::set<std::size_t>;

  // These bound the time of the pass, and the length of a kernel's text.
  static constexpr std::size_t search_distance = 48;
  static constexpr std::size_t most_members = 24;
  static constexpr int most_line_ops = 2;

  void grow_from(std::size_t seed) {
    Members members{seed};
    std::optional<Node> whole;
    const auto offer = [&](std::size_t at) {
      if (members.contains(at) || !is_neighbour(members, at)) return false;
      members.insert(at);
      std::optional<Node> longer = fits(members) && can_run_last(members) ? chain_of(members) : std::nullopt;
      if (!longer) return members.erase(at), false;
      whole = std::move(longer);
      return true;
    };
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (std::size_t at = seed; at-- > seed - std::min(seed, search_distance);) has_grown |= offer(at);
      for (std::size_t at = seed + 1; at < std::min(seed + search_distance, own_.size()); ++at) has_grown |= offer(at);
    }
    if (!whole) return;
    const std::size_t last = *members.rbegin();
    for (const std::size_t at : members) is_gone_[at] = at != last;
    graph_.nodes[last] = std::move(*whole);
    (own_[last] = {}).add(graph_, graph_.nodes[last]);
  }

  bool is_neighbour(const Members& members, std::size_t at) const {
    const Node& node = graph_.nodes[at];
    return !is_gone_[at] && (node.region ? !node.region->chain : line_op_of(graph_, node).has_value()) &&
           std::ranges::any_of(members, [&](std::size_t member) {
             return share_a_buffer(own_[std::min(member, at)].writes, own_[std::max(member, at)].reads);
           });
  }

  bool fits(const Members& members) const {
    const backend::Tuning& tuning = tuning_for(graph_, graph_.nodes[*members.begin()].device);
    int64_t instructions = 0;
    int line_ops = 0;
    for (const std::size_t at : members) {
      const Node& node = graph_.nodes[at];
      node.region ? instructions += std::ssize(node.region->code) : ++line_ops;
    }
    return members.size() <= most_members && line_ops <= most_line_ops && instructions <= tuning.region_instructions;
  }

  // Whether each member can wait for the other nodes that come before the last one.
  bool can_run_last(const Members& members) const {
    for (std::size_t at = *members.begin(); at < *members.rbegin(); ++at) {
      if (is_gone_[at] || members.contains(at)) continue;
      const Node& other = graph_.nodes[at];
      const bool may_see_all = other.checks_elements() || (other.op && other.op->purity() == Purity::effect);
      const auto must_come_first = [&](std::size_t member) {
        const Uses& uses = own_[member];
        const auto is_external = [&](const auto& use) {
          return graph_.buffers[use.first].kind == Buffer::Kind::external;
        };
        return share_a_buffer(uses.writes, own_[at].reads) || share_a_buffer(uses.writes, own_[at].writes) ||
               share_a_buffer(uses.reads, own_[at].writes) ||
               (may_see_all && std::ranges::any_of(uses.writes, is_external));
      };
      if (std::any_of(members.begin(), members.lower_bound(at), must_come_first)) return false;
    }
    return true;
  }

  std::optional<Node> chain_of(const Members& members) const {
    std::vector<const Node*> nodes;
    for (const std::size_t at : members) nodes.push_back(&graph_.nodes[at]);
    return chained(graph_, nodes, all_);
  }

  GraphData& graph_;
  std::vector<Uses> own_;
  Uses all_;
  std::vector<bool> is_gone_;
};

}  // namespace

void fuse_lines(GraphData& graph) {
  if (std::ranges::any_of(graph.nodes, [&](const Node& node) { return line_op_of(graph, node).has_value(); }))
    LineFusion(graph).run();
}

}  // namespace argand::detail
