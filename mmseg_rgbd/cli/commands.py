"""Each command's arguments. A function's docstring is its command's line in `--help`."""

from argparse import SUPPRESS, ArgumentParser
from pathlib import Path

from .options import FLAG, add_classes, add_json, add_models, add_out, add_run_arguments, add_shared
from .values import SEED, SIZE, existing, integer

_CONFIG = "a config file, or the name of one of ours"
_SOURCES = {
    "nyuv2": "nyu_depth_v2_labeled.mat",
    "sunrgbd": "SUNRGBD.zip and SUNRGBDtoolbox.zip, or their unpacked folders",
    "scannet": "scannet_frames_25k.zip and, to submit, scannet_frames_test.zip, or their folders",
}


def _demo(parser: ArgumentParser) -> None:
    """Train a narrow SPGNet and its RGB-only twin on generated rooms, and compare them."""
    add_out(parser, "work_dirs/demo")
    add_json(parser, "out")


def _prepare(parser: ArgumentParser) -> None:
    """Convert a data set's official files to the layout that configs read."""
    datasets = parser.add_subparsers(dest="dataset", required=True)
    for name, files in _SOURCES.items():
        add = datasets.add_parser(name, help=f"from {files}").add_argument
        add("source", type=Path, help=f"the folder with {files}")
        add("target", type=Path, help=f"a new folder, such as data/{name}")
        if name != "scannet":
            add("--raw-depth", **FLAG, help="keep the sensor's depth, with its holes")
        if name == "nyuv2":
            add("--classes", type=int, choices=[40, 13], default=40, help="default: 40")
            add("--download", **FLAG, help="fetch the file first (3 GB)")


def _folder(parser: ArgumentParser) -> None:
    parser.add_argument("root", type=Path, help="a folder with rgb/, depth/ and label/")
    add_classes(parser, required=False)
    add_shared(parser, "--depth-scale --max-depth")
    meaning = "a picture, such as HHA (3) or a thermal image (1), stands in for depth"
    parser.add_argument("--picture", type=integer(1), metavar="CHANNELS", help=meaning)


def _check(parser: ArgumentParser) -> None:
    """Read a whole data set, and report all its problems."""
    _folder(parser)
    add_out(parser, "work_dirs/check")
    add_json(parser, "root")


def _init(parser: ArgumentParser) -> None:
    """Write a config that fine-tunes the small model on a folder of your own."""
    _folder(parser)
    parser.add_argument("--out", type=Path, metavar="FILE.py", help="default: finetune_ROOT.py")


def _train(parser: ArgumentParser) -> None:
    """Train a config."""
    add = parser.add_argument
    add("config", help=_CONFIG)
    add("--resume", **FLAG, help="go on from the work folder's last checkpoint")
    add("--partial-load", **FLAG, help="take from load_from only the weights that fit")
    add_run_arguments(parser)
    add_shared(parser, "--epochs --no-pretrained --amp --compile")


def _test(parser: ArgumentParser) -> None:
    """Score a model on its test split."""
    add = parser.add_argument
    add("config", nargs="?", help=_CONFIG)
    add("checkpoint", nargs="?", default=SUPPRESS, help="default: the work folder's last")
    add("--checkpoint", help=SUPPRESS)  # As mim passes it.
    add("--tta", **FLAG, help="average the predictions over scales and flips")
    add("--out", metavar="DIR", help="save each prediction as a label PNG")
    add("--show-dir", metavar="DIR", help="save a picture of each frame")
    add("--show", **FLAG, help="show each frame in a window")
    add("--wait-time", type=float, metavar="SECONDS", help="how long --show waits; default: 2")
    add_run_arguments(parser)
    add_shared(parser, "--model --encoder --boundaries --sizes")
    add_json(parser, "config checkpoint model work_dir data_root options tta")


def _sweep(parser: ArgumentParser) -> None:
    """Train and test configs over seeds, going on from where an earlier sweep stopped."""
    add = parser.add_argument
    add("configs", nargs="+", metavar="CONFIG", help=_CONFIG)
    add("--seeds", type=SEED, nargs="+", default=[0, 1, 2], metavar="N", help="default: 0 1 2")
    add("--work-dir", metavar="DIR", help="default: work_dirs/sweep")
    add_shared(parser, "--data-root --device --epochs --no-pretrained --amp --cfg-options")


