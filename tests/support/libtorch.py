"""A made-up libtorch zip, with enough in it to compile against."""

import io
import zipfile

CONFIG = """add_library(torch INTERFACE IMPORTED)
target_include_directories(torch INTERFACE "${CMAKE_CURRENT_LIST_DIR}/../../../include")
set(TORCH_LIBRARIES torch)
"""


def publish_libtorch(hosts):
    """The one that goes with the usual PyTorch index. Returns its path."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("libtorch/share/cmake/Torch/TorchConfig.cmake", CONFIG)
        archive.writestr(
            "libtorch/include/torch/torch.h", "namespace torch::cuda { int device_count() { return 7; } }\n"
        )
        for gfx in ("gfx1100", "gfx1201"):
            archive.writestr(f"libtorch/lib/rocblas/library/TensileLibrary_lazy_{gfx}.dat", "")
    path = "download.pytorch.org/libtorch/rocm7.2/libtorch-shared-with-deps-2.13.0+rocm7.2.zip"
    hosts.paths[path] = out.getvalue()
    return path
