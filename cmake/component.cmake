add_library(conventions INTERFACE)
target_include_directories(conventions INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(conventions INTERFACE -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                                             $<$<BOOL:${WARNINGS_AS_ERRORS}>:-Werror>)
target_link_libraries(conventions INTERFACE tl::expected fmt::fmt Threads::Threads)

# add_component(NAME FOLDER [LIBRARY...]): a library of the sources directly in FOLDER.
function(add_component name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC conventions ${ARGN})
endfunction()

# subfolders(VARIABLE): the names of the current folder's subfolders.
function(subfolders variable)
  file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
  list(FILTER entries EXCLUDE REGEX "\\.")
  set(${variable} ${entries} PARENT_SCOPE)
endfunction()
