find_package(ZLIB)
sill_require(ZLIB_FOUND zlib1g-dev)

# Includes point one way: common, query, input, output, run, look, move, then crashtest and bench.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.c)
add_executable(sill_cli ${cli_sources})
target_include_directories(sill_cli PRIVATE .)
target_include_directories(sill_cli SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(sill_cli PRIVATE sill sill_harness ZLIB::ZLIB Threads::Threads)
set_target_properties(sill_cli PROPERTIES OUTPUT_NAME sill
                                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
