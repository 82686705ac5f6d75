# libFuzzer needs Clang and -DSANITIZE=fuzzer-no-link,... Elsewhere the fuzzers are only known to the linter.
foreach(fuzzer cgroup configuration mad name_map netlink sysfs_values)
  add_executable(fuzz_${fuzzer} EXCLUDE_FROM_ALL ${fuzzer}.cpp entry.cpp)
  target_link_libraries(fuzz_${fuzzer} PRIVATE procfs text umad fake_netlink)
  target_link_options(fuzz_${fuzzer} PRIVATE -fsanitize=fuzzer)
  list(APPEND fuzzers fuzz_${fuzzer})
endforeach()
add_custom_target(fuzzers DEPENDS ${fuzzers})
