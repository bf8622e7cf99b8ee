# The library as module.js and module.wasm, for the web page. scripts/web runs this build.
add_executable(module $<TARGET_OBJECTS:pure> $<TARGET_OBJECTS:objects> web/no_processes.c
               "${RTS_CJSON_SOURCE}/cJSON.c")
set_source_files_properties("${RTS_CJSON_SOURCE}/cJSON.c" PROPERTIES COMPILE_OPTIONS -w)

# What web/library.js calls. The linker drops all that these do not reach.
set(exports malloc free rts_version_string rts_open rts_close rts_set rts_error rts_usage_error rts_select
            rts_diagnose_text rts_explain rts_status rts_render)
list(JOIN exports ",_" exports)
target_link_options(module PRIVATE -sEXPORTED_FUNCTIONS=_${exports} -sEXPORTED_RUNTIME_METHODS=UTF8ToString --no-entry
  -sENVIRONMENT=web -sMODULARIZE -sEXPORT_NAME=createModule -sALLOW_MEMORY_GROWTH -sDYNAMIC_EXECUTION=0)

# The page has a limit on its size, and shows neither of these fields.
add_custom_command(OUTPUT catalog_data.c APPEND COMMAND ${CMAKE_COMMAND} "-DTABLES=${table_list}" -DOUTPUT=catalog_data.c
  "-DWITHOUT=source|note" -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")
