# What the wheel holds beside its Python: the extension and the command, which both need only libc.
cmake_minimum_required(VERSION 3.20)
project(sillstore LANGUAGES C)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

# The library's own searches keep what these find. Without an archive they fall back to a shared
# library, which suits a wheel that is not passed on.
find_library(LMDB_LIBRARY liblmdb.a)
find_library(LZ4_LIBRARY liblz4.a)
find_library(ZLIB_LIBRARY NAMES libz.a z)

set(SILL_BUILD_CLI ON)
add_subdirectory(../.. sill EXCLUDE_FROM_ALL)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
python_add_library(_native MODULE ${sources})
add_dependencies(_native sill_cli)
target_link_libraries(_native PRIVATE sill::sill)
target_compile_features(_native PRIVATE c_std_11)
target_compile_options(_native PRIVATE -Wall -Wextra -Wconversion -Wshadow -Wvla
                                       $<$<BOOL:${SILL_WERROR}>:-Werror>)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(_native PROPERTIES C_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports}
                                         SUFFIX .abi3.so)
# wrap: see module.c. text: fail if an archive holds any other code that a library cannot use.
target_link_options(_native PRIVATE LINKER:--version-script=${exports} LINKER:--wrap=stderr
                                    LINKER:-z,text)

install(TARGETS _native DESTINATION sillstore COMPONENT python)
install(TARGETS sill_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)

foreach(package liblmdb-dev liblz4-dev libxxhash-dev zlib1g-dev)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    if(EXISTS ${notice})
        install(FILES ${notice} DESTINATION ${SKBUILD_METADATA_DIR}/licenses
                RENAME ${package}.copyright COMPONENT python)
    else()
        message(WARNING "No notice for ${package}: add its licence before you pass this wheel on")
    endif()
endforeach()
