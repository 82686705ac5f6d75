# libFuzzer needs Clang and -DSANITIZE=fuzzer-no-link,... Elsewhere the fuzzers are only known to the linter.
foreach(fuzzer cgroup configuration mad name_map netlink process sysfs_values web)
  add_executable(fuzz_${fuzzer} EXCLUDE_FROM_ALL ${fuzzer}.cpp entry.cpp)
  target_link_libraries(fuzz_${fuzzer} PRIVATE text umad fake_host)
  target_link_options(fuzz_${fuzzer} PRIVATE -fsanitize=fuzzer)
  list(APPEND fuzzers fuzz_${fuzzer})
endforeach()
target_link_libraries(fuzz_web PRIVATE http)
add_custom_target(fuzzers DEPENDS ${fuzzers})
