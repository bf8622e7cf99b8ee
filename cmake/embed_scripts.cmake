# Writes Python programs into a C file, NAME.py as the string rts_NAME_py:
# cmake -DSCRIPTS=a.py,b.py -DOUTPUT=file.c [-DFOR_WEB=1] -P embed_scripts.cmake
string(REPLACE "," ";" SCRIPTS "${SCRIPTS}")
set(arrays "#include <stddef.h>\n")
foreach(script IN LISTS SCRIPTS)
  get_filename_component(name "${script}" NAME_WE)
  file(READ "${script}" hex HEX)
  if(FOR_WEB AND NOT script MATCHES "/detector/")
    set(hex "") # the page installs nothing
  endif()
  string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," bytes "${hex}")
  string(APPEND arrays "const char rts_${name}_py[] = {\n${bytes}0};\n")
endforeach()
file(WRITE "${OUTPUT}" "${arrays}")
