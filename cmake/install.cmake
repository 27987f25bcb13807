include(GNUInstallDirs)

install(TARGETS troupe)
# The program acts as kubectl's plugin, or as its completer, when it is called by these names.
foreach(name kubectl-troupe kubectl_complete-troupe)
  file(CREATE_LINK troupe ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${name} TYPE BIN)
endforeach()
# Each shell finds its script in these places.
set(shells bash fish zsh)
set(scripts bash-completion/completions/troupe fish/vendor_completions.d/troupe.fish zsh/vendor-completions/_troupe)
foreach(shell script IN ZIP_LISTS shells scripts)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET script FILENAME name)
  set(made ${PROJECT_BINARY_DIR}/completions/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/completions)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:troupe>\" completion ${shell} OUTPUT_FILE \"${made}\"
    COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${made} DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder})
endforeach()
install(DIRECTORY messages/proto/ DESTINATION ${CMAKE_INSTALL_DATADIR}/troupe/proto FILES_MATCHING PATTERN *.proto)
install(DIRECTORY deploy/grafana deploy/helm deploy/prometheus DESTINATION ${CMAKE_INSTALL_DATADIR}/troupe)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
# systemd looks here under both /usr and /usr/local, whatever the folder for libraries is.
install(FILES deploy/systemd/troupe.service DESTINATION lib/systemd/system)

# The package has no scripts, so installing it starts and enables nothing.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Troupe maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "batch scheduler for shared clusters")
set(CPACK_PACKAGE_DESCRIPTION "Troupe schedules Kubernetes pods, or the work of a shim over gRPC, with queue
quotas, gangs and preemption. It is compatible with Apache YuniKorn.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For TLS to a directory whose certificate a public authority has signed.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, libldap-common")
include(CPack)
