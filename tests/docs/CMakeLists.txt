sill_add_test(docs_snippets snippets_test.c)

# Sanitizers add nothing to the rest.
find_program(PYTHON python3)
if(SILL_SANITIZE OR NOT PYTHON)
    return()
endif()

add_test(NAME docs_pages COMMAND ${PYTHON} -B tests/docs/check_pages.py docs/guide.md
         docs/install.md docs/aggregates.md docs/collections.md docs/timers.md docs/windows.md
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
if(SILL_BUILD_CLI)
    add_test(NAME docs_shell COMMAND ${PYTHON} -B tests/docs/run_shell.py ${PROJECT_BINARY_DIR}
                                     docs/guide.md WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endif()
