#include "exporter/flags.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "collectors/catalog.h"
#include "config/schema.h"
#include "exporter/exposition/own_metrics.h"

namespace exporter {
namespace {

template <class Enum>
void add_choice(CLI::App& app, const std::string& flag, Enum& target, const std::vector<std::string>& words,
                const std::string& help) {
  const auto choose = [&target, words](const std::string& word) {
    target = static_cast<Enum>(std::ranges::find(words, word) - words.begin());
  };
  app.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(words))
      ->default_str(words[static_cast<std::size_t>(target)]);
}

void add_commands(CLI::App& app, Flags& flags) {
  const auto add = [&](const char* name, Command command, const char* help) {
    app.add_subcommand(name, help)
        ->fallthrough()
        ->callback([&flags, command] { flags.command = command; })
        ->set_help_flag();
  };
  add("once", Command::kOnce, "Poll once and print the metrics; sets nothing");
  add("doctor", Command::kDoctor,
      "Say what this host can give, what it cannot, why, and the fix; sets nothing");
  add("check-config", Command::kCheckConfig, "Check the configuration, and exit with 0 or 2");
  app.require_subcommand(0, 1);
}

void add_web_flags(CLI::App& app, Flags& flags) {
  const auto listen = [&flags](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const auto address = http::parse_listen_address(text);
      if (!address)
        throw CLI::ValidationError{"--web.listen-address",
                                   "expected HOST:PORT, [IPV6]:PORT or :PORT, found " + text};
      flags.listen_addresses.push_back(*address);
    }
  };
  app.add_option_function<std::vector<std::string>>("--web.listen-address", listen,
                                                    "Where to serve; repeatable")
      ->type_name("ADDR")
      ->allow_extra_args(false)
      ->default_str(":9879")
      ->force_callback();
  app.add_option("--web.config.file", flags.web_config_file, "TLS and passwords, as for other exporters")
      ->type_name("FILE");
}

void add_collector_flags(CLI::App& app, Flags& flags) {
  app.add_flag_callback(
      "--collector.disable-defaults",
      [&flags] {
        for (auto& [name, schedule] : flags.defaults.collectors) schedule.enabled = false;
      },
      "Run only the collectors that a flag or the file enables");
  for (const collectors::Definition* collector : collectors::catalog()) {
    const std::string name{collector->name};
    if (!flags.defaults.collectors.contains(name)) continue;
    const auto choose = [&flags, name](std::int64_t votes) {
      flags.overrides.emplace_back(
          [=](config::Settings& settings) { settings.collectors.at(name).enabled = votes > 0; });
    };
    app.add_flag_function(fmt::format("--collector.{0},!--no-collector.{0}", name), choose,
                          fmt::format("Collect {} ({} by default)", collector->summary,
                                      collector->defaults.enabled ? "on" : "off"))
        ->take_last();
  }
  const auto take_shard = [&flags](const std::string& text) {
    const auto shard = config::parse_shard(text);
    if (!shard)
      throw CLI::ValidationError{"--collector.fabric.shard", fmt::format("expected {}", config::kShardForm)};
    flags.overrides.emplace_back(
        [shard = *shard](config::Settings& settings) { settings.fabric.shard = shard; });
  };
  app.add_option_function<std::string>("--collector.fabric.shard", take_shard,
                                       "Poll and serve only share I of N of the fabric's nodes")
      ->type_name("I/N");
}

}  // namespace

config::Parsed<config::Settings> Flags::load_settings() const {
  config::Settings settings = defaults;
  if (!config_file.empty()) {
    const auto read = config::read_yaml_file(
        config_file, [&](const config::Value& document) { config::read_settings(document, settings); });
    if (!read) return tl::unexpected{read.error()};
  }
  for (const auto& apply : overrides) apply(settings);
  return settings;
}

tl::expected<Flags, int> parse_flags(int argc, const char* const* argv) {
  Flags flags;
  flags.defaults = collectors::default_settings();
  config::Paths& paths = flags.defaults.paths;

  CLI::App app{"Serves RDMA host and InfiniBand fabric metrics to Prometheus.", "rdma-exporter"};
  app.set_version_flag("--version", fmt::format("rdma-exporter {}", version()));
  add_commands(app, flags);
  app.add_option("--config.file", flags.config_file, "YAML configuration; SIGHUP reads it again")
      ->type_name("FILE");
  add_web_flags(app, flags);
  const auto add_path = [&](const char* flag, std::string& path, const char* help) {
    app.add_option(flag, path, help)->type_name("DIR")->capture_default_str();
  };
  add_path("--path.sysfs", paths.sysfs, "Where sysfs is mounted");
  add_path("--path.procfs", paths.procfs, "Where the host's procfs is mounted");
  add_path("--path.rootfs", paths.rootfs, "The folder that holds var/log/containers");
  add_collector_flags(app, flags);
  add_choice(app, "--log.level", flags.log_level, {"debug", "info", "warn", "error"},
             "The least severe level to log");
  add_choice(app, "--log.format", flags.log_format, {"logfmt", "json"}, "The format of log lines");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return tl::unexpected{app.exit(error) == 0 ? 0 : kExitBadInput};
  }
  return flags;
}

}  // namespace exporter
