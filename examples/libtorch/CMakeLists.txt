# Fetches the libtorch that suits this machine's GPU, or the one named with -DGPU=gfx1100.
cmake_minimum_required(VERSION 3.24)
project(count-gpus CXX)

set(GPU "" CACHE STRING "The GPUs to build for, instead of this machine's")
list(TRANSFORM GPU PREPEND "--gpu=" OUTPUT_VARIABLE gpu_options)

# The choice is kept, so that a new release does not arrive unasked. Delete the file to choose again.
string(MD5 key "${GPU}")
set(choice "${PROJECT_BINARY_DIR}/libtorch-${key}.cmake")
if(NOT EXISTS "${choice}")
  find_program(ROCM_TORCH_SELECT rocm-torch-select REQUIRED)
  execute_process(COMMAND "${ROCM_TORCH_SELECT}" --libtorch --format cmake ${gpu_options}
                  OUTPUT_VARIABLE variables COMMAND_ERROR_IS_FATAL ANY)
  file(WRITE "${choice}" "${variables}")
endif()
include("${choice}")
message(STATUS "libtorch ${ROCM_TORCH_VERSION} with ROCm ${ROCM_TORCH_ROCM}, for ${ROCM_TORCH_GFX}")

include(FetchContent)
FetchContent_Declare(libtorch URL "${ROCM_TORCH_LIBTORCH_URL}" DOWNLOAD_NAME libtorch.zip)
FetchContent_MakeAvailable(libtorch)

set(ENV{PYTORCH_ROCM_ARCH} "${ROCM_TORCH_GFX}")
set(Torch_DIR "${libtorch_SOURCE_DIR}/share/cmake/Torch")
find_package(Torch REQUIRED)

add_executable(count-gpus main.cpp)
target_compile_features(count-gpus PRIVATE cxx_std_17)
target_link_libraries(count-gpus PRIVATE ${TORCH_LIBRARIES})
