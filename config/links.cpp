#include "config/links.h"

#include <algorithm>

#include "config/yaml.h"

namespace config {
namespace {

AutoMode read_auto_mode(const Value& value) {
  AutoMode mode;
  const std::vector<Value> words = value.list();
  if (words.empty()) value.refuse("write off to turn it off, or leave the key out to touch nothing");
  for (const Value& word : words) {
    const std::string text = word.text();
    if (words.size() == 1 && matches({"[Oo][Ff][Ff]", "[Ff]alse", "FALSE", "[Nn]o"}, text)) break;
    if (text == "off") word.refuse("off cannot stand with other criteria");
    (word.choice({"type", "pid", "off"}) == 0 ? mode.by_type : mode.by_pid) = true;
  }
  return mode;
}

LinkRule read_rule(const Value& entry) {
  LinkRule rule;
  const auto read_optional_counters = [&](const Value& section) {
    section.read({
        {"enable", [&](const Value& value) { rule.enable = value.patterns(); }},
        {"disable", [&](const Value& value) { rule.disable = value.patterns(); }},
    });
  };
  entry.read({
      {"match", [&](const Value& value) { rule.match = value.patterns(); }},
      {"auto_mode", [&](const Value& value) { rule.auto_mode = read_auto_mode(value); }},
      {"optional_counters", read_optional_counters},
  });
  return rule;
}

}  // namespace

bool LinkRule::applies_to(const std::string& device, std::uint32_t port) const {
  return std::ranges::any_of(match, [&](const std::string& pattern) {
    const bool names_port = pattern.find('/') != std::string::npos;
    return matches({pattern}, names_port ? device + '/' + std::to_string(port) : device);
  });
}

std::vector<LinkRule> read_links(const Value& list) {
  std::vector<LinkRule> rules;
  for (const Value& entry : list.list()) rules.push_back(read_rule(entry));
  return rules;
}

}  // namespace config
