find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_library(test_libraries INTERFACE)
target_link_libraries(test_libraries INTERFACE GTest::gmock_main rapidcheck)

add_subdirectory(unit)
