# What cmake --install puts beside the command, and the .deb that cpack makes of it all.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS sill_static sill_shared EXPORT sill INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE PATTERN *.expected EXCLUDE)

# xxHash is compiled in. LMDB, LZ4 and zlib stay the system's own libraries.
if(EXISTS /usr/share/doc/libxxhash-dev/copyright)
    install(FILES /usr/share/doc/libxxhash-dev/copyright TYPE DOC RENAME xxhash.copyright)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sill)
install(EXPORT sill NAMESPACE sill:: FILE sill-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(sill-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES packaging/sill-config.cmake ${PROJECT_BINARY_DIR}/sill-config-version.cmake
        DESTINATION ${package_dir})

# Relative paths, so that it holds under any --prefix.
file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR}
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/sill.pc.in sill.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sill.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(top_level)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The Sill maintainers")
    set(CPACK_PACKAGE_DESCRIPTION "The library, its headers and the sill command.")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION database)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
    set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS tzdata)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "liblmdb-dev, liblz4-dev")
    include(CPack)
endif()
