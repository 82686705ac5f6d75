cmake_minimum_required(VERSION 3.25)
project(
  rdma-exporter
  VERSION 0.1.0
  DESCRIPTION "Prometheus exporter for RDMA hosts and InfiniBand fabrics"
  LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests, which need GoogleTest and RapidCheck" OFF)
option(WARNINGS_AS_ERRORS "Fail on a compiler warning" OFF)
set(SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}") # less code to keep in memory

add_compile_options(-ffunction-sections -fdata-sections -fstack-protector-strong)
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:-z,relro,-z,now)
if(SANITIZE)
  add_compile_options(-fsanitize=${SANITIZE} -fno-sanitize-recover=all -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/component.cmake)

add_subdirectory(config)
add_subdirectory(collectors)
add_subdirectory(exporter)
include(cmake/install.cmake)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
