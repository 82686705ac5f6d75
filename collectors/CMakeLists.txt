add_component(core core config)

# Every other folder is a collector.
subfolders(folders)
list(REMOVE_ITEM folders core sources host)
foreach(collector ${folders})
  add_component(${collector} ${collector} core)
endforeach()
