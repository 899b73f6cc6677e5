"""The bundled networks on the CPU, beside PyTorch, ONNX Runtime and OpenVINO.

PYTHONPATH=. python tests/bench/bench_network.py [MODEL_FILE...], on an idle machine, with
tests/bench/requirements.txt installed. All run the same weights, and each peer gets the better of
all cores on one slice and one slice on each core. The targets are against the peers in single
precision; their quickest is shown too, without a check of its accuracy. Exits 1 on a missed target.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import openvino
import torch
from onnxruntime.quantization import CalibrationDataReader, quantize_static

from training.model_file import load_model

ROOT = Path(__file__).resolve().parents[2]
CORES = len(os.sched_getaffinity(0))
ROUNDS = 3
OVER_PYTORCH, OVER_RUNTIMES = 2.0, 3.0


def rate(calls):
    """Slices a second, with each call repeated on a thread of its own."""

    def repeat(call):
        call()
        start, count = time.perf_counter(), 0
        while time.perf_counter() - start < 0.7:
            count += len(call())
        return count / (time.perf_counter() - start)

    with ThreadPoolExecutor(len(calls)) as pool:
        return sum(pool.map(repeat, calls))


def pytorch_variants(network, image):
    def call(threads, batch):
        images = torch.from_numpy(image).repeat(batch, 1, 1, 1)

        def run():
            torch.set_num_threads(threads)
            with torch.inference_mode():
                return network(images)

        return run

    return [[call(CORES, 1)], [call(CORES, 4)], [call(1, 1)] * CORES]


def onnx_runtime_variants(path, image):
    def call(threads):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        return lambda: session.run(None, {"image": image})[0]

    return [[call(CORES)], [call(1)] * CORES]


def in_eight_bits(path, image):
    class OneImage(CalibrationDataReader):
        left = iter([{"image": image}])

        def get_next(self):
            return next(self.left, None)

    quantized = path.with_suffix(".int8.onnx")
    quantize_static(path, quantized, OneImage(), op_types_to_quantize=["Conv", "MatMul"])
    return quantized


def openvino_variants(path, image, precision="f32"):
    def calls(streams):
        settings = {"NUM_STREAMS": str(streams), "INFERENCE_PRECISION_HINT": precision}
        compiled = openvino.Core().compile_model(path, "CPU", settings)

        def run(request):
            request.start_async([image], share_inputs=True)
            request.wait()
            return request.get_output_tensor().data

        return [lambda r=compiled.create_infer_request(): run(r) for _ in range(streams)]  # noqa: B008

    return [calls(1), calls(CORES)]


def bench(model, onnx_path):
    recipe, network = load_model(model)
    config = recipe.config
    network.to(memory_format=torch.channels_last)
    image = np.random.default_rng(0).random((1, config.size, config.size, config.in_channels), "f")
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        expected = network(torch.from_numpy(image)).numpy()
        inputs = (torch.from_numpy(image),)
        torch.onnx.export(network, inputs, onnx_path, input_names=["image"], verbose=False)
    peers = {
        "PyTorch": pytorch_variants(network, image),
        "ONNX Runtime": onnx_runtime_variants(onnx_path, image),
        "OpenVINO": openvino_variants(onnx_path, image),
    }
    for variants in peers.values():
        np.testing.assert_allclose(np.asarray(variants[0][0]()), expected, atol=1e-3)

    peers["ONNX Runtime in 8 bits"] = onnx_runtime_variants(in_eight_bits(onnx_path, image), image)
    if "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        peers["OpenVINO in bfloat16"] = openvino_variants(onnx_path, image, "bf16")

    best = dict.fromkeys(["Organza", *peers], 0.0)
    command = [ROOT / "build/tests/bench/bench-network", model, "cpu"]
    for _ in range(ROUNDS):
        best["Organza"] = max(best["Organza"], float(subprocess.check_output(command)))
        for name, variants in peers.items():
            best[name] = max(best[name], *map(rate, variants))
    over_pytorch = best["Organza"] / best["PyTorch"]
    over_runtimes = best["Organza"] / max(best["ONNX Runtime"], best["OpenVINO"])
    print(f"{model.stem}, slices a second:", ", ".join(f"{n} {r:.1f}" for n, r in best.items()))
    print(f"  {over_pytorch:.2f} times PyTorch (target {OVER_PYTORCH})")
    print(f"  {over_runtimes:.2f} times the better runtime (target {OVER_RUNTIMES})", flush=True)
    return over_pytorch >= OVER_PYTORCH and over_runtimes >= OVER_RUNTIMES


def main():
    onnxruntime.disable_telemetry_events()
    bundled = sorted((ROOT / "data/models").glob("*.safetensors"))
    models = list(map(Path, sys.argv[1:])) or [path for path in bundled if path.stem != "click"]
    print(f"{CORES} cores; PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__},")
    print(f"OpenVINO {openvino.__version__}")
    with tempfile.TemporaryDirectory() as scratch:
        met = [bench(model, Path(scratch) / f"{model.stem}.onnx") for model in models]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
