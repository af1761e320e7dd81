"""The training loader, and the way from logits to scores, beside stock MMSegmentation's."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import torch
from mmengine.dataset import Compose
from mmseg.datasets.transforms import PackSegInputs
from mmseg.evaluation import IoUMetric
from mmseg.models import EncoderDecoder
from timing import compare

from mmseg_rgbd import ConfusionMetric, RGBDDataset, load_config
from mmseg_rgbd.checkpoints.resolver import ModelSource
from mmseg_rgbd.datasets.builtin import NYUv2Dataset
from mmseg_rgbd.datasets.named_settings import spelled_out
from mmseg_rgbd.engine.hooks.frame_cache import cached_frames
from mmseg_rgbd.inference.trained import load_model

FRAMES = 100


def resized_copy(root: str, target: Path, size: tuple[int, int], count: int) -> None:
    """The first training frames, as another camera would give them."""
    ids = Path(root, "train.txt").read_text().split()[:count]
    for kind in "rgb", "depth", "label":
        (target / kind).mkdir(parents=True)
        for path in (next(Path(root, kind).glob(f"{frame}.*")) for frame in ids):
            blending = cv2.INTER_LINEAR if kind == "rgb" else cv2.INTER_NEAREST
            picture = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
            resized = cv2.resize(picture, size[::-1], interpolation=blending)
            cv2.imwrite(str(target / kind / path.name), resized)
    (target / "train.txt").write_text("\n".join(ids))


def load_depth(results: dict[str, Any]) -> dict[str, Any]:
    """What a user of stock mmseg has to write, to get the same sample."""
    depth = cv2.imread(results["depth_path"], cv2.IMREAD_UNCHANGED)
    grey = cv2.normalize(
        depth, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U, (depth > 0).view(np.uint8)
    )
    results["depth"] = grey * np.float32(1 / 255)
    return {**results, "seg_fields": [*results["seg_fields"], "depth"]}


def stack_depth(results: dict[str, Any]) -> dict[str, Any]:
    return {**results, "img": np.dstack([results["img"], results["depth"]])}


def time_loader(root: str, size: tuple[int, int]) -> None:
    pipeline = spelled_out(load_config("spgnet_nyu").train_dataloader.dataset).pipeline
    load = [{"type": "LoadImageFromFile"}, {"type": "LoadAnnotations"}, load_depth]
    steps = Compose([*load, *pipeline[3:-1], stack_depth, PackSegInputs()])
    with TemporaryDirectory() as folder:
        ours = RGBDDataset(
            data_root=_at_size(root, Path(folder), size),
            split="train",
            metainfo=NYUv2Dataset.METAINFO,
            pipeline=pipeline,
        )

        def stock(index: int) -> Any:
            return steps(ours.get_data_info(index))

        def seeded(work: Any, index: int) -> tuple[torch.Tensor, torch.Tensor]:
            np.random.seed(index)
            packed = work(index)
            return packed["inputs"], packed["data_samples"].gt_sem_seg.data

        title = f"Training loader, {size[1]}×{size[0]}"
        with cached_frames(ours, folder, 10):
            compare(f"{title}, first epoch", stock, ours.__getitem__, FRAMES)
            for index in range(FRAMES):
                samples = (seeded(work, index) for work in (stock, ours.__getitem__))
                torch.testing.assert_close(*samples, rtol=0, atol=1.01 / 255)
            checked = "the same samples, within a grey level of depth"
            compare(f"{title}, later epochs", stock, ours.__getitem__, FRAMES, checked)


def _at_size(root: str, folder: Path, size: tuple[int, int]) -> str:
    if size == (480, 640):
        return root
    resized_copy(root, folder, size, FRAMES)
    return str(folder)


def time_scoring(root: str, size: tuple[int, int]) -> None:
    """The default model's logits for real frames, at the labels' size."""
    with TemporaryDirectory() as folder:
        resized_copy(root, Path(folder), size, 4)
        as_copied = {"test_dataloader.dataset.type": "RGBDDataset"}
        as_copied["test_dataloader.dataset.split"] = "train"
        trained = load_model(ModelSource("nyuv2-small"), as_copied, data_root=folder, device="cpu")
        trained.optimise()
        trained.dataset.full_init()
        samples = [next(trained.predict([trained.dataset[index]])) for index in range(4)]
    model, stock, ours = trained.model, IoUMetric(prefix="stock"), ConfusionMetric()
    stock.dataset_meta = ours.dataset_meta = trained.dataset.metainfo
    last = [sample.seg_logits.data[None] for sample in samples]
    first = [logits.contiguous() for logits in last]

    def work(logits: list[torch.Tensor], kind: Any, count: Any) -> Any:
        return lambda i: count(*kind.postprocess_result(model, logits[i % 4], [samples[i % 4]]))

    def as_tested(metric: Any) -> Any:
        return lambda sample: metric.process({}, [sample.to_dict()])

    counts = [work(last, type(model), ours.count)(index) for index in range(4)]
    for index in range(4):
        work(first, EncoderDecoder, as_tested(stock))(index)
    hits = sum(frame[0] for frame in stock.results).tolist()
    if hits != ours.scores(counts).matrix.diagonal().tolist():
        raise SystemExit("The counts differ.")
    title = f"Logits to six scores, {size[1]}×{size[0]}"
    baseline = work(first, EncoderDecoder, as_tested(stock))  # Its faster layout of the two.
    for note, logits, count in [
        ("classes first", first, ours.count),
        ("classes last, as our models give them", last, ours.count),
        ("and the loss, as in `test`", last, as_tested(ours)),
    ]:
        compare(f"{title}, {note}", baseline, work(logits, type(model), count), 30, "equal counts")
