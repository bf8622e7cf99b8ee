cmake_minimum_required(VERSION 3.18)
project(choose C)

find_package(rocm_torch_select 0.1 REQUIRED)

add_executable(choose choose.c)
target_link_libraries(choose PRIVATE rocm_torch_select::shared)

if(TARGET rocm_torch_select::static)
  add_executable(choose-static choose.c)
  target_link_libraries(choose-static PRIVATE rocm_torch_select::static)
endif()
