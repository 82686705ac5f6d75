#include <gmock/gmock.h>

#include "config/fabric_files.h"
#include "config/yaml.h"

namespace config {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;

Parsed<Fabric> read(const std::string& yaml) {
  Fabric fabric;
  return read_yaml("file", yaml, [&](const Value& value) { value.read(fabric_keys(fabric)); }).map([&] {
    return fabric;
  });
}

TEST(FabricSettings, ReadsEveryKey) {
  const Fabric fabric = read(
                            "{port: mlx5_2/1, smp_port: smi0, service_level: 3, p_key: 0x8012, window: 9, "
                            "window_per_node: 4, smp_window: 5, timeout: 1s, retries: 6, shard: 2/3, "
                            "clear_counters: true, error_details: true, always_check_lids: true, "
                            "discovery_interval: 2s, discovery_min_interval: 3s, forget_after: 4s}")
                            .value();
  EXPECT_EQ(fabric.access,
            (FabricAccess{{"mlx5_2", 1}, {"smi0", {}}, 3, 0x8012, 0, 9, 4, 5, Duration{1000}, 6}));
  EXPECT_EQ(fabric.shard, (Shard{2, 3}));
  EXPECT_TRUE(fabric.clear_counters && fabric.error_details && fabric.always_check_lids);
  EXPECT_EQ(fabric.discovery_interval, Duration{2000});
  EXPECT_EQ(fabric.discovery_min_interval, Duration{3000});
  EXPECT_EQ(fabric.forget_after, Duration{4000});
}

TEST(FabricSettings, RefusesWhatCannotWork) {
  for (const char* line : {"shard: 3/3", "shard: 1", "shard: 0/0", "shard: -1/2", "shard: 0/2/3",
                           "port: mlx5_0/x", "port: mlx5_*", "port: /1", "window: 257", "window: 0",
                           "p_key: 0x8000", "service_level: 16", "node_name_map: /no/such/file"}) {
    EXPECT_FALSE(read(line)) << line;
  }
}

TEST(NodeNameMap, ReadsFilesAsPeopleSaveThem) {
  const NodeNames expected{{0x0002c90300a1b2c3, "leaf #1 (Zürich)"}, {0x10, "spine"}};
  for (const char* text : {
           "# rack 1\n0x0002c90300a1b2c3 \"leaf #1 (Zürich)\"\n\n0x10 \"spine\"\n0x10 \"second\"\n",
           "\xef\xbb\xbf"
           "0x0002C90300A1B2C3\t\"leaf #1 (Zürich)\" # new\r\n  0X10   spine\r\n",
           "0x2c90300a1b2c3\"leaf #1 (Zürich)\"\r0x10 spine # old",
       }) {
    EXPECT_EQ(parse_node_names("map", text), expected) << text;
  }
}

TEST(NodeNameMap, NamesTheLineAndTheCauseOfAFault) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"0002c90300a1b2c3 \"a\"", "expected a GUID"},
      {"0x10002c90300a1b2c3 \"a\"", "expected a GUID"},
      {"0x10,\"a\"", "expected a GUID"},
      {"0x10", "the GUID has no name"},
      {"0x10 \"a", "the name's closing quote is missing"},
      {"0x10 \"a\" b", "text after"},
      {"0x10 “a”", "put the name in plain double quotes"},
      {"0x10 leaf 1", "put the name in plain double quotes"},
      {"0x10 \"" + std::string(257, 'a') + "\"", "the name is longer"},
      {"0\0x\0"s, "not plain text"},
  };
  for (const auto& [line, cause] : faults) {
    const Parsed<NodeNames> names = parse_node_names("map", "# first\r\n\r\n" + line);
    ASSERT_FALSE(names) << line;
    EXPECT_THAT(names.error(), HasSubstr("map:3: " + cause));
  }
}

TEST(MKeyFile, IsReadButNeverShown) {
  EXPECT_EQ(parse_m_key("key", "0x00000000005ec7e7\r\n"), 0x5ec7e7U);
  EXPECT_THAT(parse_m_key("key", "m_key 0x5ec7e7").error(), Not(HasSubstr("5ec7e7")));
}

}  // namespace
}  // namespace config
