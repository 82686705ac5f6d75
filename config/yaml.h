#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/settings.h"
#include "config/text_file.h"

namespace config {

class Value;
using Reader = std::function<void(const Value&)>;

struct Key {
  std::string_view name;
  Reader read;
};

// One value of a YAML document, read strictly. An accessor that does not fit the value refuses the document.
class Value {
 public:
  struct Place;
  explicit Value(std::shared_ptr<const Place> place) : place_{std::move(place)} {}

  // Hands each entry of a mapping to its key's reader, and refuses unknown and repeated keys.
  // A key with nothing after it counts as left out.
  void read(const std::vector<Key>& keys) const;
  // For a mapping whose keys the user chooses.
  [[nodiscard]] std::vector<std::pair<std::string, Value>> entries() const;
  // A single value counts as a list of one.
  [[nodiscard]] std::vector<Value> list() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string lines() const;  // text that may end in a line break
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::uint64_t integer(std::uint64_t min, std::uint64_t max) const;  // decimal or 0x...
  [[nodiscard]] Duration duration(Duration min, Duration max) const;                // 500ms, 5s, 1m30s
  [[nodiscard]] Patterns patterns() const;
  // The value's position among `words`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string_view>& words) const;

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::shared_ptr<const Place> place_;
};

// `name` stands for the text in messages.
[[nodiscard]] Parsed<void> read_yaml(const std::string& name, const std::string& text, const Reader& read);
[[nodiscard]] Parsed<void> read_yaml_file(const std::string& path, const Reader& read);

}  // namespace config
