"""The engine on one device beside the PyTorch twin on the same, and the GPU's targets.

PYTHONPATH=. python tests/engine/nn/cuda/bench_device.py cpu|cuda IMAGE. Needs only PyTorch.
Exits 1 when a GPU misses a target.

With "host IMAGE [MODEL...]", it measures the host's share instead: the CUDA back end's own source
runs over a device that takes no time. That needs the toolkit, but no GPU and no PyTorch.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[4]


def pytorch_slices_per_second(device, batch):
    """Eager mode; half precision on a GPU. The weights' values do not matter to speed."""
    import torch

    from training.rexswinunet import Config, RexSwinUnet

    torch.backends.cudnn.benchmark = True
    recipe = json.loads((ROOT / "training/recipes/abdomen-ct.json").read_text(encoding="utf-8"))
    config = Config(in_channels=5, classes=14, **recipe["config"])
    kind = torch.half if device == "cuda" else torch.float
    network = RexSwinUnet(config).eval().to(device, kind, memory_format=torch.channels_last)
    images = torch.rand(batch, config.size, config.size, config.in_channels).to(device, kind)

    def run(count):
        start = time.perf_counter()
        for _ in range(count):
            scores = network(images)
        scores[0, 0, 0, 0].item()
        return time.perf_counter() - start

    with torch.inference_mode():
        run(2)
        count = int(1 / run(1)) + 1
        return batch * count / run(count)


def measure_host(image, models):
    folder = ROOT / "build/tests/engine/nn/cuda"
    with tempfile.TemporaryDirectory() as cache:
        backend = {"ORGANZA_GPU_BACKEND": str(folder / "libinstant.so"), "XDG_CACHE_HOME": cache}
        for model in models:
            command = [folder / "bench-device", image, model, "host"]
            times = json.loads(subprocess.check_output(command, env={**os.environ, **backend}))
            print(
                f"{model}, 512 x 512 x 150, the host's share from memory to mask: "
                f"{times['warm_s']:.3f} s warm, {times['cold_s']:.3f} s in the first run"
            )


def main():
    device, image, *models = sys.argv[1:]
    if device == "host":
        return measure_host(image, models or ["abdomen-ct"])
    # In the packed check, our programs bring libraries that PyTorch must not see.
    libraries = os.environ.get("ORGANZA_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH", ""))

    def run(program, *arguments):
        environment = {**os.environ, "LD_LIBRARY_PATH": libraries}
        return json.loads(subprocess.check_output([ROOT / program, *arguments], env=environment))

    ours = run("build/tests/engine/nn/cuda/bench-device", image, "abdomen-ct", device)
    ours["slices_per_s"] = run("build/tests/bench/bench-network", "abdomen-ct", device)
    batches = (16, 64, 150, 300) if device == "cuda" else (1, 2, 4, 8)
    theirs, batch = max((pytorch_slices_per_second(device, n), n) for n in batches)

    ratio = ours["slices_per_s"] / theirs
    print(f"{ours['device']}, 512 x 512 x 150; PyTorch {version('torch')}")
    print(f"network: {ours['slices_per_s']:.0f} slices/s, PyTorch {theirs:.0f} at batch {batch}")
    print(f"memory to mask, first run: {ours['cold_s']:.2f} s")
    results = [
        (f"network against PyTorch: {ratio:.2f} times", "1.5", ratio >= 1.5),
        (f"memory to mask, warm: {ours['warm_s']:.3f} s", "0.1", ours["warm_s"] <= 0.1),
    ]
    if device == "cuda":
        dice = ours["lowest_dice"]
        results.append((f"lowest Dice against the CPU: {dice:.4f}", "0.999", dice >= 0.999))
    for line, target, met in results:
        outcome = f" (target on an H100 {target}: {'met' if met else 'MISSED'})"
        print(line + outcome * (device == "cuda"))
    return device == "cuda" and not all(met for _, _, met in results)


if __name__ == "__main__":
    sys.exit(main())
