find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_libraries INTERFACE)
target_link_libraries(test_libraries INTERFACE GTest::gmock_main rapidcheck)

add_subdirectory(unit)
add_subdirectory(fuzz)

add_library(fake_fabric STATIC fakes/fake_fabric.cpp fakes/fake_node.cpp)
target_link_libraries(fake_fabric PUBLIC umad)
target_link_libraries(umad_test PRIVATE fake_fabric)
target_link_libraries(fabric_test PRIVATE fake_fabric)

add_executable(fake_polls bench/fake_polls.cpp)
target_link_libraries(fake_polls PRIVATE fabric fake_fabric exposition)

# Preloaded into other people's programs too, which have no sanitizer's runtime.
add_library(mad_delay MODULE lab/mad_delay.c)
target_compile_options(mad_delay PRIVATE -Wall -Wextra -fno-sanitize=all)
target_link_options(mad_delay PRIVATE -fno-sanitize=all)
target_link_libraries(mad_delay PRIVATE ibumad)

add_library(fake_netlink STATIC fakes/fake_netlink.cpp)
target_link_libraries(fake_netlink PUBLIC netlink)
add_library(fake_host STATIC fakes/fake_host.cpp)
target_link_libraries(fake_host PUBLIC host fake_netlink)
foreach(component sysfs netlink netns host hw_counters links ports qp_counters resources ethtool)
  target_link_libraries(${component}_test PRIVATE fake_host)
endforeach()

add_executable(metrics_reference docs/metrics_reference.cpp)
target_link_libraries(metrics_reference PRIVATE exporter)

add_executable(writer bench/writer.cpp)
target_link_libraries(writer PRIVATE exposition)
