# The target sill: static, or shared with -DBUILD_SHARED_LIBS=ON.

file(GLOB sources CONFIGURE_DEPENDS base/*.c spill/*.c recovery/*.c store/*.c window/*.c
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

add_library(sill ${whole})
add_library(sill::sill ALIAS sill)
set_target_properties(sill PROPERTIES LINKER_LANGUAGE C)
target_include_directories(sill PUBLIC include)
target_link_libraries(sill PRIVATE sill_lmdb sill_lz4 Threads::Threads)
