# The targets sill::static and sill::shared, and sill::sill for the one that BUILD_SHARED_LIBS picks.

file(GLOB sources CONFIGURE_DEPENDS base/*.c spill/*.c recovery/*.c store/*.c
     window/*/*.c)
add_library(sill_objects OBJECT ${sources})
target_include_directories(sill_objects PRIVATE include ${PROJECT_SOURCE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(sill_objects PRIVATE sill_lmdb sill_lz4 Threads::Threads)
set_target_properties(sill_objects PROPERTIES C_VISIBILITY_PRESET hidden
                                              POSITION_INDEPENDENT_CODE ON)

# Only this file may use AVX2, and it runs only where the processor has it.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    set_source_files_properties(base/hash_wide.c PROPERTIES COMPILE_OPTIONS "-mavx2;-fno-lto")
endif()

# The files are small, and hot paths cross several, so they are optimised together.
set(prelink_options "")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT SILL_SANITIZE AND CMAKE_BUILD_TYPE MATCHES "^Rel")
    # Joining neighbouring fields into vectors makes loads wait for the stores just before them.
    target_compile_options(sill_objects PRIVATE -flto -fno-semantic-interposition
                                                -fno-tree-slp-vectorize)
    set(prelink_options -flto -flto-partition=one -flinker-output=nolto-rel -fPIC)
endif()

# Hidden symbols still clash with a program's own in a static link. So the objects become one, in
# which only the API is global.
set(whole ${PROJECT_BINARY_DIR}/sill.o)
add_custom_command(OUTPUT ${whole}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${prelink_options} $<TARGET_OBJECTS:sill_objects>
            -o ${whole}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole}
    DEPENDS sill_objects $<TARGET_OBJECTS:sill_objects>
    COMMAND_EXPAND_LISTS VERBATIM)

add_custom_target(sill_whole DEPENDS ${whole}) # Or both libraries would make it at once.

foreach(kind static shared)
    string(TOUPPER ${kind} type)
    add_library(sill_${kind} ${type} ${whole})
    add_library(sill::${kind} ALIAS sill_${kind})
    add_dependencies(sill_${kind} sill_whole)
    set_target_properties(sill_${kind} PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME sill
                                                  EXPORT_NAME ${kind})
    target_include_directories(sill_${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(sill_${kind} PRIVATE $<BUILD_INTERFACE:sill_lmdb> $<BUILD_INTERFACE:sill_lz4>
                                               Threads::Threads)
    if(NOT SILL_INSTALL)
        set_target_properties(sill_${kind} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endforeach()
target_link_libraries(sill_static INTERFACE $<INSTALL_INTERFACE:lmdb> $<INSTALL_INTERFACE:lz4>)
# No release breaks a program that was linked against an earlier one, so the SONAME stays.
set_target_properties(sill_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

if(BUILD_SHARED_LIBS)
    set(default_kind shared)
else()
    set(default_kind static)
endif()
add_library(sill ALIAS sill_${default_kind})
add_library(sill::sill ALIAS sill_${default_kind})
