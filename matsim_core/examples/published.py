"""Published tables: from the folder `MATSIM_DATA`, else downloaded once and checked."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from matsim_core.common.errors import MatsimError, quoted


@dataclass(frozen=True)
class PublishedFile:
    name: str  # its path under MATSIM_DATA
    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def url(self) -> str:
        return f"https://raw.githubusercontent.com/{self.repository}/{self.commit}/{self.path}"


QUATERNARIES = PublishedFile(
    "alloys/hea4_physprop.csv",
    "nim-hrkn/python_mi_seminar_2025",
    "bdfde70e9d9d87223a5b23879b601e991325bf4e",
    "data/hea4_physprop.csv",
    "840b8a9a7dfd9822db49d0bf9ba3cf65d63b9755daea935b2c529600d730fe87",
)
CURIE_TEMPERATURES = PublishedFile(
    "alloys/DS1-RAW.csv",
    "msg-byu/ML-for-CurieTemp-Predictions",
    "80841ce4074388ffb1558ad1b42bf85bd1c99c7a",
    "Data/DS1-RAW.csv",
    "1405cc2fe5fa24beab9c9074a8a718c748c373181a17c173cfcf4be44c04a54f",
)
HEUSLERS = PublishedFile(
    "alloys/database_example_trainTL.csv",
    "nims-spin-theory/MLIP_FTL",
    "d6a0d13ad71b44b8e835accd89f21b096367a56d",
    "examples_scripts/database_example_trainTL.csv",
    "177e85c1bc5edb406809c2ac2ca19acdfd220e0b78eb2e38fbf840cec90f6584",
)
MULTI_PRINCIPAL = PublishedFile(
    "alloys/MPEA_dataset.csv",
    "CitrineInformatics/MPEA_dataset",
    "d31e2510cccc3fb9e79d43ad62652f64ef8c2c5e",
    "MPEA_dataset.csv",
    "c5504d93fd324d1be26cf814d0694ee9ee95578d68a0b38aba6813b939fa2c5d",
)


def fetch(file: PublishedFile) -> bytes:
    """The file's content. This is the only place where MatSim may use the network."""
    folder = os.environ.get("MATSIM_DATA")
    if folder and (local := Path(folder, file.name)).is_file():
        content = local.read_bytes()
        if hashlib.sha256(content).hexdigest() != file.sha256:
            raise MatsimError(
                f"{quoted(file.name)} in the folder MATSIM_DATA is not the published file. "
                "Delete it, or upload it as a table of your own."
            )
        return content

    import pooch

    try:
        path = pooch.retrieve(
            file.url,
            file.sha256,
            Path(file.name).name,
            pooch.os_cache("matsim"),
            downloader=pooch.HTTPDownloader(timeout=15),
        )
    except (OSError, ValueError):
        raise MatsimError(
            "The example could not be downloaded. Check the internet connection. Or get "
            f"{file.url} on another machine, save it as {file.name} in a folder, and start "
            "MatSim with the environment variable MATSIM_DATA set to that folder."
        ) from None
    return Path(path).read_bytes()
