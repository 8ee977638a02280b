find_package(ZLIB REQUIRED)

add_library(cli_harness STATIC harness.c)
target_link_libraries(cli_harness PUBLIC test_support ZLIB::ZLIB)
target_compile_definitions(
    cli_harness PUBLIC SILL_COMMAND="$<TARGET_FILE:sill_cli>"
                       FLIGHTS_PATH="${PROJECT_SOURCE_DIR}/demo/flights.csv.gz")
add_dependencies(cli_harness sill_cli)

function(sill_add_cli_test name)
    sill_add_test(cli_${name} ${name}_test.c ${ARGN})
    target_link_libraries(cli_${name} PRIVATE cli_harness)
endfunction()

sill_add_cli_test(flights flights.c flights_model.c)
sill_add_cli_test(input)
sill_add_cli_test(saved)
sill_add_cli_test(json)
sill_add_cli_test(aside)
sill_add_cli_test(formats_resume)
sill_add_cli_test(values)
sill_add_cli_test(zone)
sill_add_cli_test(late)
sill_add_cli_test(usage)
sill_add_cli_test(crash)
sill_add_cli_test(resume writer.c)
sill_add_cli_test(process)
sill_add_cli_test(threads)
sill_add_cli_test(format)
sill_add_cli_test(terminal)
sill_add_cli_test(inspect writer.c)
sill_add_cli_test(scan writer.c)
sill_add_cli_test(manual writer.c)
target_compile_definitions(cli_manual PRIVATE SHARE_PATH="${PROJECT_BINARY_DIR}/share"
                                              SOURCE_PATH="${CMAKE_CURRENT_SOURCE_DIR}")
sill_add_cli_test(move)

# The checks of crashtest and bench must be able to fail, so they run in a command whose library can
# be given faults.
add_executable(faulty_sill $<TARGET_OBJECTS:sill_cli> crashtest_faults.c)
target_link_libraries(faulty_sill PRIVATE sill sill_harness ZLIB::ZLIB Threads::Threads)
foreach(call table_apply table_purge checkpoint_finish store_commit)
    target_link_options(faulty_sill PRIVATE LINKER:--wrap=sill_${call})
endforeach()
add_dependencies(faulty_sill sill_cli)
foreach(name crashtest bench)
    sill_add_test(cli_${name} ${name}_test.c harness.c)
    target_link_libraries(cli_${name} PRIVATE ZLIB::ZLIB)
    target_compile_definitions(cli_${name} PRIVATE SILL_COMMAND="$<TARGET_FILE:faulty_sill>"
                               FLIGHTS_PATH="${PROJECT_SOURCE_DIR}/demo/flights.csv.gz")
    add_dependencies(cli_${name} faulty_sill)
endforeach()

# A sanitizer's shadow memory would be counted as the command's.
if(NOT SILL_SANITIZE)
    sill_add_cli_test(memory)
    sill_add_cli_test(large_store writer.c)
endif()

# These guard what a release promises, and run no code that the tests above do not.
if(NOT SILL_SANITIZE)
    add_test(NAME cli_interface
             COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/interface.py $<TARGET_FILE:sill_cli>)
    add_test(NAME cli_fixtures
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/resume $<TARGET_FILE:sill_cli>)
endif()
