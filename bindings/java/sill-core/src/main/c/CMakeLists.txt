# libsill-jni.so: Sill, LMDB and LZ4 in one file that needs only libc and exports only JNI_OnLoad.

file(GLOB jdks /usr/lib/jvm/*)
find_path(JNI_INCLUDE_DIR jni.h HINTS ${JAVA_HOME} ENV JAVA_HOME PATHS ${jdks} PATH_SUFFIXES include)
sill_require(JNI_INCLUDE_DIR default-jdk-headless)

add_library(sill-jni MODULE bridge.c checkpoint_calls.c library.c store_calls.c table_calls.c
                            transfer_calls.c)
target_include_directories(sill-jni SYSTEM PRIVATE ${JNI_INCLUDE_DIR} ${JNI_INCLUDE_DIR}/linux)
target_link_libraries(sill-jni PRIVATE sill)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(sill-jni PROPERTIES C_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports}
                                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/jni)
# nodelete: a pool that was never closed has threads that outlive its class loader.
# wrap: see library.c. text: fail if an archive holds any other code that a library cannot use.
target_link_options(sill-jni PRIVATE LINKER:--version-script=${exports} LINKER:--wrap=stderr
                                     LINKER:-z,nodelete LINKER:-z,defs LINKER:-z,text)

# Sill's licence, and the notices of what is linked in, go into the jar with it.
set(meta_inf ${PROJECT_BINARY_DIR}/META-INF)
configure_file(${PROJECT_SOURCE_DIR}/LICENSE ${meta_inf}/LICENSE COPYONLY)
foreach(library lmdb lz4 xxhash)
    set(notice /usr/share/doc/lib${library}-dev/copyright)
    if(EXISTS ${notice})
        configure_file(${notice} ${meta_inf}/licenses/${library}.copyright COPYONLY)
    else()
        message(WARNING "No notice for ${library}: add its licence before you pass these jars on")
    endif()
endforeach()
