add_component(text text)
add_component(log log text spdlog::spdlog_header_only) # the shared library would keep 0.5 MiB resident
add_component(registry registry core log)
add_component(scheduler scheduler registry)
add_component(exposition exposition registry sysfs PkgConfig::isal PkgConfig::prometheus ZLIB::ZLIB)
add_component(http http core log civetweb crypt)
add_component(status status scheduler exposition netns)
add_component(exporter . catalog scheduler exposition http status CLI11::CLI11)
set_source_files_properties(exposition/own_metrics.cpp PROPERTIES COMPILE_DEFINITIONS
                                                                  RDMA_EXPORTER_VERSION="${PROJECT_VERSION}")
if(NOT SANITIZE)
  # These run rarely, and their code stays in memory.
  set_property(TARGET config exporter log status APPEND PROPERTY COMPILE_OPTIONS -Os)
endif()

add_executable(rdma-exporter main.cpp)
target_link_libraries(rdma-exporter PRIVATE exporter)
set_target_properties(rdma-exporter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
