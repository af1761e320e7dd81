import csv
import json
import re
import shutil
from copy import deepcopy
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from helpers import cut_off, python, run
from markdown_it import MarkdownIt
from scipy import stats

from mmseg_rgbd.files.atomic import write_json
from mmseg_rgbd.reporting.report import Report
from mmseg_rgbd.reporting.statistics import Sample, welch


@pytest.fixture
def save_run(checkpoint):
    """Saves a real run's scores under another name, seed and mIoU, with dotted changes."""
    (path,) = checkpoint.parent.glob("*/val_scores*.json")
    real, times = json.loads(path.read_text()), iter(range(100, 999))

    def save(name, seed=0, miou=50, changes=None, settings=None, file="scores.json"):
        scores = deepcopy(real) | {"mIoU": miou}
        scores["scoring"]["stage"] = "test"
        scores["run"].update(name=name, seed=seed)
        scores["run"]["settings"].update(settings or {})
        for key, value in (changes or {}).items():
            *parents, last = key.split(".")
            target = scores
            for parent in parents:
                target = target[parent]
            target[last] = value
        time = next(times)
        write_json(path := Path("runs", f"run{time}", f"20270101_000{time}", file), scores)
        return path

    return save


def read_csv(name):
    with open(f"work_dirs/report/{name}.csv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def summary():
    return [(row["table"], row["method"], row["mIoU"]) for row in Report(["runs"]).as_json()]


def drawn(name):
    (plot,) = (b for b in Report(["runs"]).blocks if hasattr(b, "draw") and b.name == name)
    return plot.draw()


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


@pytest.mark.parametrize(
    ("spgnet", "asymformer", "interval", "p"),
    [  # SPGNet's Tables 2 and 3, and the tests of its section 4.2.
        ((50.845, 0.126), (48.734, 0.210), (1.682, 2.540), 0),
        ((64.985, 0.139), (63.304, 0.319), (1.006, 2.356), 0.005),
        ((48.457, 0.148), (47.558, 0.268), (0.347, 1.450), 0.013),
        ((62.496, 0.076), (61.533, 0.313), (0.237, 1.690), 0.028),
    ],
)
def test_welch_gives_the_papers_figures(spgnet, asymformer, interval, p):
    test = welch(Sample(*spgnet, 3), Sample(*asymformer, 3))
    assert test[:2] == pytest.approx(interval, abs=0.003) and test.p == pytest.approx(p, abs=6e-4)


def test_welch_needs_runs_that_differ():
    assert welch(Sample.of([1]), Sample.of([2, 3])) is None
    assert welch(Sample.of([0.1] * 3), Sample.of([0.7] * 3)) is None


def test_tables_hold_the_statistics_of_the_seeds(save_run):
    runs = {"base": [40, 41.5, 39], "ours": [45, 44]}
    for name, values in runs.items():
        for seed, value in enumerate(values):
            save_run(name, seed, value)
    printed = python("-X", "importtime", "-m", "mmseg_rgbd", "report", "runs", "--baseline", "base")
    assert "44.50 ± 0.71" in printed and "| torch" not in printed.replace("  ", "")
    for row in read_csv("scores"):
        values = runs[row["Method"]]
        expected = [len(values), np.mean(values), stats.tstd(values)]
        assert [float(row[key]) for key in ("Runs", "mIoU", "mIoU sd")] == pytest.approx(expected)
    (row,), test = (
        read_csv("differences"),
        stats.ttest_ind(runs["ours"], runs["base"], equal_var=False),
    )
    keys = "mIoU 95 % interval", "mIoU 95 % interval upper end", "mIoU p"
    assert [float(row[k]) for k in keys] == pytest.approx(
        [*test.confidence_interval(), test.pvalue]
    )
    out = Path("work_dirs/report")
    assert r"\textbf{44.50 $\pm$ 0.71}" in (out / "scores.tex").read_text()
    sources = Page((out / "report.html").read_text()).sources
    assert len(sources) == 4 and all(source.startswith("data:") for source in sources)
    pictures = re.findall(r"\]\((.+)\)", (out / "report.md").read_text())
    assert len(pictures) == 4 and all((out / picture).is_file() for picture in pictures)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"run.frames.digest": "0"}, "training frames"),
        ({"scoring.frames.digest": "0"}, "scored frames"),
        ({"scoring.tta": {"type": "TestTimeAug"}}, "test-time augmentation"),
        ({"scoring.inference": {"mode": "slide"}}, "sliding window"),
        ({"absent_classes": "skip"}, "absent classes"),
        ({"confusion_matrix": np.eye(7, dtype=int).tolist()}, "labelled pixels"),
    ],
)
def test_other_conditions_get_a_table_of_their_own(save_run, changes, reason):
    save_run("a"), save_run("b"), save_run("a", 1, 90, changes)
    assert summary() == [(1, "a", 50), (1, "b", 50), (2, "a", 90)]
    assert any(reason in block.note for block in Report(["runs"]).blocks)


