#include "exporter/status/html.h"

#include <fmt/core.h>

#include <array>

#include "exporter/exposition/own_metrics.h"
#include "exporter/text/escape.h"

namespace exporter::status::html {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --line: #8884; --faint: #667; --good: #1a7f37; --warning: #9a6700; --bad: #cf222e }
@media (prefers-color-scheme: dark) { :root { --faint: #99a; --good: #3fb950; --warning: #d29922; --bad: #f85149 } }
body { font: 14px/1.4 system-ui, sans-serif; max-width: 72rem; margin: 1.5rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; margin: 0; overflow-wrap: anywhere }
h2 { font-size: 1rem; margin: 1.5rem 0 .3rem }
p { margin: .3rem 0 }
section { overflow-x: auto }
table { border-collapse: collapse; width: 100% }
th, td { padding: .25rem 1rem .25rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
th { font-weight: normal; color: var(--faint) }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.faint { color: var(--faint) }
.good { color: var(--good) }
.warning { color: var(--warning); font-weight: 600 }
.bad { color: var(--bad); font-weight: 600 }
)";

std::string escaped(std::string_view bytes) {
  std::string out;
  for (const char c : printable(bytes)) {
    const bool is_markup = std::string_view{"&<>\"'"}.find(c) != std::string_view::npos;
    out += is_markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string{c};
  }
  return out;
}

std::string element(std::string_view tag, const Cell& cell, bool is_number = false) {
  constexpr std::array kClasses{"plain", "faint", "good", "warning", "bad"};
  return fmt::format(R"(<{0} class="{1}{2}">{3}</{0}>)", tag,
                     kClasses.at(static_cast<std::size_t>(cell.tone)), is_number ? " number" : "",
                     escaped(cell.text));
}

std::string rows_of(const Table& table) {
  std::string out = "<table>\n<tr>";
  for (const Column& column : table.columns)
    out += element("th", {std::string{column.title}}, column.is_number);
  for (const Row& row : table.rows) {
    out += "</tr>\n<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) out += element("td", row[i], table.columns.at(i).is_number);
  }
  return out + "</tr>\n</table>";
}

Cell unknown() { return {"–", Tone::kFaint}; }

}  // namespace

std::string document(std::string_view host, const Cell& verdict, const std::vector<Table>& tables) {
  std::string out = fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0} · rdma-exporter</title>
<style>{1}</style>
<h1>{0}</h1>
<p class="faint">rdma-exporter {2} · <a href="metrics">metrics</a></p>
{3}
)",
                                escaped(host), kStyle, version(), element("p", verdict));
  for (const Table& table : tables) {
    if (table.rows.empty() && table.if_empty.empty()) continue;
    out += fmt::format(
        "<section id=\"{}\">\n<h2>{}</h2>\n{}\n</section>\n", table.id, table.title,
        table.rows.empty() ? element("p", {std::string{table.if_empty}, Tone::kFaint}) : rows_of(table));
  }
  return out + "</html>\n";
}

Cell amount(std::optional<double> value, std::string_view unit) {
  if (!value) return unknown();
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P", "E"};
  std::size_t prefix = 0;
  for (; *value >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) *value /= 1000;
  return {fmt::format("{:.3g} {}{}", *value, kPrefixes.at(prefix), unit),
          *value == 0 ? Tone::kFaint : Tone::kPlain};
}

Cell bit_rate(std::optional<double> bytes_per_second) {
  return bytes_per_second ? amount(*bytes_per_second * 8, "b/s") : unknown();
}

Cell count(std::optional<double> value, Tone unless_zero) {
  return value ? Cell{fmt::format("{:.0f}", *value), *value == 0 ? Tone::kFaint : unless_zero} : unknown();
}

Cell duration(double seconds) {
  if (seconds < 1) return {fmt::format("{:.1f} ms", seconds * 1000)};
  return {seconds < 120 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60)};
}

}  // namespace exporter::status::html
