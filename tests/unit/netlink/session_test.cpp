#include <gmock/gmock.h>

#include "collectors/sources/netlink/counter_sets.h"
#include "collectors/sources/netlink/devices.h"
#include "collectors/sources/netlink/resources.h"
#include "tests/fakes/fake_netlink.h"

namespace collectors::netlink {
namespace {

using namespace fakes;
using testing::ElementsAre;

constexpr PortAddress kPort{0, 1};

Session session_with(std::function<Datagrams(const Asked&)> answer) {
  return Session{std::make_shared<FakeNetlink>(std::move(answer))};
}

std::string set_entry(std::uint32_t id) {
  return u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID, id) + counter_list({{"a", id}});
}

std::string set_table(const std::string& entry) {
  return attribute(RDMA_NLDEV_ATTR_STAT_COUNTER, attribute(RDMA_NLDEV_ATTR_STAT_COUNTER_ENTRY, entry));
}

TEST(Session, ARepeatedReplyDoesNotAnswerTheNextRequest) {
  Session session = session_with(
      [](const Asked& asked) { return Datagrams(2, asked.reply(counter_list({{"a", asked.sequence}}))); });
  EXPECT_THAT(read_port_counters(session, kPort).value().values, ElementsAre(1));
  EXPECT_THAT(read_port_counters(session, kPort).value().values, ElementsAre(2));
}

TEST(Session, ALateReplyDoesNotAnswerTheNextRequest) {
  std::string late;
  Session session = session_with([&](const Asked& asked) {
    const std::string reply = asked.reply(counter_list({{"a", asked.sequence}}));
    const std::string earlier = std::exchange(late, reply);
    return earlier.empty() ? Datagrams{} : Datagrams{earlier, reply};
  });
  EXPECT_FALSE(read_port_counters(session, kPort));
  EXPECT_THAT(read_port_counters(session, kPort).value().values, ElementsAre(2));
}

TEST(Session, AShortReplyIsAnErrorWhereverItIsCut) {
  const std::size_t whole = Asked{}.reply(counter_list({{"a", 7}})).size();
  for (std::size_t size = 0; size < whole; ++size) {
    Session session = session_with(
        [&](const Asked& asked) { return Datagrams{asked.reply(counter_list({{"a", 7}})).substr(0, size)}; });
    EXPECT_FALSE(read_port_counters(session, kPort)) << size;
  }
}

TEST(Session, AValueOfTheWrongSizeIsLeftOut) {
  const std::string entry = text(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_NAME, "a") +
                            u32(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY_VALUE, 7);
  Session session = session_with([&](const Asked& asked) {
    return Datagrams{asked.reply(
        attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTERS, attribute(RDMA_NLDEV_ATTR_STAT_HWCOUNTER_ENTRY, entry)))};
  });
  EXPECT_THAT(read_port_counters(session, kPort).value().names, ElementsAre());
}

TEST(Session, AnErrorInsideTheEndOfADumpFailsIt) {
  Session session = session_with(
      [](const Asked& asked) { return Datagrams{asked.reply(device_entry(0, "a")) + asked.done(EIO)}; });
  EXPECT_TRUE(list_devices(session).error().is(std::errc::io_error));
}

TEST(Devices, OneThatTheDumpSkipsOrRepeatsIsListedOnce) {
  Session session = session_with([](const Asked& asked) {
    const std::string last = asked.reply(device_entry(3, "repeated"));
    if (asked.is_dump) return Datagrams{last, last, asked.done()};
    return Datagrams{asked.attributes.u32(RDMA_NLDEV_ATTR_DEV_INDEX) == 2
                         ? asked.reply(device_entry(2, "skipped"))
                         : asked.error(EINVAL)};
  });
  std::vector<DeviceEntry> known(2);
  known[0].index = 1;
  known[1].index = 2;
  const auto named = [](const char* name) { return testing::Field(&DeviceEntry::name, name); };
  EXPECT_THAT(list_devices(session, known).value(), ElementsAre(named("skipped"), named("repeated")));
}

TEST(CounterSets, AnEndlessDumpIsCutAndTheRestAskedForOnANewSocket) {
  const auto kernel = std::make_shared<FakeNetlink>([](const Asked& asked) {
    if (asked.is_dump) {
      Datagrams endless(50, asked.reply(""));
      endless[1] = asked.reply(set_table(set_entry(3)));
      return endless;
    }
    const auto id = asked.attributes.u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID);
    if (id == 200) return Datagrams{asked.reply(set_entry(200))};
    return Datagrams{asked.error(id == 4 ? EMSGSIZE : id == 5 ? EAGAIN : ENOENT)};
  });
  Session session{kernel};
  const SetListing listing = read_sets(session, kPort, std::vector<std::uint32_t>{}).value();
  ASSERT_EQ(listing.sets.size(), 2);
  EXPECT_EQ(listing.sets[1].id, 200);
  EXPECT_THAT(listing.unreadable, ElementsAre(4));
  EXPECT_EQ(kernel->sockets_opened, 2);
}

TEST(CounterSets, ASetThatTheDumpSkipsHasNotEnded) {
  Session session = session_with([](const Asked& asked) {
    if (asked.is_dump) return Datagrams{asked.done()};
    return Datagrams{asked.attributes.u32(RDMA_NLDEV_ATTR_STAT_COUNTER_ID) == 9 ? asked.reply(set_entry(9))
                                                                                : asked.error(ENOENT)};
  });
  const SetListing listing = read_sets(session, kPort, std::vector<std::uint32_t>{8, 9}).value();
  ASSERT_EQ(listing.sets.size(), 1);
  EXPECT_EQ(listing.sets[0].id, 9);
}

TEST(CounterSets, ASkippedSetThatOnlyADumpCanHoldIsDumpedAgain) {
  int dumps = 0;
  Session session = session_with([&](const Asked& asked) {
    if (!asked.is_dump) return Datagrams{asked.error(EMSGSIZE)};
    return Datagrams{asked.reply(++dumps == 1 ? "" : set_table(set_entry(9))), asked.done()};
  });
  const SetListing listing = read_sets(session, kPort, std::vector<std::uint32_t>{9}).value();
  EXPECT_THAT(listing.sets, ElementsAre(testing::Field(&CounterSet::id, 9)));
  EXPECT_THAT(listing.unreadable, ElementsAre());
}

TEST(Resources, RepeatedEntriesCountOnceAndAnImplicitRegionHasNoSize) {
  const auto region = [](std::uint32_t id, std::uint64_t length) {
    return attribute(kMr.entry, u32(kMr.id, id) + u64(RDMA_NLDEV_ATTR_RES_MRLEN, length));
  };
  Session session = session_with([&](const Asked& asked) {
    return Datagrams{
        asked.reply(attribute(kMr.table, region(0, 4096) + region(1, UINT64_MAX) + region(0, 4096))),
        asked.done()};
  });
  const auto regions = list_objects(session, 0, kMr).value();
  ASSERT_EQ(regions.size(), 2);
  EXPECT_EQ(regions[0].registered_bytes + regions[1].registered_bytes, 4096);
}

}  // namespace
}  // namespace collectors::netlink