def test_real_tests_with_tta_or_on_other_frames_are_kept_apart(tiny, checkpoint):
    shutil.copytree(checkpoint.parent, "runs/trained")
    other_split = ["--cfg-options", "test_dataloader.dataset.split=train"]
    for name, options in ("same", []), ("tta", ["--tta"]), ("train", other_split):
        assert run("test", tiny, checkpoint, "--work-dir", f"runs/{name}", *options) == 0
    rows = [(row["data"], row["seeds"]) for row in Report(["runs"]).as_json()]
    assert rows == [("Rooms test", [0]), ("Rooms test, with TTA", [0]), ("Rooms train", [0])]


def test_a_repeat_or_a_copy_is_not_another_seed(save_run):
    save_run("a", miou=10), save_run("a", miou=20)
    shutil.copytree("runs/run100", "runs/copy")
    assert summary() == [(1, "a", 20)]


def test_namesakes_with_other_settings_are_other_methods(save_run):
    save_run("a", 0, 10, settings={"lr": 1}), save_run("a", 1, 20, settings={"lr": 2})
    assert summary() == [(1, "a [lr=1]", 10), (1, "a [lr=2]", 20)]


def test_an_earlier_epoch_never_passes_for_the_result(save_run):
    early = {"run.iteration": 3}
    save_run("a", 0, 10), save_run("a", 1, 80, early)
    save_run("a", 0, 99, early | {"scoring.stage": "val"}, file="val_scores_iter_3.json")
    assert summary() == [(1, "a", 10), (1, "a (not the last checkpoint)", 80)]


def test_scores_files_without_conditions_are_shown_unranked(save_run):
    for count, name in enumerate(["scores.json", "val_scores_iter_9.json"]):
        matrix = np.roll(np.eye(7, dtype=int), count, 1).tolist()
        path = save_run("a", 0, count, {"confusion_matrix": matrix}, file=name)
        scores = json.loads(path.read_text())
        del scores["run"], scores["scoring"], scores["label_size"]
        write_json(path, scores)
    write_json(path.with_name("val_scores_iter_10.json"), scores | {"mIoU": 2})
    assert run("report", "runs") == 0
    assert [row["mIoU"] for row in read_csv("scores")] == ["0.0", "2.0"]
    page = Path("work_dirs/report/report.md").read_text()
    assert "Not ranked" in page and "**" not in page


def test_the_weight_plot_joins_runs_that_differ_in_alpha_or_beta_alone(save_run):
    def weights(alpha, beta):
        return {"model.backbone.fuse.rgb_weight": alpha, "model.backbone.fuse.depth_weight": beta}

    for alpha, beta, miou in (0.5, 1, 27), (0.1, 1, 24), (1, 1, 25), (1, 0.3, 23):
        save_run(f"run{miou}", miou=miou, settings=weights(alpha, beta))
    save_run("longer", miou=33, settings=weights(0.7, 1) | {"train_cfg.max_epochs": 250})
    lines = [bars.lines[0].get_xydata().tolist() for bars in drawn("weights").axes[0].containers]
    assert lines == [[[0.1, 24], [0.5, 27], [1, 25]], [[0.3, 23], [1, 25]]]


def test_loss_curves_are_each_epochs_own_values(save_run):
    for epoch, loss in enumerate([2.5, 1.5], 1):
        changes = {"run.iteration": 3 * epoch, "run.epoch_loss": [3, 2][:epoch], "Loss": loss}
        save_run("a", changes=changes | {"scoring.stage": "val"})
    lines = [line.get_xydata().tolist() for line in drawn("loss").axes[0].lines]
    assert lines == [[[1, 3], [2, 2]], [[1, 2.5], [2, 1.5]]]
    assert summary() == []  # It has three epochs.


def test_names_stay_text(save_run):
    name = r"=SUM(1) <i>a</i> | *b* [c](d) $\e_f$ 5% & _g_ `h`"
    save_run(name, changes={"classes": [name, *"abcdef"]})
    assert run("report", "runs") == 0
    out = Path("work_dirs/report")
    markdown = MarkdownIt().enable("table").render((out / "report.md").read_text())
    for page in Page((out / "report.html").read_text()), Page(markdown):
        assert page.texts.count(name) == 4 and not page.tags & {"i", "em", "a", "code"}
    assert read_csv("scores")[0]["Method"] == f"'{name}"
    assert r"\$\textbackslash{}e\_f\$ 5\% \&" in (out / "scores.tex").read_text()


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (cut_off, "not whole JSON"),
        (Path.unlink, "holds no scores"),
        (lambda path: shutil.rmtree("runs"), "no such folder"),
        (lambda path: path.write_text("[1]"), "not a result"),
        (lambda p: write_json(p, json.loads(p.read_text()) | {"format": 2}), "newer mmseg_rgbd"),
    ],
)
def test_bad_input_is_named(save_run, capsys, damage, words):
    damage(save_run("a"))
    assert run("report", "runs") == 1
    assert re.match(f"error: runs.*{words}", capsys.readouterr().err)
