# find_package(sill) gives sill::sill, which is sill::shared, and sill::static.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/sill-targets.cmake)
if(NOT TARGET sill::sill)
    add_library(sill::sill INTERFACE IMPORTED)
    target_link_libraries(sill::sill INTERFACE sill::shared)
endif()
