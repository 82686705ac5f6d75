#include "config/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>
#include <stdexcept>

#include "config/duration.h"
#include "config/number.h"
#include "config/spelling.h"

namespace config {
namespace {

constexpr std::size_t kMaxMebibytes = 1;
constexpr std::size_t kMaxValues = 100'000;  // aliases let a small file stand for a huge one

struct Refusal : std::runtime_error {
  Refusal(const YAML::Mark& mark, const std::string& cause) : std::runtime_error{cause}, line{mark.line} {}
  int line;  // from 0
};

// At a stray comma yaml-cpp finds empty documents for ever, so a first pass makes sure that each one
// advances.
class ProgressCheck final : public YAML::EventHandler {
 public:
  static void run(const std::string& text) {
    std::istringstream stream{text};
    YAML::Parser parser{stream};
    ProgressCheck check;
    while (parser.HandleNextDocument(check)) {
    }
  }

 private:
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override {
    if (std::exchange(position_, mark.pos) == mark.pos)
      throw Refusal{mark, "not valid YAML: stray punctuation"};
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark, Text, YAML::anchor_t, Text) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  int position_ = -1;
};

// yaml-cpp takes a lone CR for no line break, so a comment would swallow the settings after it.
std::string with_line_feeds(std::string text) {
  const auto has = [&](char byte) { return text.find(byte) != std::string::npos; };
  if (has('\0')) {  // UTF-16, whose bytes are not characters
    if (has('\r') && !has('\n')) throw Refusal{YAML::Mark{}, "UTF-16 with CR line ends; save it as UTF-8"};
    return text;
  }
  for (auto at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

std::string quoted(std::string_view text) {
  constexpr std::size_t kShown = 60;
  return fmt::format("\"{}{}\"", text.substr(0, kShown), text.size() > kShown ? "..." : "");
}

}  // namespace

struct Value::Place {
  YAML::Node node;
  YAML::Mark mark;
  std::string path;  // collectors.ports.interval
  std::size_t* values_seen;

  [[nodiscard]] Value child(const YAML::Node& value, const YAML::Mark& at, std::string child_path) const {
    if (++*values_seen > kMaxValues) throw Refusal{at, fmt::format("more than {} values", kMaxValues)};
    return Value{std::make_shared<Place>(Place{value, at, std::move(child_path), values_seen})};
  }
};

void Value::refuse(std::string_view cause) const {
  throw Refusal{place_->mark, fmt::format("{}{}{}", place_->path, place_->path.empty() ? "" : ": ", cause)};
}

std::vector<std::pair<std::string, Value>> Value::entries() const {
  const YAML::Node& node = place_->node;
  if (!node.IsMap() && !node.IsNull()) {
    refuse(node.IsScalar() ? fmt::format("expected \"key: value\" lines, found {}", quoted(text()))
                           : "expected \"key: value\" lines, found a list");
  }
  std::vector<std::pair<std::string, Value>> found;
  std::set<std::string> names;
  for (const auto& entry : node) {
    const Value key = place_->child(entry.first, entry.first.Mark(), place_->path);
    const std::string name = key.text();
    if (!names.insert(name).second) key.refuse(fmt::format("{} is given twice", quoted(name)));
    const std::string path = place_->path.empty() ? name : place_->path + "." + name;
    found.emplace_back(name, place_->child(entry.second, entry.first.Mark(), path));
  }
  return found;
}

void Value::read(const std::vector<Key>& keys) const {
  for (const auto& [name, value] : entries()) {
    const auto key = std::ranges::find(keys, name, &Key::name);
    if (key == keys.end()) {
      std::vector<std::string_view> valid(keys.size());
      std::ranges::transform(keys, valid.begin(), &Key::name);
      place_->child(place_->node, value.place_->mark, place_->path)
          .refuse(fmt::format("unknown key {}; {}", quoted(name), suggest(name, valid)));
    }
    if (!value.place_->node.IsNull()) key->read(value);
  }
}

std::vector<Value> Value::list() const {
  if (!place_->node.IsSequence()) return {*this};
  std::vector<Value> items;
  for (const auto& item : place_->node) {
    if (!item.IsNull()) items.push_back(place_->child(item, item.Mark(), place_->path));
  }
  return items;
}

std::string Value::lines() const {
  if (!place_->node.IsScalar()) refuse("expected a single value");
  return place_->node.Scalar();
}

std::string Value::text() const {
  std::string scalar = lines();
  // yaml-cpp lets an unclosed quote swallow the rest of the file, whose last line break then ends the value.
  const bool in_quotes = place_->node.Tag() == "!";
  if (in_quotes && !scalar.empty() && std::isspace(static_cast<unsigned char>(scalar.back())) != 0) {
    refuse("the value ends in white space; is its closing quote missing?");
  }
  return scalar;
}

bool Value::flag() const {
  const std::string word = text();
  bool result = false;
  if (!YAML::convert<bool>::decode(place_->node, result)) {
    refuse(fmt::format("expected true or false, found {}", quoted(word)));
  }
  return result;
}

std::uint64_t Value::integer(std::uint64_t min, std::uint64_t max) const {
  const std::string word = text();
  std::optional<std::uint64_t> result = parse_hex(word);
  if (!result) result = parse_number<std::uint64_t>(word);
  if (!result || *result < min || *result > max) {
    refuse(fmt::format("expected a whole number from {} to {}, found {}", min, max, quoted(word)));
  }
  return *result;
}

Duration Value::duration(Duration min, Duration max) const {
  const auto result = parse_duration(text());
  if (!result)
    refuse(fmt::format("expected a time with its unit (500ms, 30s, 5m), found {}", quoted(text())));
  if (*result < min || *result > max) {
    refuse(fmt::format("expected {} to {}, found {}", format_duration(min), format_duration(max),
                       quoted(text())));
  }
  return *result;
}

Patterns Value::patterns() const {
  Patterns result;
  for (const Value& item : list()) {
    std::string pattern = item.text();
    // Such a pattern would be valid and silently match nothing.
    const bool typographic = std::ranges::any_of(pattern, [](unsigned char c) { return c >= 0x80; });
    if (pattern.empty() || typographic || pattern.find_first_of(" ,{") != std::string::npos) {
      item.refuse(
          fmt::format("{} is not one pattern; write a list with plain quotes: [\"a*\", b]", quoted(pattern)));
    }
    result.push_back(std::move(pattern));
  }
  return result;
}

std::size_t Value::choice(const std::vector<std::string_view>& words) const {
  const std::string word = text();
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) refuse(fmt::format("unknown value {}; {}", quoted(word), suggest(word, words)));
  return static_cast<std::size_t>(found - words.begin());
}

Parsed<void> read_yaml(const std::string& name, const std::string& text, const Reader& read) {
  const auto refused = [&](int line, std::string_view cause) {
    return tl::unexpected{fmt::format("{}:{}: {}", name, std::max(line, 0) + 1, cause)};
  };
  try {
    const std::string lines = with_line_feeds(text);
    ProgressCheck::run(lines);
    std::size_t values_seen = 0;
    YAML::Node root;
    for (const YAML::Node& document : YAML::LoadAll(lines)) {
      if (document.IsNull()) continue;
      if (!root.IsNull()) return refused(document.Mark().line, "a second document; remove the --- above it");
      root = document;
    }
    read(Value{std::make_shared<Value::Place>(Value::Place{root, root.Mark(), "", &values_seen})});
    return {};
  } catch (const Refusal& refusal) {
    return refused(refusal.line, refusal.what());
  } catch (const YAML::DeepRecursion& error) {
    return refused(error.mark.line, "nested too deeply");
  } catch (const YAML::Exception& error) {
    const bool about_alias =
        error.msg.find("alias") != std::string::npos || error.msg.find("anchor") != std::string::npos;
    return refused(error.mark.line,
                   fmt::format("not valid YAML: {} ({})", error.msg,
                               about_alias ? "a pattern that starts with * needs quotes"
                                           : "check the quotes, the brackets and the indentation; tabs and "
                                             "no-break spaces will not do"));
  }
}

Parsed<void> read_yaml_file(const std::string& path, const Reader& read) {
  return read_text_file(path, kMaxMebibytes).and_then([&](const std::string& text) {
    return read_yaml(path, text, read);
  });
}

}  // namespace config
