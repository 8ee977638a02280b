enable_language(CXX)

# Debian builds RocksDB with its assertions on. For figures to publish, name a release build, such
# as conda-forge's, with -DSILL_ROCKSDB_PREFIX=DIR in a new build directory.
set(SILL_ROCKSDB_PREFIX "" CACHE PATH "Where RocksDB is installed, if not with the system")
find_path(ROCKSDB_INCLUDE_DIR rocksdb/db.h HINTS ${SILL_ROCKSDB_PREFIX} PATH_SUFFIXES include)
find_library(ROCKSDB_LIBRARY rocksdb HINTS ${SILL_ROCKSDB_PREFIX} PATH_SUFFIXES lib)
if(NOT ROCKSDB_INCLUDE_DIR OR NOT ROCKSDB_LIBRARY)
    message(FATAL_ERROR "The benchmarks need RocksDB (on Debian: librocksdb-dev)")
endif()

file(GLOB bench_sources CONFIGURE_DEPENDS compare/*.c measures/*.c peers/*.cc)
add_executable(sill-bench ${bench_sources})
target_include_directories(sill-bench SYSTEM PRIVATE ${ROCKSDB_INCLUDE_DIR})
target_link_libraries(sill-bench PRIVATE sill_harness ${ROCKSDB_LIBRARY})
# A release build of RocksDB has no type information for a merge operator to refer to.
target_compile_options(sill-bench PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
if(SILL_ROCKSDB_PREFIX)
    # It may bring a newer C++ runtime than the compiler's, which is only found at run time.
    target_link_options(sill-bench PRIVATE LINKER:--allow-shlib-undefined)
endif()
set_target_properties(sill-bench PROPERTIES
    CXX_STANDARD 20
    CXX_STANDARD_REQUIRED ON
    CXX_EXTENSIONS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
