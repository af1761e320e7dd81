"""The `check` command."""

from pathlib import Path
from typing import Any

from ..datasets.survey import survey_folder
from ..files.atomic import require_not_an_input
from ..files.images import write_image
from ..files.results import ResultsFolder
from ..reporting.survey import as_json, contact_sheet, require_sound, summary


def check(root: Path, out: Path, *, overwrite: bool = False, **reading: Any) -> dict[str, Any]:
    """Read a whole data set, print what it holds, draw some frames, and return the findings.

    Args:
        root: The data set's folder.
        out: The folder for the contact sheet.
        overwrite: Whether a picture that other work made may be replaced.
        **reading: How to read the files, as for `survey_folder`.
    """
    survey = survey_folder(root, **reading)
    print(summary(survey))
    if (sheet := contact_sheet(survey)) is not None:
        name = f"{root.resolve().name}.png"
        inputs = (path for frame in survey.frames.values() for path in frame.paths.values())
        require_not_an_input([out / name], inputs)
        with ResultsFolder(out, "check", {}, overwrite) as folder:
            folder.claim({name: str(root.resolve())})
            write_image(out / name, sheet)
        print(f"Look at {out / name} to see whether depth and labels line up with colour.")
    require_sound(survey)
    print("No problems.")
    return as_json(survey)
