# Objects rather than an archive, so that the interposer is linked whether or not a test names it.
# The command's own objects come too, all but its main().
file(GLOB simulator_sources CONFIGURE_DEPENDS *.c)
list(FILTER simulator_sources EXCLUDE REGEX "_test\\.c$")
add_library(power_simulator OBJECT ${simulator_sources})
target_include_directories(power_simulator SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(power_simulator PUBLIC store_fixture)

find_package(ZLIB REQUIRED)
foreach(topic disk recovery syncs)
    sill_add_test(power_${topic} ${topic}_test.c
                  "$<FILTER:$<TARGET_OBJECTS:sill_cli>,EXCLUDE,/main\\.c\\.o$>")
    target_link_libraries(power_${topic} PRIVATE power_simulator sill_harness sill_lmdb ZLIB::ZLIB)
    add_dependencies(power_${topic} sill_cli)
endforeach()
