#include "tests/fakes/fake_fabric.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

namespace fakes {

using namespace std::chrono_literals;
using collectors::Clock;
using collectors::Result;
using collectors::TimePoint;
using umad::Arrival;

class FakeFabric::Transport final : public umad::Transport {
 public:
  Transport(FakeFabric& fabric, umad::LocalPort port, umad::MadClass mad_class)
      : fabric_{fabric}, port_{std::move(port)}, mad_class_{mad_class} {}
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport() override { fabric_.closed_with_replies_due += due_.empty() ? 0 : 1; }

  Result<void> send(const umad::Address& to, const umad::Mad& mad,
                    std::chrono::milliseconds timeout) override {
    if (fabric_.device_removed) return collectors::failed("send a MAD through " + port_.name.text(), EIO);
    const bool by_route = mad_class_ == umad::MadClass::kSubnetByRoute;
    const auto [node, entry_port] = by_route ? fabric_.follow_route(mad) : fabric_.find_lid(to.lid);
    const Request request{
        mad_class_, static_cast<umad::Attribute>(get_bits(mad, 128, 16)), mad[3] == 2, to, port_, node,
        now()};

    std::vector<Delivery> deliveries{{mad, Arrival::kReply, 200us}};
    put_bits(deliveries[0].mad, 64, 32, 0xfeed);  // the kernel's half of the transaction id
    if (node == nullptr || !node->answer(deliveries[0].mad, to, entry_port)) {
      // The kernel puts a route of no hops to our own port at once, and fails the send if that refuses.
      if (by_route && mad[7] == 0)
        return collectors::failed("send a MAD through " + port_.name.text(), EINVAL);
      deliveries[0] = {mad, Arrival::kTimeout, timeout};
    }
    if (fabric_.tamper) fabric_.tamper(request, deliveries);
    for (const Delivery& delivery : deliveries)
      due_.emplace(now() + delivery.delay, std::pair{to.lid, delivery});
    in_flight_[to.lid] += deliveries.size();
    record(request);
    return {};
  }

  Result<Arrival> receive(umad::Mad& mad, std::chrono::milliseconds wait) override {
    if (fabric_.device_removed) return collectors::failed("receive a MAD through " + port_.name.text(), EIO);
    now_ += fabric_.stall.exchange({});
    const bool arrives = !due_.empty() && due_.begin()->first <= now() + wait;
    const TimePoint until = arrives ? due_.begin()->first : now() + wait;
    if (fabric_.real_time) std::this_thread::sleep_until(until);
    now_ = std::max(now_, until);
    if (!arrives) return Arrival::kNothing;
    const auto [lid, delivery] = due_.extract(due_.begin()).mapped();
    --in_flight_[lid];
    mad = delivery.mad;
    return delivery.arrival;
  }

  [[nodiscard]] TimePoint now() const override { return fabric_.real_time ? Clock::now() : now_; }

 private:
  void record(const Request& request) {
    const std::scoped_lock lock{fabric_.mutex_};
    fabric_.requests_.push_back(request);
    fabric_.most_in_flight_[mad_class_] = std::max(fabric_.most_in_flight_[mad_class_], due_.size());
    if (mad_class_ != umad::MadClass::kPerformance) return;
    fabric_.most_in_flight_to_one_lid_ =
        std::max(fabric_.most_in_flight_to_one_lid_, in_flight_[request.to.lid]);
  }

