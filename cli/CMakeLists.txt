find_package(ZLIB)
sill_require(ZLIB_FOUND zlib1g-dev)

# Includes point one way: common, query, input, output, run, look, move, then the others.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.c)
add_executable(sill_cli ${cli_sources})
target_include_directories(sill_cli PRIVATE .)
target_include_directories(sill_cli SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(sill_cli PRIVATE sill sill_harness ZLIB::ZLIB Threads::Threads)
set_target_properties(sill_cli PROPERTIES OUTPUT_NAME sill
                                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(GNUInstallDirs)
install(TARGETS sill_cli)

# The command writes these itself, from its tables of options.
function(sill_add_manual_file path)
    set(file ${PROJECT_BINARY_DIR}/share/${path})
    cmake_path(GET file PARENT_PATH folder)
    add_custom_command(TARGET sill_cli POST_BUILD BYPRODUCTS ${file}
        COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
        COMMAND sill_cli ${ARGN} > ${file})
    cmake_path(GET path PARENT_PATH destination)
    # Debian's zsh looks in site-functions only under /usr/local.
    if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
        string(REPLACE site-functions vendor-completions destination ${destination})
    endif()
    install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DATADIR}/${destination})
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
    sill_add_manual_file(man/man1/sill.1 man)
    sill_add_manual_file(bash-completion/completions/sill completion bash)
    sill_add_manual_file(zsh/site-functions/_sill completion zsh)
endif()
