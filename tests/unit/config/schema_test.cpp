#include "config/schema.h"

#include <gmock/gmock.h>

#include "config/duration.h"

namespace config {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

Parsed<Settings> parse(const std::string& text) {
  Settings settings;
  settings.collectors = {{"ports", {true, 30s, 1s}}, {"resources", {true, 60s, 4s}}};
  return read_yaml("f.yaml", text, [&](const Value& document) { read_settings(document, settings); })
      .map([&] { return settings; });
}

std::string refusal(const std::string& text) {
  const auto parsed = parse(text);
  return parsed ? "accepted" : parsed.error();
}

TEST(Schema, ABoundThatIsLeftOutGivesWay) {
  EXPECT_EQ(parse("collectors: {ports: {interval: 200ms}}").value().collectors["ports"].min_interval, 200ms);
  EXPECT_EQ(parse("collectors: {ports: {min_interval: 2m}}").value().collectors["ports"].interval, 2min);
  EXPECT_THAT(refusal("collectors: {ports: {interval: 1s, min_interval: 2s}}"),
              HasSubstr("longer than interval"));
}

TEST(Schema, ReadsEverySpellingOfAutoMode) {
  const auto mode = [](const std::string& text) {
    return parse("links: [{auto_mode: " + text + "}]").value().links[0].auto_mode;
  };
  EXPECT_EQ(mode("[pid, type]"), (AutoMode{true, true}));
  EXPECT_EQ(mode("pid"), (AutoMode{false, true}));
  for (const char* off : {"off", "false", "[off]", "Off"}) EXPECT_EQ(mode(off), AutoMode{}) << off;
  EXPECT_EQ(mode(""), std::nullopt);
  EXPECT_THAT(refusal("links: [{auto_mode: [off, pid]}]"), HasSubstr("off cannot stand"));
  EXPECT_THAT(refusal("links:\n- auto_mode:\n  - pids"),
              HasSubstr("f.yaml:3: links.auto_mode: unknown value \"pids\"; did you mean \"pid\""));
}

TEST(Schema, ARuleNamesADeviceOrAPort) {
  const auto links = parse("links: [{match: 'mlx5_*/2'}, {match: mlx5_1}]").value().links;
  EXPECT_TRUE(links[0].applies_to("mlx5_0", 2));
  EXPECT_FALSE(links[0].applies_to("mlx5_0", 1));
  EXPECT_TRUE(links[1].applies_to("mlx5_1", 7));
  EXPECT_FALSE(links[1].applies_to("mlx5_10", 1));
}

TEST(Schema, WhatWouldSilentlyMatchNothingOrTurnSomethingOffIsRefused) {
  for (const char* pattern : {"mlx5_0,mlx5_1", "'mlx5_{0,1}'", "mlx5_0/1"}) {
    EXPECT_THAT(refusal(std::string{"devices:\n  exclude: "} + pattern),
                HasSubstr("f.yaml:2: devices.exclude"))
        << pattern;
  }
  EXPECT_THAT(refusal("links: [{auto_mode: []}]"), HasSubstr("write off"));
}

TEST(Schema, ALeadingZeroIsNotOctal) {
  EXPECT_EQ(parse("collectors: {resources: {max_owners: 010}}").value().resources.max_owners, 10);
  EXPECT_THAT(refusal("collectors: {resources: {max_owners: -1}}"), HasSubstr("whole number"));
}

TEST(Schema, AliasesCannotMultiplyTheWork) {
  std::string text = "links:\n- &rule {match: [a";
  for (int i = 0; i < 1000; ++i) text += ",a";
  text += "]}\n";
  for (int i = 0; i < 1000; ++i) text += "- *rule\n";
  EXPECT_THAT(refusal(text), HasSubstr("more than 100000 values"));
}

TEST(Schema, AStrayCommaIsRefusedAndNotParsedForEver) {
  EXPECT_THAT(refusal(","), HasSubstr("f.yaml:1: not valid YAML"));
  EXPECT_THAT(refusal("{devices: {}}\n,\n"), HasSubstr("f.yaml:2: not valid YAML"));
}

TEST(Duration, IsReadAsPrometheusWritesIt) {
  EXPECT_EQ(parse_duration("1m30s"), 90s);
  EXPECT_EQ(parse_duration("1.5 s"), 1500ms);
  for (const char* wrong : {"", "30", "s", "-1s", "1.2.3s", "5sec", "1e3s"})
    EXPECT_EQ(parse_duration(wrong), std::nullopt) << wrong;
  EXPECT_EQ(format_duration(90s), "90s");
}

}  // namespace
}  // namespace config
