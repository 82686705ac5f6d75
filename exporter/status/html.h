#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The page's only way to write text, so that all of it is escaped.
namespace exporter::status::html {

enum class Tone { kPlain, kFaint, kGood, kWarning, kBad };

struct Cell {
  std::string text;  // any bytes
  Tone tone = Tone::kPlain;
};
using Row = std::vector<Cell>;

struct Column {
  std::string_view title;
  bool is_number = false;
};

struct Table {
  std::string_view id;
  std::string_view title;
  std::vector<Column> columns;
  std::vector<Row> rows{};
  std::string_view if_empty{};  // without it an empty table is left out
};

[[nodiscard]] std::string document(std::string_view host, const Cell& verdict,
                                   const std::vector<Table>& tables);

// "1.25 G" and the unit; a dash for what is unknown.
[[nodiscard]] Cell amount(std::optional<double> value, std::string_view unit = "");
[[nodiscard]] Cell bit_rate(std::optional<double> bytes_per_second);
[[nodiscard]] Cell count(std::optional<double> value, Tone unless_zero = Tone::kPlain);
[[nodiscard]] Cell duration(double seconds);

}  // namespace exporter::status::html
