"""One pass of a network of nnInteractive's size in PyTorch on the CPU, which is the least that a
click costs it. The weights are random. bench-prompt gives the bundled model's times.

python tests/bench/bench_interactive.py [--patch N] [--rounds N], on an idle machine, with
tests/engine/segment/patches/requirements.txt installed.
"""

import argparse
import os
import resource
import time

import torch
from dynamic_network_architectures.architectures.unet import ResidualEncoderUNet

CHANNELS = 8


def build_network():
    """What nnU-Net's planner gives for its large residual encoder and a patch of 192 voxels."""
    return ResidualEncoderUNet(
        input_channels=CHANNELS,
        n_stages=6,
        features_per_stage=[32, 64, 128, 256, 320, 320],
        conv_op=torch.nn.Conv3d,
        kernel_sizes=3,
        strides=[1, 2, 2, 2, 2, 2],
        n_blocks_per_stage=[1, 3, 4, 6, 6, 6],
        num_classes=2,
        n_conv_per_stage_decoder=1,
        conv_bias=True,
        norm_op=torch.nn.InstanceNorm3d,
        norm_op_kwargs={"eps": 1e-5, "affine": True},
        nonlin=torch.nn.LeakyReLU,
        nonlin_kwargs={"inplace": True},
    ).eval()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patch", type=int, default=192, help="a multiple of 32, from 64")
    parser.add_argument("--rounds", type=int, default=2, help="the fastest counts")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    network, patch = build_network(), torch.randn(1, CHANNELS, *[options.patch] * 3)
    seconds = []
    with torch.inference_mode():
        for _ in range(options.rounds):
            start = time.perf_counter()
            network(patch)[0].argmax(0)
            seconds.append(time.perf_counter() - start)
    parameters = sum(weight.numel() for weight in network.parameters())
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads")
    print(f"{parameters / 1e6:.0f} million parameters, patch of {options.patch} voxels")
    print(f"One pass: {min(seconds):.2f} s; peak memory {peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
