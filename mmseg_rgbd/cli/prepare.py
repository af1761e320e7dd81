"""Convert a data set's official files to the layout that configs read."""

import argparse
from pathlib import Path

_SOURCES = {
    "nyuv2": "nyu_depth_v2_labeled.mat",
    "sunrgbd": "SUNRGBD.zip and SUNRGBDtoolbox.zip, or their unpacked folders",
    "scannet": "scannet_frames_25k.zip and, to submit, scannet_frames_test.zip, or their folders",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    datasets = parser.add_subparsers(dest="dataset", required=True)
    for name, files in _SOURCES.items():
        own = datasets.add_parser(name, help=f"from {files}")
        own.add_argument("source", type=Path, help=f"the folder with {files}")
        own.add_argument("target", type=Path, help=f"a new folder, such as data/{name}")
        if name != "scannet":
            own.add_argument("--raw-depth", action="store_true", help="keep the sensor's holes")
        if name == "nyuv2":
            own.add_argument("--classes", type=int, choices=[40, 13], default=40)
            own.add_argument("--download", action="store_true", help="fetch the file (3 GB)")


def run(args: argparse.Namespace) -> None:
    from ..apis.prepare import prepare

    options = {
        key: getattr(args, key) for key in ("classes", "raw_depth", "download") if key in args
    }
    counts = prepare(args.dataset, args.source, args.target, **options)
    print(f"{args.target} is ready: " + ", ".join(f"{n} {name}" for name, n in counts.items()))
