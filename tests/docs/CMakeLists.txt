find_program(PYTHON python3)
if(PYTHON)
    add_test(NAME docs_guide COMMAND ${PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_guide.py)
endif()
