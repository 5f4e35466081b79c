"""Published data: from the folder `MATSIM_DATA`, else downloaded once and checked."""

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
RARE_EARTH_COBALT = PublishedFile(
    "alloys/TC_ReCo_detail_descriptor.csv",
    QUATERNARIES.repository,
    QUATERNARIES.commit,
    "data/TC_ReCo_detail_descriptor.csv",
    "233ed7231b2376ea942e51cb58c1ba05f78f387ad0a0def53adc6f714cc612d9",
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
SOFT_MAGNETS = PublishedFile(
    "alloys/database_total.xlsx",
    "yuhaowang2018/"
    "Machine_learning_approach_to_Iron_based_soft_magnetic_nanocrystalline_materials_design",
    "dfdcaf6618d2508eedcc3b38619f637e73e50493",
    "database_total.xlsx",
    "83bbe1c626da4fb672bb906db0bb3ae6710f5b580873afe80f2eb02e4e6d45e0",
)
FE_GA_PD_PATTERNS, FE_GA_PD_COMPOSITIONS, FE_GA_PD_SIGNAL = (
    PublishedFile(
        f"xrd/fegapd/FeGaPd_{kind}.txt",
        "KusneNIST/CAMEO_NComm",
        "f4f1ef44a4f9dcb8fd8adba2edbcd91fd10feab3",
        f"data/FeGaPd_{kind}.txt",
        sha256,
    )
    for kind, sha256 in (
        ("XRD", "eafe161faf023c0fd822017d8d05c5675e678d0ea52de35aad7e03667d0f0441"),
        ("CMP", "6888d23dee27af9f07e071e25e572f4d63b04d8ebb88255a4edb248c356944c8"),
        ("Mag", "b152c0bdc660b3e8ae8ef27bbf0f760d5f1853fdcc1019e7c0098ba22a325df3"),
    )
)
PEROVSKITES = tuple(
    PublishedFile(
        f"xrd/perovskite/{name}_2-Theta.xy",
        "PV-Lab/autoXRD",
        "2fc398059ff16a5cab67b0afcbc69f68748586b8",
        f"Datasets/Experimental/pm-3m/{name}_2-Theta.xy",
        sha256,
    )
    for name, sha256 in (
        ("FAPbI31_MAPbBr9", "c5dac9c8fd9200e399f706eaa8ca7b9d9929a50b3f41c5abd98987797d262197"),
        ("FAPbI32_MAPbBr8", "a1f48dcdd98f453283357160017ed67c45cde0629f49db42cf99f6abf23aad56"),
        ("FAPbI33_MAPbBr7", "77a0a47ee3531fad4d84dc063973f800adcb084713e9a885269a824676ed0733"),
        ("FAPbI34_MAPbBr6", "35db9218a3b83a6602de8a68cd349825ba56dd4b81d6ed772426f4ddcdd6b507"),
        ("FAPbI35_MAPbBr5", "2abcca419b45b0a30028daac8c2b3a2abd687723e81d44a3ce5e465501b05801"),
        ("FAPbI36_MAPbBr4", "3cc00a4e952f393ca56f50f80f23759a6e7f4dbf19dd8e67c9b972206e892bf7"),
        ("FAPbI37_MAPbBr3", "bbca11c8831d191fa331901e91a0aa69efb6135dc47de8bba964a89c6b22a8ed"),
        ("FAPbI38_MAPbBr2", "75a4f6876c345720c32213dd55367d4d5a1fffda8bf2a360b940149935709c24"),
        (
            "FAPbI39_MAPbBr1_gixrd",
            "97e23b87fefdeb59ef56cd8cf860254df05c2ad959d4d37d4dd049daad8dc82c",
        ),
        ("FAPbI3_gixrd", "ce817e5f8ea9f2289170e48f2a0755ba1b5b9249d7ec715dd9a21e98f3d2fbf1"),
    )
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
