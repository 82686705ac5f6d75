include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/rdma-exporter)

install(TARGETS rdma-exporter)
install(FILES docs/rdma-exporter.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY docs/ TYPE DOC FILES_MATCHING PATTERN *.md)
install(FILES config/example.yaml DESTINATION ${data})
install(DIRECTORY deploy/prometheus deploy/grafana/dashboards DESTINATION ${data})

# systemd looks in lib, whatever the platform calls its library folder.
install(FILES deploy/systemd/rdma-exporter.service DESTINATION lib/systemd/system)
install(FILES deploy/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME rdma-exporter.conf)
install(FILES deploy/systemd/links.conf deploy/systemd/other-namespaces.conf
              deploy/systemd/90-rdma-exporter-fabric.rules DESTINATION ${data}/systemd)
