# These stand in for calls that a sanitizer makes before it is ready to check any code.
add_library(faulty_libc OBJECT libc/fault.c libc/file_calls.c libc/memory_calls.c libc/quota.c)
target_include_directories(faulty_libc PRIVATE ..)
target_compile_options(faulty_libc PRIVATE -fno-sanitize=all -fno-builtin -U_FORTIFY_SOURCE)

add_library(faults_host STATIC compare.c host.c host_tables.c host_transfer.c model.c sweep.c)
target_link_libraries(faults_host PUBLIC store_fixture)

foreach(topic bulk damage full_disk operators permissions store)
    sill_add_test(faults_${topic} ${topic}_test.c)
    target_link_libraries(faults_${topic} PRIVATE faulty_libc faults_host ${CMAKE_DL_LIBS})
    set_target_properties(faults_${topic} PROPERTIES ENABLE_EXPORTS ON)
endforeach()
target_sources(faults_operators PRIVATE operators.c)
target_sources(faults_damage PRIVATE damage.c)
target_include_directories(faults_damage SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(faults_damage PRIVATE sill_lmdb)
