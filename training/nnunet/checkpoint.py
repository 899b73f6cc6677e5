"""PyTorch checkpoints, read without running anything that they name."""

import collections
import dataclasses
import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import Refusal

STORAGE_TYPES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "DoubleStorage": "<f8"}
# What torch.compile and training on several GPUs put before every name.
WRAPPERS = re.compile(r"^((_orig_mod|module)\.)+")


class Inert:
    """Stands for every class and function that a checkpoint names, and does nothing."""

    def __init__(self, *arguments: object, **keywords: object) -> None:
        pass

    __call__ = __setstate__ = __setitem__ = append = extend = __init__


@dataclasses.dataclass(frozen=True)
class Tensor:
    """Where a tensor lies in the archive. Offset and strides are in elements."""

    dtype: Any
    key: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda storage, offset, shape, strides, *rest: Tensor(
                storage[1], storage[2], offset, tuple(shape), tuple(strides)
            )
        return STORAGE_TYPES.get(name, Inert) if module == "torch" else Inert

    def persistent_load(self, storage: Any) -> Any:
        return storage


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.archive = zipfile.ZipFile(path)
            index = next(name for name in self.archive.namelist() if name.endswith("/data.pkl"))
            self.prefix = index.removesuffix("data.pkl")
            with self.archive.open(index) as file:
                fields = Unpickler(file).load()
            self.tensors: dict[str, Tensor] = {
                WRAPPERS.sub("", name): tensor for name, tensor in fields["network_weights"].items()
            }
            self.trainer = str(fields["trainer_name"])
            self.configuration = str(fields["init_args"]["configuration"])
            self.mirror_axes = [
                int(a) for a in fields.get("inference_allowed_mirroring_axes") or ()
            ]
        except OSError:
            raise
        except Exception as error:  # A damaged pickle can raise nearly anything.
            raise Refusal(f"{path} is damaged, or not a checkpoint of nnU-Net v2") from error

    def read(self, name: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
        tensor = self.tensors.get(name)
        if not isinstance(tensor, Tensor) or tensor.shape != shape:
            raise Refusal(
                f"{self.path} has no {name} of shape {list(shape)}, as its plans require. "
                f"The trainer {self.trainer} may build a network of its own"
            )
        if tensor.dtype not in STORAGE_TYPES.values():
            raise Refusal(f"{self.path}: {name} is not in half, single or double precision")
        try:
            storage = self.archive.read(f"{self.prefix}data/{tensor.key}")
            size = np.dtype(tensor.dtype).itemsize
            strides = [stride * size for stride in tensor.strides]
            # NumPy checks that all of it lies within the storage.
            values = np.ndarray(shape, tensor.dtype, storage, tensor.offset * size, strides)
        except Exception as error:
            raise Refusal(f"{self.path}: {name} is damaged") from error
        return np.ascontiguousarray(values, np.float32)
