#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "collectors/sources/umad/transport.h"
#include "tests/fakes/fake_node.h"

namespace fakes {

struct Request {
  umad::MadClass mad_class;
  umad::Attribute attribute;
  bool is_set;
  umad::Address to;
  umad::LocalPort through;
  const FakeNode* node;  // null if nothing is there
  collectors::TimePoint at;
};

struct Delivery {
  umad::Mad mad;
  umad::Arrival arrival;
  collectors::Clock::duration delay;
};

// A fabric behind fake transports, for what the simulator cannot do. The first node is ours.
// Unless `real_time` is set, each transport has a clock of its own, which jumps to its next event.
// Change it only while no walk is under way.
class FakeFabric {
 public:
  FakeFabric();
  FakeFabric(const FakeFabric&) = delete;
  FakeFabric& operator=(const FakeFabric&) = delete;
  ~FakeFabric();

  // The Nth node, from 1, has the GUID 16 * N and the LID N.
  FakeNode& add(umad::NodeType type, const std::string& name, std::size_t ports);
  // host1.. on the first ports of leaf1.., and after them a cable from each leaf to each of spine1..
  void add_tree(std::size_t leaves, std::size_t hosts_per_leaf, std::size_t spines);
  [[nodiscard]] FakeNode& operator[](const std::string& name) { return *by_name_.at(name); }
  static void link(FakeNode& a, std::size_t a_port, FakeNode& b, std::size_t b_port);
  static void unlink(FakeNode& node, std::size_t port);

  // A sysfs tree, in which the active port mlx5_0/1 stands from the start.
  [[nodiscard]] const std::string& sysfs() const { return sysfs_; }
  void add_local_port(const std::string& device, int port) const;
  void write_sysfs(const std::string& path, const std::string& text) const;  // under class/
  void remove_sysfs(const std::string& path) const;

  [[nodiscard]] umad::OpenTransport opener();
  // What was sent since the last call.
  [[nodiscard]] std::vector<Request> take_requests();
  [[nodiscard]] std::size_t most_in_flight(umad::MadClass mad_class);
  [[nodiscard]] std::size_t most_in_flight_to_one_lid();

  // Sees each request with what would come back for it, a reply or the kernel's timeout, and may change that.
  std::function<void(const Request&, std::vector<Delivery>&)> tamper;
  bool real_time = false;
  std::atomic<bool> device_removed = false;
  std::atomic<collectors::Clock::duration> stall{};  // the next receive returns this much later
  std::atomic<int> closed_with_replies_due = 0;

 private:
  class Transport;
  struct Entrance {
    FakeNode* node = nullptr;
    std::uint8_t port = 0;
  };

  [[nodiscard]] Entrance follow_route(const umad::Mad& mad);
  [[nodiscard]] Entrance find_lid(umad::Lid lid);

  std::deque<FakeNode> nodes_;
  std::map<std::string, FakeNode*> by_name_;
  std::string sysfs_;
  std::mutex mutex_;
  std::vector<Request> requests_;
  std::map<umad::MadClass, std::size_t> most_in_flight_;
  std::size_t most_in_flight_to_one_lid_ = 0;
};

}  // namespace fakes
