#include <iostream>
#include <torch/torch.h>

// ROCm's libtorch keeps CUDA's names.
int main() { std::cout << "GPUs: " << static_cast<int>(torch::cuda::device_count()) << '\n'; }
