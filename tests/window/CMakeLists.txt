add_library(window_job STATIC job.c)
target_link_libraries(window_job PUBLIC test_support)

foreach(name api model scale script)
    sill_add_test(window_${name} ${name}.c)
    target_link_libraries(window_${name} PRIVATE window_job)
endforeach()
target_sources(window_model PRIVATE reference.c)
target_sources(window_script PRIVATE store_commands.c window_commands.c)
