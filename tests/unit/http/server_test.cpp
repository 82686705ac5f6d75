#include "exporter/http/server.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <array>
#include <atomic>
#include <semaphore>

#include "collectors/core/unique_fd.h"

namespace exporter::http {
namespace {

using collectors::UniqueFd;

class HttpServer : public testing::Test {
 protected:
  void SetUp() override {
    server_.emplace([this](const Request& request) { return handle(request); }, web_config_);
    const auto addresses = server_->listen({{"127.0.0.1", 0}});
    ASSERT_TRUE(addresses);
    port_ = addresses->front().port;
  }

  [[nodiscard]] UniqueFd connect() const {
    UniqueFd client{::socket(AF_INET, SOCK_STREAM, 0)};
    const sockaddr_in address{AF_INET, htons(port_), {htonl(INADDR_LOOPBACK)}, {}};
    EXPECT_EQ(::connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    return client;
  }

  // Returns the number of the connection, once the handler has the request.
  std::uint64_t ask(const UniqueFd& client) {
    const std::string_view request = "GET / HTTP/1.1\r\nHost: a\r\n\r\n";
    EXPECT_GT(::write(client.get(), request.data(), request.size()), 0);
    asked_.acquire();
    return connection_;
  }

  void let_answer() { may_answer_.release(); }

  std::uint64_t ask_and_read(const UniqueFd& client) {
    const std::uint64_t connection = ask(client);
    let_answer();
    std::array<char, 1000> response{};
    EXPECT_GT(::read(client.get(), response.data(), response.size()), 0);
    return connection;
  }

  int deliveries_at_the_end() {
    server_.reset();
    return deliveries_;
  }

 private:
  Response handle(const Request& request) {
    connection_ = request.connection;
    asked_.release();
    may_answer_.acquire();
    return {.on_delivered = [this] { ++deliveries_; }};
  }

  std::binary_semaphore asked_{0};
  std::binary_semaphore may_answer_{0};
  std::atomic<std::uint64_t> connection_ = 0;
  std::atomic<int> deliveries_ = 0;
  std::uint16_t port_ = 0;
  Log log_{Log::Level::kOff, Log::Format::kLogfmt};
  LiveWebConfig web_config_{WebConfigReading{""}, log_, [](bool) {}};
  std::optional<Server> server_;
};

TEST_F(HttpServer, AResponseToAClientThatHasGivenUpIsNotDelivered) {
  const UniqueFd patient = connect();
  ask_and_read(patient);
  const UniqueFd impatient = connect();
  ask(impatient);
  ::shutdown(impatient.get(), SHUT_WR);  // what its close sends
  let_answer();
  std::array<char, 1000> response{};
  while (::read(impatient.get(), response.data(), response.size()) > 0) {
  }
  EXPECT_EQ(deliveries_at_the_end(), 1);
}

TEST_F(HttpServer, AConnectionKeepsItsNumberAndSharesItWithNoOther) {
  const UniqueFd first = connect();
  const std::uint64_t number = ask_and_read(first);
  EXPECT_NE(ask_and_read(connect()), number);
  EXPECT_EQ(ask_and_read(first), number);
}

}  // namespace
}  // namespace exporter::http
