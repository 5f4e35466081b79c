"""Starting Streamlit on the dashboard."""

from matsim_core.ui import ROOT

# The environment variable that names the file of `matsim --open`.
OPENED = "MATSIM_OPEN"
# "yes" or "no": whether visitors' work is kept on the disk.
KEEP = "MATSIM_KEEP_WORK"


def streamlit_arguments(address: str, port: int | None, *, browser: bool) -> list[str]:
    """The other settings are in `.streamlit/config.toml`, beside `app.py`."""
    everywhere = address in ("0.0.0.0", "::")
    # On every interface, visitors come by names that cannot be known here.
    hosts = ["*"] if everywhere else ["localhost", "127.0.0.1", address]
    return [
        "run",
        str(ROOT / "app.py"),
        f"--server.address={address}",
        *(f"--server.allowedHosts={host}" for host in hosts),
        # Without this, Streamlit asks a web service for the computer's public address.
        *(["--browser.serverAddress=localhost"] if everywhere else []),
        *([f"--server.port={port}"] if port else []),
        *([] if browser else ["--server.headless=true"]),
    ]


def serve(address: str, port: int | None, *, browser: bool) -> None:
    from streamlit.web.cli import main

    main(streamlit_arguments(address, port, browser=browser), prog_name="matsim")
