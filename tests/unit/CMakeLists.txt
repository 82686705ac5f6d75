include(GoogleTest)

# Each folder tests the component of its name, in a program of its own: build/tests/unit/FOLDER_test.
subfolders(folders)
foreach(component ${folders})
  file(GLOB sources CONFIGURE_DEPENDS ${component}/*.cpp)
  add_executable(${component}_test ${sources})
  target_compile_options(${component}_test PRIVATE -O0) # compiling them takes longer than running them
  target_link_libraries(${component}_test PRIVATE ${component} test_libraries)
  gtest_discover_tests(${component}_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
endforeach()
