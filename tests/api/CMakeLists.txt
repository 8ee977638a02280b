foreach(topic handles hosts)
    sill_add_test(api_${topic} ${topic}_test.c)
    target_link_libraries(api_${topic} PRIVATE store_fixture)
endforeach()

# What a host that embeds Sill relies on before it makes a call. Sanitizers add nothing to it.
if(SILL_SANITIZE)
    return()
endif()

add_test(NAME api_headers_c COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-headers
                                    ${CMAKE_C_COMPILER} -x c -std=c11)
find_program(CXX_COMPILER NAMES c++ g++ clang++)
if(CXX_COMPILER)
    add_test(NAME api_headers_cxx COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-headers
                                          ${CXX_COMPILER} -x c++ -std=c++11)
endif()

add_test(NAME api_symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-symbols $<TARGET_FILE:sill>)

find_program(PYTHON python3)
if(PYTHON)
    add_test(NAME api_constants COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_constants.py
                                        ${CMAKE_C_COMPILER})
    add_test(NAME api_includes COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_includes.py)
endif()

if(SILL_INSTALL AND SILL_BUILD_CLI AND NOT SILL_LMDB_SOURCE_DIR)
    add_test(NAME api_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-install
                                      ${PROJECT_BINARY_DIR})
endif()
