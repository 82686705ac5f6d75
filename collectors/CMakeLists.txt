add_component(core core config)
add_component(sysfs sources/sysfs core)
add_component(netlink sources/netlink core PkgConfig::mnl)
add_component(host host sysfs netlink)
add_component(umad sources/umad core ibumad ibmad)

# Every other folder is a collector.
subfolders(folders)
list(REMOVE_ITEM folders core sources host)
foreach(collector ${folders})
  add_component(${collector} ${collector} host)
endforeach()
add_component(catalog . ${folders})
target_link_libraries(fabric PUBLIC umad)
