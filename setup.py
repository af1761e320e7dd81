"""Chooses the OpenMMLab family to depend on, and puts tools and configs where mim looks."""

import runpy
import shutil
import sysconfig
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

HERE = Path(__file__).parent
FAMILIES = runpy.run_path(str(HERE / "mmseg_rgbd" / "families.py"))

COMMON = [
    "torch>=2.6",
    "torchvision",
    "timm>=1.0.22",
    "numpy",
    "scipy",
    "h5py>=3",
    "safetensors",
    "pyyaml",
    "pillow>=10.1",
    "matplotlib>=3.7",
    "prettytable",
    "tqdm",
    "filelock",
    "huggingface_hub",
    "ftfy",  # mmseg imports these two without declaring them.
    "regex",
]
FORK = [
    "onedl-mmengine>=0.10.12,<0.11",
    "onedl-mmcv>=2.3.6,<2.4",
    "onedl-mmsegmentation>=1.4.2,<1.5",
    "onedl-mim>=0.5.1,<0.6",
]
UPSTREAM = ["mmsegmentation>=1.2.2"]
ONNX = ["onnx", "onnxscript>=0.5", "onnxruntime"]
EXR = ["OpenEXR>=3.3"]
DEVELOPMENT = [
    *ONNX,
    *EXR,
    "plyfile",
    "pytest",
    "pytest-xdist",
    "scikit-learn",
    "markdown-it-py",
    "ruff",
    "mypy",
    "types-PyYAML",
    "import-linter",
    "build",
]


class BuildWithMimFiles(build_py):
    """openmim looks inside the package; onedl-mim in the folder that heads the wheel's RECORD."""

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        for folder in "mmseg_rgbd/.mim", "_mmseg_rgbd_mim":
            target = Path(self.build_lib, folder)
            shutil.rmtree(target, ignore_errors=True)
            for name in "tools", "configs":
                shutil.copytree(HERE / name, target / name, ignore=shutil.ignore_patterns("__*__"))
            shutil.copy(HERE / "model-index.yml", target)


# Even under pip's build isolation, purelib is the environment being installed into.
has_upstream = FAMILIES["installed"](FAMILIES["FORK_OF"], [sysconfig.get_paths()["purelib"]])
setup(
    install_requires=COMMON + (UPSTREAM if has_upstream else FORK),
    extras_require={
        "mmpretrain": ["mmpretrain" if has_upstream else "onedl-mmpretrain>=1.3.6,<1.4"],
        "onnx": ONNX,
        "exr": EXR,
        "dev": DEVELOPMENT,
    },
    cmdclass={"build_py": BuildWithMimFiles},
)
