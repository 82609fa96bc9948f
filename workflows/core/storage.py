"""The folders that imports fill, and clearing away those that nothing needs."""

import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from tremorlens.data.errors import InputError, StoreError
from tremorlens.data.folders import remove_at_once, rename_durably, scratch_folder
from tremorlens.data.store.database import STORE_NAME as STORE_NAME
from tremorlens.data.store.database import Store
from tremorlens.data.store.datasets import folders_in_use

DATASETS = "datasets"
CACHE = "cache"
ABANDONED_S = 24 * 3600
OUR_FOLDERS = re.compile(r"[0-9a-f]{12}|\.partial-[0-9a-f]{32}")


@contextmanager
def staging(root: Path) -> Iterator[Path]:
    """An empty folder for an import to fill and publish. Otherwise it leaves no trace."""
    try:
        with scratch_folder(root / DATASETS) as folder:
            yield folder
    except OSError as error:
        raise StoreError(f"The import stopped, and nothing was changed: {error}.") from error


@contextmanager
def published(staged: Path) -> Iterator[str]:
    """Give a staged folder its lasting name. It is removed unless the store then takes it up."""
    target = staged.with_name(uuid4().hex[:12])
    rename_durably(staged, target)
    try:
        yield target.name
    except (InputError, StoreError):
        remove_at_once(target)
        raise


def clear_unused(store: Store, released: Collection[str] = ()) -> None:
    """Remove the ``released`` folders if nothing needs them, and what killed imports left.

    Any other folder is left for a day, since it may belong to an import that is still running.
    """
    root, in_use = store.path.parent, folders_in_use(store)
    for folder in [*root.glob(f"{DATASETS}/*"), *root.glob(f"{CACHE}/*")]:
        if folder.name in in_use or not OUR_FOLDERS.fullmatch(folder.name):
            continue
        with suppress(OSError):
            if folder.name in released or time.time() - folder.stat().st_mtime > ABANDONED_S:
                remove_at_once(folder)
