#include "collectors/sources/netns/namespaces.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include "tests/fakes/fake_host.h"

namespace collectors::netns {
namespace {

struct NetnsTest : testing::Test, fakes::FakeHost {
  Namespace only_one() {
    const auto found = find_others(settings.paths);
    EXPECT_EQ(found.size(), 1);
    return found.empty() ? Namespace{} : found.begin()->second;
  }
  static Result<void> enter(const Namespace& space) {
    return run_inside(space, [] { ADD_FAILURE() << "ran in the wrong namespace"; });
  }
};

TEST_F(NetnsTest, OneThatShowsTwiceIsOne) {
  tree.write("proc/20/ns/net", "");
  std::filesystem::create_directory_symlink("20", tree.path("proc/3"));
  EXPECT_EQ(only_one().pids, (std::vector<std::uint32_t>{3, 20}));
}

TEST_F(NetnsTest, OneWhosePidHasEndedOrGoneToAnotherIsNotEntered) {
  tree.write("proc/10/ns/net", "");
  const Namespace space = only_one();
  std::filesystem::rename(space.path, tree.path("ended"));
  EXPECT_TRUE(enter(space).error().is(std::errc::no_such_file_or_directory));
  tree.write("proc/10/ns/net", "");
  EXPECT_EQ(enter(space).error().cause.value(), ESTALE);
  EXPECT_FALSE(is_reachable(space));
}

TEST_F(NetnsTest, ANameThatIsAPipeIsRefusedAndDoesNotBlock) {
  std::filesystem::create_directories(tree.path("run/netns"));
  ASSERT_EQ(::mkfifo(tree.path("run/netns/pipe").c_str(), 0600), 0);
  EXPECT_FALSE(enter(only_one()));
}

}  // namespace
}  // namespace collectors::netns
