#pragma once

#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <semaphore>
#include <string>

#include "collectors/fabric/collector.h"
#include "tests/fakes/fake_fabric.h"

namespace collectors::fabric {

using namespace std::chrono_literals;
using enum umad::Counter;
using fakes::FakeFabric;
using fakes::FakeNode;
using fakes::Request;
using testing::HasSubstr;
using umad::Attribute;
using umad::MadClass;
using Deliveries = std::vector<fakes::Delivery>;
using Labels = std::map<std::string, std::string>;

// The collector as the scheduler drives it, on host1..host6 under leaf1 and leaf2. A leaf has its hosts on
// ports 1 to 3, spine1 and spine2 on ports 4 and 5, and nothing on port 6.
class FabricTest : public testing::Test {
 protected:
  FabricTest();

  // One poll, 15 s after the last. No walk starts in it but the first of a connection.
  Result<void> try_poll(Purpose purpose = Purpose::kServe);
  void poll();
  // The polls that start a walk and that take its result.
  void start();
  void rediscover();
  // Whether a sweep has asked for a walk. If so, it is made and taken.
  bool walks_early(std::chrono::milliseconds patience = 60s);

  // Of the last poll. `name` leaves out "infiniband_", or for a node "infiniband_switch_" and the like.
  [[nodiscard]] std::vector<const Sample*> select(const std::string& name, const Labels& labels = {}) const;
  [[nodiscard]] std::optional<double> value(const std::string& name, const Labels& labels = {}) const;
  [[nodiscard]] std::optional<double> of(const std::string& node, const std::string& name, int port = 0);
  [[nodiscard]] std::string label(const std::string& node, const std::string& name, int port,
                                  std::string_view label_name);
  [[nodiscard]] std::string findings() const;
  [[nodiscard]] static std::size_t count(const std::vector<Request>& requests, MadClass mad_class);
  [[nodiscard]] std::size_t take_sets();

  FakeFabric fabric;
  config::Settings settings;
  TimePoint now{};
  bool scraped = true;  // whether each snapshot reaches all scrapers before the next poll
  Snapshot snapshot;
  std::counting_semaphore<> walks_ended{0};
  std::unique_ptr<Collector> collector = make_collector(fabric.opener(), [this] { walks_ended.release(); });

 private:
  [[nodiscard]] std::vector<const Sample*> select_of(const std::string& node, const std::string& name,
                                                     int port);

  TimePoint served_ = kNever;
};

}  // namespace collectors::fabric