  FakeFabric& fabric_;
  umad::LocalPort port_;
  umad::MadClass mad_class_;
  TimePoint now_{};
  std::multimap<TimePoint, std::pair<umad::Lid, Delivery>> due_;
  std::map<umad::Lid, std::size_t> in_flight_;
};

FakeFabric::FakeFabric() : sysfs_{std::filesystem::temp_directory_path() / "fake-fabric-XXXXXX"} {
  if (::mkdtemp(sysfs_.data()) == nullptr) throw std::system_error{errno, std::generic_category(), sysfs_};
  write_sysfs("infiniband_mad/abi_version", "5");
  add_local_port("mlx5_0", 1);
}

FakeFabric::~FakeFabric() { std::filesystem::remove_all(sysfs_); }

FakeNode& FakeFabric::add(umad::NodeType type, const std::string& name, std::size_t ports) {
  FakeNode& node =
      nodes_.emplace_back(FakeNode{16 * (nodes_.size() + 1), type, name, std::vector<FakePort>(ports + 1)});
  node.ports[node.is_switch() ? 0 : 1].lid = static_cast<umad::Lid>(nodes_.size());
  by_name_[name] = &node;
  return node;
}

void FakeFabric::add_tree(std::size_t leaves, std::size_t hosts_per_leaf, std::size_t spines) {
  const auto name = [](const char* kind, std::size_t index) { return kind + std::to_string(index + 1); };
  for (std::size_t i = 0; i < leaves * hosts_per_leaf; ++i) add(umad::NodeType::kAdapter, name("host", i), 1);
  for (std::size_t i = 0; i < spines; ++i) add(umad::NodeType::kSwitch, name("spine", i), leaves);
  for (std::size_t i = 0; i < leaves; ++i) {
    FakeNode& leaf = add(umad::NodeType::kSwitch, name("leaf", i), hosts_per_leaf + spines + 1);
    for (std::size_t j = 0; j < hosts_per_leaf; ++j)
      link(leaf, j + 1, (*this)[name("host", (i * hosts_per_leaf) + j)], 1);
    for (std::size_t j = 0; j < spines; ++j)
      link(leaf, hosts_per_leaf + j + 1, (*this)[name("spine", j)], i + 1);
  }
}

void FakeFabric::link(FakeNode& a, std::size_t a_port, FakeNode& b, std::size_t b_port) {
  a.ports.at(a_port).peer = &b;
  a.ports.at(a_port).peer_port = static_cast<std::uint8_t>(b_port);
  b.ports.at(b_port).peer = &a;
  b.ports.at(b_port).peer_port = static_cast<std::uint8_t>(a_port);
}

void FakeFabric::unlink(FakeNode& node, std::size_t port) {
  FakePort& end = node.ports.at(port);
  end.peer->ports.at(end.peer_port).peer = nullptr;
  end.peer = nullptr;
}

void FakeFabric::add_local_port(const std::string& device, int port) const {
  const std::string folder = "infiniband/" + device + "/ports/" + std::to_string(port) + "/";
  write_sysfs(folder + "link_layer", "InfiniBand");
  write_sysfs(folder + "state", "4: ACTIVE");
  write_sysfs(folder + "lid", "0x1");
  write_sysfs(folder + "sm_lid", "0x1");
  write_sysfs(folder + "pkeys/0", "0xffff");
}

void FakeFabric::write_sysfs(const std::string& path, const std::string& text) const {
  const std::filesystem::path file = sysfs_ + "/class/" + path;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream{file} << text << '\n';
}

void FakeFabric::remove_sysfs(const std::string& path) const {
  std::filesystem::remove_all(sysfs_ + "/class/" + path);
}

umad::OpenTransport FakeFabric::opener() {
  return [this](const umad::LocalPort& port,
                umad::MadClass mad_class) -> Result<std::unique_ptr<umad::Transport>> {
    return std::make_unique<Transport>(*this, port, mad_class);
  };
}

std::vector<Request> FakeFabric::take_requests() {
  const std::scoped_lock lock{mutex_};
  return std::exchange(requests_, {});
}

std::size_t FakeFabric::most_in_flight(umad::MadClass mad_class) {
  const std::scoped_lock lock{mutex_};
  return most_in_flight_[mad_class];
}

std::size_t FakeFabric::most_in_flight_to_one_lid() {
  const std::scoped_lock lock{mutex_};
  return most_in_flight_to_one_lid_;
}

FakeFabric::Entrance FakeFabric::follow_route(const umad::Mad& mad) {
  Entrance at{&nodes_.front(), nodes_.front().is_switch() ? std::uint8_t{0} : std::uint8_t{1}};
  for (std::size_t hop = 1; hop <= mad[7] && at.node != nullptr; ++hop) {
    if (hop > 1 && !at.node->is_switch()) return {};
    const FakePort& port = at.node->ports.at(mad.at(128 + hop));
    at = {port.peer, port.peer_port};
  }
  return at;
}

FakeFabric::Entrance FakeFabric::find_lid(umad::Lid lid) {
  const auto entrance_of = [&](FakeNode& node) -> Entrance {
    for (std::size_t number = 0; number < node.ports.size(); ++number) {
      const FakePort& port = node.ports[number];
      if (port.lid == lid && (node.is_switch() || port.peer != nullptr))
        return {&node, static_cast<std::uint8_t>(number)};
    }
    return {};
  };
  // Most nodes keep their first LID.
  Entrance found = lid <= nodes_.size() ? entrance_of(nodes_.at(lid - 1)) : Entrance{};
  for (auto node = nodes_.begin(); found.node == nullptr && node != nodes_.end(); ++node)
    found = entrance_of(*node);
  return found;
}

}  // namespace fakes