def _report(parser: ArgumentParser) -> None:
    """Compare finished runs in tables and figures: HTML, Markdown, CSV and LaTeX."""
    add = parser.add_argument
    add("sources", nargs="+", type=Path, metavar="WORK_DIR", help="a folder, or a JSON file")
    add("--baseline", metavar="NAME", help="the method to test against; default: the best")
    add_out(parser, "work_dirs/report")
    add_json(parser, "sources")


def _robustness(parser: ArgumentParser) -> None:
    """Score models with noisy, shifted, holed, rescaled or missing depth, and in poor light."""
    add_models(parser)
    parser.add_argument("--seed", type=SEED, metavar="N", help="seeds the corruptions; default: 0")
    add_shared(parser, "--encoder --data-root --device")
    add_out(parser, "work_dirs/robustness")
    add_json(parser, "models data_root options seed")


def _profile(parser: ArgumentParser) -> None:
    """Measure parameters, multiply-adds, latency and peak memory, in all and by module."""
    add = parser.add_argument
    add_models(parser, "a config")
    add("--size", **SIZE, help="the input's size; default: 480 640")
    add("--warmup", type=integer(0), metavar="N", help="untimed passes; default: 50, or 2 on a CPU")
    add("--passes", type=integer(1), metavar="N", help="passes a run; default: 500, or 3 on a CPU")
    add("--plain", **FLAG, help="time the model without optimize_for_inference")
    add_shared(parser, "--device")
    add_json(parser, "models options size plain device")


def _explain(parser: ArgumentParser) -> None:
    """Draw models side by side, their structure priors and gates, and their worst frames."""
    add = parser.add_argument
    add_models(parser)
    add("--frames", nargs="+", metavar="ID", help="default: four from across the test split")
    add("--worst", type=integer(0), metavar="N", help="also draw the N worst frames; default: 4")
    add_shared(parser, "--encoder --data-root --device --overwrite")
    add_out(parser, "work_dirs/explain")


def _predict(parser: ArgumentParser) -> None:
    """Segment a pair of files, or two folders of them, with nyuv2-small or another model."""
    add = parser.add_argument
    add("rgb", type=existing, help="a colour image, or a folder of them")
    add("depth", type=existing, help="its depth image, or a folder with the same names")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the results")
    add("--config", help=f"in place of --model, {_CONFIG}")
    add("--checkpoint", help="the weights that go with --config")
    add("--skip-done", **FLAG, help="skip the frames that already have this model's results")
    add("--half", **FLAG, help="compute in half precision")
    add_shared(parser, "--model --encoder --depth-scale --max-depth --intrinsics --overwrite")
    add_shared(parser, "--confidence --areas --point-cloud --device --compile --cfg-options")


def _export(parser: ArgumentParser) -> None:
    """Write a trained model as a model file or as ONNX, either of which runs without a config."""
    add_models(parser)
    parser.add_argument("--out", type=Path, required=True, help="a .safetensors or .onnx file")
    parser.add_argument("--size", **SIZE, help="fix ONNX to frames of this size; default: any size")
    add_shared(parser, "--intrinsics --encoder --overwrite")


def _import(parser: ArgumentParser) -> None:
    """Convert a checkpoint that a baseline's authors published."""
    parser.add_argument("config", help="the method's config, such as cmx_nyu_b2")
    parser.add_argument("checkpoint", help="the authors' file")
    parser.add_argument("--out", type=Path, required=True, help="the work folder to write")
    add_shared(parser, "--cfg-options")


def _score(parser: ArgumentParser) -> None:
    """Score a folder of predicted label PNGs against a folder of true ones."""
    add = parser.add_argument
    add("predictions", type=Path, help="the folder of predictions")
    add("labels", type=Path, help="the folder of true labels")
    add("--split", type=Path, metavar="FILE", help="score only the IDs that this file lists")
    meaning = "how a class in neither truth nor prediction enters the means; default: skip"
    add("--absent-classes", choices=["skip", "zero"], help=meaning)
    add_classes(parser, required=True)
    add_shared(parser, "--boundaries --sizes")
    add_json(parser, "predictions labels split")


def _submit(parser: ArgumentParser) -> None:
    """Write the archive for ScanNet's 2-D benchmark."""
    add_models(parser)
    parser.add_argument("--out", type=Path, required=True, help="a new .zip file")
    add_shared(parser, "--encoder --data-root --device")


_IN_ORDER = [_demo, _prepare, _check, _init, _train, _test, _sweep, _report, _robustness]
_IN_ORDER += [_profile, _explain, _predict, _export, _import, _score, _submit]
COMMANDS = {add_arguments.__name__.lstrip("_"): add_arguments for add_arguments in _IN_ORDER}
