# The component `app` is warpwalk itself. `runtime` puts the compiler and the libraries that it runs with beside it, which a
# conda environment has already.
set(WARPWALK_RPATH "$ORIGIN/../lib/warpwalk/env/lib:$ORIGIN/../lib:/usr/local/cuda/lib64")
set_target_properties(warpwalk warpwalk-gui PROPERTIES INSTALL_RPATH "${WARPWALK_RPATH}")
install(TARGETS warpwalk warpwalk-gui COMPONENT app)
install(DIRECTORY assets kernels shaders "${WARPWALK_DATA}/runtime" DESTINATION share/warpwalk COMPONENT app PATTERN ".*" EXCLUDE)
install(DIRECTORY build-web/viewer DESTINATION share/warpwalk COMPONENT app)
install(DIRECTORY docs DESTINATION share/doc/warpwalk COMPONENT app)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE DESTINATION share/doc/warpwalk COMPONENT app)
install(FILES third_party/README.md DESTINATION share/doc/warpwalk/third_party COMPONENT app)
install(FILES packaging/warpwalk.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT app)

install(CODE "set(packaging [[${CMAKE_CURRENT_LIST_DIR}]])\nset(rpath [[${WARPWALK_RPATH}]])" ALL_COMPONENTS)
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
  set(staged "$ENV{DESTDIR}${prefix}")
]] ALL_COMPONENTS)
install(CODE [[
  # The toolchain's linker adds its own folder, which must not outlive the checkout.
  foreach(program warpwalk warpwalk-gui)
    file(RPATH_SET FILE "${staged}/bin/${program}" NEW_RPATH "${rpath}")
  endforeach()
  configure_file("${packaging}/warpwalk.desktop.in" "${staged}/share/applications/warpwalk.desktop" @ONLY)
  file(CREATE_LINK ../../fonts "${staged}/share/warpwalk/fonts" SYMBOLIC)
]] COMPONENT app)
install(CODE [[
  execute_process(COMMAND "${packaging}/install-runtime" "${staged}/lib/warpwalk/env" COMMAND_ERROR_IS_FATAL ANY)
  file(CREATE_LINK ../../lib/warpwalk/env/fonts "${staged}/share/warpwalk/fonts" SYMBOLIC)
]] COMPONENT runtime)
