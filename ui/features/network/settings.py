"""The uploaded files, the content kind of each, and the options for reading it. None of this is saved."""

import io
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from engine.io.formats.files import TableFile
from engine.io.readers.content_detection import ContentKind, detect_content_kind
from ui.state.dataset import Dataset

_NETWORK_KINDS = ("links", "log")


@dataclass(eq=False)
class Upload:
    """One uploaded file.

    Attributes
    ----------
    sheet, header
        The options of `TableFile`.
    options : dict
        The reader's keyword arguments, for each kind that the file has been assigned.
    is_detached : bool
        Whether the file was added for a network that is no longer open. It is unused until the user attaches it.
    key : str
        The unique part of the keys of its widgets.
    """

    name: str
    content: bytes
    kind: ContentKind = "links"
    sheet: str | None = None
    header: bool | None = None
    options: dict[ContentKind, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    is_detached: bool = False
    key: str = field(default_factory=lambda: uuid4().hex)

    def open(self) -> TableFile:
        """Return a new `TableFile`, so that threads never share one."""
        stream = io.BytesIO(self.content)
        stream.name = self.name
        return TableFile(stream, sheet=self.sheet, header=self.header)


@dataclass
class UploadState:
    """All of a visitor's uploads.

    Attributes
    ----------
    network_uploads : list of Upload
        The uploads that the current network was read from.
    project : Dataset or None
        The open project, as it was loaded. Uploads are joined to it while none of them defines a network.
    uploader_generation : int
        Part of the uploader's key, because Streamlit clears an uploader only when its key changes.
    """

    uploads: list[Upload] = field(default_factory=list)
    network_uploads: list[Upload] = field(default_factory=list)
    project: Dataset | None = None
    uploader_generation: int = 0

    @property
    def needs_inference(self) -> bool:
        """Whether there are cascades, and neither links, a log nor a project to give them a network."""
        kinds = {upload.kind for upload in self.uploads if not upload.is_detached}
        return "cascades" in kinds and kinds.isdisjoint(_NETWORK_KINDS) and self.project is None

    def get_network_uploads(self) -> list[Upload]:
        """Return the active uploads that define the network."""
        if self.needs_inference:
            return self.get_active_uploads("cascades")
        return self.get_active_uploads("links") + self.get_active_uploads("log")

    def track_project(self, dataset: Dataset) -> None:
        """Set `project` if `dataset` is a newly opened project, and clear it if other data is open."""
        if not dataset.is_project:
            self.project = None
        elif self.project is None or self.project.network is not dataset.network:
            self.project = dataset

    def add_uploads(self, uploads: list[Upload]) -> None:
        """Add `uploads` with their detected kinds. An unidentified file is the links or, after those, the nodes."""
        detected_kinds = {upload: detect_content_kind(upload.open()) for upload in uploads}
        for upload in sorted(uploads, key=lambda upload: detected_kinds[upload] is None):
            upload.kind = detected_kinds[upload] or ("nodes" if self.get_active_uploads("links") else "links")
            self.uploads.append(upload)
        self.uploader_generation += 1

    def remove_upload(self, upload: Upload) -> None:
        """Remove `upload`. If it was the last file of the network, detach the files that were joined to it."""
        self.uploads = [other for other in self.uploads if other is not upload]
        if upload in self.network_uploads and set(self.network_uploads).isdisjoint(self.uploads):
            detach_uploads([other for other in self.uploads if other.kind not in _NETWORK_KINDS])

    def get_active_uploads(self, kind: ContentKind) -> list[Upload]:
        """Return every log, or the first upload of another `kind` if it gives a network or has one to join."""
        uploads = [upload for upload in self.uploads if upload.kind == kind and not upload.is_detached]
        if kind == "log":
            return uploads
        return uploads[:1] if kind == "links" or self._can_join(kind) else []

    def get_options(self, kind: ContentKind) -> dict[str, Any]:
        """Return the mutable reader options of `kind`. Several logs share the options of the first."""
        return self.get_active_uploads(kind)[0].options[kind]

    def _can_join(self, kind: ContentKind) -> bool:
        has_links = bool(self.get_active_uploads("links"))
        has_log = bool(self.get_active_uploads("log"))
        if kind == "nodes":
            return has_links
        if kind == "ratings":
            return has_links or has_log or self.project is not None or self.needs_inference
        # A repost log defines the cascades itself.
        return not has_log and (has_links or self.project is None or self.project.log is None)


def detach_uploads(uploads: list[Upload]) -> None:
    """Stop using `uploads`, because ids such as 1, 2 and 3 would match the next network's by accident."""
    for upload in uploads:
        upload.is_detached = True
