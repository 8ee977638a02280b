# Finds LMDB, LZ4 and xxHash, as the targets sill_lmdb and sill_lz4 and XXHASH_INCLUDE_DIR.

set(SILL_LMDB_SOURCE_DIR "" CACHE PATH "Build LMDB from the 0.9 sources here (the folder of mdb.c)")

function(sill_require variable package)
    if(NOT ${variable})
        message(FATAL_ERROR "${variable} not found. On Debian: apt-get install ${package}")
    endif()
endfunction()

# The library in a jar must bring its dependencies with it.
if(SILL_BUILD_JNI)
    set(lmdb_name liblmdb.a)
    set(lz4_name liblz4.a)
else()
    set(lmdb_name lmdb)
    set(lz4_name lz4)
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

include(TestBigEndian)
test_big_endian(big_endian)
if(big_endian OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    message(FATAL_ERROR "Sill's file format needs a 64-bit little-endian machine")
endif()

if(SILL_LMDB_SOURCE_DIR)
    set(LMDB_INCLUDE_DIR ${SILL_LMDB_SOURCE_DIR})
    add_library(sill_lmdb STATIC ${SILL_LMDB_SOURCE_DIR}/mdb.c ${SILL_LMDB_SOURCE_DIR}/midl.c)
    target_compile_options(sill_lmdb PRIVATE -w)
    set_target_properties(sill_lmdb PROPERTIES C_VISIBILITY_PRESET hidden
                                               POSITION_INDEPENDENT_CODE ON)
else()
    find_path(LMDB_INCLUDE_DIR lmdb.h)
    find_library(LMDB_LIBRARY ${lmdb_name})
    sill_require(LMDB_INCLUDE_DIR liblmdb-dev)
    sill_require(LMDB_LIBRARY liblmdb-dev)
    add_library(sill_lmdb INTERFACE)
    target_link_libraries(sill_lmdb INTERFACE ${LMDB_LIBRARY})
endif()
target_include_directories(sill_lmdb SYSTEM INTERFACE ${LMDB_INCLUDE_DIR})

# LMDB 0.9 and 1.0 cannot read each other's files, so a build on another would strand every store.
file(STRINGS ${LMDB_INCLUDE_DIR}/lmdb.h lmdb_version REGEX "^#define MDB_VERSION_M(AJ|IN)OR")
if(NOT lmdb_version MATCHES "MAJOR[ \t]+0;.*MINOR[ \t]+9$")
    message(FATAL_ERROR "${LMDB_INCLUDE_DIR}/lmdb.h is not LMDB 0.9, whose file format Sill uses. "
                        "Point -DSILL_LMDB_SOURCE_DIR at the sources of a 0.9 release.")
endif()

find_path(LZ4_INCLUDE_DIR lz4.h)
find_library(LZ4_LIBRARY ${lz4_name})
sill_require(LZ4_INCLUDE_DIR liblz4-dev)
sill_require(LZ4_LIBRARY liblz4-dev)
add_library(sill_lz4 INTERFACE)
target_include_directories(sill_lz4 SYSTEM INTERFACE ${LZ4_INCLUDE_DIR})
target_link_libraries(sill_lz4 INTERFACE ${LZ4_LIBRARY})

find_path(XXHASH_INCLUDE_DIR xxhash.h)
sill_require(XXHASH_INCLUDE_DIR libxxhash-dev)
