# Built by tests/fuzz/run. Other builds only describe the sources, for the linter.
file(GLOB target_sources CONFIGURE_DEPENDS *_fuzz.c)
file(GLOB shared_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM shared_sources ${target_sources})
if(SILL_SANITIZE MATCHES fuzzer)
    # The targets use the library's insides, but none of window/.
    get_target_property(library_sources sill_objects SOURCES)
    list(FILTER library_sources INCLUDE REGEX "/(base|spill|recovery|store)/[^/]*$")
    list(APPEND shared_sources ${library_sources})
endif()

add_library(fuzz_shared STATIC EXCLUDE_FROM_ALL ${shared_sources})
target_include_directories(fuzz_shared PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}
                                              ${XXHASH_INCLUDE_DIR})
target_link_libraries(fuzz_shared PUBLIC sill_lmdb sill_lz4 Threads::Threads)

# The command's parsers, without source.c: the target for rows has its own.
add_library(fuzz_parsers INTERFACE)
target_include_directories(fuzz_parsers INTERFACE ${PROJECT_SOURCE_DIR}/include
                                                  ${PROJECT_SOURCE_DIR}/cli)
if(SILL_SANITIZE MATCHES fuzzer)
    set(cli ${PROJECT_SOURCE_DIR}/cli)
    file(GLOB parser_sources CONFIGURE_DEPENDS ${cli}/input/*.c ${cli}/query/*.c ${cli}/common/*.c)
    list(FILTER parser_sources EXCLUDE REGEX "/(source|fingerprint|relay|command|help)\\.c$")
    add_library(parsers STATIC EXCLUDE_FROM_ALL ${parser_sources} ${cli}/run/reader.c)
    target_include_directories(parsers PRIVATE ${PROJECT_SOURCE_DIR}/include ${cli})
    target_link_libraries(fuzz_parsers INTERFACE parsers m)
endif()

file(GLOB parser_targets CONFIGURE_DEPENDS cli/*_fuzz.c)
foreach(source ${target_sources} ${parser_targets})
    string(REGEX REPLACE ".*/(.*)_fuzz.c" "fuzz_\\1" name ${source})
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    if(source IN_LIST parser_targets)
        target_link_libraries(${name} PRIVATE fuzz_parsers)
    else()
        target_link_libraries(${name} PRIVATE fuzz_shared)
    endif()
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
