"""``tremorlens serve``"""

from pathlib import Path

import click

from .options import progress_bar


@click.command("serve")
@click.argument("project", required=False, type=click.Path(path_type=Path))
@click.option("--port", default=8050, show_default=True, type=click.IntRange(0, 65535))
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
def command(project: Path | None, port: int, host: str, no_browser: bool) -> None:
    """Open PROJECT in the browser; without one, the simulated demo."""
    import threading
    import webbrowser

    from ..server.serving import listen
    from ..workflows import Project
    from ..workflows.demo import open_demo

    with progress_bar():
        opened = Project.open(project) if project else open_demo()
    server = listen(opened, host, port)
    address = f"http://{host}:{server.effective_port}/"
    what = opened.path if project else f"the simulated demo ({opened.path})"
    click.echo(f"Tremorlens is serving {what} at {address}\nPress Ctrl+C to stop.")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    server.run()
