add_component(core core config)
add_component(umad sources/umad core ibumad ibmad)

# Every other folder is a collector.
subfolders(folders)
list(REMOVE_ITEM folders core sources host)
foreach(collector ${folders})
  add_component(${collector} ${collector} core)
endforeach()
target_link_libraries(fabric PUBLIC umad)
