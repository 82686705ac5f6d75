#include "collectors/links/setting.h"

#include <fmt/format.h>

#include <algorithm>

#include "collectors/sources/netlink/counter_sets.h"
#include "config/settings.h"

namespace collectors::links {
namespace {

using netlink::BindMode;
using netlink::OptionalCounter;

struct Target {
  const config::LinkRule& rule;
  netlink::Session& session;
  netlink::PortAddress port;
};

class OptionalCounters final : public Setting {
 public:
  explicit OptionalCounters(Target target) : target_{target} {}

  [[nodiscard]] std::string_view name() const override { return "optional_counters"; }

  Result<bool> is_in_force() override {
    auto listed = netlink::list_optional_counters(target_.session, target_.port);
    // A port without counters, or a kernel before 5.16, has no optional ones.
    if (!listed && !listed.error().is(std::errc::invalid_argument)) return tl::unexpected{listed.error()};
    counters_ = std::move(listed).value_or(std::vector<OptionalCounter>{});
    return std::ranges::all_of(
        counters_, [&](const OptionalCounter& counter) { return counter.enabled == is_wanted(counter); });
  }

  // The kernel replaces the whole list, so it includes those that someone else has enabled.
  Result<void> write() override {
    std::vector<std::uint32_t> indexes;
    for (const OptionalCounter& counter : counters_) {
      if (is_wanted(counter)) indexes.push_back(counter.index);
    }
    return netlink::enable_only(target_.session, target_.port, indexes);
  }

  [[nodiscard]] std::vector<Finding> mistakes(const std::string& link) const override {
    std::vector<std::string> names(counters_.size());
    std::ranges::transform(counters_, names.begin(), &OptionalCounter::name);
    std::vector<Finding> found;
    for (const config::Patterns* patterns : {&target_.rule.enable, &target_.rule.disable}) {
      for (const std::string& pattern : *patterns) {
        const auto matches = [&](const std::string& name) { return config::matches({pattern}, name); };
        if (std::ranges::any_of(names, matches) || (pattern == "*" && patterns == &target_.rule.disable))
          continue;
        found.push_back({Finding::Level::kError, link,
                         fmt::format("links: no optional counter is named {}", pattern),
                         names.empty() ? "this port has none; narrow the rule's match"
                                       : fmt::format("this port has {}", fmt::join(names, ", "))});
      }
    }
    return found;
  }

 private:
  [[nodiscard]] bool is_wanted(const OptionalCounter& counter) const {
    return config::matches(target_.rule.enable, counter.name) ||
           (counter.enabled && !config::matches(target_.rule.disable, counter.name));
  }

  Target target_;
  std::vector<OptionalCounter> counters_;
};

class AutoMode final : public Setting {
 public:
  AutoMode(Target target, config::AutoMode wanted) : target_{target}, wanted_{wanted} {}

  [[nodiscard]] std::string_view name() const override { return "auto_mode"; }

  Result<bool> is_in_force() override {
    return netlink::read_bind_mode(target_.session, target_.port).map([&](const BindMode& mode) {
      mode_ = mode;
      if (is_off()) return mode.kind != BindMode::Kind::kAuto;
      const bool lacks_optional = wants_optional() && mode.with_optional_counters == false;
      return mode.kind == BindMode::Kind::kAuto && mode.criteria == wanted_ && !lacks_optional;
    });
  }

  // Never by way of turning the mode off: that cannot be undone while any set lives.
  Result<void> write() override {
    const bool with_optional = !is_off() && (wants_optional() || mode_.with_optional_counters == true);
    return netlink::set_auto_mode(target_.session, target_.port, wanted_, with_optional);
  }

 private:
  [[nodiscard]] bool is_off() const { return wanted_ == config::AutoMode{}; }
  [[nodiscard]] bool wants_optional() const { return !target_.rule.enable.empty(); }

  Target target_;
  config::AutoMode wanted_;
  BindMode mode_;
};

}  // namespace

std::vector<std::unique_ptr<Setting>> settings_of(const config::LinkRule& rule, netlink::Session& session,
                                                  netlink::PortAddress port) {
  const Target target{rule, session, port};
  std::vector<std::unique_ptr<Setting>> settings;
  // Sets get only the optional counters that were on before their QPs were bound.
  if (!rule.enable.empty() || !rule.disable.empty())
    settings.push_back(std::make_unique<OptionalCounters>(target));
  if (rule.auto_mode) settings.push_back(std::make_unique<AutoMode>(target, *rule.auto_mode));
  return settings;
}

}  // namespace collectors::links
